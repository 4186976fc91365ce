"""How many questions an audit would take, if its errors came just as expected."""

import attrs
import numpy as np

from suffice import Floats

# Rows count in bins of their chance of being wrong.
_EDGES = np.geomspace(1e-4, 1, 21)
# A row with a rate of 1 has been drawn by time t with a chance of 1 − exp(−t).
_TIMES = np.geomspace(1e-4, 8, 90)
# Rates that grow as the root of the doubt waste the fewest draws. They begin to grow at one of these doubts.
_KNEES = (1.0, 0.1, 0.03, 0.01, 0.003, 0.001)
# Spreading the bet over several margins costs this much of the logarithm of the evidence.
_HEDGE = 0.3


@attrs.frozen
class Forecast:
    questions: float
    knee: float
    margin: float


def rates(doubts: Floats, knee: float) -> Floats:
    return np.asarray(np.sqrt(np.maximum(doubts / knee, 1)))


def forecast(doubts: Floats, allowed: int, risk: float, knees: tuple[float, ...] = _KNEES) -> Forecast:
    """For the best of the knees."""
    bins = np.searchsorted(_EDGES, doubts)
    counts, errors = (np.bincount(bins, weights).astype(float) for weights in (None, doubts))
    counts, errors = counts[counts > 0], errors[counts > 0]
    found = (_with_knee(counts, errors, allowed, np.log(1 / risk) + _HEDGE, knee) for knee in knees)
    return min(found, key=lambda each: each.questions)


def _with_knee(counts: Floats, errors: Floats, allowed: int, needed: float, knee: float) -> Forecast:
    rate = rates(errors / counts, knee)
    undrawn = np.exp(-_TIMES[:, None] * rate)
    found, spans = -np.diff(undrawn * errors, axis=0, prepend=errors[None]), np.diff(_TIMES, prepend=0)
    left, drawn = undrawn @ errors, (1 - undrawn) @ counts
    margins = np.maximum(allowed + 1 - left, 0)

    def evidence(end: int) -> float:
        stakes = margins[end] / (left[: end + 1] + margins[end] + 1e-9)
        losses = found[: end + 1] * np.log1p(-stakes[:, None] / rate)
        return float(margins[end] * spans[: end + 1].sum() + losses.sum())

    low, high = 0, len(_TIMES) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if evidence(middle) >= needed else (middle, high)
    part = np.clip((needed - evidence(low)) / max(evidence(high) - evidence(low), 1e-9), 0, 1)
    questions = min(drawn[low] + part * (drawn[high] - drawn[low]), max(0, counts.sum() - allowed))
    return Forecast(float(questions), knee, float(margins[high]))
