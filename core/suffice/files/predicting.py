"""Labels rows that are not in a job, with its model."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np
import pandas as pd

from suffice.api.drift import Sample, are_unlike, sample_of
from suffice.api.predictor import Predictor
from suffice.base.errors import InputError, listing
from suffice.files.export import added_columns, write_rows
from suffice.files.job import FileJob
from suffice.files.overwriting import refuse_to_overwrite, remember_output
from suffice.files.pile import Pile
from suffice.tables.columns import KINDS_KEY, column_kinds
from suffice.tables.label_column import CONFIDENCE
from suffice.tables.read import read_table
from suffice.tables.table import Reading, Table

Unseen: TypeAlias = Mapping[str, pd.Series]  # by column, the cells with a new category under their rows' numbers

CHUNK_ROWS = 50_000  # enough to keep a core busy, and small enough for any machine
_UNUSED = ("id", "constant", "ignored")
_READ_AS_THEY_ARE = ("image", "vector")
_MOST_NAMED = 20


@attrs.frozen(eq=False)
class Model:
    """All that labelling new rows needs, so that it can be sent to another machine."""

    predictor: Predictor
    kinds: Mapping[str, str]  # of the columns that the model reads
    read_as: Mapping[str, str]  # so that a column gets the job's type, whatever the new cells look like
    reading: Reading
    old_rows: Sample
    layouts: Sequence[Mapping[str, Any]]  # of the job's file, to try in turn where the user gave none

    @staticmethod
    def of(job: FileJob, reading: Mapping[str, Any]) -> "Model":
        predictor, kinds = job.predictor(), {str(name): kind for name, kind in column_kinds(job.data).items()}
        if predictor.refusal:
            raise InputError(predictor.refusal)
        used = {name: kind for name, kind in kinds.items() if kind not in _UNUSED}
        used = used or {name: kind for name, kind in kinds.items() if kind == "id"}
        types = {"f": "number", "M": "date"}
        read_as = {
            name: types.get(job.data[name].dtype.kind, used[name] if used[name] in _READ_AS_THEY_ARE else "text")
            for name in used
        }
        # The new file may have been saved in another way, so the job's habits settle only what it leaves open.
        own = Reading(code_page=job.pile.code_page, habits=job.pile.values.habits, **reading)
        return Model(predictor, used, read_as, own, sample_of(job.features), _layouts(job.pile))

    def read(self, path: Path) -> Table:
        """In the first layout that finds the model's columns."""
        errors = []
        for layout in self.layouts:
            unset = {key: value for key, value in layout.items() if getattr(self.reading, key) is None}
            try:
                table = read_table(path, attrs.evolve(self.reading, **unset))
                self.check_columns(path, table)
            except InputError as error:
                errors.append((len(layout), error))
            else:
                return table
        raise min(errors, key=lambda each: each[0])[1]

    def check_columns(self, path: Path, table: Table) -> None:
        if missing := [repr(name) for name in self.kinds if not _has_column(table, name)]:
            raise InputError(f"{path} lacks the column {listing(missing)}, which the job's model reads. Add it.")

    def pile(self, path: Path, table: Table) -> Pile:
        self.check_columns(path, table)
        kinds = {table.find(name): kind for name, kind in self.read_as.items()}
        habits = {table.find(name): self.reading.habits[name] for name in self.kinds}
        return Pile.of_columns(path, table, attrs.evolve(self.reading, kinds=kinds, habits=habits))

    def labelled(self, pile: Pile) -> tuple[dict[str, np.ndarray], Sample, Unseen]:
        """The columns that an export adds, some of the rows as the model sees them, and those with a new category."""
        data = pile.located(pile.values.frame).rename(columns={pile.table.find(name): name for name in self.kinds})
        data.attrs[KINDS_KEY], parts, samples = dict(self.kinds), [], []
        for start in range(0, len(data), CHUNK_ROWS):
            rows = data.iloc[start : start + CHUNK_ROWS]
            features = self.predictor.encoded(rows)
            parts.append(pd.DataFrame(self.predictor.labelled(features, rows)).assign(source="model"))
            samples.append(sample_of(features, len(rows) / len(data)))
        unseen = {
            name: pile.table.texts(pile.table.find(name))[are_unseen]
            for name, (are_unseen, _) in self.predictor.unseen(data).items()
        }
        return added_columns(pd.concat(parts)), [block for sample in samples for block in sample], unseen


@attrs.frozen
class Predicted:
    n_rows: int
    estimated_errors: float
    are_unlike: bool
    unseen: list[str]  # a sentence for each column with new categories
    guarded: int = 0


def predict_file(job: FileJob, model: Model, path: Path, out: Path, verbatim: bool) -> Predicted:
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError(f"{out} is the input file, which is never overwritten. Choose another name.")
    refuse_to_overwrite(job, out)
    pile = model.pile(path, model.read(path)).say_notes()
    added, sample, unseen = model.labelled(pile)
    guarded = write_rows(pile, None, added, out, verbatim)
    remember_output(job, out)
    is_drifting = are_unlike(model.old_rows, sample)
    return Predicted(len(pile.table.cells), errors_in(added), is_drifting, unseen_in_words([unseen]), guarded)


def unseen_in_words(parts: Sequence[Unseen]) -> list[str]:
    sentences = []
    for name in dict.fromkeys(name for part in parts for name in part):
        cells = pd.concat([part[name] for part in parts if name in part])
        values = listing((repr(text[:40]) if text.strip() else "a gap" for text in cells.unique()), 5)
        sentences.append(
            f"In the column {name!r}, {len(cells):,} row(s) have a category that the job never saw ({values}): row "
            f"{listing(cells.index, _MOST_NAMED)}. Their confidence allows for that. Check them."
        )
    return sentences


def errors_in(added: Mapping[str, np.ndarray]) -> float:
    return float((1 - added[CONFIDENCE]).sum())


def _layouts(pile: Pile) -> list[dict[str, Any]]:
    """What the user settled for the job, then what the new file suggests, then what was found in the job's."""
    table, keys = pile.table, ("delimiter", "header_row", "sheet")
    settled = {key: pile.settings[key] for key in keys if pile.settings.get(key) is not None}
    found: dict[str, Any] = {"header_row": 0 if table.original_names is None else 1}
    if table.format == "delimited text":
        found["delimiter"] = table.delimiter or "none"
    # Lines that were not split must stay whole, even if a few of them have their commas in the same places.
    layouts = [found, {}] if found.get("delimiter") == "none" else [{}, found]
    return [settled, *layouts] if settled else layouts


def _has_column(table: Table, name: str) -> bool:
    with contextlib.suppress(InputError):
        return bool(table.find(name))
    return False
