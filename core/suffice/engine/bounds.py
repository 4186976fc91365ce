"""An upper bound on the wrong labels among many, from a random sample of them.

The bound is a one-sided confidence sequence for sampling without replacement. It holds at every sample
size at once, so an audit may be looked at, broken off or extended at any time.
"""

import bisect
import functools
import math

# A count is ruled out by betting that the truth is one of these fractions of it.
_BETS = ((0.0, 0.35), (0.1, 0.15), (0.25, 0.2), (0.45, 0.15), (0.65, 0.1), (0.85, 0.05))
_RIPPLE = 21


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
