"""CSV and its relatives."""

import collections
import csv
import io
import itertools
import re

import attrs
import pandas as pd

from suffice.engine.errors import InputError
from suffice.tables.layout import table_from_grid
from suffice.tables.table import Reading, Table, check_size

# On a tie the earlier wins: commas also stand inside numbers and sentences, tabs hardly ever.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_CELLS_AT_A_TIME = 1_000_000
_NO_DELIMITER = "\x1f"


def read_delimited(text: str, encoding: str, reading: Reading) -> Table:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(reading.delimiter or "", reading.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"The delimiter must be one character, or the word tab; got {delimiter!r}.")
    if hint := re.match(r'"?sep=(.)"?[,;]*(?=[\r\n])', text):  # Excel's own way to name it
        delimiter, text = delimiter or hint[1], text[hint.end() :]
    if not text or text.isspace():
        raise InputError("The table is empty: the file holds nothing.")
    head = text[:2_000_000]
    delimiter = delimiter or _likeliest_delimiter(head)
    records = _sample(head, delimiter)
    width = max(map(len, records))
    check_size(0, width)
    later_cells = [cell for record in records for cell in record[1:] if cell]
    padded = sum(cell.startswith(" ") for cell in later_cells) > 0.9 * len(later_cells)
    if padded:
        width = max(map(len, _sample(head, delimiter, padded)))

    table = table_from_grid(_grid(text, delimiter, width, padded), "delimited text", reading, records)
    notes = table.notes
    if reading.encoding is None and encoding in ("cp1252", "latin-1"):
        notes += ("The file is not UTF-8 and was read as Western European. If letters look wrong, set --encoding.",)
    return attrs.evolve(table, notes=notes, encoding=encoding, delimiter=delimiter.strip(_NO_DELIMITER) or None)


def _sample(head: str, delimiter: str, padded: bool = False) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(head)))
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=padded)
    return list(itertools.islice(reader, _SAMPLE_ROWS))


def _likeliest_delimiter(head: str) -> str:
    """The one that splits the most rows into the same number of cells."""

    def evenness(delimiter: str) -> float:
        widths = [len(record) for record in _sample(head, delimiter, True) if any(record)]
        width, count = collections.Counter(widths).most_common(1)[0] if widths else (1, 0)
        if width == 1 or (widths[0] == 1 and count < 0.7 * len(widths)):
            # Rows may lack their empty last cells, but then the header is the widest.
            return 0.1 if widths and widths[0] == max(widths) > 1 else 0.0
        return count / len(widths)

    scores = {delimiter: evenness(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=lambda delimiter: scores[delimiter])
    return best if scores[best] else _NO_DELIMITER


def _grid(text: str, delimiter: str, width: int, padded: bool) -> pd.DataFrame:
    chunks: list[pd.DataFrame] = []
    try:
        with pd.read_csv(
            io.BytesIO(text.encode("utf-8")),
            sep=delimiter,
            header=None,
            names=range(width),
            dtype="string[pyarrow]",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=padded,
            chunksize=max(_SAMPLE_ROWS, _CELLS_AT_A_TIME // width),
        ) as reader:
            for chunk in reader:
                chunks.append(chunk)
                check_size(sum(map(len, chunks)) - _SAMPLE_ROWS, width)
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+), saw (\d+)", str(error)):
            raise InputError(
                f"Row {found[1]} has {found[2]} cells where the others have {width}. Put cells that contain "
                f"{delimiter!r} in double quotes, or set --delimiter."
            ) from error
        if found := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise InputError(
                f"A double quote in row {int(found[1]) + 1} is never closed. Close or remove it."
            ) from error
        raise InputError(f"This is no readable CSV ({error}). Save it again, or set --delimiter.") from error
    return pd.concat(chunks, ignore_index=True).fillna("")
