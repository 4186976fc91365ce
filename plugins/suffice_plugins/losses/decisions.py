"""Losses on decisions."""

from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from suffice import Floats, InputError, Loss, State


@attrs.frozen
class ZeroOne:
    """Every wrong decision costs 1."""

    compares: ClassVar[Literal["decisions"]] = "decisions"

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        return np.asarray(1 - (reference * prediction).sum(axis=-1))

    def decided_by(self, matrix: Floats | None) -> bool:
        """Whether decisions under the user's cost matrix minimise this loss."""
        return matrix is None


def _square(rows: Any) -> tuple[tuple[float, ...], ...]:
    matrix = np.asarray(rows, dtype=float)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not (np.isfinite(matrix) & (matrix >= 0)).all():
        raise ValueError("matrix must be a square table of finite numbers of 0 or more")
    return tuple(map(tuple, matrix.tolist()))


@attrs.frozen
class CostMatrix:
    """Each kind of wrong decision has its own cost.

    Args:
        matrix: `matrix[true][predicted]`, in the order of the declared classes.
    """

    matrix: tuple[tuple[float, ...], ...] = attrs.field(converter=_square)
    compares: ClassVar[Literal["decisions"]] = "decisions"

    @classmethod
    def example_settings(cls, n_rows: int, folder: Path) -> dict[str, Any]:
        return {"matrix": [[0, 1], [5, 0]]}

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        if reference.shape[-1] != len(self.matrix):
            raise InputError(
                f"The loss 'cost_matrix' has {len(self.matrix)} rows for {reference.shape[-1]} classes. "
                "Declare the classes, and give one row and one column for each."
            )
        return np.asarray((reference @ np.array(self.matrix) * prediction).sum(axis=-1))

    def decided_by(self, matrix: Floats | None) -> bool:
        return matrix is not None and np.array_equal(matrix, self.matrix)


def users_loss(state: State) -> Loss:
    """The loss that the user pays: their cost matrix, or else zero-one."""
    return ZeroOne() if state.costs.matrix is None else CostMatrix(state.costs.matrix)
