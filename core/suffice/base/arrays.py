"""Array types, and the one rule that turns scores into decisions."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # a 2-D float array or a scipy CSR matrix

UNKNOWN = -1
# Summation order alone can flip an exact comparison on discrete data.
TIE_TOLERANCE = 1e-10

_SHORT_AXIS = 16
_FEW_CELLS = 2_000

_Array = TypeVar("_Array", bound=NDArray[Any])


def row_max(scores: Floats) -> Floats:
    """Along the last axis. Where that is short, numpy's own max takes several times as long."""
    if scores.shape[-1] > _SHORT_AXIS or scores.size < _FEW_CELLS:
        return np.asarray(scores.max(axis=-1))
    best = scores[..., 0].copy()
    for place in range(1, scores.shape[-1]):
        np.maximum(best, scores[..., place], out=best)
    return best


def decide(scores: Floats) -> Ints:
    """The best class along the last axis. Near-ties go to the lowest class code."""
    best = row_max(scores)[..., None]
    winners: Ints = (scores >= best - TIE_TOLERANCE * np.abs(best)).argmax(axis=-1)
    return winners


def normalised(weights: Floats) -> Floats:
    """Non-negative weights as probabilities along the last axis, uniform where all are zero."""
    totals = np.einsum("...c->...", weights)[..., None]
    if totals.all():
        return np.asarray(weights / totals, dtype=np.float64)
    shares = np.full(weights.shape, 1 / weights.shape[-1])
    np.divide(weights, totals, out=shares, where=totals != 0)
    return shares


def read_only(array: _Array) -> _Array:
    """A view that a component cannot change by accident."""
    view = array.view()
    view.flags.writeable = False
    return view
