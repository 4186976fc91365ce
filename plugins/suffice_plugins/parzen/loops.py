"""The look-aheads on a Parzen classifier, as compiled loops.

Each takes some evaluation rows e, the frequencies F, each row's sorted neighbours, a weight for each e, and the
chance p(y|c) of each answer. Each returns, for every row c, the expected gain summed over e.
"""

import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Ints
from suffice_plugins._numerics.compiling import compiled

_Rows = NDArray[np.int32]


@compiled
def flip_gain(
    evaluated: Ints,
    frequencies: Floats,
    rows: _Rows,
    similarity: Floats,
    weights: Floats,
    chances: Floats,
    prior: float,
    own: bool,
    unrolled: tuple[int, ...],
) -> Floats:
    """xpal's gain under zero-one loss. Only a decision that flips counts, so distant neighbours are cut off.

    `unrolled` is empty, or has an item for each class. The compiler knows a tuple's length, and unrolls the loops.
    """
    n_rows = len(frequencies)
    n_classes = len(unrolled) if len(unrolled) else frequencies.shape[1]
    gain = np.zeros(n_rows)
    gaps = np.empty(n_classes)
    for e in evaluated:
        top = 0
        total = n_classes * prior
        for y in range(n_classes):
            total += frequencies[e, y]
            if frequencies[e, y] > frequencies[e, top]:
                top = y
        margin = np.inf
        for y in range(n_classes):
            gaps[y] = 2.0 if y == top else frequencies[e, top] - frequencies[e, y]  # no kernel value reaches 2
            margin = min(margin, gaps[y])
        for place in range(rows.shape[1]):
            s, c = (
                similarity[e, place],
                np.uint32(rows[e, place]),
            )  # unsigned, it needs no check for counting from the end
            if s <= margin:
                break
            if own or c != e:
                saved = 0.0
                for y in range(n_classes):
                    saved += chances[c, y] * max(0.0, s - gaps[y])
                gain[c] += weights[e] * saved / (total + s)
    return gain


@compiled
def flip_gain_with_matrix(
    evaluated: Ints,
    risks: Floats,
    totals: Floats,
    decisions: Ints,
    matrix: Floats,
    rows: _Rows,
    similarity: Floats,
    weights: Floats,
    chances: Floats,
    own: bool,
) -> Floats:
    """xpal's gain under a cost matrix. `risks` is (F + prior) @ matrix, and `totals` the sums of F + prior."""
    n_rows, n_classes = risks.shape
    gain = np.zeros(n_rows)
    dearest = matrix.max()
    for e in evaluated:
        old = decisions[e]
        margin = np.inf
        for k in range(n_classes):
            if k != old:
                margin = min(margin, (risks[e, k] - risks[e, old]) / dearest)
        for place in range(rows.shape[1]):
            s = similarity[e, place]
            c = rows[e, place]
            if s <= margin:
                break
            if own or c != e:
                saved = 0.0
                for y in range(n_classes):
                    least = np.inf
                    for k in range(n_classes):
                        least = min(least, risks[e, k] + s * matrix[y, k])
                    saved += chances[c, y] * (risks[e, old] + s * matrix[y, old] - least)
                gain[c] += weights[e] * saved / (totals[e] + s)
    return gain


@compiled
def confidence_gain(
    evaluated: Ints,
    frequencies: Floats,
    rows: _Rows,
    similarity: Floats,
    weights: Floats,
    chances: Floats,
    prior: float,
) -> Floats:
    """The rise of max p, for mc and chapelle."""
    n_rows, n_classes = frequencies.shape
    gain = np.zeros(n_rows)
    gaps = np.empty(n_classes)
    for e in evaluated:
        top = frequencies[e].max()
        total = frequencies[e].sum() + n_classes * prior
        second = 0.0
        leader = frequencies[e].argmax()
        for y in range(n_classes):
            gaps[y] = top - frequencies[e, y]
            if y != leader:
                second = max(second, frequencies[e, y])
        before = (top + prior) / total if total > 0 else 1 / n_classes
        for place in range(rows.shape[1]):
            s = similarity[e, place]
            c = rows[e, place]
            if s <= top - second:  # only the leading class can raise the maximum
                rise = chances[c, leader] * s
            else:
                rise = 0.0
                for y in range(n_classes):
                    rise += chances[c, y] * max(0.0, s - gaps[y])
            gain[c] += weights[e] * ((top + prior + rise) / (total + s) - before)
    return gain


@compiled
def purity_gain(
    evaluated: Ints,
    probabilities: Floats,
    totals: Floats,
    rows: _Rows,
    similarity: Floats,
    weights: Floats,
    chances: Floats,
) -> Floats:
    """The rise of Σp², for voi. A candidate's own impurity vanishes, since it gets its answer."""
    n_rows, n_classes = probabilities.shape
    gain = np.zeros(n_rows)
    for e in evaluated:
        purity = 0.0
        for y in range(n_classes):
            purity += probabilities[e, y] ** 2
        gain[e] += weights[e] * (1 - purity)
        for place in range(rows.shape[1]):
            s = similarity[e, place]
            c = rows[e, place]
            if c != e:
                agreement = 0.0
                for y in range(n_classes):
                    agreement += chances[c, y] * probabilities[e, y]
                new = s / (totals[e] + s)  # p⁺ = (1 − new)·p + new·onehot(y)
                gain[c] += weights[e] * new * ((new - 2) * purity + 2 * (1 - new) * agreement + new)
    return gain
