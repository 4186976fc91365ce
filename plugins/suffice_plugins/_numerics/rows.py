"""Ways to take a large pool's rows a few at a time."""

from collections.abc import Iterator

import numpy as np

from suffice import Floats, Ints

_BLOCK_SIZE = 2_000_000


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices of rows, so that a block of that width stays small."""
    step = max(1, _BLOCK_SIZE // max(1, width))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def evenly(n_rows: int, most: int) -> Ints:
    """All rows, or a sample that is the same every time, in rising order."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def row_max(scores: Floats) -> Floats:
    """numpy's max is several times slower than this along a short last axis."""
    return np.take_along_axis(scores, scores.argmax(axis=-1)[..., None], -1)[..., 0]
