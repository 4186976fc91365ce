"""Opens a file, whatever its format."""

import gzip
import zlib
from pathlib import Path

from suffice.engine.errors import InputError
from suffice.tables import formats
from suffice.tables.delimited import read_delimited
from suffice.tables.images import read_folder
from suffice.tables.table import MAX_BYTES, Reading, Table, check_size

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, reading: Reading) -> Table:
    if path.is_dir():
        return read_folder(path)
    content = read_bytes(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if content.startswith(_WORKBOOK_SIGNATURES):
            table = formats.read_workbook(content, reading)
        elif content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
            table = formats.read_parquet(content)
        else:
            text, encoding = decode(content, reading.encoding)
            del content
            if suffix in (".jsonl", ".ndjson", ".json"):
                table = formats.read_json_lines(text)
            elif suffix == ".arff":
                table = formats.read_arff(text)
            else:
                table = read_delimited(text, encoding, reading)
        if table.cells.empty:
            raise InputError("The table is empty: it has no rows of data.")
        check_size(*table.cells.shape)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return table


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


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding: the user's, the byte order mark's, UTF-8, or else Western European."""
    marked = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else None
    for candidate in [encoding or marked] if encoding or marked else ["utf-8", "cp1252", "latin-1"]:
        try:
            text = content.decode(str(candidate))
        except UnicodeError:
            continue
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Give one such as utf-8, cp1252 or utf-16.") from None
        text = text.removeprefix("\ufeff").rstrip("\x00\x1a")
        if "\x00" not in text:
            return text, str(candidate)
    raise InputError(
        f"This is no text in {encoding or 'a usual encoding'}, or has NUL bytes. If it is a table, name its "
        "encoding, as in --encoding utf-16-le, or save it as CSV, Excel, Parquet, JSON lines or ARFF."
    )
