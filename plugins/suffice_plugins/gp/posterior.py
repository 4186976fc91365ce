"""The posterior of a Gaussian process. It depends on which rows are labelled, not on their labels."""

from __future__ import annotations

from typing import Protocol

from suffice import Floats, Ints, Matrix, State
from suffice_plugins._numerics.kernel import RbfKernel


class PoolPosterior(Protocol):
    @property
    def kernel(self) -> RbfKernel: ...

    @property
    def noise(self) -> float: ...

    @property
    def labelled(self) -> Ints: ...

    @property
    def variance(self) -> Floats: ...

    @property
    def last_line(self) -> Floats | None:
        """If `after` made this posterior: the vector whose outer product the covariance lost."""

    def mean(self, targets: Floats) -> Floats:
        """The output on every row of the pool."""

    def outside(self, features: Matrix, targets: Floats) -> tuple[Floats, Floats]:
        """The output and the variance on new rows."""

    def detached(self) -> PoolPosterior:
        """With only the rows that `outside` needs. Nothing else of it may be used."""

    def covariance(self, rows: Ints) -> Floats:
        """The covariance of `rows` with every row."""

    def weights(self, rows: Ints) -> Floats:
        """(K + noise·I)⁻¹ k for each of `rows`: shape `(rows, labelled)`."""

    def after(self, row: Ints, covariance: Floats) -> PoolPosterior:
        """The posterior with one more labelled row, whose covariance with every row is given."""


def posterior_for(state: State, kernel: RbfKernel, noise: float, rank: int) -> PoolPosterior:
    """Exact for up to `rank` labels."""
    # scipy's linear algebra is slow to import, and discovery imports every plugin.
    from suffice_plugins.gp.exact_posterior import ExactPosterior
    from suffice_plugins.gp.low_rank_posterior import Landmarks, LowRankPosterior

    if len(state.labelled) <= rank:
        return ExactPosterior(kernel, noise, state.labelled)
    return LowRankPosterior(Landmarks.of(state, kernel, rank), noise, state.labelled)
