"""References in RIS, as literature databases and reference managers exchange them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from suffice.base.errors import InputError
from suffice.tables.table import Reference, Table, cell_text, check_size

# A few lines about the database may stand above the first reference.
_BEGINNING = re.compile(r"\s*+(?:[^\r\n]*(?:\r\n|\r(?!\n)|\n)){0,10}?TY( {1,2})-(?: [\w \t]*)?[\r\n]")
_TAG = r"(?m)^([A-Z][A-Z0-9])"
# Databases use different tags for the same thing, and one file often joins several searches.
_MERGED = {"TI": "title", "T1": "title", "AB": "abstract", "N2": "abstract", "AU": "authors", "A1": "authors"}
_NAMES = {**_MERGED, "LB": "reference_label"}  # a column called label would be taken for the classes
_PROSE = ("TI", "T1", "T2", "AB", "N2")  # a second line goes on with these, and begins a new entry of any other
_LEARNED_FROM = ("title", "abstract", "keywords")
_NOTE = "N1"
_OUR_NOTE = re.compile(r"(suffice_\w+): (.*)")


def is_ris(text: str) -> bool:
    return bool(_BEGINNING.match(text))


def read_ris(text: str) -> Table:
    references = _parsed(text)
    check_size(len(references), 0)
    names = _column_names()
    cells = pd.DataFrame([_cells(each, names) for each in references], pd.RangeIndex(1, len(references) + 1))
    first = [name for name in _LEARNED_FROM if name in cells]
    cells = cells[[*first, *cells.columns.drop(first)]].fillna("").astype("string[pyarrow]")
    # Each text weighs the same, so page numbers and addresses would drown what a study is about.
    texts = [name for name in first if (cells[name] != "").sum() >= min(2, len(cells))]
    kinds = {name: "text" if name in texts else "ignored" for name in cells.columns} if texts else {}
    return Table(cells, "RIS", kinds=kinds, references=references)


def ris_text(references: Sequence[Reference], added: pd.DataFrame) -> str:
    """Each added cell becomes a note, which every reference manager keeps and can search."""
    import rispy

    records = []
    for reference, cells in zip(references, added.to_dict("records"), strict=True):
        ours = [f"{name}: {text}" for name, cell in cells.items() if (text := _one_line(cell))]
        notes = [_as_earlier(note) for note in reference.get(_NOTE, ())]
        record: dict[str, Any] = {tag.lower(): lines for tag, lines in {**reference, _NOTE: notes + ours}.items()}
        records.append(record | {"ty": reference["TY"][0]})
    tags = {tag.upper() for record in records for tag in record}
    writer = rispy.RisWriter(mapping={tag: tag.lower() for tag in tags}, list_tags=tags, delimiter_tags_mapping={})
    writer.REFERENCE_TYPE_KEY = "ty"
    writer.UNKNOWN_TAG = ""
    writer.NEWLINE = "\r\n"
    writer.set_header = lambda _: ""  # the numbers that it would put between references are no RIS
    return str(writer.formats(records))


def references_in(cells: pd.DataFrame) -> list[Reference]:
    """For a table of another format. A column for which RIS has no tag becomes a note."""
    tag_of = {name: tag for tag, name in reversed(_column_names().items())}
    tag_of |= {"title": "TI", "abstract": "AB", "authors": "AU", "author": "AU", "journal": "T2", "url": "UR"}
    tags = {name: tag_of.get(str(name).strip().casefold().replace(" ", "_")) for name in cells.columns}
    if not {"TI", "AB"} & set(tags.values()):
        raise InputError("RIS holds references, and these rows have no column title or abstract. Write CSV instead.")
    references = []
    for row in cells.to_dict("records"):
        reference: Reference = {}
        for name, cell in row.items():
            tag = tags[str(name)]
            text = _one_line(cell)
            entries = text.split(";") if tag in ("AU", "KW") else [text if tag else f"{name}: {text}"]
            if text:
                reference.setdefault(tag or _NOTE, []).extend(_filled(entries))
        references.append({"TY": ["JOUR"]} | reference)
    return references


def _parsed(text: str) -> list[Reference]:
    """Every tag is read as a list under its own name, so that an export can give all of it back."""
    import rispy

    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")  # files that were joined have a mark each
    if (beginning := _BEGINNING.match(text)) and beginning[1] == " ":
        text = re.sub(rf"{_TAG} -", r"\1  -", text)
    text = re.sub(rf"{_TAG}[ \xa0]{{2}}[-–—][ \xa0]", r"\1  - ", text)  # after a trip through a web page or Word
    tags = {"TY", *re.findall(rf"{_TAG}  -", text)}
    mapping = {tag: tag for tag in tags}
    try:
        records = rispy.loads(text, mapping=mapping, list_tags=tags, delimiter_tags_mapping={})
    except KeyError as error:  # a line without a tag, where there is none to go on with
        raise InputError("This is no readable RIS file: a line after TY has no tag. Export it again.") from error
    n_begun = len(re.findall(r"(?m)^TY  -", text))
    n_ended = len(re.findall(r"(?m)^ER  -", text))
    if not len(records) == n_begun == n_ended:
        raise InputError(
            f"{n_begun:,} reference(s) begin with a line TY and {n_ended:,} end with a line ER, so the RIS file is "
            "cut short or damaged. Export it again, or add the missing line."
        )
    return [{tag: _entries(tag, lines) for tag, lines in record.items()} for record in records]


def _entries(tag: str, lines: str | list[str]) -> list[str]:
    entries = [lines] if isinstance(lines, str) else _filled(lines)
    return [" ".join(entries)] if tag in _PROSE and entries else entries


def _cells(reference: Reference, names: Mapping[str, str]) -> dict[str, str]:
    entries: dict[str, list[str]] = {}
    for tag, lines in reference.items():
        for line in lines:
            ours = _OUR_NOTE.fullmatch(line) if tag == _NOTE else None
            name, text = ours.groups() if ours else (names.get(tag, tag), line)
            entries.setdefault(name, []).append(text)
    return {name: "; ".join(dict.fromkeys(texts)) for name, texts in entries.items()}


def _column_names() -> dict[str, str]:
    import rispy

    return {tag: name for tag, name in rispy.TAG_KEY_MAPPING.items() if tag not in ("UK", "ER")} | _NAMES


def _as_earlier(note: str) -> str:
    """As the columns of an earlier export are renamed."""
    ours = _OUR_NOTE.fullmatch(note)
    return f"{ours[1]}_before: {ours[2]}" if ours else note


def _one_line(cell: object) -> str:
    return " ".join(cell_text(cell).split())


def _filled(lines: Iterable[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]
