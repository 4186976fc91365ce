"""Numbers as they are."""

from typing import Any

import attrs
import numpy as np

from suffice import Encoding, InputError, Matrix


@attrs.frozen
class AsGiven:
    """Take the numbers as they are: no scaling, no filling."""

    def encode(self, data: Any) -> Encoding:
        return Encoding(_numbers(data), transform=_numbers)


def _numbers(data: Any) -> Matrix:
    is_sparse = hasattr(data, "tocsr")
    try:
        matrix = data if is_sparse else np.array(data, dtype=float)
    except (TypeError, ValueError):
        raise InputError('features = "none" needs numbers only. Use features = "auto" for texts and gaps.') from None
    if not np.isfinite(matrix.data if is_sparse else matrix).all():
        raise InputError('The data has gaps or infinite values. Replace them; features = "auto" can fill gaps.')
    return matrix
