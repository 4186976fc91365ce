"""Numbers that stand for cells and rows. Jobs and sheets store them, so the arithmetic here must never change.

A cell's number depends on that cell alone, never on what a reader makes of its column. So no other row can change it.
"""

import contextlib
import hashlib
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute
from numpy.typing import NDArray

from suffice.base.arrays import Floats
from suffice.base.threads import for_columns
from suffice.tables.table import cell_text, column_floats, with_gaps

Hashes = NDArray[np.uint64]

_GAP = np.uint64(1)
_GAP_WORDS = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_TRUTH_WORDS = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "истина"), "true")
_TRUTH_WORDS |= dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "ложь"), "false")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_CODE = r"^0\d"  # 007 is not 7
_LARGEST_EXACT = 1e15  # a float does not keep longer numbers apart
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]00:00(?::00(?:\.0+)?)?|[ T](\d\d:\d\d:\d\d)(?:\.0+)?)?")


def content_hashes(data: Any) -> Hashes:
    """One number for each row of a table, an array, a sparse matrix or a list, whatever the order of the columns."""
    if hasattr(data, "tocsr"):
        cells = mixed(mixed(data.indices.astype(np.uint64)) + _number_bits(data.data.astype(float)))
        running = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(cells * (data.data != 0), dtype=np.uint64)])
        return np.asarray(np.diff(running[data.indptr]))
    frame = pd.DataFrame({"text": data}, dtype=object) if isinstance(data, list) else pd.DataFrame(data)
    hashes = np.zeros(len(frame), dtype=np.uint64)
    for each in for_columns(
        lambda pair: mixed(cell_hashes(pair[1]) + text_hash(str(pair[0]))), frame.items(), len(frame)
    ):
        hashes += each
    return hashes


def cell_hashes(column: pd.Series) -> Hashes:
    """Equal for 1,50 and 1.5, for TRUE and True, for every word for a gap, and whatever the spaces."""
    numbers = _quick_numbers(column)
    hashes = _number_bits(numbers)
    rest = np.flatnonzero(~(np.abs(numbers) < _LARGEST_EXACT))
    if len(rest):
        cells = column.iloc[rest]
        if isinstance(cells.dtype, pd.ArrowDtype) and pyarrow.types.is_nested(cells.dtype.pyarrow_dtype):
            cells = pd.Series(pyarrow.array(cells).to_pylist(), dtype=object)  # Arrow cannot compare lists or objects
        codes, distinct = pd.factorize(cells.map(cell_text) if cells.dtype == object else cells)
        hashes[rest] = np.array([*(_cell_hash(cell_text(cell)) for cell in distinct), _GAP], dtype=np.uint64)[codes]
    return hashes


def plain_number(text: str) -> float:
    """NaN unless the text is digits with at most one point or comma."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.nan


def text_hash(text: str) -> np.uint64:
    return bytes_hash(text.encode("utf-8", "surrogatepass"))


def bytes_hash(content: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "little"))


def mixed(bits: Hashes) -> Hashes:
    """The finaliser of SplitMix64."""
    bits = bits ^ (bits >> np.uint64(30))
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


def _quick_numbers(column: pd.Series) -> Floats:
    """What `_cell_hash` would take for numbers, where the whole column gives them at once. NaN leaves a cell to it."""
    if column.dtype.kind in "iuf":
        return column_floats(column)
    if isinstance(column.dtype, pd.StringDtype):
        compute = pyarrow.compute
        texts = with_gaps(pyarrow.array(column))
        # A regular expression takes longer than all the rest, and few numbers need it.
        may_be_code = compute.and_not(compute.starts_with(texts, "0"), compute.starts_with(texts, "0."))
        if compute.any(compute.match_substring_regex(texts.filter(may_be_code), _CODE)).as_py():
            texts = compute.if_else(compute.match_substring_regex(texts, _CODE), None, texts)
        with contextlib.suppress(pyarrow.ArrowInvalid):
            return np.asarray(texts.cast("float64"))
        with contextlib.suppress(pyarrow.ArrowInvalid):
            return np.asarray(compute.replace_substring(texts, ",", ".").cast("float64"))
    return np.full(len(column), np.nan)


def _cell_hash(cell: str) -> np.uint64:
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if text.lower() in _GAP_WORDS:
        return _GAP
    if abs(number := plain_number(text)) < _LARGEST_EXACT and not re.match(_CODE, text):
        return np.float64(number + 0.0).view(np.uint64)
    if date := _ISO_DATE.fullmatch(text):
        text = f"{date[1]} {date[2] or ''}"
    return text_hash(_TRUTH_WORDS.get(text.lower(), text))


def _number_bits(numbers: Floats) -> Hashes:
    return (numbers + 0.0).view(np.uint64)  # adding zero makes -0.0 and 0.0 the same bits
