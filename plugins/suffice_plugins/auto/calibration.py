"""How often the labels are wrong at each level of doubt, and how far the sum of those chances may be off.

A small network reads that from the evidence. tests/benchmarks/fit_belief.py fits it to replays, and writes belief.json.
"""

from __future__ import annotations

import functools
import json
from importlib import resources

import attrs
import numpy as np
from scipy import special

from suffice import Floats
from suffice_plugins.auto.evidence import KINDS, Evidence, Tally, log_odds

KNOTS = np.array([-14, -9, -6, -4, -2.5, -1, 0.5, 6])  # the levels of doubt between which the curve is straight
QUANTILES = np.array([0.002, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.998])
_ENDS = 0.04
NEED_TWO_CLASSES = ("answers", "votes", "guesses")
_DRAWS = np.random.default_rng(0).permutation((np.arange(500) + 0.5) / 500)


@attrs.frozen(eq=False)
class Calibration:
    """`curve` has the log-odds of an error at each knot. `error_factors` say how far off its sum may be."""

    curve: Floats
    error_factors: Floats

    @staticmethod
    def fitted(evidence: Evidence) -> Calibration:
        counts = evidence.class_counts
        if evidence.kind in NEED_TWO_CLASSES and np.count_nonzero(counts) < 2:
            # Doubts mean nothing yet, so Laplace's rule of succession stands in.
            return Calibration(np.full(len(KNOTS), -np.log(counts.sum() + 1)), -np.log(_DRAWS))
        return Calibration.of(evidence.tally(), belief())

    @staticmethod
    def of(tally: Tally, network: dict[str, Floats]) -> Calibration:
        facts = (np.clip(tally.facts(), network["lowest"], network["highest"]) - network["mean"]) / network["scale"]
        outputs = np.r_[1, facts, np.tanh(np.r_[1, facts] @ network["inner"])] @ network["outer"]
        curve, quantiles = map(_rising, np.split(outputs, [len(KNOTS)]))
        factors = np.exp(np.interp(special.ndtri(_DRAWS), special.ndtri(QUANTILES), quantiles))
        return Calibration(curve, factors).widened(*network["widening"][KINDS.index(tally.kind)])

    def widened(self, below: float, above: float) -> Calibration:
        """Only the ends of the range were tested, so the rarer factors move no further than those ends push them."""
        factors = self.error_factors
        low, middle, high = np.quantile(factors, [_ENDS, 0.5, 1 - _ENDS])
        inner = middle * (np.clip(factors, low, high) / middle) ** np.where(factors < middle, below, above)
        return Calibration(
            self.curve, np.where(factors < middle, np.minimum(inner, factors), np.maximum(inner, factors))
        )

    def chances(self, doubts: Floats) -> Floats:
        """That rows with these doubts are wrong."""
        return np.asarray(special.expit(np.interp(log_odds(doubts), KNOTS, self.curve)))

    def applied(self, probabilities: Floats) -> Floats:
        """The same decisions with other doubts, as log-probabilities."""
        rows = np.arange(len(probabilities))
        best = probabilities.argmax(axis=1)
        n_classes = probabilities.shape[1]
        others = np.maximum(probabilities, 1e-30)
        others[rows, best] = 0
        doubts = np.maximum(others.sum(axis=1), 1e-30)
        by_chance = 1 - 1 / n_classes
        wrong = self.chances(doubts)
        wrong = np.minimum(wrong, np.maximum(doubts, by_chance * (1 - 1e-6)))
        # Doubt that is added goes to all classes alike, which keeps their order.
        even = np.maximum(wrong - doubts, 0) / np.maximum(by_chance - doubts, 1e-12)
        others *= (np.minimum(wrong / doubts, 1) * (1 - even))[:, None]
        others += (even / n_classes)[:, None]
        others[rows, best] = 1 - wrong
        return np.asarray(np.log(np.maximum(others, 1e-300)))


@functools.cache
def belief() -> dict[str, Floats]:
    stored = json.loads(resources.files(__package__).joinpath("belief.json").read_text(encoding="utf-8"))
    return {name: np.array(numbers) for name, numbers in stored["network"].items()}


def _rising(outputs: Floats) -> Floats:
    """The first output is the middle value, and the others make the steps between the values."""
    values = np.r_[0, np.logaddexp(0, outputs[1:]).cumsum()]
    return np.asarray(outputs[0] + values - values[len(values) // 2])
