"""What the user is told along the way: notes, and progress bars on standard error."""

import contextlib
import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from typing import Any, TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")

LOGGER = logging.getLogger("suffice")


def remark(*notes: str) -> None:
    for note in notes:
        LOGGER.warning(note)


class Notes(list[str]):
    """What a job has told the user. Each thing is said once."""

    def add(self, *notes: str) -> None:
        for note in (note for note in notes if note not in self):
            self.append(note)
            remark(note)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Hold back notes and progress bars, for work that the user is not waiting for."""
    before = LOGGER.disabled
    LOGGER.disabled = True
    try:
        yield
    finally:
        LOGGER.disabled = before


def progress(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    """Iterate over `items`, and show a progress bar if that takes more than two seconds."""
    if LOGGER.disabled or (isinstance(items, Sized) and len(items) < 2):
        return items
    return tqdm(items, desc=description, delay=2, leave=False, mininterval=_interval())


def counter(description: str, total: int, unit: str) -> "tqdm[Any]":
    """The bar of a command's main work. In a log file its last line stays."""
    return tqdm(total=total, desc=description, unit=unit, leave=not _is_terminal(), mininterval=_interval())


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _interval() -> float:
    return 0.2 if _is_terminal() else 5.0
