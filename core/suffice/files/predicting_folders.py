"""Labels a folder of Parquet files, a chunk at a time, here or on a cluster."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet

from suffice.api.drift import Sample, are_unlike, sample_of
from suffice.base.cluster import run_all
from suffice.base.errors import InputError
from suffice.base.progress import counter, quiet
from suffice.files.predicting import CHUNK_ROWS, Model, Predicted, Unseen, errors_in, unseen_in_words
from suffice.tables.parquet import table_of_arrow
from suffice.tables.write import atomically
from suffice.tables.written import digest_of, refuse_if_edited, remember_written


def parquet_files(folder: Path) -> list[Path]:
    """From the folder on. Spark and others hide their own files behind a point or an underscore."""
    found = (path.relative_to(folder) for path in folder.rglob("*.[pP][aA][rR][qQ][uU][eE][tT]") if path.is_file())
    return sorted(path for path in found if not any(part.startswith((".", "_")) for part in path.parts))


def predict_folder(model: Model, folder: Path, out: Path, scheduler: str | None) -> Predicted:
    """Each file gets one of the same name in `out`. Workers must see both folders under the same paths."""
    folder, out, names = folder.resolve(), out.resolve(), parquet_files(folder)
    if out.is_relative_to(folder) or folder.is_relative_to(out) or out.is_file():
        raise InputError(f"--out must be a folder apart from {folder}. Choose another.")
    sizes = [_checked_size(model, folder / name) for name in names]
    for name in names:
        refuse_if_edited(out / name)
    work = [
        ("model", (folder / name, out / name, size / max(1, sum(sizes))))
        for name, size in zip(names, sizes, strict=True)
    ]
    errors, samples, unseen = 0.0, dict[int, Sample](), dict[int, list[Unseen]]()
    with counter("Predicting", sum(sizes), "row") as bar:
        for place, outcome in run_all(_predict_part, {"model": model}, work, 0, scheduler):
            if isinstance(outcome, BaseException):
                raise InputError(f"{folder / names[place]} could not be labelled: {outcome}") from outcome
            errors, samples[place] = errors + outcome[0], outcome[1]
            unseen[place] = outcome[2]
            remember_written(digest_of(out / names[place]))
            bar.update(sizes[place])
    new_rows = list(itertools.chain.from_iterable(samples[place] for place in sorted(samples)))
    sentences = unseen_in_words([part for place in sorted(unseen) for part in unseen[place]])
    return Predicted(sum(sizes), errors, are_unlike(model.old_rows, new_rows), sentences)


def _checked_size(model: Model, path: Path) -> int:
    """Before any work, so that a missing column does not end the run in its last hour."""
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            model.check_columns(path, table_of_arrow(file.schema_arrow.empty_table()))
            return int(file.metadata.num_rows)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} is no readable Parquet file ({error}). Remove it from the folder.") from error


def _predict_part(model: Model, source: Path, target: Path, share: float) -> tuple[float, Sample, list[Unseen]]:
    """It writes the whole file or none, so a task may be run twice."""
    errors, sample, unseen = 0.0, Sample(), list[Unseen]()
    target.parent.mkdir(parents=True, exist_ok=True)
    with quiet(), pyarrow.parquet.ParquetFile(source, buffer_size=2**20) as file, atomically(target) as sink:
        writer, n_done = None, 0
        for rows in _chunks(file):
            added, seen, new = model.labelled(model.pile(source, table_of_arrow(rows)))
            for name, cells in new.items():
                unseen.append({name: cells.set_axis([f"{n_done + row} of {source.name}" for row in cells.index])})
            n_done += len(rows)
            rows = rows.rename_columns([f"{name}_before" if name in added else name for name in rows.column_names])
            for name, values in added.items():
                rows = rows.append_column(name, pyarrow.array(values))
            writer = writer or pyarrow.parquet.ParquetWriter(sink, rows.schema.remove_metadata())
            writer.write_table(rows)
            errors += errors_in(added)
            sample += sample_of(seen[0], share * len(rows) / file.metadata.num_rows)
        (writer or pyarrow.parquet.ParquetWriter(sink, file.schema_arrow.remove_metadata())).close()
    return errors, sample, unseen


def _chunks(file: pyarrow.parquet.ParquetFile) -> Iterator[pyarrow.Table]:
    """A row group at a time, since the reader would otherwise keep all that it has read."""
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(CHUNK_ROWS, row_groups=[group], use_threads=False):
            yield pyarrow.Table.from_batches([batch])
