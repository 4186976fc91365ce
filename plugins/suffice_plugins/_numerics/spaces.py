"""Other views of the features, for models that heavy tails or many columns would mislead."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from suffice import Ints, Matrix, State
from suffice_plugins._numerics.rows import evenly

Singles: TypeAlias = NDArray[np.float32]
SPACES = ("plain", "tamed")

_MOST_COLUMNS = 150
_COMPONENTS = 100
_SAMPLE = 20_000
# In a larger pool the first question would wait seconds for all the points, and they would take gigabytes.
_MOST_STORED_ROWS = 200_000


class Space:
    """Dense, centred and in single precision. Wide features are cut down to their principal components.

    `"plain"` otherwise keeps the features. `"tamed"` replaces each number by the mean of its rank and its
    arcsinh, which pulls in the long tails of counts and prices.
    """

    def __init__(self, features: Matrix, name: str) -> None:
        sample = features[evenly(features.shape[0], _SAMPLE)]
        self.transform: Callable[[Matrix], Singles]
        if features.shape[1] > _MOST_COLUMNS:
            self.transform = _reduction(sample)
        else:
            self.transform = _taming(_dense(sample)) if name == "tamed" else _centring(_dense(sample))
        self.points = points_of(features, self.transform)
        self.total_variance = float(self.points[evenly(len(self.points), _SAMPLE)].var(axis=0).sum()) or 1.0

    @staticmethod
    def of(state: State, name: str) -> Space:
        name = "plain" if state.features.shape[1] > _MOST_COLUMNS else name
        return state.shared((Space, name), lambda: Space(state.features, name))


def points_of(features: Matrix, transform: Callable[[Matrix], Matrix]) -> Matrix:
    """The transformed features. In a large pool they can only be indexed by rows."""
    return transform(features) if features.shape[0] <= _MOST_STORED_ROWS else _OnDemand(features, transform)


class _OnDemand:
    def __init__(self, features: Matrix, transform: Callable[[Matrix], Matrix]) -> None:
        self._features = features
        self._transform = transform
        self._latest = threading.local()
        self.shape = features.shape[0], transform(features[:1]).shape[1]

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, rows: Ints) -> Matrix:
        """A stack's members ask for the same block, one after the other."""
        if getattr(self._latest, "rows", None) is not rows:
            self._latest.rows, self._latest.points = rows, self._transform(self._features[rows])
        return self._latest.points


def _dense(features: Matrix) -> Matrix:
    return features if isinstance(features, np.ndarray) else features.toarray()


def _centring(sample: Matrix) -> Callable[[Matrix], Singles]:
    mean = sample.mean(axis=0)
    scale = float(sample.std(axis=0).max()) or 1.0
    return lambda features: ((_dense(features) - mean) / scale).astype(np.float32)


def _taming(sample: Matrix) -> Callable[[Matrix], Singles]:
    columns = [_tamer(column) for column in sample.T]

    def transform(features: Matrix) -> Singles:
        dense = _dense(features)
        tamed = np.empty(dense.shape, dtype=np.float32)
        for place, tame in enumerate(columns):
            tamed[:, place] = tame(dense[:, place])
        return tamed

    return transform


def _tamer(sample: Matrix) -> Callable[[Matrix], Matrix]:
    values, counts = np.unique(sample, return_counts=True)
    mean = sample.mean()
    deviation = sample.std() or 1.0
    if len(values) <= 2:
        return lambda column: (column - mean) / (np.ptp(values) or 1.0)
    ranks = ((counts.cumsum() - counts / 2) / len(sample) - 0.5) * 12**0.5  # with a variance of 1
    knots = np.unique(np.linspace(0, len(values) - 1, 256).astype(int))
    values = values[knots]  # so that a pickled model does not hold the whole column
    ranks = ranks[knots]
    return lambda column: (np.interp(column, values, ranks) + np.arcsinh((column - mean) / deviation)) / 2


def _reduction(sample: Matrix) -> Callable[[Matrix], Singles]:
    from sklearn.utils.extmath import randomized_svd

    mean = np.asarray(sample.mean(axis=0)).ravel()
    # A sparse matrix stays uncentred, which costs one component.
    centred = (sample - mean if isinstance(sample, np.ndarray) else sample).astype(np.float32)
    axes = randomized_svd(centred, min(_COMPONENTS, *sample.shape), n_iter=3, random_state=0)[2].T
    offset = mean @ axes
    scale = float(np.sqrt(np.asarray(centred @ axes).var(axis=0).mean())) * 2 or 1.0
    return lambda features: ((np.asarray(features @ axes) - offset) / scale).astype(np.float32)
