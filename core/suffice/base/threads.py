"""Work on a large table's columns side by side. numpy and Arrow let other threads run meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Part = TypeVar("_Part")
_Value = TypeVar("_Value")

_THREADS = 4  # each holds a few copies of a column, so more would cost memory
_FEWEST_ROWS = 50_000  # a shorter column is done before a thread has started


def for_columns(work: Callable[[_Part], _Value], columns: Iterable[_Part], n_rows: int) -> Iterator[_Value]:
    if n_rows < _FEWEST_ROWS:
        yield from map(work, columns)
        return
    with ThreadPoolExecutor(_THREADS) as threads:
        yield from threads.map(work, columns)
