"""The rank-one update of a covariance, as a compiled loop."""

import numpy as np

from suffice import Floats
from suffice_plugins._numerics.compiling import compiled


@compiled
def downdate(covariance: Floats, line: Floats) -> Floats:
    """Take line·lineᵀ from the lower triangle in place, and return the whole matrix's absolute row sums."""
    sums = np.zeros(len(line))
    for i in range(len(line)):
        row, factor, total = covariance[i], line[i], 0.0
        for j in range(i):
            value = row[j] - factor * line[j]
            row[j] = value
            total += abs(value)
            sums[j] += abs(value)
        row[i] -= factor * factor
        sums[i] += total + abs(row[i])
    return sums


@compiled
def downdate_probes(covariance: Floats, line: Floats, probe_line: Floats) -> Floats:
    """Take probe_line·lineᵀ from the matrix in place, and return the absolute sum of each column."""
    sums = np.zeros(len(line))
    for i in range(len(probe_line)):
        row, factor = covariance[i], probe_line[i]
        for j in range(len(line)):
            row[j] -= factor * line[j]
            sums[j] += abs(row[j])
    return sums
