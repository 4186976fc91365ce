"""Writes a table whole or not at all, so that text stays text."""

import codecs
import contextlib
import datetime
import gzip
import io
import json
import math
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import attrs
import pandas as pd

from suffice.base.errors import InputError
from suffice.base.progress import progress
from suffice.base.written_numbers import looks_like_number
from suffice.tables.table import cell_text, column_texts, with_gaps

WORKSHEET = "rows"
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ris")
_EXCEL_ROWS = 1_048_575
_EXCEL_CHARACTERS = 32_767
_CELLS_AT_A_TIME = 2_000_000
_FORMULA = r"(?:\s*[=+\-@]|[\t\r])"


@attrs.frozen(kw_only=True)
class Style:
    """How to write. `headings` may repeat, `numbers` gives the value of columns whose cells are texts."""

    headings: Sequence[str] | None = None
    delimiter: str = ","
    decimal: str = "."
    byte_order_mark: bool = False
    verbatim: bool = False
    numbers: Mapping[str, pd.Series] = attrs.field(factory=dict)
    choices: Mapping[str, Sequence[str]] = attrs.field(factory=dict)  # drop-down lists, by column


def format_of(path: Path) -> str:
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES or (name.endswith(".gz") and suffix in (".xlsx", ".parquet")):
        raise InputError(
            f"Cannot tell the format of {path} from its name. End it in {', '.join(_SUFFIXES)} or .csv.gz."
        )
    return suffix


def write_table(path: Path, frame: pd.DataFrame, style: Style) -> int:
    """Returns how many cells were guarded against running as a formula."""
    suffix = format_of(path)
    with atomically(path) as file:
        if suffix in (".csv", ".tsv"):
            return _write_delimited(file, frame, attrs.evolve(style, delimiter="\t") if suffix == ".tsv" else style)
        typed = frame.assign(**{name: values.set_axis(frame.index) for name, values in style.numbers.items()})
        {".xlsx": _write_workbook, ".parquet": _write_parquet, ".jsonl": _write_json_lines}[suffix](file, typed, style)
    return 0


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Any]:
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            with gzip.open(file, "wb") if path.suffix.lower() == ".gz" else contextlib.nullcontext(file) as target:
                yield target
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(
            f"Cannot write {path}: {cause}. Check the folder, and close the file if it is open."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _write_delimited(file: IO[bytes], frame: pd.DataFrame, style: Style) -> int:
    """A part at a time, since as texts all of a large table's cells would not fit in memory."""
    file.write(codecs.BOM_UTF8 if style.byte_order_mark else b"")
    step = 1 + _CELLS_AT_A_TIME // frame.shape[1]
    guarded = 0
    headings = pd.DataFrame([list(style.headings or frame.columns)], dtype="string[pyarrow]")
    for start in progress(range(-step, len(frame), step), "Writing"):
        part = headings if start < 0 else frame.iloc[start : start + step]
        columns = {}
        for name, column in part.items():
            texts = column_texts(column).reset_index(drop=True)
            if style.decimal == "," and pd.api.types.is_float_dtype(column):
                texts = texts.str.replace(".", ",", regex=False)
            if risky := [] if style.verbatim else _formulas(texts):
                texts = texts.copy()
                texts.loc[risky] = "'" + texts.loc[risky]
            columns[name] = texts
            guarded = guarded + len(risky)
        pd.DataFrame(columns).to_csv(file, sep=style.delimiter, header=False, index=False, lineterminator="\r\n")
    return guarded


def _formulas(texts: pd.Series) -> list[Any]:
    """The rows that a spreadsheet would run."""
    suspects = texts[texts.str.match(_FORMULA).astype(bool)]
    suspects = suspects[~suspects.str.fullmatch(r"[+-](?:\d+(?:[.,]\d+)?)?").astype(bool)]
    return [row for row, text in suspects.items() if text.lstrip()[:1] in "=@" or not looks_like_number(text)]


def _write_workbook(file: IO[bytes], frame: pd.DataFrame, style: Style) -> None:
    import xlsxwriter

    if len(frame) > _EXCEL_ROWS:
        raise InputError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Write CSV or Parquet instead.")
    packed = io.BytesIO()  # so that a failing disk is met by our own write, which says why
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True})
    sheet = book.add_worksheet(WORKSHEET)
    bold = book.add_format({"bold": True})
    as_text = book.add_format({"num_format": "@"})
    forms = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "[h]:mm:ss")
    day, moment, clock, duration = (book.add_format({"num_format": form}) for form in forms)
    for place, ((name, column), heading) in enumerate(zip(frame.items(), style.headings or frame.columns, strict=True)):
        sheet.write_string(0, place, heading, bold)
        sheet.set_column(place, place, 18, as_text if name in style.choices else None)
        for row, cell in enumerate(map(_plain, column), 1):
            if isinstance(cell, bool):
                sheet.write_boolean(row, place, cell)
            elif isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 1e15):
                sheet.write_number(row, place, cell)
            elif isinstance(cell, datetime.date) and cell.year >= 1900:
                sheet.write_datetime(row, place, cell, moment if isinstance(cell, datetime.datetime) else day)
            elif isinstance(cell, datetime.time | datetime.timedelta):
                sheet.write_datetime(row, place, cell, clock if isinstance(cell, datetime.time) else duration)
            elif len(text := cell_text(cell)) > _EXCEL_CHARACTERS:
                raise InputError(f"A cell of {name!r} is longer than Excel allows. Write CSV or Parquet instead.")
            elif text:
                sheet.write_string(row, place, text)
        if choices := style.choices.get(str(name)):
            # A list that is written into the rule itself may hold only 255 characters.
            source = book.add_worksheet(f"choices{place}")
            for row, choice in enumerate(choices):
                source.write_string(row, 0, choice)
            source.hide()
            rule = {
                "validate": "list",
                "source": f"={source.name}!$A$1:$A${len(choices)}",
                "error_type": "warning",
            }
            sheet.data_validation(1, place, len(frame), place, rule)
    sheet.freeze_panes(1, 0)
    book.close()
    file.write(packed.getbuffer())


def _write_parquet(file: IO[bytes], frame: pd.DataFrame, style: Style) -> None:
    import pyarrow
    import pyarrow.parquet

    def arrow(column: pd.Series) -> Any:
        try:
            if column.dtype == object and pd.api.types.infer_dtype(column) == "string":
                return with_gaps(pyarrow.array(column))
            return pyarrow.array([_plain(cell) for cell in column] if column.dtype == object else column)
        except (pyarrow.ArrowException, OverflowError):  # a Parquet column has one type
            return pyarrow.array(column_texts(column))

    pyarrow.parquet.write_table(pyarrow.table({name: arrow(column) for name, column in frame.items()}), file)


def _write_json_lines(file: IO[bytes], frame: pd.DataFrame, style: Style) -> None:
    for row in frame.itertuples(index=False, name=None):
        record = dict(zip(frame.columns, map(_plain, row), strict=True))
        line = json.dumps(record, ensure_ascii=False, default=cell_text) + "\n"
        file.write(line.encode("utf-8", "backslashreplace"))


def _plain(cell: Any) -> Any:
    """A Python value, None for a gap."""
    if not pd.api.types.is_scalar(cell):
        return cell.tolist() if hasattr(cell, "tolist") else cell
    if pd.isna(cell) or cell == "":
        return None
    cell = cell.item() if hasattr(cell, "item") else cell
    return str(cell) if isinstance(cell, float) and math.isinf(cell) else cell
