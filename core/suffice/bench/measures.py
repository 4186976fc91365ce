"""What a comparison can measure."""

from collections.abc import Callable, Collection

import attrs
import numpy as np

from suffice.base.arrays import Floats, Ints
from suffice.targets.numbers.state import as_numbers

_LEAST_PROBABILITY = 1e-6  # so that one sure mistake does not make the log loss infinite


@attrs.frozen
class Measure:
    """A curve for each run. It is judged by its area and Wilcoxon's test, or else `by_end` and a t-test."""

    title: str
    axis: str
    by_ratio: bool = False
    rises: bool = False
    by_end: bool = False
    target: str | None = None  # None for both
    # Of the truth, the labels and the probabilities. Such a measure is taken only on request.
    function: Callable[[Ints, Ints, Floats], float] | None = None
    on_pool: bool = False

    def is_usual(self, protocols: Collection[str], has_ratios: bool) -> bool:
        return ("tasks" in protocols) == self.by_end and (has_ratios or not self.by_ratio) and self.function is None


def _counts(truth: Ints, labels: Ints) -> list[Floats]:
    """For each class: the rows rightly given it, those that have it, and those that were given it."""
    size = max(truth.max(), labels.max()) + 1
    return [np.bincount(each, minlength=size).astype(float) for each in (truth[truth == labels], truth, labels)]


def _macro_f1(truth: Ints, labels: Ints, _: Floats) -> float:
    right, true, given = _counts(truth, labels)
    return float((2 * right / np.maximum(true + given, 1))[true + given > 0].mean())


def _balanced_accuracy(truth: Ints, labels: Ints, _: Floats) -> float:
    right, true, _ = _counts(truth, labels)
    return float((right[true > 0] / true[true > 0]).mean())


def _log_loss(truth: Ints, _: Ints, probabilities: Floats) -> float:
    return float(-np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _LEAST_PROBABILITY)).mean())


def _rmse(truth: Ints, labels: Ints, _: Floats) -> float:
    return float(np.sqrt(np.mean((as_numbers(truth) - as_numbers(labels)) ** 2)))


_ON_REQUEST = {
    "macro_f1": Measure("Macro-F1", "macro-F1", rises=True, target="classes", function=_macro_f1),
    "balanced_accuracy": Measure(
        "Balanced accuracy", "balanced accuracy", rises=True, target="classes", function=_balanced_accuracy
    ),
    "log_loss": Measure("Log loss", "log loss", target="classes", function=_log_loss),
    "rmse": Measure("RMSE", "root mean squared error", target="numbers", function=_rmse),
}
MEASURES = {
    "transductive": Measure("Transductive risk", "share of the pool wrong"),
    "inductive": Measure("Inductive risk", "share of test rows wrong"),
    "minimum_cost": Measure("Minimum aggregated cost", "cost at the best stop, in answers", by_ratio=True),
    "cost_at_stop": Measure("Cost at the stop", "cost at the stop, in answers", by_ratio=True),
    "auc": Measure("AUC on test rows", "AUC (%)", rises=True, by_end=True, target="classes"),
    **{name: attrs.evolve(each, title=f"{each.title} on test rows") for name, each in _ON_REQUEST.items()},
    **{
        f"pool_{name}": attrs.evolve(each, title=f"{each.title} in the pool", on_pool=True)
        for name, each in _ON_REQUEST.items()
    },
}
