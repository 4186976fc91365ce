"""Each row's neighbours, sorted by falling kernel value."""

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, progress
from suffice_plugins._numerics.kernel import Kernel, blocks


@attrs.frozen(eq=False)
class Neighbours:
    rows: NDArray[np.int32]
    similarity: Floats


def nearest(kernel: Kernel, k: int) -> Neighbours:
    """The `k` nearest rows of each row, itself included."""
    n = kernel.n_rows
    rows, similarity = np.empty((n, k), dtype=np.int32), np.empty((n, k))
    for block in progress(list(blocks(n, n)), "Finding neighbours"):
        distances = kernel.geometry.between(block)
        if k < n:
            found = np.argpartition(distances, k - 1, axis=1)[:, :k]
            found = np.take_along_axis(found, np.take_along_axis(distances, found, 1).argsort(axis=1), 1)
        else:
            found = distances.argsort(axis=1)
        rows[block] = found
        similarity[block] = kernel.of_distances(np.take_along_axis(distances, found, 1))
    return Neighbours(rows, similarity)
