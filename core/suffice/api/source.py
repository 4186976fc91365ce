"""A user's file, split into the data that the model sees, the labels and the costs."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.api.job import Identity
from suffice.api.loop import Loop
from suffice.api.settings import Settings
from suffice.engine.columns import KINDS_KEY
from suffice.engine.errors import InputError, listing
from suffice.engine.telling import remark
from suffice.job.row_ids import RowIds, content_hashes
from suffice.tables.images import FOLDER_COLUMN, IMAGE_COLUMN, image_columns
from suffice.tables.numbers import GAPS
from suffice.tables.read import read_table
from suffice.tables.table import Reading, Table, cell_text
from suffice.tables.values import Values, typed_values

_COSTS = ("label_cost", "error_cost")
_PREVIEW_LENGTH = 160


@attrs.frozen(eq=False)
class Source:
    """`settings` are those of a job, with each column named exactly as the table has it."""

    path: Path
    table: Table
    values: Values
    settings: Settings
    notes: tuple[str, ...]
    images: Mapping[str, list[Path | None]]  # by column; None where there is no usable image

    @staticmethod
    def read(path: Path, settings: Settings) -> "Source":
        reading = Reading(**{key: settings[key] for key in attrs.fields_dict(Reading) if settings.get(key) is not None})
        table = read_table(path, reading)
        if path.is_dir():  # where an image lies must not stand in for what it shows
            reading = attrs.evolve(reading, kinds={IMAGE_COLUMN: "image", FOLDER_COLUMN: "ignored", **reading.kinds})
        named = {key: settings.get(key) for key in ("label_column", "id_column", *_COSTS)}
        columns = {key: table.find(name) for key, name in named.items() if isinstance(name, str)}
        notes = list(table.notes)
        if "label_column" not in columns and "columns" not in settings and (found := _partly_filled_labels(table)):
            columns["label_column"] = found
            notes.append(f"Took the column {found!r} for the labels. To choose another, set --label-column.")
        values = typed_values(table, reading, leave_out=[columns.get("label_column", "")])
        images = image_columns(path, values.frame, notes)
        remark(*notes, *values.notes)
        return Source(path, table, values, {**settings, **columns}, (*notes, *values.notes), images)

    @property
    def columns(self) -> list[str]:
        """The columns that make a row what it is. A job keeps to those that it began with."""
        if self.table.format == "image folder":
            return [IMAGE_COLUMN]
        special = [self.settings.get(key) for key in ("label_column", "id_column")]
        wanted = [name for name in self.settings.get("columns") or self.values.frame.columns if name not in special]
        if missing := [repr(name) for name in wanted if name not in self.values.frame.columns]:
            raise InputError(
                f"{self.path} no longer has the column {listing(missing)}, by which the job knows its rows. "
                "Put it back, or start another job with --job."
            )
        return wanted

    def label_texts(self) -> list[str | None]:
        """The label column as it is spelt, None where it is empty."""
        name, classes = self.settings.get("label_column"), self.settings.get("classes")
        if name is None:
            return [None] * len(self.table.cells)
        texts = self.table.texts(name)
        # NA and None can be classes, so they are gaps only where the classes are known and lack them.
        gaps = GAPS if classes else ("", "?")
        is_gap = texts.str.strip().str.lower().isin(gaps) & ~texts.isin(classes or ())
        return [None if gap else text for text, gap in zip(texts.tolist(), is_gap.tolist(), strict=True)]

    def loop(self, labels: Sequence[str | None] | None, **overrides: Any) -> Loop:
        frame, costs = self.values.frame, {key: self.settings.get(key) for key in _COSTS}
        data = frame[[name for name in self.columns if name not in costs.values()]]
        located: dict[str, Any] = {
            name: [path and str(path) for path in paths] for name, paths in self.images.items() if name in data
        }
        data = data.assign(**located)
        data.attrs[KINDS_KEY] = {**frame.attrs[KINDS_KEY], **dict.fromkeys(located, "image")}
        if data.shape[1] == 0:
            raise InputError(f"{self.path} has no column to learn from. If it has more columns, set --delimiter.")
        options = {
            key: self.settings[key] for key in inspect.signature(Loop).parameters if self.settings.get(key) is not None
        }
        options |= {key: self._prices(cost) if isinstance(cost, str) else cost for key, cost in costs.items()}
        return Loop(data, labels=labels, **(options | overrides))

    def identity(self, labels: Sequence[str | None]) -> Identity:
        contents = content_hashes(self.values.frame[self.columns])
        name = self.settings.get("id_column")
        if name is None:
            return Identity(
                RowIds(contents, np.array([label is not None for label in labels])), contents, self._preview
            )
        ids = self.table.texts(name).str.strip()
        if len(bad := ids[ids.duplicated() | (ids == "")]):
            raise InputError(
                f"The id {bad.iloc[0]!r} in row {bad.index[0]} of {self.path} is empty or repeated. "
                f"Give every row its own value in {name!r}."
            )
        return Identity(RowIds(content_hashes(pd.DataFrame({"id": ids}))), contents, self._preview)

    def cells(self, row: int) -> dict[str, str]:
        """A row as the file has it, without its label."""
        label_column = self.settings.get("label_column")
        return {
            str(name): cell_text(column.iloc[row]) for name, column in self.table.cells.items() if name != label_column
        }

    def _prices(self, name: str) -> pd.Series:
        if name not in self.values.frame or not pd.api.types.is_numeric_dtype(self.values.frame[name]):
            raise InputError(f"The column {name!r} cannot give costs, since it does not hold numbers. Choose another.")
        return self.values.frame[name]

    def _preview(self, row: int) -> str:
        cells = (cell_text(self.table.cells.iat[row, place]) for place in range(min(20, len(self.table.names))))
        return ", ".join(cells)[:_PREVIEW_LENGTH].encode("utf-8", "replace").decode()


def _partly_filled_labels(table: Table) -> str | None:
    names = [name for name in table.names if name.casefold() == "label"]
    return names[0] if names and table.texts(names[0]).str.strip().isin(["", "?"]).any() else None
