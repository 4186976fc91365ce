"""One run: one strategy on one trial, with the true labels playing the person."""

import functools
import time
import traceback
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from suffice import Costs
from suffice.api.probe import Probe
from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.progress import quiet
from suffice.bench.datasets import Dataset
from suffice.bench.oracles import ORACLES, Oracle, auc
from suffice.bench.protocols import Protocol, Trial
from suffice.fits import Predicting, offers

Run = dict[str, Any]

_BY_RATIO = ("minimum_cost", "cost_at_stop", "questions_at_stop")


class _Prices:
    """Stands in for `Costs`, so that one run can try every ratio, and can tell who looks at the prices."""

    label_weights = error_weights = matrix = None
    effort, harm = Costs.effort, Costs.harm

    def __init__(self, ratio: float) -> None:
        self.ratio, self.was_read = ratio, False

    @property
    def label(self) -> float:
        self.was_read = True
        return 1.0

    @property
    def error(self) -> float:
        self.was_read = True
        return self.ratio


def run_trial(
    dataset: Dataset,
    protocol: Protocol,
    seeds: tuple[int, int, int],
    config: Mapping[str, Any],
    oracle: str | None,
    ratios: Sequence[float],
) -> Run:
    """The run's curves, or else `inapplicable` or `failed` with the cause. It never raises."""
    try:
        trial = protocol.trial(dataset.labels, *seeds)
        if oracle is not None:
            config = {**config, "utility": Oracle(trial.truth, ORACLES[oracle])}
        # One thread, so that the sums, and with them the results, do not depend on the worker.
        with quiet(), _threads().limit(limits=1):
            try:
                replay = _Replay(dataset, trial, config, ratios)
            except InputError as error:
                return {"inapplicable": str(error)}
            run = replay.run(protocol.questions)
            if replay.selects_by_price and len(ratios) > 1:
                others = [_Replay(dataset, trial, config, [ratio]).run(protocol.questions) for ratio in ratios]
                run |= {key: [each[key][0] for each in others] for key in _BY_RATIO if key in run}
        return run | {"versions": _versions()}
    except (Exception, SystemExit) as error:
        return {"failed": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}


@functools.cache
def _threads() -> Any:
    import sklearn.tree  # noqa: F401  (so that its libraries are loaded, and can be limited)

    return ThreadpoolController()


@functools.cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("suffice", "numpy", "scipy", "scikit-learn")}


class _Replay:
    def __init__(self, dataset: Dataset, trial: Trial, config: Mapping[str, Any], ratios: Sequence[float]) -> None:
        self._trial, self._ratios, self.selects_by_price = trial, ratios, False
        rows = dataset.rows.iloc if hasattr(dataset.rows, "iloc") else dataset.rows
        labels = np.full(len(trial.pool), None, dtype=object)
        labels[trial.start] = trial.truth[trial.start]
        self._usual = ratios[len(ratios) // 2] if ratios else 0.0
        costs: dict[str, Any] = {"label_cost": 1, "error_cost": self._usual} if ratios else {}
        classes = range(trial.n_classes)
        self._job = Probe(rows[trial.pool], labels=labels, classes=classes, config=config, seed=trial.seed, **costs)
        self._prices = _Prices(self._usual)
        if ratios:
            self._job.reprice(cast("Costs", self._prices))
        transform = self._job.transform
        self._test = (transform(rows[trial.test]), rows[trial.test]) if transform and len(trial.test) else None
        self._stops: dict[float, tuple[int, int]] = {}
        self._tested: tuple[object, tuple[float, float]] = None, (np.nan, np.nan)

    def run(self, questions: int | str) -> Run:
        job, truth = self._job, self._trial.truth
        errors, tests, seconds = [], [], []
        while True:
            state, start = job.state, time.perf_counter()
            done = not len(state.unlabelled) or state.questions == questions
            self._prices.ratio, self._prices.was_read = self._usual, False
            chosen = [] if done else job.choose()
            self.selects_by_price |= self._prices.was_read
            seconds.append(time.perf_counter() - start)
            errors.append(int((state.decisions() != truth)[state.unlabelled].sum()))
            tests.append(self._on_test_rows())
            self._judge(chosen, errors[-1])
            if done:
                return self._summary(np.array(errors), np.array(tests), seconds[:-1] or seconds)
            job.tell(chosen[0], int(truth[chosen[0]]))

    def _on_test_rows(self) -> tuple[float, float]:
        """The error rate and the AUC."""
        state, truth = self._job.state, self._trial.test_truth
        if self._test is not None and (fit := state.fit) is not self._tested[0] and offers(fit, Predicting):
            view = fit.predict(*self._test)
            area = auc(view.scores[:, 1] - view.scores[:, 0], truth) if state.n_classes == 2 else np.nan
            self._tested = state.fit, (float((state.decisions(view) != truth).mean()), area)
        return self._tested[1]

    def _judge(self, chosen: list[int], errors: int) -> None:
        """Record the ratios at which the rules stop here."""
        job, rules = self._job, self._job.rules
        monotone = all(getattr(rule, "monotone", False) for rule in rules)
        for ratio in (ratio for ratio in self._ratios if rules and ratio not in self._stops):
            self._prices.ratio, self._prices.was_read = ratio, False
            if not chosen or job.judge(chosen).stop:
                state = job.state
                if state.rounds[-1] < len(state.labelled):  # a result comes from a model that has seen every answer
                    errors = int((job.codes() != self._trial.truth).sum())
                self._stops[ratio] = state.questions, errors
            elif monotone or not self._prices.was_read:
                return

    def _summary(self, errors: Floats, tests: Floats, seconds: list[float]) -> Run:
        truth, asked = np.delete(self._trial.truth, self._trial.start), np.arange(len(errors))
        curves = {"transductive": errors / len(self._trial.truth), "inductive": tests[:, 0], "auc": 100 * tests[:, 1]}
        run: Run = {name: curve.round(6).tolist() for name, curve in curves.items() if not np.isnan(curve).any()}
        # The median alone hides refits that come only every few questions.
        run |= {"seconds": float(np.median(seconds)), "mean_seconds": float(np.mean(seconds))}
        run["worst_seconds"] = max(seconds)
        if self._ratios:
            run["minimum_cost"] = [float((asked + ratio * errors).min()) for ratio in self._ratios]
            outside_largest = len(truth) - int(np.bincount(truth).max())
            run["naive_cost"] = [min(ratio * outside_largest, len(truth)) for ratio in self._ratios]
        if self._stops:
            run["questions_at_stop"] = [self._stops[ratio][0] for ratio in self._ratios]
            run["cost_at_stop"] = [self._stops[ratio][0] + ratio * self._stops[ratio][1] for ratio in self._ratios]
        return run
