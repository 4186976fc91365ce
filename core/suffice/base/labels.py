"""What can be a label at all."""

import inspect
from collections.abc import AsyncIterator, Collection, Hashable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from suffice.base.errors import InputError

Label: TypeAlias = Hashable


class DoubtfulLabel(InputError):
    """A text that can be a label, if the person insists."""


def as_label(value: object) -> Label | None:
    """A plain Python value, or None where it is missing."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, str | int):
        return value
    if inspect.isawaitable(value):
        getattr(value, "close", lambda: None)()  # or Python adds a warning of its own
        raise InputError(
            "A label cannot be a coroutine. For an async oracle, write lambda row: asyncio.run(oracle(row)), or "
            "drive a Loop by ask and tell."
        )
    if isinstance(value, Collection) and not isinstance(value, bytes):
        raise InputError(
            f"A label must be one class, but got a {type(value).__name__}: multi-label targets are not "
            "supported. Give each row one class, or run one job for each tag."
        )
    if value is None or pd.isna(value):
        return None
    if (
        not isinstance(value, Hashable)
        or isinstance(value, Iterator | AsyncIterator | BaseException)
        or inspect.isroutine(value)
    ):
        raise InputError(f"A {type(value).__name__} cannot be a label. Give a text or a whole number, or None.")
    return value
