"""Kernel ridge regression on the labels."""

from collections.abc import Callable
from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, Matrix, ProbabilityEstimator, State
from suffice_plugins._numerics.distances import squared_distances
from suffice_plugins._numerics.kernel import Geometry
from suffice_plugins._numerics.rows import blocks, evenly
from suffice_plugins._numerics.spaces import Singles, Space
from suffice_plugins._settings import count, number, one_of
from suffice_plugins.classifiers._lazy import LazyFit, constant
from suffice_plugins.estimators.softmax import Softmax


@attrs.frozen
class Ridge:
    """The mean of a Gaussian process on ±1 labels, without its variance, so that it is quick at any size.

    Args:
        metric: `"plain"` measures distances on the features. `"learned"` measures them on the tamed features,
            in units of the spread within the classes.
        noise: The variance of the noise on the labels.
        landmarks: With more labels than this, it is fitted on kernels around only so many of them.
    """

    metric: str = attrs.field(default="plain", validator=one_of("plain", "learned"))
    noise: float = attrs.field(default=0.1, validator=number(above=True))
    landmarks: int = attrs.field(default=1_500, validator=count())
    outputs: ClassVar[str] = "scores"
    estimator: ClassVar[ProbabilityEstimator] = Softmax(3.0)

    def fit(self, state: State) -> LazyFit:
        points, transform, project = _learned(state) if self.metric == "learned" else _plain(state)
        if not len(state.labelled):
            return LazyFit(points, transform, constant(np.zeros(state.n_classes)))
        from scipy import linalg

        labelled, targets = project(points[state.labelled]), 2 * np.eye(state.n_classes)[state.answers]
        centres = labelled[evenly(labelled.shape[0], self.landmarks)]
        gram = _kernel(centres, centres).astype(np.float64)
        if centres.shape[0] == labelled.shape[0]:
            system = gram + self.noise * np.eye(len(gram))
        else:
            state.note(f"Approximate: past {self.landmarks:,} labels a kernel keeps that many (ridge's 'landmarks').")
            system, projected = self.noise * gram + 1e-4 * np.eye(len(gram)), np.zeros((len(gram), state.n_classes))
            for block in blocks(len(targets), len(gram)):
                similarity = _kernel(labelled[block], centres).astype(np.float64)
                system += similarity.T @ similarity
                projected += similarity.T @ targets[block]
            targets = projected
        try:
            weights = linalg.cho_solve(linalg.cho_factor(system, check_finite=False), targets, check_finite=False)
        except linalg.LinAlgError:  # rounding can spoil a nearly singular system
            weights = linalg.lstsq(system, targets, cond=1e-7)[0]
        single = weights.astype(np.float32)

        def score(points: Matrix) -> Floats:
            return np.asarray(_kernel(project(points), centres) @ single - 1)

        return LazyFit(points, transform, score)


_Map = Callable[[Matrix], Matrix]


def _plain(state: State) -> tuple[Matrix, _Map, _Map]:
    def scaled() -> tuple[Matrix, _Map]:
        sample = state.features[evenly(state.n_rows, 20_000)]
        scale = Geometry(sample).total_variance ** -0.5
        mean = sample.mean(axis=0) if isinstance(sample, np.ndarray) else None

        def transform(features: Matrix) -> Matrix:
            return ((features if mean is None else features - mean) * scale).astype(np.float32)

        return transform(state.features), transform

    return (*state.shared("ridge points", scaled), lambda points: points)


def _learned(state: State) -> tuple[Matrix, _Map, _Map]:
    space = Space.of(state, "tamed")
    whitening = _whitening(space, state.labelled, state.answers, state.n_classes)
    spread = float((space.points[evenly(state.n_rows, 4_000)] @ whitening).var(axis=0).sum()) or 1.0
    whitening = (whitening / spread**0.5).astype(np.float32)
    return space.points, space.transform, lambda points: points @ whitening


def _whitening(space: Space, labelled: Ints, answers: Ints, n_classes: int) -> Floats:
    """Undoes the covariance within the classes, which is shrunk towards a sphere while labels are few."""
    points, width = space.points[labelled].astype(np.float64), space.points.shape[1]
    members = np.eye(n_classes)[answers]
    residuals = points - (members.T @ points / np.maximum(members.sum(axis=0), 1)[:, None])[answers]
    shrinkage = (0.02 + width / (width + 2 * len(labelled))) / 2
    within = residuals.T @ residuals / max(1, len(labelled) - len(np.unique(answers)))
    covariance = (1 - shrinkage) * within + shrinkage * space.total_variance / width * np.eye(width)
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance).T), dtype=np.float64)


def _kernel(left: Matrix, right: Matrix) -> Singles:
    exponent: Singles = np.minimum(squared_distances(left, right), 40)  # no subnormal results, which are slow
    return np.exp(np.negative(exponent, out=exponent), out=exponent)
