"""Each row's neighbours, sorted by falling kernel value."""

import warnings
from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Ints
from suffice_plugins._numerics.kernel import Kernel, blocks
from suffice_plugins._numerics.parallel import on_all_cores
from suffice_plugins._numerics.spaces import Space, evenly, squared_distances

_CELL_ROWS = 400
# In a large pool a row's k neighbours are sought among so many times k rows from the nearest cells.
_SEARCHED = 20


@attrs.frozen(eq=False)
class Neighbours:
    rows: NDArray[np.int32]
    similarity: Floats


def nearest(kernel: Kernel, k: int) -> Neighbours:
    """The `k` nearest rows of each row, itself included. The work for each row is bounded, whatever the pool."""
    n = kernel.n_rows
    rows, similarity = np.empty((n, k), dtype=np.int32), np.empty((n, k))

    def search(part: tuple[Ints, Ints]) -> None:
        queries, searched = part
        distances = kernel.geometry.between(queries, searched)
        if k < len(searched):
            found = np.argpartition(distances, k - 1, axis=1)[:, :k]
            found = np.take_along_axis(found, np.take_along_axis(distances, found, 1).argsort(axis=1), 1)
        else:
            found = distances.argsort(axis=1)
        rows[queries] = searched[found]
        similarity[queries] = kernel.of_distances(np.take_along_axis(distances, found, 1))

    enough = max(_SEARCHED * k, 10 * _CELL_ROWS)
    regions = [(np.arange(n), np.arange(n))] if n <= 2 * enough else _regions(kernel, enough)
    parts = [(queries[block], near) for queries, near in regions for block in blocks(len(queries), len(near))]
    on_all_cores(search, parts, "Finding neighbours")
    return Neighbours(rows, similarity)


def _regions(kernel: Kernel, enough: int) -> Iterator[tuple[Ints, Ints]]:
    """Each cell of a k-means partition, with the rows of the cells around it."""
    from sklearn.cluster import MiniBatchKMeans

    points, n_cells = Space(kernel.geometry.points, "plain").points, kernel.n_rows // _CELL_ROWS
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as fewer distinct rows than cells
        means = MiniBatchKMeans(n_cells, init="random", n_init=1, max_iter=10, batch_size=4096, random_state=0)
        cell = means.fit(points[evenly(len(points), 50 * n_cells)]).predict(points)
    members = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell, minlength=n_cells))[:-1])
    sizes, centres = np.array([len(each) for each in members]), means.cluster_centers_
    for number in np.flatnonzero(sizes):
        order = squared_distances(centres[number : number + 1], centres)[0].argsort(kind="stable")
        order = order[order != number]
        # A cell of copies can be of any size, so only a part of each cell is searched.
        parts = np.minimum(sizes[order], 2 * _CELL_ROWS)
        around = [members[other][: 2 * _CELL_ROWS] for other in order[: np.searchsorted(parts.cumsum(), enough) + 1]]
        for own in np.array_split(members[number], -(-sizes[number] // enough)):
            yield (
                own,
                np.concatenate([own, *around, np.setdiff1d(members[number][:enough], own)])[: len(own) + 2 * enough],
            )
