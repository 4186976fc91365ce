"""Forests of trees."""

import warnings
from typing import TYPE_CHECKING, ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, ProbabilityEstimator, State, normalised
from suffice_plugins._numerics.fits import LazyFit, constant
from suffice_plugins._numerics.parallel import MANY_LABELS, on_all_cores
from suffice_plugins._numerics.spaces import SPACES, Singles, Space
from suffice_plugins._settings import count, one_of
from suffice_plugins.estimators.own import Own

if TYPE_CHECKING:
    from suffice_plugins.auto.members.tree_loops import Tree

_MOST_COLUMNS = (
    12  # random cuts are tried in a third of the columns, up to so many, or else in the root of their number
)


@attrs.frozen
class Forest:
    """Extremely randomised trees, or a random forest.

    Args:
        trees: How many trees.
        splits: `"random"` for extremely randomised trees, `"best"` for a random forest on bootstrap samples.
        space: `"plain"` or `"tamed"` features.
    """

    trees: int = attrs.field(default=50, validator=count())
    splits: str = attrs.field(default="random", validator=one_of("random", "best"))
    space: str = attrs.field(default="plain", validator=one_of(*SPACES))
    estimator: ClassVar[ProbabilityEstimator] = Own()

    def fit(self, state: State) -> LazyFit:
        space = Space.of(state, self.space)
        n_classes = state.n_classes
        seen, answers = np.unique(state.answers, return_inverse=True)
        if len(seen) < 2:
            shares = np.isin(np.arange(n_classes), seen) if len(seen) else np.full(n_classes, 1 / n_classes)
            return LazyFit(space.points, space.transform, constant(shares.astype(np.float64)))
        from suffice_plugins.auto.members.tree_loops import random_tree, summed

        # A leaf holds its mean target, so that a doubtful label makes a doubtful leaf.
        points = space.points[state.labelled]
        targets = normalised(state.targets[:, seen])
        columns = np.ascontiguousarray(points.T)
        width = points.shape[1]
        tried = max(int(width**0.5), min(width // 3, _MOST_COLUMNS))

        def grow(seed: int) -> "Tree":
            if self.splits == "best":
                return _bagged_tree(points, answers, targets, seed)
            return random_tree(columns, answers, targets, tried, seed, np.zeros(width))

        seeds = state.rng(f"forest {self.splits}").integers(2**31, size=self.trees).tolist()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            trees = list(map(grow, seeds)) if len(points) < MANY_LABELS else on_all_cores(grow, seeds, "Growing trees")

        def score(points: Singles) -> Floats:
            scores = np.zeros((len(points), n_classes))
            scores[:, seen] = normalised(summed(trees, points).astype(np.float64))
            return scores

        return LazyFit(space.points, space.transform, score)


def _bagged_tree(points: Singles, answers: Ints, targets: Floats, seed: int) -> "Tree":
    from sklearn.tree import DecisionTreeClassifier

    draws = np.bincount(np.random.default_rng(seed).integers(len(points), size=len(points)), minlength=len(points))
    tree = DecisionTreeClassifier(max_features="sqrt", random_state=seed).fit(points, answers, draws).tree_
    totals = np.zeros((tree.node_count, targets.shape[1]))
    np.add.at(totals, tree.apply(points), draws[:, None] * targets)
    # scikit-learn does not number a node's children in a row.
    forks = tree.children_left >= 0
    order = np.r_[0, np.c_[tree.children_left, tree.children_right][forks].ravel()]
    child = np.where(forks, 2 * forks.cumsum() - 1, -1 - np.arange(len(forks)))[order]
    column = tree.feature[order].astype(np.int32)
    threshold = tree.threshold[order].astype(np.float32)
    return column, threshold, child.astype(np.int32), normalised(totals).astype(np.float32)
