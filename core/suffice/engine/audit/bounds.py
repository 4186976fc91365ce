"""An upper bound on the wrong labels, from a sample that draws some rows sooner than others.

Rows are drawn without replacement, each in proportion to its rate. If m wrong labels are left among rows whose rates
sum to R, then for any stake g from 0 to the least rate, the factor

    (1 − g / rate if the drawn row is wrong, else 1) / (1 − g · m / R)

has a mean of exactly 1, wherever the wrong labels lie. So the product over the draws is a martingale, and by Ville's
inequality it ever reaches 1 / risk with a probability of at most `risk`. The rates and the stakes only decide how soon
a count that is too high is ruled out.
"""

import bisect
import functools
import math

import numpy as np

from suffice.base.arrays import Bools, Floats
from suffice.engine.values import AuditPlan

# A count is ruled out by betting that the truth is one of these fractions of it.
_BETS = ((0.0, 0.35), (0.1, 0.15), (0.25, 0.2), (0.45, 0.15), (0.65, 0.1), (0.85, 0.05))
_RIPPLE = 21
# A high stake suits a sample without errors, and a low one a long sample with many.
_STAKES = np.array([0.95, 0.6, 0.35, 0.2, 0.1, 0.04])[:, None]
_TRUST = np.array([0.3, 0.2, 0.2, 0.15, 0.1, 0.05])


def most_wrong(plan: AuditPlan, were_wrong: Bools, risk: float) -> int:
    """The most wrong labels that the sample does not rule out. `plan.rates` are in the order of the draws."""
    sampled = len(were_wrong)
    found = int(were_wrong.sum())
    rates = plan.rates[:sampled]
    rates_left = plan.rates[sampled:].sum() + np.cumsum(rates[::-1])[::-1]
    found_from_here = np.cumsum(were_wrong[::-1])[::-1]

    def is_ruled_out(unfound: int) -> bool:
        left = found_from_here + unfound
        stakes = np.minimum(plan.margins[:, None] / left, 1)
        with np.errstate(divide="ignore"):
            losses = np.log1p(-stakes[:, were_wrong] / rates[were_wrong]).sum(axis=1)
        gains = -np.log1p(-np.minimum(stakes * left / rates_left, 1 - 1e-12)).sum(axis=1)
        return bool(plan.weights @ np.exp(np.minimum(gains + losses, 100)) >= 1 / risk)

    # The evidence against a count grows with the count.
    return found + bisect.bisect_left(range(len(plan.rates) - sampled + 1), True, lo=1, key=is_ruled_out) - 1


def upper_bound(population: int, sampled: int, wrong: int, risk: float) -> int:
    """The most wrong labels in the population that the sample does not rule out.

    If there are K, the ratio of the sample's likelihood under a mixture of smaller counts to that under K is a
    supermartingale. By Ville's inequality it ever reaches 1 / risk with a probability of at most `risk`.
    """
    counts = range(wrong, population - (sampled - wrong) + 1)
    ruled_out = functools.partial(_ruled_out, population, sampled, wrong, risk)
    last = bisect.bisect_left(counts, True, lo=1, key=ruled_out) - 1
    # Rounding the bets to whole counts makes the evidence ripple, so look a little past the edge.
    return max(count for count in counts[last : last + _RIPPLE] if count == counts[last] or not ruled_out(count))


def _ruled_out(population: int, sampled: int, wrong: int, risk: float, count: int) -> bool:
    under_count = _log_likelihood(population, sampled, wrong, count)
    ratios = (_log_likelihood(population, sampled, wrong, int(share * count)) - under_count for share, _ in _BETS)
    evidence = sum(weight * math.exp(min(ratio, 100)) for ratio, (_, weight) in zip(ratios, _BETS, strict=True))
    return evidence >= 1 / risk


def _log_likelihood(population: int, sampled: int, wrong: int, count: int) -> float:
    return _log_falling(count, wrong) + _log_falling(population - count, sampled - wrong)


def _log_falling(top: int, terms: int) -> float:
    return math.lgamma(top + 1) - math.lgamma(top - terms + 1) if terms <= top else -math.inf


def largest_sum(rates: Floats, drawn: Floats, rest: range, risk: float) -> int:
    """`rates` are all rows', in the order of the draws. `rest` has the sums that the undrawn rows can have at all."""
    rates_left = rates[len(drawn) :].sum() + np.cumsum(rates[: len(drawn)][::-1])[::-1]
    from_here = np.cumsum(drawn[::-1])[::-1]
    losses = np.log1p(-_STAKES * drawn / rates[: len(drawn)]).sum(axis=1)

    def is_ruled_out(undrawn: int) -> bool:
        gains = -np.log1p(-_STAKES * (from_here + undrawn) / rates_left).sum(axis=1)
        return bool(_TRUST @ np.exp(np.minimum(gains + losses, 100)) >= 1 / risk)

    return round(float(drawn.sum())) + rest[bisect.bisect_left(rest, True, lo=1, key=is_ruled_out) - 1]
