"""How the release d83f5db read a file and named its rows. FROZEN: mend nothing here, and use it for nothing else.

Job format 1 and the sheet ids that begin with `r` name a row by a hash of these parsed values, faults included. So this
module shares no code with today's readers. It gives no messages: a file that it cannot read matches no id.
"""

import collections
import csv
import datetime
import hashlib
import io
import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Settings = Mapping[str, Any]

_GAPS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n", "k.a."}
    | {"#n/a", "#nv", "#value!", "#div/0!", "#ref!", "#num!", "#name?"}
)


@attrs.frozen(eq=False)
class Read:
    """`cells` is indexed by row number. `choices` are the settings that make today's reader split the file alike."""

    cells: pd.DataFrame
    choices: Settings = attrs.field(factory=dict)


def read(content: bytes, suffix: str, settings: Settings) -> Read:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _laid_out(_workbook(content, settings.get("sheet")), settings, {})
    if content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
        return _named(_parquet(content))
    text, encoding = _decoded(content, settings.get("encoding"))
    if suffix in (".jsonl", ".ndjson", ".json", ".arff"):
        return _named(_arff(text) if suffix == ".arff" else _json_lines(text))
    grid, delimiter = _delimited(text, settings.get("delimiter"))
    return _laid_out(grid, settings, {"encoding": encoding, "delimiter": delimiter})


def ids_of_file(table: Read, settings: Settings) -> tuple[Hashes, Hashes]:
    """Each row's id, and the hash of its content."""
    label_column, id_column = settings.get("label_column"), settings.get("id_column")
    contents = content_hashes(_values(table, settings)[settings["columns"]])
    if id_column is not None:
        return _ids(
            content_hashes(pd.DataFrame({"id": _texts(table.cells[str(id_column)]).str.strip()})), None
        ), contents
    if label_column is None:
        return _ids(contents, None), contents
    labels, classes = _texts(table.cells[str(label_column)]), settings.get("classes")
    is_gap = labels.str.strip().str.lower().isin(_GAPS if classes else ("", "?")) & ~labels.isin(classes or ())
    return _ids(contents, ~is_gap.to_numpy(dtype=bool)), contents


def ids_of_data(data: Any, labelled: NDArray[np.bool_]) -> tuple[Hashes, Hashes]:
    """The same for what a program passed."""
    contents = content_hashes(data)
    return _ids(contents, labelled), contents


# From bytes to a grid


def _decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    known = encoding or ("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else None)
    for candidate in [known] if known else ["utf-8", "cp1252", "latin-1"]:
        try:
            return content.decode(candidate).removeprefix("\ufeff").rstrip("\x00\x1a"), candidate
        except UnicodeError:
            continue
    raise ValueError


def _workbook(content: bytes, name: str | None) -> pd.DataFrame:
    import python_calamine as calamine

    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    visible = [each.name for each in book.sheets_metadata if each.visible == calamine.SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(each) for each in ([name] if name else visible)]
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    return pd.DataFrame(largest.to_python(skip_empty_area=False), dtype=object)


def _parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    def kept(kind: Any) -> Any:
        return pd.StringDtype("pyarrow") if str(kind) in ("string", "large_string") else pd.ArrowDtype(kind)

    table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read()
    return pd.DataFrame(table.to_pandas(types_mapper=kept, ignore_metadata=True))


def _json_lines(text: str) -> pd.DataFrame:
    decoder, blank, place, records = json.JSONDecoder(), re.compile(r"[\s,\ufeff]*"), 0, list[Any]()
    while (gap := blank.match(text, place)) and gap.end() < len(text):
        value, place = decoder.raw_decode(text, gap.end())
        records += value if isinstance(value, list) else [value]
    names = dict.fromkeys(name for record in records for name in record)
    return pd.DataFrame({name: pd.Series([record.get(name) for record in records], dtype=object) for name in names})


def _arff(text: str) -> pd.DataFrame:
    import arff

    text = re.sub(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""", r"\1string", text)
    loaded = arff.loads(re.sub(r"(?im)^\s*(@\w+)[ \t]+", r"\1 ", "\n".join(re.split(r"\r\n?|\n", text))))
    return pd.DataFrame(loaded["data"], columns=[name for name, _ in loaded["attributes"]], dtype=object)


def _delimited(text: str, given: str | None) -> tuple[pd.DataFrame, str]:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given or "", given)
    if hint := re.match(r'"?sep=(.)"?[,;]*(?=[\r\n])', text):
        delimiter, text = delimiter or hint[1], text[hint.end() :]
    head = text[:2_000_000]
    csv.field_size_limit(max(csv.field_size_limit(), len(head)))

    def sample(delimiter: str, padded: bool) -> list[list[str]]:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=padded)
        return list(itertools.islice(reader, 200))

    def evenness(delimiter: str) -> float:
        widths = [len(record) for record in sample(delimiter, True) if any(record)]
        width, count = collections.Counter(widths).most_common(1)[0] if widths else (1, 0)
        if width == 1 or (widths[0] == 1 and count < 0.7 * len(widths)):
            return 0.1 if widths and widths[0] == max(widths) > 1 else 0.0
        return count / len(widths)

    if delimiter is None:
        delimiter = best if evenness(best := max("\t;|,", key=evenness)) else "\x1f"
    later_cells = [cell for record in sample(delimiter, False) for cell in record[1:] if cell]
    padded = sum(cell.startswith(" ") for cell in later_cells) > 0.9 * len(later_cells)
    options: dict[str, Any] = {"header": None, "na_filter": False, "skip_blank_lines": False}
    options |= {"names": range(max(map(len, sample(delimiter, padded)))), "skipinitialspace": padded}
    grid = pd.read_csv(io.BytesIO(text.encode("utf-8")), sep=delimiter, dtype="string[pyarrow]", **options)
    return grid.fillna(""), delimiter


# From a grid to a table


def _named(frame: pd.DataFrame) -> Read:
    return Read(frame.set_axis(_unique(list(map(str, frame))), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1)))


def _laid_out(grid: pd.DataFrame, settings: Settings, choices: Settings) -> Read:
    grid = grid.set_axis(pd.RangeIndex(1, len(grid) + 1))
    texts = pd.DataFrame({place: _texts(column).str.strip() for place, column in grid.items()})
    filled = (texts != "").astype(bool)
    texts = texts[filled.any(axis=1)]
    header = settings.get("header_row")
    header, first = _header_and_first_row(texts.iloc[:200]) if header is None else (header, header + 1)
    body = texts.loc[first:]
    headings = [str(cell) for cell in texts.loc[header]] if header else [""] * grid.shape[1]
    body = body.drop(index=_repeated_headers(body, headings) + _footers(body, filled) + _units(body, headings))
    has_data = filled.loc[body.index].any()
    used = [place for place, heading in enumerate(headings) if heading or has_data.iloc[place]]
    cells = grid.loc[body.index].iloc[:, used].set_axis(_unique([headings[place] for place in used]), axis=1)
    return Read(cells, {**choices, "header_row": header})


def _unique(headings: Sequence[str]) -> list[str]:
    plain = [" ".join(heading.split()) or f"column_{place}" for place, heading in enumerate(headings, 1)]
    names: dict[str, None] = {}
    for name in plain:
        numbered = (f"{name}_{count}" for count in itertools.count(2))
        names[next(new for new in numbered if new not in plain and new not in names) if name in names else name] = None
    return list(names)


def _header_and_first_row(sample: pd.DataFrame) -> tuple[int, int]:
    cells = sample.to_numpy(dtype=object)
    filled, lower = cells != "", slice(min(len(cells) // 2, 30), None)
    is_number = np.vectorize(_is_number, otypes=[bool])(cells)
    is_word = filled & ~is_number & ~np.vectorize(lambda cell: cell.casefold() in _GAPS, otypes=[bool])(cells)
    numeric = is_number[lower].sum(axis=0) > 4 * is_word[lower].sum(axis=0)
    counts = filled.sum(axis=1)
    width = max(filled[lower].any(axis=0).sum(), counts[:30].max())
    is_title = (counts < 0.6 * width) & (filled[:, filled.any(axis=0).argmax()] | (counts == 1) & (width > 2))
    is_title |= np.array([row[0].startswith("# ") and not row[-1] for row in cells])
    top = int((~is_title).argmax())
    has_words = is_word[:, numeric].any(axis=1)
    is_data = is_number[:, numeric].any(axis=1) & ~has_words
    above_data = range(top, top + int(is_data[top:].argmax()))
    if len(above_data) <= 30:
        top = max(above_data, key=lambda row: counts[row], default=top)

    def in_step(row: NDArray[Any]) -> bool:
        digits = all(cell.isdecimal() for cell in row)
        return digits and all(int(after) - int(before) == 1 for before, after in itertools.pairwise(row))

    same = cells[top + 1 :] == cells[top]
    recurs = ((same & filled[top])[~same.all(axis=1)].sum(axis=0) >= 2).mean() >= 0.5
    counts_up = numeric.sum() >= 2 and in_step(cells[top, numeric])
    counts_up = counts_up and not any(map(in_step, cells[top + 1 : top + 6, numeric]))
    number = int(sample.index[top])
    return (number, number + 1) if has_words[top] or counts_up or not (is_data[top] or recurs) else (0, number)


def _repeated_headers(body: pd.DataFrame, headings: list[str]) -> list[int]:
    if sum(map(bool, headings)) < 2:
        return []
    for place, heading in enumerate(headings):
        body = body[body.iloc[:, place] == heading]
    return list(body.index)


def _units(body: pd.DataFrame, headings: list[str]) -> list[int]:
    if len(body) <= 3 or not any(headings):
        return []
    numeric = np.vectorize(_is_number)(body.iloc[1:21].to_numpy(dtype=object)).mean(axis=0) > 0.8
    first = [cell for cell in body.iloc[0][numeric] if cell.casefold() not in _GAPS]
    is_units = 2 * len(first) > numeric.sum() > 1 and not any(map(_is_number, first))
    return [int(body.index[0])] if is_units or re.fullmatch("-{2,}", "".join(body.iloc[0])) else []


def _footers(body: pd.DataFrame, filled: pd.DataFrame) -> list[int]:
    typical, footers = filled.loc[body.index[:200]].sum(axis=1).median(), []
    for number in body.index[1:][::-1][:5]:
        cells = [cell for cell in body.loc[number] if cell]
        column = body.iloc[:, int(filled.loc[number].to_numpy().argmax())]
        stands_out = not _is_number(cells[0]) and int((column == cells[0]).sum()) == 1
        says_total = re.fullmatch(r"(?i)(grand )?(totals?|sum|summe|gesamt(ergebnis)?|totaal|totale)\s*:?", cells[0])
        is_total = says_total and len(cells) > 1 and all(map(_is_number, cells[1:]))
        is_remark = len(cells) == 1 and typical >= 3 and (" " in cells[0] or not any(map(str.isalnum, cells[0])))
        if not stands_out or not (is_total or is_remark):
            break
        footers.append(int(number))
    return footers


def _texts(column: pd.Series) -> pd.Series:
    def text(cell: Any) -> str:
        if pd.api.types.is_scalar(cell) and pd.isna(cell):
            return ""
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
            return str(int(cell))
        is_day = isinstance(cell, datetime.datetime) and cell.time() == datetime.time() and cell.tzinfo is None
        return str(cell.date() if is_day else cell)

    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("")
    return pd.Series([text(cell) for cell in column], index=column.index, dtype="string[pyarrow]")


# From cells to values


def _values(table: Read, settings: Settings) -> pd.DataFrame:
    def loosely(name: str) -> str:
        return name.strip().casefold().replace("_", " ")

    given, chosen, delimiter = settings.get("kinds") or {}, settings.get("decimal"), table.choices.get("delimiter")
    alike = {loosely(name): kind for name, kind in given.items() if name not in table.cells}
    kinds = {name: given.get(name) or alike.get(loosely(str(name))) for name in table.cells}
    typed, written, evidence = {}, {}, set()
    for name in (name for name in table.cells if name != settings.get("label_column")):
        cells = table.cells[name]
        ready = _already_typed(cells, chosen, delimiter) if kinds[name] in (None, "number", "ignored") else None
        if ready is None:
            written[name] = _split(cells, kinds[name])
        else:
            typed[name] = ready.reset_index(drop=True)
            evidence |= {"."} if delimiter and _shows_decimal_point(cells) else set()

    signs = {name: _own_sign(numbers) for name, (_, _, numbers) in written.items()}
    evidence |= {sign for sign in signs.values() if sign}
    usual = evidence.pop() if len(evidence) == 1 else "."
    for name, (texts, codes, numbers) in written.items():
        kind, values = kinds[name], numbers.get(chosen or signs[name] or usual)
        if values is not None and kind != "number" and values.isna().any():
            share = values.notna().to_numpy()[codes[codes >= 0]].mean()
            values = values if share >= 0.9 and values.notna().sum() >= 10 else None
        are_dates = kind is None and len(texts) and texts.str.fullmatch(_ANY_DATE).mean() >= 0.95
        if values is None and (kind == "date" or are_dates):
            values = _dates(texts, settings.get("dates"))
            values = values if kind or values.notna().mean() >= 0.9 else None
        typed[name] = (texts if values is None else values).reindex(codes).reset_index(drop=True)
    return pd.DataFrame(typed)


def _already_typed(cells: pd.Series, decimal: str | None, delimiter: str | None) -> pd.Series | None:
    if isinstance(cells.dtype, pd.StringDtype):
        doubtful = decimal == "," or (delimiter == ";" and not _shows_decimal_point(cells))
        if cells.iloc[:300].str.match(r"0\d+$").any() or (doubtful and cells.str.contains(".", regex=False).any()):
            return None
        try:
            return pd.Series(pyarrow.array(cells.mask(cells == "")).cast("float64").to_numpy(zero_copy_only=False))
        except pyarrow.ArrowInvalid:
            return None
    if cells.dtype == object:
        present = cells.mask(cells.map(lambda cell: isinstance(cell, str) and not cell))
        are_numbers = pd.api.types.infer_dtype(present) in ("floating", "integer", "mixed-integer-float", "decimal")
        return present.astype(float) if are_numbers else None
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        return pd.Series(cells.to_numpy(dtype=float, na_value=np.nan))
    return pd.to_datetime(cells, utc=True).dt.tz_localize(None) if pd.api.types.is_datetime64_any_dtype(cells) else None


def _shows_decimal_point(cells: pd.Series) -> bool:
    return bool(cells.iloc[:300].str.contains(r"\.\d{1,2}$|\.\d{4}|^-?0\.|\d{4}\.").any())


def _split(cells: pd.Series, kind: str | None) -> tuple[pd.Series, NDArray[np.intp], dict[str, pd.Series]]:
    stripped = _texts(cells).str.strip().str.replace("\r\n", "\n", regex=False).str.normalize("NFKC")
    codes, distinct = pd.factorize(stripped.mask(stripped.str.lower().isin(_GAPS)))
    texts: Any = pd.Series(distinct, dtype="string[pyarrow]")
    units = texts.iloc[:300].str.extract(r"^[-+]?\d[\d.,]* ?([^\W\d_]{1,3}|°[CF]?)$")[0]
    if kind in (None, "number") and units.notna().sum() >= 3 and units.notna().mean() >= 0.9 and units.nunique() == 1:
        texts = texts.str.replace(rf"(\d) ?{units.dropna().iloc[0]}$", r"\1", regex=True)
    sample = texts.iloc[:300]
    is_code = sample.str.match(r"0\d+$").any() and sample.str.fullmatch(r"\d+").all()
    numeric = kind == "number" or (kind is None and not is_code and 2 * sum(map(_is_number, sample)) > len(sample))
    return texts, codes, _numbers(texts) if numeric else {}


def _own_sign(numbers: Mapping[str, pd.Series]) -> str | None:
    points, commas = (int(numbers[sign].notna().sum()) if numbers else 0 for sign in ".,")
    return None if points == commas else ".,"[commas > points]


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{2,3}})*{thousands}\d{{3}})"
    return rf"[+-]?(?:(?:{whole}(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][+-]?\d+)?|inf|Inf|INF|[iI]nfinity)"


_NUMBERS = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}
_ANY_NUMBER = re.compile("|".join(_NUMBERS.values()), re.ASCII)
_DECORATIONS = (
    (r"[$€£¥%]|\b(?:USD|EUR|GBP|CHF)\b", ""),
    ("−", "-"),
    *[("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2")] * 2,
    (r"^[\s']+|\s+$|^=\"|\"$|\xa0", ""),
    (r"^\(\s*([\d.,]+)\s*\)$|^([\d.,]+)-$", r"-\1\2"),
    (r"^([+-])\s+", r"\1"),
)
_TIME = r"(?:[ T,]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[AaPp][Mm]|Z|UTC|[+-]\d{2}:?\d{2})?)?"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})" + _TIME
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED_MONTH = rf"(?:\d{{1,2}}[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})" + _TIME
_ANY_DATE = rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_TIME}|{_YEAR_LAST}|{_NAMED_MONTH})"


def _is_number(text: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(text) or (len(text) < 40 and _ANY_NUMBER.fullmatch(_bare(text))))


def _bare(text: str) -> str:
    for pattern, replacement in _DECORATIONS if len(text) <= 60 else ():
        text = re.sub(pattern, replacement, text)
    return text


def _numbers(texts: pd.Series) -> dict[str, pd.Series]:
    plain = texts.str.fullmatch(r"[-\d.,]*\d").astype(bool)
    bare, is_percent = texts.mask(~plain, texts[~plain].map(_bare)), texts.str.contains("%", regex=False).astype(bool)
    values = {}
    for decimal, pattern in _NUMBERS.items():
        valid = bare[bare.str.fullmatch(pattern).astype(bool)]
        digits = valid.str.replace("," if decimal == "." else ".", "", regex=False).str.replace(",", ".", regex=False)
        numbers = digits.astype(float).reindex(texts.index)
        values[decimal] = numbers.mask(is_percent, numbers / 100)
    return values


def _dates(texts: pd.Series, order: str | None) -> pd.Series:
    year_last = texts.str.fullmatch(_YEAR_LAST).astype(bool)
    dates = pd.to_datetime(texts.mask(year_last), format="mixed", errors="coerce", utc=True)
    if year_last.any():
        month_first = (texts[year_last].str.extract(r"^\d+\D(\d+)")[0].astype(int) > 12).any()
        day_first = order == "dmy" if order else not month_first
        others = pd.to_datetime(texts.where(year_last), format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        dates = others.where(year_last, dates)
    return dates.dt.tz_localize(None)


# From values to ids


def _ids(hashes: Hashes, labelled: NDArray[np.bool_] | None) -> Hashes:
    order = np.arange(len(hashes)) if labelled is None else np.argsort(labelled, kind="stable")
    repeats = np.empty(len(hashes), dtype=np.uint64)
    repeats[order] = pd.Series(hashes[order]).groupby(hashes[order], sort=False).cumcount()
    return _mixed(hashes + repeats)


def content_hashes(data: Any) -> Hashes:
    """Format 1 of runs.sqlite knows a data set by these too."""
    if hasattr(data, "tocsr"):
        cells = _mixed(_mixed(data.indices.astype(np.uint64)) + _number_bits(data.data.astype(float)))
        running = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(cells * (data.data != 0), dtype=np.uint64)])
        return np.asarray(np.diff(running[data.indptr]))
    frame = pd.DataFrame({"text": data}) if isinstance(data, list) else pd.DataFrame(data)
    hashes = np.zeros(len(frame), dtype=np.uint64)
    for name, column in frame.items():
        hashes += _mixed(_cell_bits(column) + _text_bits(str(name)))
    return hashes


def _cell_bits(column: pd.Series) -> Hashes:
    def number_or_nan(text: str) -> float:
        return float(text) if len(text) < 25 and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text, re.ASCII) else np.nan

    if pd.api.types.is_numeric_dtype(column):
        return _number_bits(column.to_numpy(dtype=float, na_value=np.nan))
    codes, distinct = pd.factorize(column.map(str, na_action="ignore") if column.dtype == object else column)
    texts = [str(value) for value in distinct]
    numbers = np.array([number_or_nan(text) for text in texts], dtype=float)
    bits = np.where(np.isnan(numbers), np.array([_text_bits(text) for text in texts], np.uint64), _number_bits(numbers))
    return np.append(bits, _number_bits(np.array([np.nan])))[codes]


def _number_bits(numbers: NDArray[np.float64]) -> Hashes:
    return np.where(np.isnan(numbers), np.uint64(1), (numbers + 0.0).view(np.uint64))


def _text_bits(text: str) -> np.uint64:
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


def _mixed(bits: Hashes) -> Hashes:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
