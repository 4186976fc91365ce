"""Each row's neighbours, sorted by falling kernel value.

scikit-learn finds them, in a large pool among the nearest k-means cells. faiss is no quicker at this, and would
add 70 MB to the install.
"""

import warnings
from collections.abc import Iterator

import numpy as np

from suffice import Ints, progress
from suffice.fits import Neighbours
from suffice_plugins._numerics.distances import nearest_rows, squared_distances
from suffice_plugins._numerics.kernel import RbfKernel
from suffice_plugins._numerics.parallel import on_all_cores
from suffice_plugins._numerics.rows import blocks, evenly
from suffice_plugins._numerics.spaces import Space

_CELL_ROWS = 400
# In a large pool a row's k neighbours are sought among so many times k rows from the nearest cells.
_SEARCHED = 20


def nearest(kernel: RbfKernel, k: int) -> Neighbours:
    """The `k` nearest rows of each row, itself included. The work for each row is bounded, whatever the pool."""
    n = kernel.n_rows
    rows = np.empty((n, k), dtype=np.int32)
    similarity = np.empty((n, k))

    def sort(block: slice) -> None:
        distances = kernel.geometry.between(block)
        rows[block] = order = distances.argsort(axis=1)
        similarity[block] = kernel.of_distances(np.take_along_axis(distances, order, 1))

    if k == n:
        on_all_cores(sort, list(blocks(n, n)), "Sorting neighbours")
        return Neighbours(rows, similarity)
    enough = max(_SEARCHED * k, 10 * _CELL_ROWS)
    points = kernel.geometry.points
    regions = [(np.arange(n), np.arange(n))] if n <= 2 * enough else list(_regions(kernel, enough))
    for queries, searched in progress(regions, "Finding neighbours"):
        found, distances = nearest_rows(points[queries], points[searched], k)
        rows[queries] = searched[found]
        similarity[queries] = kernel.of_distances(distances)
    return Neighbours(rows, similarity)


def _regions(kernel: RbfKernel, enough: int) -> Iterator[tuple[Ints, Ints]]:
    """Each cell of a k-means partition, with the rows of the cells around it."""
    from sklearn.cluster import MiniBatchKMeans

    points = Space(kernel.geometry.points, "plain").points[np.arange(kernel.n_rows)]
    n_cells = kernel.n_rows // _CELL_ROWS
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as fewer distinct rows than cells
        means = MiniBatchKMeans(n_cells, init="random", n_init=1, max_iter=10, batch_size=4096, random_state=0)
        cell = means.fit(points[evenly(len(points), 50 * n_cells)]).predict(points)
    members = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell, minlength=n_cells))[:-1])
    sizes = np.array([len(each) for each in members])
    centres = means.cluster_centers_
    for number in np.flatnonzero(sizes):
        order = squared_distances(centres[number : number + 1], centres)[0].argsort(kind="stable")
        order = order[order != number]
        # A cell of copies can be of any size, so only a part of each cell is searched.
        parts = np.minimum(sizes[order], 2 * _CELL_ROWS)
        around = [members[other][: 2 * _CELL_ROWS] for other in order[: np.searchsorted(parts.cumsum(), enough) + 1]]
        for own in np.array_split(members[number], -(-sizes[number] // enough)):
            searched = np.concatenate([own, *around, np.setdiff1d(members[number][:enough], own)])
            yield own, searched[: len(own) + 2 * enough]
