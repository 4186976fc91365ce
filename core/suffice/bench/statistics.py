"""Ranks and paired tests. Only trials that every compared strategy finished count."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
from scipy import stats

from suffice.base.arrays import Floats
from suffice.bench.experiment import Comparison, Experiment
from suffice.bench.measures import MEASURES, Measure
from suffice.bench.replay import Run

SIGNIFICANCE = 0.05
# By data set, strategy and trial.
Runs = Mapping[str, Mapping[str, Mapping[tuple[int, int], Run]]]


@attrs.frozen(eq=False)
class Analysis:
    """`curves` has one line for each split, or for each task (the mean of its starts, which are not independent).

    `table` has a row for each data set and strategy. Its `outcome` is the baseline's against that strategy.
    """

    comparison: Comparison
    curves: dict[str, dict[str, Floats]]
    naive: dict[str, Floats]
    table: pd.DataFrame
    batches: dict[str, int]

    @property
    def mean_ranks(self) -> pd.Series:
        return self.table.groupby("strategy", sort=False)["rank"].mean()


def analyse(experiment: Experiment, comparison: Comparison, runs: Runs) -> Analysis | None:
    measure = MEASURES[comparison.measure]
    curves = {}
    naive = {}
    rows = []
    for data in comparison.data:
        having = {
            name: found
            for name in comparison.strategies
            if (found := {trial: run for trial, run in runs[data][name].items() if comparison.measure in run})
        }
        trials = sorted(set.intersection(*map(set, having.values()))) if having else []
        if not trials:
            continue
        by_task = experiment.data[data].protocol.kind == "tasks"
        length = max(len(found[trial][comparison.measure]) for found in having.values() for trial in trials)
        curves[data] = {
            name: _lines(found, trials, comparison.measure, by_task, length) for name, found in having.items()
        }
        if measure.by_ratio:
            naive[data] = _lines(next(iter(having.values())), trials, "naive_cost", by_task, length).mean(axis=0)
        values = {name: lines[:, -1] if measure.by_end else lines.mean(axis=1) for name, lines in curves[data].items()}
        rows += [{"data": data, **row} for row in _rows(values, comparison.baseline, measure, experiment.holm)]
    batches = {data: experiment.data[data].protocol.batch for data in curves}
    return Analysis(comparison, curves, naive, pd.DataFrame(rows), batches) if rows else None


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def holds(claim: Mapping[str, Any], analyses: Mapping[str, Analysis]) -> bool:
    for name, strategy in claim.get("first", {}).items():
        ranks = analyses[name].mean_ranks if name in analyses else pd.Series(dtype=float)
        if strategy not in ranks or (ranks.drop(strategy) <= ranks[strategy]).any():
            return False
    for strategy in claim.get("ahead_of", ()):
        if claim["comparison"] not in analyses:
            return False
        table = analyses[claim["comparison"]].table
        rows = table[table["strategy"] == strategy]
        if rows.empty or not ((rows["outcome"] == "win") & (rows["p"] < claim.get("p", SIGNIFICANCE))).all():
            return False
    return True


def _lines(
    runs: Mapping[tuple[int, int], Run], trials: Sequence[tuple[int, int]], key: str, by_task: bool, length: int
) -> Floats:
    """A run that ran out of answers stays where it ended."""
    lines = pd.DataFrame([runs[trial][key] for trial in trials]).reindex(columns=range(length)).ffill(axis=1)
    return (lines.groupby(np.array(trials)[:, 0]).mean() if by_task else lines).to_numpy(dtype=float)


def _rows(values: Mapping[str, Floats], baseline: str, measure: Measure, corrected: bool) -> list[dict[str, Any]]:
    losses = {name: np.round(-each if measure.rises else each, 10) for name, each in values.items()}
    ranks = stats.rankdata(list(losses.values()), axis=0).mean(axis=1)
    others = [name for name in losses if name != baseline] if baseline in losses else []
    tests = [_paired(losses[name] - losses[baseline], measure.by_end) for name in others]
    p_values = np.array([p for p, _ in tests])
    verdicts = {
        name: (p, "tie" if p >= SIGNIFICANCE else "win" if ahead else "loss")
        for name, p, (_, ahead) in zip(others, holm(p_values) if corrected else p_values, tests, strict=True)
    }
    return [
        dict(zip(("p", "outcome"), verdicts.get(name, (np.nan, "")), strict=True))
        | {"strategy": name, "value": values[name].mean(), "rank": rank, "pairs": len(values[name])}
        for name, rank in zip(losses, ranks, strict=True)
    ]


def _paired(differences: Floats, by_t_test: bool) -> tuple[float, bool]:
    """The two-sided p-value, and whether the differences lean above zero."""
    if len(differences) < 2 or not differences.any():
        return 1.0, False
    if by_t_test and differences.std() > 0:
        return float(stats.ttest_1samp(differences, 0).pvalue), bool(differences.mean() > 0)
    differing = differences[differences != 0]
    return float(stats.wilcoxon(differing).pvalue), bool(stats.rankdata(np.abs(differing)) @ np.sign(differing) > 0)
