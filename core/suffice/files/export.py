"""Writes a job's rows with their labels."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suffice.api.result import Result
from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.files.overwriting import refuse_to_overwrite, remember_output
from suffice.files.pile import Pile
from suffice.tables.label_column import CONFIDENCE, HIGH, LABEL, LOW, SOURCE
from suffice.tables.ris import references_in, ris_text
from suffice.tables.table import Table, column_texts
from suffice.tables.write import Style, atomically, format_of, write_table


def export(job: FileJob, path: Path, verbatim: bool = False) -> tuple[Result, int]:
    """Returns the result, and how many cells were guarded against running as a formula."""
    refuse_to_overwrite(job, path)
    result = job.result()
    # By way of a frame, each of millions of labels would become a text of its own.
    found = {"label": result.labels, "source": result.source, "confidence": result.confidence}
    added = added_columns(found | {"low": result.low, "high": result.high})
    if not job.has_evidence:  # a declared class on every row would look like a prediction
        job.notes.add("No row has been answered yet, so the labels are empty.")
        added |= {LABEL: np.full(job.n_rows, None), CONFIDENCE: np.zeros(job.n_rows)}
    guarded = write_rows(job.pile, None, added, path, verbatim)
    remember_output(job, path)
    return result, guarded


def added_columns(labelled: pd.DataFrame | Mapping[str, Any]) -> dict[str, np.ndarray]:
    """From the columns of `Result.to_frame`."""
    names = {"label": LABEL, "source": SOURCE, "confidence": CONFIDENCE, "low": LOW, "high": HIGH}
    added = {name: np.asarray(labelled[key]) for key, name in names.items() if labelled.get(key) is not None}
    return added | {CONFIDENCE: added[CONFIDENCE].round(4)}


def write_rows(
    pile: Pile,
    rows: np.ndarray | None,
    added: dict[str, np.ndarray],
    path: Path,
    verbatim: bool,
    choices: dict[str, list[str]] | None = None,
    hidden: Collection[str] = (),
) -> int:
    """The file's own rows and more columns, in the dialect that the file came in. None stands for all rows."""
    table, chosen = pile.table, slice(None) if rows is None else rows
    if format_of(path) == ".ris":
        _write_references(table, rows, added, path)
        return 0
    hidden = hidden if rows is None else [*hidden, *pile.vector_columns]
    renamed = {name: _before(name, table.names) for name in added if name in table.names and name not in hidden}
    cells = (
        _own_cells(pile, path, is_sheet=rows is not None)
        .iloc[chosen]
        .drop(columns=list(hidden))
        .rename(columns=renamed)
    )
    original = dict(zip(table.names, table.original_names or table.names, strict=True))
    headings = [renamed.get(name, old) for name, old in original.items() if name not in hidden]
    from_spreadsheet = table.delimiter == ";" or table.encoding not in (None, "utf-8") or table.format == "Excel"
    style = Style(
        headings=[*headings, *added],
        delimiter=";" if table.delimiter == ";" else ",",
        decimal=pile.values.decimal,
        byte_order_mark=from_spreadsheet or table.byte_order_mark,  # without one, Excel misreads UTF-8
        verbatim=verbatim,
        numbers={} if path.suffix.lower() in (".csv", ".tsv") else _plain_numbers(pile, chosen, cells),
        choices=choices or {},
    )
    return write_table(path, cells.assign(**added), style)


def _own_cells(pile: Pile, path: Path, is_sheet: bool) -> pd.DataFrame:
    """Only Parquet can hold images. Elsewhere a sheet says where to look at them, and an export what they were."""
    table = pile.table
    if format_of(path) == ".parquet" and not is_sheet:
        return table.cells.assign(**table.stored)
    paths = {}
    for name in table.stored.keys() & pile.images.keys():
        if is_sheet:
            paths[name] = [str(each or "") for each in pile.images[name]]
        else:
            pairs = zip(table.stored[name], table.cells[name], strict=True)
            paths[name] = [(isinstance(stored, dict) and stored["path"]) or cell for stored, cell in pairs]
    return table.cells.assign(**paths) if paths else table.cells


def _write_references(table: Table, rows: np.ndarray | None, added: dict[str, np.ndarray], path: Path) -> None:
    if rows is not None:
        raise InputError("Nobody can fill in a RIS file. End the sheet's name in .csv or .xlsx.")
    text = ris_text(table.references or references_in(table.cells), pd.DataFrame(added))
    with atomically(path) as file:
        file.write(text.encode("utf-8", "replace"))


def _before(name: str, taken: list[str]) -> str:
    return _before(f"{name}_before", taken) if name in taken else name


def _plain_numbers(pile: Pile, rows: np.ndarray | slice, cells: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that a text file holds as texts, but that lose nothing as numbers."""
    numbers = {}
    for name, values in pile.values.frame.items():
        if pile.table.format == "delimited text" and values.dtype == float and name in cells:
            texts = column_texts(cells[name]).str.strip()
            if texts.str.fullmatch(r"(-?(0|[1-9]\d{0,14})([.,]\d+)*([eE][+-]?\d+)?)?").all():
                chosen = values.iloc[rows]
                whole = (chosen.dropna() % 1 == 0).all() and (chosen.dropna().abs() < 1e15).all()
                numbers[str(name)] = chosen.astype("Int64") if whole else chosen
    return numbers
