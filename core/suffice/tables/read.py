"""Opens a file, whatever its format."""

import gzip
import zlib
from pathlib import Path

import attrs

from suffice.base.errors import InputError
from suffice.tables import formats
from suffice.tables.delimited import read_delimited
from suffice.tables.images import read_folder
from suffice.tables.table import MAX_BYTES, Reading, Table, check_size
from suffice.tables.text import Text, decoded

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, reading: Reading) -> Table:
    if path.is_dir():
        return read_folder(path)
    content, suffix = read_bytes(path), suffix_of(path)
    try:
        if content.startswith(_WORKBOOK_SIGNATURES):
            table = formats.read_workbook(content, reading)
        elif content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
            table = formats.read_parquet(content)
        else:
            text = decoded(content, reading.encoding)
            del content
            table = _read_text(text, suffix, reading)
        if table.cells.empty:
            raise InputError("The table is empty: it has no rows of data.")
        check_size(*table.cells.shape)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return table


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read_text(text: Text, suffix: str, reading: Reading) -> Table:
    if suffix in (".jsonl", ".ndjson", ".json"):
        table = formats.read_json_lines(text.text)
    else:
        table = formats.read_arff(text.text) if suffix == ".arff" else read_delimited(text.text, suffix, reading)
    notes = (*text.notes, *table.notes)
    return attrs.evolve(table, notes=notes, encoding=text.encoding, byte_order_mark=text.byte_order_mark)


def read_bytes(path: Path) -> bytes:
    too_large = InputError(f"{path} holds more than {MAX_BYTES // 1024**3} GB, which is the limit. Split it.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as file:
            if not file.peek(2).startswith(b"\x1f\x8b"):
                return file.read()
            with gzip.open(file) as unpacked:
                # Measure before keeping anything, since a small file can unpack to any size.
                if unpacked.seek(MAX_BYTES + 1) > MAX_BYTES:
                    raise too_large
                unpacked.seek(0)
                return unpacked.read()
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Copy or pack it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
