"""Forests of scikit-learn's trees."""

import warnings
from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, ProbabilityEstimator, State, normalised
from suffice_plugins._numerics.lessons import certainty
from suffice_plugins._numerics.parallel import MANY_LABELS, on_all_cores
from suffice_plugins._numerics.spaces import SPACES, Singles, Space
from suffice_plugins._settings import count, one_of
from suffice_plugins.classifiers._lazy import LazyFit, constant
from suffice_plugins.estimators.own import Own

_GROVE = 5  # trees that one core grows at a time


@attrs.frozen
class Forest:
    """Extremely randomised trees, or a random forest.

    It grows the trees itself, since on a few hundred labels scikit-learn's forests spend most of their time
    on set-up.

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
        space, seen, n_classes = Space.of(state, self.space), np.unique(state.answers), state.n_classes
        if len(seen) < 2:
            shares = np.isin(np.arange(n_classes), seen) if len(seen) else np.full(n_classes, 1 / n_classes)
            return LazyFit(space.points, space.transform, constant(shares.astype(np.float64)))
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        points, n_labels, width = space.points[state.labelled], len(state.labelled), space.points.shape[1]
        tried = int(width**0.5) if self.splits == "best" else max(int(width**0.5), min(width // 3, 12))
        is_sure, targets = certainty(state) is None, state.targets[:, seen]

        def grow(grove: range) -> list[tuple[Any, Floats]]:
            rng = state.rng(f"forest {self.splits}{grove.start or ''}")
            seeds, trees = np.random.RandomState(rng.integers(2**31)), []
            with config_context(skip_parameter_validation=True):
                for _ in grove:
                    draws = np.bincount(rng.integers(n_labels, size=n_labels), minlength=n_labels).astype(float)
                    tree = DecisionTreeClassifier(splitter=self.splits, max_features=tried, random_state=seeds)
                    tree.fit(points, state.answers, draws if self.splits == "best" else None, check_input=False)
                    trees.append(
                        (tree.tree_, tree.tree_.value[:, 0] if is_sure else _means(tree.tree_, points, targets))
                    )
            return trees

        size = self.trees if n_labels < MANY_LABELS else _GROVE
        groves = [range(self.trees)[start : start + size] for start in range(0, self.trees, size)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            trees = [tree for grove in on_all_cores(grow, groves, "Growing trees") for tree in grove]

        def score(points: Singles) -> Floats:
            scores = np.zeros((len(points), n_classes))
            scores[:, seen] = sum(shares.take(tree.apply(points), axis=0) for tree, shares in trees) / len(trees)
            return scores

        return LazyFit(space.points, space.transform, score)


def _means(tree: Any, points: Singles, targets: Floats) -> Floats:
    """Each leaf's mean target, so that a doubtful label makes a doubtful leaf."""
    totals = np.zeros((tree.node_count, targets.shape[1]))
    np.add.at(totals, tree.apply(points), targets)
    return normalised(totals)
