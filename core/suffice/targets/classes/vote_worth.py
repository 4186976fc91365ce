"""What an answer that may be wrong is worth, as a share of what a right one is worth."""

import functools

import numpy as np

from suffice.base.arrays import Floats, Ints

_FARTHEST = 7  # votes on one row that are looked ahead


def risk_saved_by_a_vote(odds: Floats, votes_left: Ints, error_rate: float, n_classes: int) -> Floats:
    """The share of each row's expected error that a vote removes. `odds` are against its label, at most 1.

    One weak vote often cannot change a label though three would. So this is the best mean, for each vote bought, of
    the plans that ask up to k times and end as soon as the label is one vote ahead of its rival.
    """
    best = np.zeros(len(odds))
    odds = np.maximum(odds, 1e-12)
    for k, (leads, counts) in enumerate(_plans(error_rate, n_classes)[: votes_left.max(initial=0)], 1):
        saved = np.maximum(leads[1] - leads[0] / odds[:, None], 0).sum(axis=1)
        bought = (counts[0] + odds * counts[1]) / (1 + odds)
        best = np.maximum(best, np.where(votes_left >= k, saved / bought, 0))
    return best


@functools.lru_cache(maxsize=32)
def _plans(error_rate: float, n_classes: int) -> list[tuple[Floats, Floats]]:
    """For each k, the chance of each lead of the rival, and the votes bought: if the label is right, and if not."""
    right = 1 - error_rate
    stray = error_rate / (n_classes - 1)
    neither = max(0.0, 1 - right - stray)
    steps = ([right, neither, stray], [stray, neither, right])  # the rival's lead falls, stays or grows
    leads = np.ones((2, 1))
    counts = np.zeros(2)
    plans = []
    for _ in range(_FARTHEST):
        counts = counts + leads.sum(axis=1)
        leads = np.array([np.convolve(lead, step)[1:] for lead, step in zip(leads, steps, strict=True)])
        plans.append((leads[:, 1:], counts))
    return plans
