"""Labels rows that are not in a job, with its model."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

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

CHUNK_ROWS = 50_000  # enough to keep a core busy, and small enough for any machine
_UNUSED = ("id", "constant", "ignored")


@attrs.frozen(eq=False)
class Model:
    """All that labelling new rows needs, so that it can be sent to another machine."""

    predictor: Predictor
    kinds: Mapping[str, str]  # of the columns that the model reads
    read_as: Mapping[str, str]  # so that a column gets the job's type, whatever the new cells look like
    reading: Reading
    old_rows: Sample

    @staticmethod
    def of(job: FileJob, reading: Mapping[str, Any]) -> "Model":
        predictor, kinds = job.predictor(), {str(name): kind for name, kind in column_kinds(job.data).items()}
        if predictor.refusal:
            raise InputError(predictor.refusal)
        used = {name: kind for name, kind in kinds.items() if kind not in _UNUSED}
        used = used or {name: kind for name, kind in kinds.items() if kind == "id"}
        types = {"f": "number", "M": "date"}
        read_as = {
            name: types.get(job.data[name].dtype.kind, "image" if used[name] == "image" else "text") for name in used
        }
        settings = {"dates": job.pile.settings.get("dates"), **reading}
        return Model(predictor, used, read_as, Reading(**settings), sample_of(job.features))

    def check_columns(self, path: Path, table: Table) -> None:
        if missing := [repr(name) for name in self.kinds if not _has_column(table, name)]:
            raise InputError(f"{path} lacks the column {listing(missing)}, which the job's model reads. Add it.")

    def pile(self, path: Path, table: Table) -> Pile:
        self.check_columns(path, table)
        kinds = {table.find(name): kind for name, kind in self.read_as.items()}
        return Pile.of_columns(path, table, attrs.evolve(self.reading, kinds=kinds))

    def labelled(self, pile: Pile) -> tuple[dict[str, np.ndarray], Sample]:
        """The columns that an export adds, and some of the rows as the model sees them."""
        data = pile.located(pile.values.frame).rename(columns={pile.table.find(name): name for name in self.kinds})
        data.attrs[KINDS_KEY], parts, samples = dict(self.kinds), [], []
        for start in range(0, len(data), CHUNK_ROWS):
            rows = data.iloc[start : start + CHUNK_ROWS]
            features = self.predictor.encoded(rows)
            parts.append(pd.DataFrame(self.predictor.labelled(features, rows)).assign(source="model"))
            samples.append(sample_of(features, len(rows) / len(data)))
        return added_columns(pd.concat(parts)), [block for sample in samples for block in sample]


@attrs.frozen
class Predicted:
    n_rows: int
    estimated_errors: float
    are_unlike: bool
    guarded: int = 0


def predict_file(job: FileJob, model: Model, path: Path, out: Path, verbatim: bool) -> Predicted:
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError(f"{out} is the input file, which is never overwritten. Choose another name.")
    refuse_to_overwrite(job, out)
    pile = model.pile(path, read_table(path, model.reading)).say_notes()
    added, sample = model.labelled(pile)
    guarded = write_rows(pile, None, added, out, verbatim)
    remember_output(job, out)
    return Predicted(len(pile.table.cells), errors_in(added), are_unlike(model.old_rows, sample), guarded)


def errors_in(added: Mapping[str, np.ndarray]) -> float:
    return float((1 - added[CONFIDENCE]).sum())


def _has_column(table: Table, name: str) -> bool:
    with contextlib.suppress(InputError):
        return bool(table.find(name))
    return False
