"""An audit's frozen labels, as a job stores them."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suffice.engine.audit import Freeze
from suffice.job.row_ids import RowIds


def stored_freeze(freeze: Freeze, classes: list[Any], ids: RowIds) -> dict[str, Any]:
    assert freeze.rows is not None
    return {
        "rows": _packed(ids.numbers[freeze.rows].astype("<u8")),
        "codes": _packed(freeze.codes.astype("<i4")),
        "classes": classes,
        "estimated_errors": freeze.estimated_errors,
    }


def loaded_freeze(stored: dict[str, Any], classes: tuple[Any, ...], ids: RowIds) -> Freeze:
    rows, codes = ids.positions(_unpacked(stored["rows"], "<u8")), _unpacked(stored["codes"], "<i4")
    return Freeze(rows if (rows >= 0).all() else None, codes.astype(np.intp), classes, stored["estimated_errors"])


def _packed(numbers: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(numbers.tobytes(), 1)).decode("ascii")


def _unpacked(text: str, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype=dtype)
