"""Fits that work out their scores only when they are wanted, and fits that can only predict."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from suffice import Floats, Ints, Matrix, Outputs
from suffice.fits import Detaching, offers
from suffice_plugins._numerics.parallel import in_blocks


@attrs.frozen(eq=False)
class LazyFit:
    """`score` takes points, which `transform` makes from features."""

    points: Matrix
    transform: Callable[[Matrix], Matrix]
    score: Callable[[Matrix], Floats]

    @functools.cached_property
    def scores(self) -> Floats:
        return in_blocks(self.at, np.arange(self.points.shape[0]))

    def at(self, rows: Ints) -> Floats:
        return np.asarray(self.score(self.points[rows]), dtype=np.float64)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        return Outputs(attrs.evolve(self, points=self.transform(features)).scores)

    def detached(self) -> "LazyFit":
        return attrs.evolve(self, points=np.empty((0, 0)))


def constant(scores: Floats) -> Callable[[Matrix], Floats]:
    return lambda points: np.tile(scores, (points.shape[0], 1))


@attrs.frozen(eq=False)
class Detached:
    """`predict` must not be a closure over the fit."""

    predict: Callable[[Matrix, Any], Outputs]


def detached(fit: Any) -> Any:
    return fit.detached() if offers(fit, Detaching) else fit
