"""Work on blocks of rows, on as many cores as the numerical libraries are allowed."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from suffice import Floats, Ints, progress

_BLOCK_ROWS = 4_096


def in_blocks(work: Callable[[Ints], Floats], n_rows: int) -> Floats:
    """`work` on every row. The blocks are fixed, so the result does not depend on the number of cores."""
    parts = [np.arange(start, min(start + _BLOCK_ROWS, n_rows)) for start in range(0, n_rows, _BLOCK_ROWS)]
    if len(parts) <= 2:
        return np.concatenate([work(rows) for rows in parts])
    from threadpoolctl import ThreadpoolController

    blas = ThreadpoolController().select(user_api="blas")
    cores = max((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1):
        threads = ThreadPoolExecutor(cores)
        try:
            futures = [threads.submit(work, rows) for rows in parts]
            return np.concatenate([future.result() for future in progress(futures, "Predicting")])
        finally:
            threads.shutdown(cancel_futures=True)
