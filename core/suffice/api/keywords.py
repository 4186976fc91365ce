"""A helpful error for a keyword that does not exist."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from suffice.base.errors import InputError, unknown

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

# What people expect as a keyword, and the config key that it is.
_CONFIG_KEYS = {"strategy": "utility", "model": "classifier", "stopping": "stop"} | {
    key: key for key in ("preset", "features", "classifier", "estimator", "utility", "stop", "refit", "candidates")
}


class UnknownKeyword(InputError, TypeError):
    """Also a TypeError, as Python's own is."""


def explaining_keywords(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    valid = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Value:
        for name in (name for name in keywords if name not in valid):
            if name in _CONFIG_KEYS:
                usage = f"config={{{_CONFIG_KEYS[name]!r}: {keywords[name]!r:.60}}}"
                raise UnknownKeyword(f"There is no argument {name!r}. Write {usage} instead.")
            raise UnknownKeyword(str(unknown("argument", name, valid)))
        return function(*arguments, **keywords)

    return checked
