"""Finds numbers whose decimal point may have slipped, by each row's likely value from the values of other rows.

The job's own model cannot tell that: it has seen the row's answer, it follows guesses that a labeller must not see,
and it may be busy. To notice a factor of ten, a few small trees are enough.
"""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from suffice.base.arrays import Floats, Ints, Matrix
from suffice.base.labels import Label
from suffice.engine.forecast import Forecast
from suffice.engine.target import Slip
from suffice.targets.numbers.tolerance import Tolerance

_ROUNDS, _FOLDS = 12, 4  # each round has a tree for each fold, which that tree does not see
_MOST_TRAINING_ROWS, _MOST_COLUMNS, _COLUMNS_A_SPLIT = 1_000, 256, 24  # so that typing never waits long
_FEW_VALUES = 10  # of fewer, one wild value would be among the usual misses
_LEAST_SPREAD = 0.5  # over the root of the number of values, which may agree by chance
_ODD = 0.99  # a value outside this range of its row teaches nothing
_FEWEST_FOR_WILD = 5
_PLACES = np.array([-1, 1, -2, 2, -3, 3])  # by which a point may slip
_ODDS = 10.0  # how much likelier the value must be with its point moved
_LIKELY, _POSSIBLE = 0.9, 0.995  # ranges of a row
_WILD = 2.0  # times the span of the usual values, beyond either end of it


@attrs.frozen(eq=False)
class OwnRanges:
    """On a scale that is logarithmic for values above `unit`. `usual` are the values that are not odd."""

    unit: float
    usual: Floats
    _spread: float
    _trees: "_Trees"

    @staticmethod
    def of(features: Matrix, rows: Ints, values: Floats, tolerance: Tolerance) -> "OwnRanges":
        rows = rows[-_MOST_TRAINING_ROWS:]
        values = values[-_MOST_TRAINING_ROWS:]
        unit = _unit(values, tolerance)
        scaled = np.arcsinh(values / unit)
        trees = _Trees.of(features, rows, scaled)
        centres = np.nanmedian(trees.opinions(rows), axis=0)  # a mean would follow the wild values
        low, high = Forecast(centres, np.full(len(rows), _spread(scaled - centres))).range(_ODD)
        if not (is_usual := (low <= scaled) & (scaled <= high)).all():
            trees = _Trees.of(features, rows[is_usual], scaled[is_usual])
        misses = scaled - np.nanmean(trees.opinions(rows), axis=0)
        return OwnRanges(unit, values[is_usual], _spread(misses), trees)

    def forecast(self, rows: Ints) -> Forecast:
        return Forecast(np.nanmean(self._trees.opinions(rows), axis=0), np.full(len(rows), self._spread))

    def onto(self, values: Floats) -> Floats:
        return np.asarray(np.arcsinh(values / self.unit))


@attrs.frozen(eq=False)
class NumberSlips:
    ranges: OwnRanges
    tolerance: Tolerance
    show: Callable[[Label], str]

    @staticmethod
    def of(
        features: Matrix, rows: Ints, values: Floats, tolerance: Tolerance, show: Callable[[Label], str]
    ) -> "NumberSlips":
        return NumberSlips(OwnRanges.of(features, rows, values, tolerance), tolerance, show)

    def __call__(self, rows: Ints, labels: Sequence[Label]) -> list[Slip | None]:
        values = np.array(labels, dtype=np.float64)
        are_doubted, meant = _doubts(self.ranges, self.tolerance, rows, values)
        found = zip(are_doubted, values.tolist(), meant.tolist(), strict=True)
        return [self._slip(value, other) if is_doubted else None for is_doubted, value, other in found]

    def _slip(self, value: float, meant: float) -> Slip:
        """It does not give the range, which would steer the answers to an audit."""
        doubt = f"{self.show(value)} lies far outside what is likely for this row."
        if np.isnan(meant):
            return Slip(value, None, doubt)
        meant = float(f"{meant:.15g}")
        return Slip(value, meant, f"{doubt} If the decimal point has slipped, it may be {self.show(meant)}.")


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

    def opinions(self, rows: Ints) -> Floats:
        """A line for each tree, with NaN where it has seen the row."""
        points = _points(self.features, rows, self.columns)
        said = [np.where(np.isin(rows, seen), np.nan, tree.predict(points, False)) for tree, seen in self.trees]
        return np.array(said)


def _spread(misses: Floats) -> float:
    share = 0.5 if len(misses) < _FEW_VALUES else 0.7
    miss_at_spread_1 = Forecast(np.zeros(1), np.ones(1)).range(share)[1][0]
    return float(np.hypot(np.quantile(np.abs(misses), share) / miss_at_spread_1, _LEAST_SPREAD / np.sqrt(len(misses))))


def _unit(values: Floats, tolerance: Tolerance) -> float:
    """Where values reach or cross zero, one near it is ordinary, though it differs from the rest by a large factor."""
    typical = float(np.median(np.abs(values[values != 0]))) if values.any() else 1.0
    low, high = np.quantile(values, [0.1, 0.9])
    return max(float(tolerance.at(np.array(typical))) / 4, typical if low <= 0 <= high else 0.0)


def _most_varied(part: Any) -> Ints:
    squares = part.multiply(part) if sparse.issparse(part) else part**2
    variances = np.asarray(squares.mean(axis=0)).ravel() - np.asarray(part.mean(axis=0)).ravel() ** 2
    return np.argsort(-variances, kind="stable")[:_MOST_COLUMNS]


def _points(features: Matrix, rows: Ints, columns: Ints) -> Any:
    part: Any = features[rows][:, columns]
    return np.ascontiguousarray(np.clip(part.toarray() if sparse.issparse(part) else part, -1e30, 1e30), np.float32)


def _doubts(ranges: OwnRanges, tolerance: Tolerance, rows: Ints, values: Floats) -> tuple[np.ndarray, Floats]:
    """Which values are in doubt, and what each may have meant, or NaN."""
    forecast = ranges.forecast(rows)

    def is_within(numbers: Floats, level: float) -> np.ndarray:
        low, high = forecast.range(level)
        return np.asarray((low <= ranges.onto(numbers)) & (ranges.onto(numbers) <= high))

    moved = values * 10.0 ** _PLACES[:, None]
    support = _likelihood(ranges, forecast, moved) / _PLACES[:, None] ** 2  # longer slips are rarer
    meant = moved[support.argmax(axis=0), np.arange(len(values))]
    is_slip = support.max(axis=0) > _ODDS * _likelihood(ranges, forecast, values)
    is_slip &= ~is_within(values, _LIKELY) & is_within(meant, _POSSIBLE) & tolerance.differ(meant, values)
    is_wild = _is_wild(ranges.usual, tolerance, values) & ~is_within(values, _POSSIBLE)
    return is_slip | is_wild, np.where(is_slip, meant, np.nan)


def _likelihood(ranges: OwnRanges, forecast: Forecast, values: Floats) -> Floats:
    """The density of their logarithms, on which a slip is a plain shift, but for a constant factor."""
    distances = (ranges.onto(values) - forecast.values) / forecast.spreads
    on_the_scale = (1 + distances**2 / forecast.freedom) ** (-(forecast.freedom + 1) / 2)
    return np.asarray(on_the_scale * np.abs(values) / np.hypot(values, ranges.unit))


def _is_wild(usual: Floats, tolerance: Tolerance, values: Floats) -> np.ndarray:
    low = usual.min()
    high = usual.max()
    margin = _WILD * max(high - low, float(tolerance.at(np.array(high))))
    return np.asarray((len(usual) >= _FEWEST_FOR_WILD) & ((values < low - margin) | (values > high + margin)))
