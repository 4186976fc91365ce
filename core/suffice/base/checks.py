"""Checks single values that a user gives."""

import contextlib
import numbers
from collections.abc import Iterable

import numpy as np
import pandas as pd

from suffice.base.errors import InputError
from suffice.base.written_numbers import GAPS


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more; got {value!r}.")
    return int(value)


def fraction(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be between 0 and 1, such as 0.05 for 5%; got {value!r}.")
    return float(value)


def amount(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a finite number above 0; got {value!r}.")
    return float(value)


def confidence(value: object) -> float | None:
    """None where it is missing."""
    text = str(value).strip()
    if value is None or text.lower() in GAPS or (not isinstance(value, Iterable) and pd.isna(value)):
        return None
    with contextlib.suppress(ValueError):
        level = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        if 0 <= level <= 1:
            return level
    raise InputError(f"A confidence must be between 0 and 1, such as 0.85 or 85%; got {text:.40}.")
