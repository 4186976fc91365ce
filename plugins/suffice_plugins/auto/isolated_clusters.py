"""Clusters that stand apart from the rest of the pool."""

import attrs
import numpy as np

from suffice import Ints, State
from suffice_plugins._numerics.distances import nearest_rows, squared_distances
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Singles, Space

_SAMPLE = 4_000
_MOST_CLUSTERS = 10
_SMALLEST_CLUSTER = 0.004  # as a share of the pool
_NEIGHBOURS = 6


@attrs.frozen(eq=False)
class IsolatedCluster:
    """Rows that have all their nearest neighbours among themselves, and a wide gap to the rest."""

    rows: Ints
    centre: int
    reach: float  # the squared distance within which an answer explores it
    size: float  # in the whole pool, of which `rows` may be a sample


def unexplored_clusters(state: State) -> list[IsolatedCluster]:
    """Those without an answer, the most remote first. A class that nobody has seen yet may live there."""
    points = Space.of(state, "plain").points

    def is_unexplored(cluster: IsolatedCluster) -> bool:
        if not len(state.labelled):
            return True
        return bool(squared_distances(points[cluster.rows], points[state.labelled]).min() > cluster.reach)

    clusters = state.shared(IsolatedCluster, lambda: _isolated_clusters(points))
    return state.cached(IsolatedCluster, lambda: [cluster for cluster in clusters if is_unexplored(cluster)])


def _isolated_clusters(everyone: Singles) -> list[IsolatedCluster]:
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    sample = evenly(len(everyone), _SAMPLE)
    # Copies would be each other's only neighbours.
    points, first, copies = np.unique(everyone[sample], axis=0, return_index=True, return_counts=True)
    neighbours, distances = nearest_rows(points, points, _NEIGHBOURS + 1)
    starts = np.repeat(np.arange(len(points)), neighbours.shape[1])
    links = sparse.csr_matrix((np.ones(len(starts)), (starts, neighbours.ravel())), shape=(len(points),) * 2)
    group = connected_components(links, connection="strong")[1]
    leaky = group[starts[group[starts] != group[neighbours.ravel()]]]
    usual_reach = float(np.median(distances[:, -1]))

    clusters = []
    for number in np.setdiff1d(group, leaky):
        core = group == number
        # The fringe: rows that point only into the core, though none of it points back.
        inside = core | core[neighbours[:, 1:]].all(axis=1)
        share = copies[inside].sum() / len(sample)
        if not _SMALLEST_CLUSTER <= share <= 0.25:
            continue
        members = points[inside]
        gap = float(np.median(nearest_rows(members, points[~inside], 1)[1]))
        if gap > 2 * usual_reach:
            rows = sample[first[inside]]
            centre = rows[squared_distances(members, members.mean(axis=0, keepdims=True)).argmin()]
            reach = min(gap, float(distances[inside, -1].max()) + 1e-6)
            clusters.append((gap, IsolatedCluster(rows, int(centre), reach, share * len(everyone))))
    return [cluster for _, cluster in sorted(clusters, key=lambda pair: -pair[0])[:_MOST_CLUSTERS]]
