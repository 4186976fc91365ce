"""Trees for numbers."""

from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, NumberState
from suffice_plugins._numerics.spaces import Singles, Space
from suffice_plugins._settings import count
from suffice_plugins.auto.numbers.fit import LazyRegression
from suffice_plugins.auto.numbers.scales import Scale

_TRIMMED = 0.2  # of the trees at each end, so that one wild value moves only its own neighbours
_MOST_COLUMNS = 30  # tried at each split
_VOTERS = 50
_STEP = 0.15
_DEPTH = 4
_LEAF = 3
_HUBER = 0.9  # misses beyond this quantile pull no harder than those at it


@attrs.frozen
class RegressionForest:
    """Extremely randomised trees, with the trimmed mean of their values. It finds steps and kinds of row.

    Args:
        trees: How many trees.
    """

    trees: int = attrs.field(default=50, validator=count())
    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def fit(self, state: NumberState) -> LazyRegression:
        space = Space.of(state, "plain")
        if len(np.unique(state.values)) < 2:
            return LazyRegression.constant(state, space)
        scale = Scale.tamed(state.values)
        seeds = np.random.RandomState(state.rng("trees").integers(2**31))
        points = space.points[state.labelled]
        targets = scale.onto(state.values)
        trees = [grown(points, targets, splitter="random", random_state=seeds) for _ in range(self.trees)]

        def outputs(points: Singles) -> Floats:
            votes = np.sort([tree.value[tree.apply(points), 0, 0] for tree in trees], axis=0)
            cut = int(_TRIMMED * len(trees))
            values, slopes = scale.back(votes[cut : len(trees) - cut].mean(axis=0))
            return np.column_stack([values, votes.var(axis=0) * slopes**2])

        return LazyRegression(space, outputs)


@attrs.frozen
class RegressionBoosting:
    """Gradient boosting with shallow trees and Huber's loss.

    Args:
        trees: How many trees.
    """

    trees: int = attrs.field(default=80, validator=count())
    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def fit(self, state: NumberState) -> LazyRegression:
        space = Space.of(state, "plain")
        if len(np.unique(state.values)) < 2:
            return LazyRegression.constant(state, space)
        scale = Scale.tamed(state.values)
        seeds = np.random.RandomState(state.rng("boosting").integers(2**31))
        points = space.points[state.labelled]
        misses = scale.onto(state.values)
        trees = []
        for _ in range(self.trees):
            most = np.partition(np.abs(misses), place := int(_HUBER * len(misses)))[place] or np.inf
            tree = grown(points, misses.clip(-most, most), max_depth=_DEPTH, min_samples_leaf=_LEAF, random_state=seeds)
            misses = misses - _STEP * tree.value[tree.apply(points), 0, 0]
            trees.append(tree)

        def outputs(points: Singles) -> Floats:
            values, _ = scale.back(np.asarray(_STEP * sum(tree.value[tree.apply(points), 0, 0] for tree in trees)))
            return np.column_stack([values, np.zeros(len(values))])

        return LazyRegression(space, outputs)


def vote_of_trees(state: NumberState, is_so: NDArray[np.bool_]) -> LazyRegression:
    """The share of trees that take a row to be like those labelled rows of which something is so."""
    space = Space.of(state, "plain")
    seeds = np.random.RandomState(state.rng("voting trees").integers(2**31))
    points = space.points[state.labelled]
    trees = [grown(points, is_so.astype(float), splitter="random", random_state=seeds) for _ in range(_VOTERS)]

    def outputs(points: Singles) -> Floats:
        shares = sum(tree.value[tree.apply(points), 0, 0] for tree in trees) / len(trees)
        return np.column_stack([shares, np.zeros(len(points))])

    return LazyRegression(space, outputs)


def grown(points: Singles, targets: Floats, **settings: Any) -> Any:
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    share = 1.0 if "splitter" in settings else 0.5
    tried = max(1, min(_MOST_COLUMNS, round(share * points.shape[1])))
    with config_context(skip_parameter_validation=True):
        return DecisionTreeRegressor(max_features=tried, **settings).fit(points, targets, check_input=False).tree_
