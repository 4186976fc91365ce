"""Stacking on predictions that were made before each answer."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import (
    Classifier,
    Fit,
    Floats,
    Ints,
    Matrix,
    Outputs,
    PluginError,
    ProbabilityEstimator,
    State,
    component,
    normalised,
)
from suffice_plugins._numerics.parallel import MANY_LABELS, in_blocks, one_thread
from suffice_plugins._numerics.pooling import pooling_weights
from suffice_plugins._numerics.rescoring import FullRound, last_full_round
from suffice_plugins._numerics.tail import Tail
from suffice_plugins._settings import count
from suffice_plugins.classifiers.forest import Forest
from suffice_plugins.classifiers.logistic import Logistic
from suffice_plugins.classifiers.ridge import Ridge
from suffice_plugins.classifiers.spreading import Spreading
from suffice_plugins.estimators.softmax import Softmax, softmax

_MEMBERS = (
    Forest(),
    Forest(trees=30, splits="best", space="tamed"),
    Logistic(),
    Ridge(),
    Ridge(metric="learned", noise=0.05),
    Spreading(),
)
_FLOOR = 0.04  # shared among the classes, so that no member can rule one out
_TOTAL_START_WEIGHT = 2.4
_FOLDS = 4
_ABSENT = -50.0
_LARGE_POOL = 20_000
_BLOCK = 2_000


@attrs.frozen
class Stack:
    """Several classifiers, weighted by how well each predicted the answers before they came.

    Such predictions are honest tests on just the kind of row that is asked next, so one fit both chooses
    among the members and calibrates them. Labels that the user brings are tested by cross-validation.

    Args:
        members: Any classifiers.
        rescore: A refit scores the most doubtful rows anew, in blocks of at least so many, until one hardly
            changes. It scores every row when a class is new or the labels have grown by half. `"auto"` is `"all"`
            in pools of up to 20,000 rows, and 2,000 in larger ones.
    """

    members: tuple[Classifier, ...] = component("classifier", _MEMBERS)
    rescore: int | str = attrs.field(default="auto", validator=count(words=("auto", "all")))
    outputs: ClassVar[str] = "scores"
    estimator: ClassVar[ProbabilityEstimator] = Softmax()

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.members, tuple) or not self.members:
            raise ValueError('it needs a list of members, as in members = ["forest", "gp"]')

    def fit(self, state: State, full: FullRound | None = None) -> StackFit:
        """`full` is from an earlier fit to the first of these answers, and saves work if it is still the latest."""
        panel, weights, tests, answers = self._trained(state)
        pooled, full = self._pooled(state, lambda rows: panel.pooled(rows, weights), full)
        probabilities, recent = softmax(pooled), slice(-(len(state.labelled) + 1) // 2, None)
        tested = softmax(tests[recent] @ weights)
        tail = Tail.fitted(
            doubts=1 - probabilities.max(axis=1)[state.unlabelled],
            test_doubts=1 - tested.max(axis=1),
            test_errors=int((tested.argmax(axis=1) != answers[recent]).sum()),
            answers=state.answers,
        )
        scores = in_blocks(lambda rows: tail.applied(probabilities[rows]), np.arange(state.n_rows))
        return StackFit(self, panel, weights, tail, full, scores, Outputs(pooled))

    def _trained(self, state: State) -> tuple[_Panel, Floats, Floats, Ints]:
        """The members, their weights, and the tests and answers that the weights were fitted to."""
        leeway = np.array([2.0 if _form(member) == "scores" else 1.0 for member in self.members])
        with one_thread() if len(state.labelled) < MANY_LABELS else contextlib.nullcontext():
            tests, answers = self._tests(state)
            weights = pooling_weights(tests, answers, leeway * _TOTAL_START_WEIGHT / len(leeway), leeway)
            return self._panel(state), weights, tests, answers

    def _pooled(
        self, state: State, score: Callable[[Ints], Floats], full: FullRound | None
    ) -> tuple[Floats, FullRound | None]:
        everyone, block = np.arange(state.n_rows), self.rescore
        if isinstance(block, str):
            block = _BLOCK if block == "auto" and state.n_rows > _LARGE_POOL else state.n_rows
        if block >= state.n_rows:
            return score(everyone), None
        n_labels = last_full_round(state)
        if n_labels == len(state.labelled):
            pooled = score(everyone)
            return pooled, FullRound(n_labels, pooled)
        if full is None or full.n_labels != n_labels:
            panel, weights, *_ = self._trained(state.earlier(n_labels))
            full = FullRound(n_labels, panel.pooled(everyone, weights))
        state.note("Approximate: most refits leave the rows beyond doubt as they were (stack's setting 'rescore').")
        return full.rescored(state, score, block), full

    def _panel(self, state: State) -> _Panel:
        return state.cached(id(self), lambda: _Panel(self.members, tuple(_fit(each, state) for each in self.members)))

    def _tests(self, state: State) -> tuple[Floats, Ints]:
        """The members' log-scores on rows that they had not seen, and those rows' answers."""
        key = f"stack {self.members!r}"
        blocks = state.foreseen(key, self._test)
        brought = state.start
        if len(brought.labelled) >= 2 * _FOLDS:
            blocks.insert(0, brought.kept(f"{key} folds", lambda: self._cross_validated(brought)))
        tests = np.full((sum(map(len, blocks)), state.n_classes, len(self.members)), _ABSENT)
        answers, start = np.empty(len(tests), dtype=np.intp), 0
        for block in blocks:  # early blocks may know fewer classes
            tests[start : start + len(block), : block.shape[1] - 1] = block[:, 1:]
            answers[start : start + len(block)] = block[:, 0, 0]
            start += len(block)
        return tests, answers

    def _test(self, before: State, rows: Ints, answers: Ints) -> Floats:
        """Log-scores, with the answers in front as one more class."""
        if len(np.unique(before.answers)) < 2:  # a model of one class is no test of anything
            return np.empty((0, before.n_classes + 1, len(self.members)))
        fair = np.isin(answers, before.answers)  # nor could any member foresee a class that it had not met
        return np.insert(self._panel(before).at(rows), 0, answers[:, None], axis=1)[fair]

    def _cross_validated(self, state: State) -> Floats:
        fold = state.rng("folds").permutation(len(state.labelled)) % _FOLDS
        rows, answers = state.labelled, state.answers
        tests = [
            self._test(state.imagine(rows[fold != k], answers[fold != k]), rows[fold == k], answers[fold == k])
            for k in range(_FOLDS)
        ]
        return np.concatenate(tests)


@attrs.frozen(eq=False)
class _Panel:
    members: tuple[Classifier, ...]
    fits: tuple[Fit, ...]

    def at(self, rows: Ints) -> Floats:
        """Log-scores, of shape (rows, classes, members)."""
        return self._stacked([fit.at(rows) if hasattr(fit, "at") else fit.scores[rows] for fit in self.fits])

    def pooled(self, rows: Ints, weights: Floats) -> Floats:
        return in_blocks(lambda block: self.at(block) @ weights, rows)

    def outside(self, features: Matrix, data: Any) -> Floats:
        fits: tuple[Any, ...] = self.fits
        return self._stacked([fit.predict(features, data).scores for fit in fits])

    def _stacked(self, outputs: list[Floats]) -> Floats:
        logs = [_log_scores(_form(member), scores) for member, scores in zip(self.members, outputs, strict=True)]
        return np.stack([scores - scores.max(axis=1, keepdims=True) for scores in logs], axis=-1)


@attrs.frozen(eq=False)
class StackFit:
    settings: Stack
    panel: _Panel
    weights: Floats
    tail: Tail
    full: FullRound | None
    scores: Floats
    for_questions: Outputs  # the scores as they were calibrated: on rows that get asked

    def extended(self, state: State) -> StackFit:
        return self.settings.fit(state, self.full)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        return Outputs(self.tail.applied(softmax(self.panel.outside(features, data) @ self.weights)))


def _fit(member: Classifier, state: State) -> Fit:
    """Checked here, since once the scores are pooled nobody can tell whose were wrong."""
    fit, shape = member.fit(state), (state.n_rows, state.n_classes)
    if not hasattr(fit, "at"):  # such a fit is spared from scoring every row
        scores: Any = getattr(fit, "scores", None)
        if np.shape(scores) != shape or not np.isfinite(scores).all():
            raise PluginError(
                f"The classifier {type(member).__qualname__} returned no finite scores of shape {shape}. "
                "Fix it, or choose another."
            )
    return fit


def _form(member: Classifier) -> str:
    return getattr(member, "outputs", "probabilities")


def _log_scores(form: str, scores: Floats) -> Floats:
    if form == "scores":
        return scores
    shares = normalised(scores + 0.001) if form == "frequencies" else scores
    return np.asarray(np.log(shares + _FLOOR / scores.shape[1]))
