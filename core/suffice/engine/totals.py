"""An upper bound on the sum of a value from −1 to 1 over many rows, from an audit's sample of them.

It is the bet of `betting`, with a signed value x in place of "is wrong". If the undrawn rows sum to m and their rates
to R, then (1 − g · x / rate) / (1 − g · m / R) has a mean of exactly 1 for any stake g below 1.
"""

import bisect

import numpy as np

from suffice.base.arrays import Floats

# A high stake suits a sample without errors, and a low one a long sample with many.
_STAKES = np.array([0.95, 0.6, 0.35, 0.2, 0.1, 0.04])[:, None]
_TRUST = np.array([0.3, 0.2, 0.2, 0.15, 0.1, 0.05])


def largest_sum(rates: Floats, drawn: Floats, rest: range, risk: float) -> int:
    """`rates` are all rows', in the order of the draws. `rest` has the sums that the undrawn rows can have at all."""
    rates_left = rates[len(drawn) :].sum() + np.cumsum(rates[: len(drawn)][::-1])[::-1]
    from_here = np.cumsum(drawn[::-1])[::-1]
    losses = np.log1p(-_STAKES * drawn / rates[: len(drawn)]).sum(axis=1)

    def is_ruled_out(undrawn: int) -> bool:
        gains = -np.log1p(-_STAKES * (from_here + undrawn) / rates_left).sum(axis=1)
        return bool(_TRUST @ np.exp(np.minimum(gains + losses, 100)) >= 1 / risk)

    return round(float(drawn.sum())) + rest[bisect.bisect_left(rest, True, lo=1, key=is_ruled_out) - 1]
