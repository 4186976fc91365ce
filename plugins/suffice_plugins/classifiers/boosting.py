"""Boosted trees."""

from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, ProbabilityEstimator, State
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Singles, Space
from suffice_plugins._settings import count
from suffice_plugins.classifiers._lazy import LazyFit, constant
from suffice_plugins.estimators.softmax import Softmax, softmax

_STEP = 0.2  # each tree takes this share of a Newton step
_PENALTY = 1.0  # on the square of a leaf's value, so that a leaf with few answers moves little
_COLUMN_SHARE, _MOST_COLUMNS = 0.4, 16  # tried at each split
_MOST_LABELS = 3_000  # each tree is grown on a sample of so many
_SHARPNESS = 3.0  # its scores are log-odds divided by this, which puts them on the scale of the ±1 of ridge


@attrs.frozen
class Boosting:
    """Gradient boosting with shallow trees that serve all classes at once. It finds sharp thresholds.

    It grows the trees itself, since on a few hundred labels scikit-learn's boosting spends most of its time on set-up.

    Args:
        trees: How many trees.
        depth: How deep each one is.
        max_classes: With more classes it abstains, since its trees have too few leaves for them.
    """

    trees: int = attrs.field(default=36, validator=count())
    depth: int = attrs.field(default=4, validator=count())
    max_classes: int = attrs.field(default=8, validator=count(2))
    outputs: ClassVar[str] = "scores"
    estimator: ClassVar[ProbabilityEstimator] = Softmax(_SHARPNESS)

    def fit(self, state: State) -> LazyFit:
        space, n_classes = Space.of(state, "tamed"), state.n_classes
        if not 2 <= len(np.unique(state.answers)) <= self.max_classes:
            return LazyFit(space.points, space.transform, constant(np.zeros(n_classes)))
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        some = evenly(len(state.labelled), _MOST_LABELS)
        points, targets = space.points[state.labelled[some]], state.targets[some]
        tried = max(1, min(_MOST_COLUMNS, int(_COLUMN_SHARE * points.shape[1])))
        seeds, logits = np.random.RandomState(state.rng("boosting").integers(2**31)), np.zeros(targets.shape)
        trees: list[tuple[Any, Floats]] = []
        with config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                chances = softmax(logits)
                grower = DecisionTreeRegressor(max_depth=self.depth, max_features=tried, random_state=seeds)
                tree = grower.fit(points, targets - chances, check_input=False).tree_
                leaves = tree.apply(points)
                members = np.eye(tree.node_count)[leaves].T
                values = _STEP * (members @ (targets - chances)) / (members @ (chances * (1 - chances)) + _PENALTY)
                logits += values[leaves]
                trees.append((tree, values / _SHARPNESS))

        def score(points: Singles) -> Floats:
            return np.asarray(sum(values.take(tree.apply(points), axis=0) for tree, values in trees))

        return LazyFit(space.points, space.transform, score)
