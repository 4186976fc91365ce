"""Squared Euclidean distances between rows, dense or sparse, in the precision that the rows have."""

import numpy as np

from suffice import Ints, Matrix

FARTHEST = 40  # in a kernel's exponent; beyond it the results would be subnormal numbers, which are slow


def squared_norms(points: Matrix) -> Matrix:
    if isinstance(points, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", points, points))
    return np.asarray(points.multiply(points).sum(axis=1)).ravel()


def squared_distances(left: Matrix, right: Matrix, norms: tuple[Matrix, Matrix] | None = None) -> Matrix:
    """`norms` are the squared norms of both, where those are known."""
    if isinstance(left, np.ndarray) and norms is None and left.dtype == right.dtype == np.float32:
        # With the norms as two more columns, one product does all of it.
        products = (
            np.column_stack([-2 * left, squared_norms(left), np.ones(len(left), np.float32)])
            @ np.column_stack([right, np.ones(len(right), np.float32), squared_norms(right)]).T
        )
        return np.maximum(products, 0, out=products)
    if isinstance(left, np.ndarray):
        products = left @ right.T
    elif left.shape[0] < right.shape[0]:  # transposing a sparse matrix copies it
        products = (right @ left.T).T.toarray(order="C")
    else:
        products = (left @ right.T).toarray()
    left_norms, right_norms = norms or (squared_norms(left), squared_norms(right))
    products *= -2
    products += left_norms[:, None]
    products += right_norms
    return np.maximum(products, 0, out=products)


def nearest_rows(queries: Matrix, points: Matrix, k: int) -> tuple[Ints, Matrix]:
    """The `k` nearest points of each query, nearest first, and their squared distances. It uses all cores."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(k, points.shape[0]), algorithm="brute")
    distances, rows = search.fit(points).kneighbors(queries)
    return rows, (distances**2).astype(points.dtype)
