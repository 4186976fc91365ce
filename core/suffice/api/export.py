"""Writes a job's rows with their labels."""

from pathlib import Path

import attrs
import numpy as np
import pandas as pd

from suffice.api.file_job import FileJob
from suffice.api.result import Result
from suffice.api.source import Source
from suffice.engine.errors import InputError
from suffice.tables.batches import batch_if_any
from suffice.tables.table import column_texts
from suffice.tables.write import Style, write_table


def export(job: FileJob, path: Path, verbatim: bool = False) -> tuple[Result, int]:
    """Returns the result, and how many cells were guarded against running as a formula."""
    refuse_to_overwrite(job, path)
    result = job.result()
    if not result.known.any():  # a declared class on every row would look like a prediction
        job.engine.pool.note("No row has been answered yet, so the labels are empty.")
        result = attrs.evolve(result, labels=np.full(len(result.labels), None), confidence=0 * result.confidence)
    added = {
        "suffice_label": result.labels,
        "suffice_source": result.source,
        "suffice_confidence": result.confidence.round(4),
    }
    return result, write_rows(job.source, np.arange(len(result.labels)), added, path, verbatim)


def refuse_to_overwrite(job: FileJob, path: Path, only_a_batch: bool = False) -> None:
    """Never the input, the job, or a batch whose answers the job does not have."""
    for precious, what in ((job.source.path, "the input file"), (job.store.database.path, "the job")):
        if path.exists() and path.samefile(precious):
            raise InputError(f"{path} is {what}, which is never overwritten. Choose another name.")
    batch = batch_if_any(path)
    if batch is None and only_a_batch and path.is_file() and path.stat().st_size:
        raise InputError(f"{path} exists and is no batch of questions. Remove it, or choose another --out.")
    answered = {event.row_id for event in job.store.events() if event.kind == "answer"}
    if waiting := sum(each.label is not None and each.row_id not in answered for each in batch or ()):
        raise InputError(
            f"{path} holds {waiting:,} answer(s) that the job does not have. Take them first with "
            "`suffice answer`, or choose another --out."
        )


def write_rows(
    source: Source,
    rows: np.ndarray,
    added: dict[str, np.ndarray],
    path: Path,
    verbatim: bool,
    choices: dict[str, list[str]] | None = None,
) -> int:
    """The file's own rows and more columns, in the dialect that the file came in."""
    table = source.table
    renamed = {name: f"{name}_before" for name in added if name in table.names}
    cells = table.cells.iloc[rows].rename(columns=renamed)
    headings = [
        renamed.get(name, old) for name, old in zip(table.names, table.original_names or table.names, strict=True)
    ]
    from_spreadsheet = table.delimiter == ";" or table.encoding not in (None, "utf-8") or table.format == "Excel"
    style = Style(
        headings=[*headings, *added],
        delimiter=";" if table.delimiter == ";" else ",",
        decimal=source.values.decimal,
        byte_order_mark=from_spreadsheet,  # without one, Excel misreads UTF-8
        verbatim=verbatim,
        numbers={} if path.suffix.lower() in (".csv", ".tsv") else _plain_numbers(source, rows, cells),
        choices=choices or {},
    )
    return write_table(path, cells.assign(**added), style)


def _plain_numbers(source: Source, rows: np.ndarray, cells: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that a text file holds as texts, but that lose nothing as numbers."""
    numbers = {}
    for name, values in source.values.frame.items():
        if source.table.format == "delimited text" and values.dtype == float and name in cells:
            texts = column_texts(cells[name]).str.strip()
            if texts.str.fullmatch(r"(-?(0|[1-9]\d{0,14})([.,]\d+)*([eE][+-]?\d+)?)?").all():
                chosen = values.iloc[rows]
                whole = (chosen.dropna() % 1 == 0).all() and (chosen.dropna().abs() < 1e15).all()
                numbers[str(name)] = chosen.astype("Int64") if whole else chosen
    return numbers
