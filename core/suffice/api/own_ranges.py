"""Each row's likely value, from the values of other rows alone.

The job's own model cannot tell that: it has seen the row's answer, it follows guesses that a labeller must not see,
and it may be busy. To notice a factor of ten, a few small trees are enough.
"""

from typing import Any

import attrs
import numpy as np
from scipy import sparse

from suffice.base.arrays import Floats, Ints, Matrix
from suffice.engine.forecast import Forecast
from suffice.targets.numbers import Numbers

_ROUNDS, _FOLDS = 12, 4  # each round has a tree for each fold, which that tree does not see
_MOST_LESSONS, _MOST_COLUMNS, _COLUMNS_A_SPLIT = 1_000, 256, 24  # so that typing never waits long
_FEW_LESSONS = 10  # of fewer, one wild value would be among the usual misses
_LEAST_SPREAD = 0.5  # over the root of the number of lessons, which may agree by chance
_ODD = 0.99  # a value outside this range of its row teaches nothing


@attrs.frozen(eq=False)
class OwnRanges:
    """On a scale that is logarithmic for values above `unit`. `usual` are the values that are not odd."""

    unit: float
    usual: Floats
    _spread: float
    _trees: "_Trees"

    @staticmethod
    def of(features: Matrix, rows: Ints, values: Floats, target: Numbers) -> "OwnRanges":
        rows, values = rows[-_MOST_LESSONS:], values[-_MOST_LESSONS:]
        typical = np.median(np.abs(values[values != 0])) if values.any() else 1.0
        unit = float(target.tolerance(np.array(typical))) / 4
        scaled = np.arcsinh(values / unit)
        first = OwnRanges._learnt(unit, values, _Trees.of(features, rows, scaled), rows, scaled)
        low, high = first.forecast(rows).range(_ODD)
        if (is_usual := (low <= scaled) & (scaled <= high)).all():
            return first
        trees = _Trees.of(features, rows[is_usual], scaled[is_usual])
        return OwnRanges._learnt(unit, values[is_usual], trees, rows, scaled)

    @staticmethod
    def _learnt(unit: float, usual: Floats, trees: "_Trees", rows: Ints, scaled: Floats) -> "OwnRanges":
        misses = np.abs(scaled - trees.centres(rows))
        share = 0.5 if len(rows) < _FEW_LESSONS else 0.7
        miss_at_spread_1 = Forecast(np.zeros(1), np.ones(1)).range(share)[1][0]
        spread = np.hypot(np.quantile(misses, share) / miss_at_spread_1, _LEAST_SPREAD / np.sqrt(len(rows)))
        return OwnRanges(unit, usual, float(spread), trees)

    def forecast(self, rows: Ints) -> Forecast:
        return Forecast(self._trees.centres(rows), np.full(len(rows), self._spread))

    def onto(self, values: Floats) -> Floats:
        return np.asarray(np.arcsinh(values / self.unit))


@attrs.frozen(eq=False)
class _Trees:
    features: Matrix
    columns: Ints
    trees: list[tuple[Any, Ints]]  # each with the rows that it has seen

    @staticmethod
    def of(features: Matrix, rows: Ints, values: Floats) -> "_Trees":
        import sklearn
        from sklearn.tree import ExtraTreeRegressor

        columns = _most_varied(features[rows])
        points = _points(features, rows, columns)
        rng = np.random.RandomState(0)
        trees = []
        with sklearn.config_context(skip_parameter_validation=True):  # which takes longer than a small fit
            for _ in range(_ROUNDS):
                folds = rng.permutation(len(rows)) % _FOLDS
                for is_seen in (folds != fold for fold in range(_FOLDS)):
                    tree = ExtraTreeRegressor(max_features=min(len(columns), _COLUMNS_A_SPLIT), random_state=rng)
                    trees.append((tree.fit(points[is_seen], values[is_seen], check_input=False), rows[is_seen]))
        return _Trees(features, columns, trees)

    def centres(self, rows: Ints) -> Floats:
        """The median of the trees that have not seen the row."""
        points = _points(self.features, rows, self.columns)
        said = [np.where(np.isin(rows, seen), np.nan, tree.predict(points, False)) for tree, seen in self.trees]
        return np.asarray(np.nanmedian(said, axis=0))


def _most_varied(part: Any) -> Ints:
    squares = part.multiply(part) if sparse.issparse(part) else part**2
    variances = np.asarray(squares.mean(axis=0)).ravel() - np.asarray(part.mean(axis=0)).ravel() ** 2
    return np.argsort(-variances, kind="stable")[:_MOST_COLUMNS]


def _points(features: Matrix, rows: Ints, columns: Ints) -> Any:
    part: Any = features[rows][:, columns]
    return np.ascontiguousarray(np.clip(part.toarray() if sparse.issparse(part) else part, -1e30, 1e30), np.float32)
