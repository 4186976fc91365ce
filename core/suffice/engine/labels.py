"""What a label is: one hashable value that names a class."""

import inspect
import re
from collections.abc import AsyncIterator, Collection, Hashable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from suffice.engine.errors import InputError

Label: TypeAlias = Hashable

_MANY_CLASSES = 20
_CONTINUOUS = "suffice predicts classes, so group the numbers into ranges, or declare the classes if they are classes"


def as_label(value: object) -> Label | None:
    """A plain Python label, or None where the value is missing."""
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
    if isinstance(value, Iterator | AsyncIterator | BaseException) or inspect.isroutine(value):
        raise InputError(f"A {type(value).__name__} cannot be a label. Give the class itself, or None for no answer.")
    if isinstance(value, Collection) and not isinstance(value, bytes):
        raise InputError(
            f"A label must be one class, but got a {type(value).__name__}: multi-label targets are not "
            "supported. Give each row one class, or run one job for each tag."
        )
    if value is None or pd.isna(value):
        return None
    if not isinstance(value, Hashable):
        raise InputError(f"A {type(value).__name__} cannot be a label. Use a text or a whole number.")
    return value


def check_new_class(label: Label) -> None:
    """Refuse an undeclared class that is blank, or looks like a measurement."""
    if isinstance(label, str) and not label.strip():
        raise InputError("A label cannot be blank. Skip the row, or put the blank in classes if it is one.")
    check_writable(label)
    if isinstance(label, float) and not label.is_integer():
        raise InputError(f"The label {label!r} looks like a continuous value: {_CONTINUOUS}.")


def check_writable(label: Label) -> None:
    if isinstance(label, str) and re.search("[\ud800-\udfff]", label):
        raise InputError(f"The label {label!a} is not valid UTF-8. Check the terminal's encoding, and type it again.")


def check_labels(labels: Iterable[Label], n_rows: int) -> None:
    """Refuse undeclared labels that are measurements, identifiers or lists of tags."""
    known = list(labels)
    distinct = list(dict.fromkeys(known))
    for label in distinct:
        check_new_class(label)
    if look_like_amounts(distinct, len(known)):
        raise InputError(f"The labels look continuous ({len(distinct):,} different numbers): {_CONTINUOUS}.")
    if len(distinct) > max(_MANY_CLASSES, n_rows / 2):
        raise InputError(
            f"The labels have {len(distinct):,} different values in {n_rows:,} rows, so they look like "
            "identifiers or free text. Choose the column that holds classes, or declare the classes."
        )
    if example := _tag_list(distinct):
        raise InputError(
            f"Labels such as {example!r} look like lists of tags: multi-label targets are not supported. "
            "Run one job for each tag, or declare the classes if each combination is one class."
        )


def look_like_amounts(classes: Collection[Label], n_labels: int) -> bool:
    numbers = _numbers(list(classes))
    return bool(numbers) and _look_measured(numbers, n_labels)


def _numbers(labels: list[Label]) -> list[float]:
    try:
        return [float(re.sub(r"[$€£¥%\s]|,(?=\d{3}\.)", "", str(label)).replace(",", ".")) for label in labels]
    except ValueError:
        return []


def _look_measured(numbers: list[float], n_known: int) -> bool:
    if not all(number.is_integer() for number in numbers):
        return len(numbers) > min(_MANY_CLASSES, max(5, n_known / 2))
    # Class codes are packed closely and recur; counts and prices are spread out and mostly do not.
    spread_out = max(numbers) - min(numbers) > 3 * len(numbers)
    return spread_out and len(numbers) > max(_MANY_CLASSES, n_known / 10)


def _tag_list(labels: list[Label]) -> str | None:
    """A label that joins two or more other labels, if there is one."""
    tags = {
        label: [part.strip(" '\"") for part in re.split(r"[;,|]", label.strip("[](){}"))]
        for label in labels
        if isinstance(label, str)
    }
    alone = {parts[0] for parts in tags.values() if len(parts) == 1}
    joined = (label for label, parts in tags.items() if len(parts) > 1 and alone.issuperset(parts))
    return None if _numbers(labels) else next(joined, None)
