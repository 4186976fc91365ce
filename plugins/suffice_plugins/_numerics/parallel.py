"""Work in parts, on as many cores as the numerical libraries are allowed."""

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from suffice import Floats, Ints, progress

_Part = TypeVar("_Part")
_Value = TypeVar("_Value")

# With fewer labels, a fit is too quick to gain from a second core.
MANY_LABELS = 2_000
_BLOCK_ROWS = 4_096


def in_blocks(work: Callable[[Ints], Floats], rows: Ints) -> Floats:
    """`work` on all of `rows`. The blocks are fixed, so the result does not depend on the number of cores."""
    parts = np.array_split(rows, max(1, -(-len(rows) // _BLOCK_ROWS)))
    first = work(parts[0])
    if len(parts) == 1:
        return first
    # Joining the blocks at the end would take twice the memory.
    whole = np.empty((len(rows), *first.shape[1:]), first.dtype)
    starts = np.cumsum([0, *map(len, parts)])
    whole[: len(first)] = first

    def fill(number: int) -> None:
        whole[starts[number] : starts[number + 1]] = work(parts[number])

    on_all_cores(fill, range(1, len(parts)), "Predicting")
    return whole


def on_all_cores(work: Callable[[_Part], _Value], parts: Sequence[_Part], description: str) -> list[_Value]:
    if len(parts) <= 1:
        return [work(part) for part in parts]
    cores = _allowed_cores()
    with one_thread():
        threads = ThreadPoolExecutor(cores)
        try:
            return [future.result() for future in progress([threads.submit(work, part) for part in parts], description)]
        finally:
            threads.shutdown(cancel_futures=True)


def one_thread() -> contextlib.AbstractContextManager[Any]:
    """For small matrices, where numpy's and scipy's idle threads spin and slow each other down."""
    limited: contextlib.AbstractContextManager[Any] = _blas().limit(limits=1)
    return limited


def _allowed_cores() -> int:
    if libraries := _blas().info():
        return int(min(library["num_threads"] for library in libraries))
    import joblib

    # threadpoolctl cannot see Apple's Accelerate, so the variables that limit it are read here.
    limits = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")]
    return int(min([joblib.cpu_count(), *(int(limit) for limit in limits if limit.isdecimal() and int(limit))]))


@functools.cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (it brings its own BLAS, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
