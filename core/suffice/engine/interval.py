"""A range around the estimated number of wrong labels. It is an estimate too."""

import math

import numpy as np

from suffice.base.arrays import Floats

LEVEL = 0.9
_DRAWS = 2_000
# A model that says nothing of its own uncertainty is taken to be off by a factor of up to about 3.
_USUAL_LOG_SPREAD = 0.67
# Below 5 errors a factor means little, so ranges are compared after adding that.
_FEW = 5
_WIDE = 4


def error_interval(estimate: float, factors: Floats | None, most: int) -> tuple[int, int]:
    """`factors` are equally likely multiples of the estimate, and `most` labels at the most can be wrong."""
    rng = np.random.default_rng(0)
    if factors is None:
        factors = rng.lognormal(0, _USUAL_LOG_SPREAD, _DRAWS)
    # Even if the chances are right, the count varies.
    counts = rng.poisson(np.minimum(estimate * np.resize(factors, _DRAWS), most))
    low, high = np.quantile(counts, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return min(math.floor(low), math.floor(estimate)), min(most, max(math.ceil(high), math.ceil(estimate - 1e-9)))


def how_to_narrow(interval: tuple[int, int], n_unknown: int) -> str:
    """A sentence if the range is too wide to act on."""
    low, high = interval
    if high + _FEW <= _WIDE * (low + _FEW):
        return ""
    # Such a sample would show about 6 errors if the top of the range were true.
    size = min(n_unknown, 10 * math.ceil(0.6 * n_unknown / high))
    remedy = f"An audit of {size:,} rows would narrow that."
    return f" There is little evidence on the errors left: {low:,} to {high:,}. {remedy}"
