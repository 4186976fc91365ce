"""mc on a Gaussian process with two classes, as a compiled loop."""

import math

import numpy as np

from suffice import Floats, Ints
from suffice_plugins._numerics.compiling import compiled


@compiled
def risk_after(
    rows: Ints, covariance: Floats, outputs: Floats, variance: Floats, noise: float, weights: Floats, chances: Floats
) -> Floats:
    """For each of `rows`, the expected sum of min(p, 1 − p) after its answer. Class 1 has the label +1."""
    risks = np.zeros(len(rows))
    for b, c in enumerate(rows):
        total = variance[c] + noise
        down, up = (-1 - outputs[c]) / total, (1 - outputs[c]) / total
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
