"""Validators for the settings of components."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import attrs

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def number(least: float = 0, most: float = math.inf, *, above: bool = False, words: tuple[str, ...] = ()) -> Validator:
    """A finite number from `least` (or `above` it) to `most`, or one of `words`."""

    def validate(_: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if isinstance(value, str) and value in words:
            return
        real = isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
        if not real or not least <= value <= most or (above and value == least):
            wanted = f"a number above {least:g}" if above else f"a number of {least:g} or more"
            wanted += f" and at most {most:g}" if most < math.inf else ""
            raise _refusal(field, wanted, words, value)

    return validate


def count(least: int = 1, *, words: tuple[str, ...] = ()) -> Validator:
    """A whole number of at least `least`, or one of `words`."""

    def validate(_: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if isinstance(value, str) and value in words:
            return
        if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
            raise _refusal(field, f"a whole number of {least} or more", words, value)

    return validate


def one_of(*words: str) -> Validator:
    def validate(_: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if not isinstance(value, str) or value not in words:
            raise _refusal(field, repr(words[0]), words[1:], value)

    return validate


def _refusal(field: "attrs.Attribute[Any]", wanted: str, words: tuple[str, ...], value: object) -> ValueError:
    return ValueError(f"{field.name} must be {' or '.join([wanted, *map(repr, words)])}; got {value!r}")
