"""Batch active learning by diverse gradient embeddings."""

import attrs
import numpy as np

from suffice import Floats, Ints, State
from suffice_plugins._numerics.distances import squared_norms
from suffice_plugins._numerics.utilities import batch_from


@attrs.frozen
class Badge:
    """k-means++ seeding on the gradients g = (p − e_ŷ) ⊗ x of a last layer on the features (Ash et al., 2020)."""

    def scores(self, state: State, candidates: Ints) -> Floats:
        """‖g‖², by which the first row is chosen."""
        return np.asarray(squared_norms(_residuals(state, candidates)) * squared_norms(state.features[candidates]))

    def select(self, state: State, candidates: Ints, n: int) -> list[int]:
        return batch_from(self._seeding, state, candidates, n)

    def _seeding(self, state: State, candidates: Ints, n: int) -> list[int]:
        """Algorithm 2: each next row is drawn in proportion to D², its squared distance to the nearest chosen one."""
        residuals = _residuals(state, candidates)
        points = state.features[candidates]
        norms = self.scores(state, candidates)
        batch = [int(norms.argmax())]
        rng = state.rng("badge")
        gaps = np.full(len(candidates), np.inf)
        while len(batch) < n:
            last = batch[-1]
            # The product of two gradients is that of their factors, so no gradient is ever written out.
            point = points[last] if isinstance(points, np.ndarray) else points[last].toarray()[0]
            products = (residuals @ residuals[last]) * (points @ point)
            gaps = np.minimum(gaps, np.maximum(norms + norms[last] - 2 * products, 1e-200))
            gaps[last] = 0
            batch.append(int(rng.choice(len(gaps), p=gaps / gaps.sum())))
        return [int(row) for row in candidates[batch]]


def _residuals(state: State, rows: Ints) -> Floats:
    probabilities = state.probabilities()[rows]
    return np.asarray(probabilities - np.eye(state.n_classes)[probabilities.argmax(axis=1)])
