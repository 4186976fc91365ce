"""Compiles loops with numba. Import this module only on first use: numba is slow to load."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered, which lets them vectorise; infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "nnan"}}


def compiled(function: _Function) -> _Function:
    try:
        # Where the install is read-only, numba caches in the user's own cache folder.
        return cast("_Function", numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder at all can be written
        return cast("_Function", numba.njit(**_OPTIONS)(function))
