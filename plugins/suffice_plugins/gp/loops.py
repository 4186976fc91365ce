"""The look-aheads on a Gaussian process and the update of its covariance, as compiled loops.

A look-ahead takes some candidates and their covariance with every row, and returns an expectation for each.
"""

import math

import numpy as np

from suffice import Floats, Ints
from suffice_plugins._numerics.compiling import compiled


@compiled
def flip_gain(
    rows: Ints,
    covariance: Floats,
    outputs: Floats,
    decisions: Ints,
    variance: Floats,
    noise: float,
    weights: Floats,
    chances: Floats,
    own: bool,
) -> Floats:
    """The sum of p⁺(new decision) − p⁺(old decision)."""
    n_rows, n_classes = outputs.shape
    margins = np.full(n_rows, np.inf)
    for e in range(n_rows):
        for k in range(n_classes):
            if k != decisions[e]:
                margins[e] = min(margins[e], outputs[e, decisions[e]] - outputs[e, k])
    gains = np.zeros(len(rows))
    new = np.empty(n_classes)
    for b, c in enumerate(rows):
        total = variance[c] + noise
        # No answer moves two outputs further apart than this, for each unit of covariance.
        widest = (2 + outputs[c].max() - outputs[c].min()) / total
        for e in range(n_rows):
            link = covariance[b, e]
            old = decisions[e]
            if abs(link) * widest < margins[e] or weights[e] == 0 or (e == c and not own):
                continue
            scale = 1 / math.sqrt(2 * max(variance[e] - link * link / total, 1e-12))
            for y in range(n_classes):
                for k in range(n_classes):
                    new[k] = outputs[e, k] - link * (1 + outputs[c, k]) / total
                new[y] += 2 * link / total
                best = new.argmax()
                if new[best] > new[old] and chances[c, y] > 0:
                    for k in range(n_classes):
                        new[k] = math.erfc(-new[k] * scale)
                    gains[b] += weights[e] * chances[c, y] * (new[best] - new[old]) / max(new.sum(), 1e-300)
    return gains


@compiled
def risk_after(
    rows: Ints, covariance: Floats, outputs: Floats, variance: Floats, noise: float, weights: Floats, chances: Floats
) -> Floats:
    """The sum of min(p, 1 − p) after the answer, with two classes. Class 1 has the label +1."""
    risks = np.zeros(len(rows))
    for b, c in enumerate(rows):
        total = variance[c] + noise
        down = (-1 - outputs[c]) / total
        up = (1 - outputs[c]) / total
        for e in range(len(outputs)):
            if weights[e] != 0:
                link = covariance[b, e]
                scale = 1 / math.sqrt(2 * max(variance[e] - link * link / total, 1e-12))
                risk = 0.0
                for step, chance in ((down, chances[c, 0]), (up, chances[c, 1])):
                    distance = abs(outputs[e] + link * step) * scale
                    if distance < 5.5 and chance > 1e-15:  # otherwise the term is below rounding
                        risk += chance * math.erfc(distance)
                risks[b] += weights[e] * risk / 2
    return risks


@compiled
def downdate(covariance: Floats, line: Floats) -> Floats:
    """Take line·lineᵀ from the lower triangle in place, and return the whole matrix's absolute row sums."""
    sums = np.zeros(len(line))
    for i in range(len(line)):
        row = covariance[i]
        factor = line[i]
        total = 0.0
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
        row = covariance[i]
        factor = probe_line[i]
        for j in range(len(line)):
            row[j] -= factor * line[j]
            sums[j] += abs(row[j])
    return sums
