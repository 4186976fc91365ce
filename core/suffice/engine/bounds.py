"""An upper bound on the wrong labels among many, from a random sample of them.

The bound is a one-sided confidence sequence for sampling without replacement. It holds at every sample
size at once, so an audit may be looked at, broken off or extended at any time.
"""

import bisect
import functools
import math

import attrs

# A count is ruled out by betting that the truth is one of these fractions of it.
_BETS = ((0.0, 0.35), (0.1, 0.15), (0.25, 0.2), (0.45, 0.15), (0.65, 0.1), (0.85, 0.05))
_RIPPLE = 21


@attrs.frozen
class AuditStatus:
    """What an audit policy knows. The facts on the latest audit are 0 if there is none, or if it has lapsed.

    Attributes:
        allowed: How many wrong labels the user allows.
        confidence_level: How sure the bound must be.
        number: How many audits there have been.
        frozen: How many labels the latest audit covers.
        sampled: How many of those it has checked.
        wrong: How many of those were wrong.
        labels_before: How many rows were known when it began.
        estimated_errors: The model's estimate at that time.
    """

    allowed: int
    confidence_level: float
    number: int = 0
    frozen: int = 0
    sampled: int = 0
    wrong: int = 0
    labels_before: int = 0
    estimated_errors: float = 0.0

    def size_of_this(self, error_rate: float) -> int:
        """How large the latest audit's sample must grow, if this share of it is wrong."""
        return sample_size(self.frozen, error_rate, self.allowed, risk_of_audit(self.number, self.confidence_level))

    def size_of_next(self, frozen: int, error_rate: float) -> int:
        """The same for a new audit of so many labels."""
        return sample_size(frozen, error_rate, self.allowed, risk_of_audit(self.number + 1, self.confidence_level))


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


def sample_size(population: int, error_rate: float, allowed: float, risk: float) -> int:
    """How large a sample must be to bound the errors left by `allowed`, if it shows the expected number."""

    def suffices(size: int) -> bool:
        wrong = round(size * error_rate)
        too_many = wrong + int(allowed) + 1
        return too_many > population - (size - wrong) or _ruled_out(population, size, wrong, risk, too_many)

    return bisect.bisect_left(range(population), True, key=suffices)


def risk_of_audit(number: int, confidence_level: float) -> float:
    """The share of the allowed failure probability that the first, second, ... audit may use. They sum to it."""
    share = 0.6 if number == 1 else 0.4 / (number * (number - 1))
    return share * (1 - confidence_level)


def _ruled_out(population: int, sampled: int, wrong: int, risk: float, count: int) -> bool:
    under_count = _log_likelihood(population, sampled, wrong, count)
    ratios = (_log_likelihood(population, sampled, wrong, int(share * count)) - under_count for share, _ in _BETS)
    evidence = sum(weight * math.exp(min(ratio, 100)) for ratio, (_, weight) in zip(ratios, _BETS, strict=True))
    return evidence >= 1 / risk


def _log_likelihood(population: int, sampled: int, wrong: int, count: int) -> float:
    return _log_falling(count, wrong) + _log_falling(population - count, sampled - wrong)


def _log_falling(top: int, terms: int) -> float:
    return math.lgamma(top + 1) - math.lgamma(top - terms + 1) if terms <= top else -math.inf
