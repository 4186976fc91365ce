"""Progress bars, on standard error and only for work that lasts."""

import sys
from collections.abc import Iterable, Sized
from typing import TypeVar

from tqdm import tqdm

_Item = TypeVar("_Item")


def progress(items: Iterable[_Item], description: str) -> Iterable[_Item]:
    """Iterate over `items`, and show a progress bar if that takes more than two seconds."""
    if isinstance(items, Sized) and len(items) < 2:
        return items
    interval = 0.2 if sys.stderr is not None and sys.stderr.isatty() else 5.0
    return tqdm(items, desc=description, delay=2, leave=False, mininterval=interval)
