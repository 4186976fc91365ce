"""What answers and errors cost."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from suffice.base.arrays import Floats, Ints
from suffice.targets.base import Label


@attrs.frozen(eq=False)
class Costs:
    """The user's prices.

    Attributes:
        label: The mean price of an answer, or None if the user gave no costs.
        error: The mean price of a wrong label, or None likewise.
        label_weights: Each row's price of an answer divided by `label`; None if all are equal.
        error_weights: Each row's price of an error divided by `error`; None if all are equal.
        matrix: `matrix[true, predicted]` by class code, which multiplies `error`; None for zero-one loss.
    """

    label: float | None = None
    error: float | None = None
    label_weights: Floats | None = None
    error_weights: Floats | None = None
    matrix: Floats | None = None

    def effort(self, rows: Ints) -> float:
        """What an answer on each of these rows comes to, in units of `label`."""
        return float(len(rows) if self.label_weights is None else self.label_weights[rows].sum())

    def harm(self, rows: Ints, errors: Floats) -> float:
        """What so many errors on each of these rows come to, in units of `error`."""
        return float(errors.sum() if self.error_weights is None else errors @ self.error_weights[rows])


CostTable = Mapping[Label, Mapping[Label, float]]


def coded_matrix(table: CostTable, classes: Sequence[Label], n_classes: int) -> Floats:
    """The user's matrix by class code. Errors on a class that nobody has named yet cost the most."""
    named = np.array([[table[true][predicted] for predicted in classes] for true in classes], dtype=float)
    matrix: Floats = (1 - np.eye(n_classes)) * named.max(initial=1.0)
    matrix[: len(classes), : len(classes)] = named
    return matrix
