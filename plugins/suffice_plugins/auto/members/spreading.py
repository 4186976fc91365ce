"""Label spreading."""

from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Fit, Floats, Matrix, Outputs, ProbabilityEstimator, State, normalised
from suffice_plugins._numerics.distances import nearest_rows
from suffice_plugins._numerics.fits import LazyFit, constant
from suffice_plugins._numerics.spaces import Space
from suffice_plugins._settings import count
from suffice_plugins.estimators.own import Own

_STEPS = 30
_DECAY = 0.99


@attrs.frozen
class Spreading:
    """Answers flow along a graph of nearest neighbours, so the unlabelled rows help too.

    Args:
        neighbours: How many links each row makes.
        max_rows: In larger pools it abstains, since finding the graph takes time quadratic in the rows.
    """

    neighbours: int = attrs.field(default=10, validator=count())
    max_rows: int = attrs.field(default=15_000, validator=count())
    estimator: ClassVar[ProbabilityEstimator] = Own()

    def fit(self, state: State) -> Fit:
        space = Space.of(state, "tamed")
        if state.n_rows > self.max_rows:
            state.note(f"Label spreading abstains in pools of over {self.max_rows:,} rows (its setting 'max_rows').")
        if state.n_rows > self.max_rows or not len(state.labelled):
            return LazyFit(space.points, space.transform, constant(np.full(state.n_classes, 1 / state.n_classes)))
        walk = state.shared(("walk", self.neighbours), lambda: _walk(space, self.neighbours))
        answers = state.targets.astype(np.float32)
        flow = np.zeros((state.n_rows, state.n_classes), dtype=np.float32)
        for _ in range(_STEPS):
            flow[state.labelled] = answers
            flow = walk @ flow
        flow[state.labelled] = answers
        return SpreadingFit(space, self.neighbours, normalised(flow.astype(np.float64) + 1e-4))


@attrs.frozen(eq=False)
class SpreadingFit:
    space: Space
    links: int
    scores: Floats

    def predict(self, features: Matrix, data: Any) -> Outputs:
        rows = nearest_rows(self.space.transform(features), _all_points(self.space), self.links)[0]
        return Outputs(normalised(np.einsum("k,nkc->nc", _link_weights(rows.shape[1]), self.scores[rows])))


def _all_points(space: Space) -> Matrix:
    return space.points[np.arange(len(space.points))]


def _link_weights(k: int) -> Floats:
    return np.asarray(np.arange(1.0, k + 1) ** -0.5)


def _walk(space: Space, k: int) -> Any:
    """One step of a random walk that slowly fades."""
    from scipy import sparse

    n_rows = len(space.points)
    points = _all_points(space)
    rows = nearest_rows(points, points, k + 1)[0][:, 1:]
    starts = np.repeat(np.arange(n_rows), rows.shape[1])
    weights = np.tile(_link_weights(rows.shape[1]), n_rows)
    links = sparse.csr_matrix((weights, (starts, rows.ravel())), shape=(n_rows, n_rows))
    links = links + links.T
    degrees = np.maximum(np.asarray(links.sum(axis=1)).ravel(), 1e-9)
    return (sparse.diags(_DECAY / degrees) @ links).astype(np.float32)
