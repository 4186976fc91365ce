"""An upper bound on the wrong labels, from a sample that draws some rows sooner than others.

Rows are drawn without replacement, each in proportion to its rate. If m wrong labels are left among rows whose rates
sum to R, then for any stake g from 0 to the least rate, the factor

    (1 − g / rate if the drawn row is wrong, else 1) / (1 − g · m / R)

has a mean of exactly 1, wherever the wrong labels lie. So the product over the draws is a martingale, and by Ville's
inequality it ever reaches 1 / risk with a probability of at most `risk`. The rates and the stakes only decide how soon
a count that is too high is ruled out.
"""

import bisect

import attrs
import numpy as np

from suffice.base.arrays import Bools, Floats


def _floats(values: object) -> Floats:
    return np.asarray(values, dtype=np.float64)


@attrs.frozen(eq=False)
class AuditPlan:
    """How an audit draws its sample, and what it bets on. No plan can make its bound false.

    Attributes:
        rates: For each unlabelled row, how readily it is drawn: 1 or more. An error in a row with a high rate is found
            early and counts little against the rest.
        margins: Guesses at how many fewer labels are wrong than the count that is to be ruled out.
        weights: The trust in each guess. They sum to 1.
        share: The part of the job's remaining failure probability that this audit uses up: above 0 and below 1.
    """

    rates: Floats = attrs.field(converter=_floats)
    margins: Floats = attrs.field(converter=_floats)
    weights: Floats = attrs.field(converter=_floats)
    share: float

    def is_valid(self, n_rows: int) -> bool:
        has_shapes = (
            self.rates.shape == (n_rows,) and self.margins.ndim == 1 and self.margins.shape == self.weights.shape
        )
        ranges = ((self.rates, 1), (self.margins, 0), (self.weights, 0))
        in_range = all((np.isfinite(values) & (values >= least)).all() for values, least in ranges)
        return has_shapes and in_range and abs(self.weights.sum() - 1) < 1e-9 and 0 < self.share < 1


def most_wrong(plan: AuditPlan, were_wrong: Bools, risk: float) -> int:
    """The most wrong labels that the sample does not rule out. `plan.rates` are in the order of the draws."""
    sampled, found = len(were_wrong), int(were_wrong.sum())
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
