"""CSV and its relatives."""

import collections
import csv
import io
import itertools
import re

import attrs
import pandas as pd
import pyarrow
import pyarrow.compute
import pyarrow.csv

from suffice.base.errors import InputError
from suffice.tables.header import LONGEST_NAME
from suffice.tables.layout import table_from_grid
from suffice.tables.table import Reading, Table, check_size

_DELIMITERS = [",", ";", "\t", "|"]
_NO_DELIMITER = "\x1f"
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "none": _NO_DELIMITER}
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2_000_000
_DETECTED_CHARACTERS = 50_000
_LONG_WORDS = re.compile(r'[^,;\t|"\r\n]{30,}')
_CELLS_AT_A_TIME = 1_000_000
_BLOCK_BYTES = 2**24  # few and long blocks, since every later step pays for each
_LINE_END = r"\r\n?|\n"


@attrs.frozen
class _Dialect:
    delimiter: str
    padded: bool = False
    quoting: int = csv.QUOTE_MINIMAL

    def records(self, text: str) -> list[list[str]]:
        """The first rows."""
        head = text[:_SAMPLE_CHARACTERS]
        csv.field_size_limit(max(csv.field_size_limit(), len(head)))
        options = {"delimiter": self.delimiter, "skipinitialspace": self.padded, "quoting": self.quoting}
        return list(itertools.islice(csv.reader(io.StringIO(head, newline=""), **options), _SAMPLE_ROWS))  # type: ignore[arg-type]


def read_delimited(text: str, suffix: str, reading: Reading) -> Table:
    named = _NAMED_DELIMITERS.get(reading.delimiter or "", reading.delimiter)
    if named is not None and (len(named) != 1 or named in '"\r\n'):
        raise InputError(f"The delimiter must be one character, or the word tab or none; got {named!r}.")
    if hint := re.match(r'"?sep=(.)"?[,;]*(?=[\r\n])', text):  # Excel's own way to name it
        named = named or hint[1]
        text = text[hint.end() :]
    if not text or text.isspace():
        raise InputError("The table is empty: the file holds nothing.")

    dialect = _Dialect(named or _detected(text, suffix))
    notes = []
    later_cells = [cell for record in dialect.records(text) for cell in record[1:] if cell]
    if sum(cell.startswith(" ") for cell in later_cells) > 0.9 * len(later_cells):
        dialect = attrs.evolve(dialect, padded=True)
        if named is None and _are_sentences(dialect.records(text)):
            notes.append(f"Read each line as one text. To split it at {dialect.delimiter!r}, set --delimiter.")
            dialect = _Dialect(_NO_DELIMITER)
    content = text.encode("utf-8", "replace")
    is_tidy = _is_tidy(content, dialect)
    if not is_tidy and _has_stray_quotes(text, dialect):
        notes.append("Read each line as one row, with its double quotes as part of the text.")
        dialect = attrs.evolve(dialect, quoting=csv.QUOTE_NONE)

    records = dialect.records(text)
    width = max(map(len, records))
    check_size(0, width)
    grid = _even_grid(content, dialect.delimiter, width) if is_tidy else None
    table = table_from_grid(
        _grid(content, dialect, width) if grid is None else grid, "delimited text", reading, records
    )
    notes += _swallowed_rows(table, dialect.delimiter) if not is_tidy and '"' in text else []
    return attrs.evolve(table, notes=(*notes, *table.notes), delimiter=dialect.delimiter.strip(_NO_DELIMITER) or None)


def _detected(text: str, suffix: str) -> str:
    import clevercsv

    # Its time grows with the square of a cell's length, and the words in a cell tell it nothing.
    head = _LONG_WORDS.sub("words", text[:_SAMPLE_CHARACTERS])
    sample = "".join(head[:_DETECTED_CHARACTERS].splitlines(keepends=True)[:_SAMPLE_ROWS])
    dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS)
    if dialect is None and suffix == ".tsv":  # two delimiters fit equally well, and the name says which
        return "\t"
    if dialect is None:
        raise InputError("Cannot tell what separates the cells. Set --delimiter, or --delimiter none for one column.")
    return dialect.delimiter or _NO_DELIMITER


def _are_sentences(records: list[list[str]]) -> bool:
    """Whether marks with a space after them are punctuation: a padded table has even rows under short names."""
    rows = [record for record in records if any(record)]
    width, count = collections.Counter(map(len, rows)).most_common(1)[0]
    first = next(row for row in rows if len(row) == width)
    has_numbers = any(
        all(not row[place].strip("+-.0123456789") for row in rows[-3:] if len(row) == width) for place in range(width)
    )
    return (
        width == 1
        or count < 0.7 * len(rows)
        or (not has_numbers and max(len(cell.split()) for cell in first) > LONGEST_NAME)
    )


def _is_tidy(content: bytes, dialect: _Dialect) -> bool:
    """Whether every line is a row, and every quote belongs to a cell that is quoted as a whole."""
    if dialect.padded or not dialect.delimiter.isascii():
        return False
    end = rf"\r\n\x{ord(dialect.delimiter):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{end}]*)'
    # Past the last quote nothing can go wrong. Arrow's regular expressions take linear time.
    quoted = pyarrow.array([content[: content.rfind(b'"') + 2]], pyarrow.large_binary())
    return bool(pyarrow.compute.match_substring_regex(quoted, rf"\A(?:{cell}[{end}])*{cell}\z")[0].as_py())


def _has_stray_quotes(text: str, dialect: _Dialect) -> bool:
    """Whether the writer quoted nothing, so that a text that begins with a quote would swallow the next rows."""
    if '"' not in text:
        return False
    delimiter = dialect.delimiter
    lines = [line for line in re.split(_LINE_END, text) if line]
    if delimiter != _NO_DELIMITER:
        # Under any titles, every line must be a whole row. Lines of properly quoted texts are not.
        counts = itertools.dropwhile(lambda count: not count, (line.count(delimiter) for line in lines))
        if len(set(counts)) != 1:
            return False
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=dialect.padded, strict=True)
        longest = max(end - start for start, end in itertools.pairwise([0, *(reader.line_num for _ in reader)]))
    except csv.Error:
        return delimiter != "," or any(line.count('"') % 2 == 0 < line.count('"') for line in lines)
    # A few lines of a quoted text can each have a row's number of commas by chance, and two that of tabs.
    return delimiter != _NO_DELIMITER and longest > (2 if delimiter == "\t" else 3)


def _swallowed_rows(table: Table, delimiter: str) -> list[str]:
    """A note if a quoted cell holds lines that could be rows."""
    for name in table.names:
        column = table.cells[name]
        marks = len(table.names) - 1
        for row, cell in column[column.str.count("\n") >= (1 if delimiter == "\t" else 2)].items():
            lines = cell.split("\n")
            if cell.count(delimiter) == marks * (len(lines) - 1) and all(
                each.count(delimiter) == marks for each in lines[1:-1]
            ):
                return [f"A quoted cell in row {row} spans several lines. If they are rows, remove its first quote."]
    return []


def _even_grid(content: bytes, delimiter: str, width: int) -> pd.DataFrame | None:
    """Arrow reads ten times as fast as pandas, but gives up if a row has another width, as a title may."""
    names = list(map(str, range(width)))
    check_size(content.count(b"\n") - _SAMPLE_ROWS, width)
    try:
        rows = pyarrow.csv.read_csv(
            pyarrow.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.large_string()), check_utf8=False),
        )
    except pyarrow.ArrowInvalid:
        return None
    return pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowStringArray, rows.columns))), copy=False)


def _grid(content: bytes, dialect: _Dialect, width: int) -> pd.DataFrame:
    chunks: list[pd.DataFrame] = []
    try:
        with pd.read_csv(
            io.BytesIO(content),
            sep=dialect.delimiter,
            quoting=dialect.quoting,  # type: ignore[call-overload]
            header=None,
            names=range(width),
            dtype="string[pyarrow]",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=dialect.padded,
            chunksize=max(_SAMPLE_ROWS, _CELLS_AT_A_TIME // width),
        ) as reader:
            for chunk in reader:
                chunks.append(chunk)
                check_size(sum(map(len, chunks)) - _SAMPLE_ROWS, width)
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+), saw (\d+)", str(error)):
            raise InputError(
                f"Row {found[1]} has {found[2]} cells where the others have {width}. Put cells that contain "
                f"{dialect.delimiter!r} in double quotes, or set --delimiter."
            ) from error
        if found := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise InputError(
                f"A double quote in row {int(found[1]) + 1} is never closed. Close or remove it."
            ) from error
        raise InputError(f"This is no readable CSV ({error}). Save it again, or set --delimiter.") from error
    return chunks[0] if len(chunks) == 1 else pd.concat(chunks, ignore_index=True)
