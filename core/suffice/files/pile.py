"""A user's file, split into the data that the model sees, the labels and the costs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.errors import InputError, listing
from suffice.base.options import Options
from suffice.base.progress import remark
from suffice.files.former_file import former_ids
from suffice.files.settings import Settings
from suffice.storage.identity import Identity
from suffice.storage.saved_status import file_stamp
from suffice.tables.columns import KINDS_KEY
from suffice.tables.images import FOLDER_FORMAT, IMAGE_COLUMN, image_columns
from suffice.tables.label_column import (
    CONFIDENCE,
    HIGH,
    LABEL,
    LOW,
    SOURCE,
    guess_options,
    label_texts,
    partly_filled_labels,
)
from suffice.tables.read import read_table
from suffice.tables.table import Reading, Table, cell_text
from suffice.tables.values import Values, typed_values

_COSTS = ("label_cost", "error_cost")
_GUESSES = ("guess", "guess_confidence")


@attrs.frozen(eq=False)
class Pile:
    """`settings` are those of a job, with each column named exactly as the table has it."""

    path: Path
    table: Table
    values: Values
    settings: Settings
    notes: tuple[str, ...]
    images: Mapping[str, list[Path | None]]  # by column; None where there is no usable image
    stamp: str  # of the file, just before it was read

    @staticmethod
    def read(path: Path, settings: Settings) -> "Pile":
        reading = Reading(**{key: settings[key] for key in attrs.fields_dict(Reading) if settings.get(key) is not None})
        stamp, table = file_stamp(path), read_table(path, reading)
        exported = (name for name in table.names if name.startswith((LABEL, SOURCE, CONFIDENCE, LOW, HIGH)))
        reading = attrs.evolve(reading, kinds={**dict.fromkeys(exported, "ignored"), **reading.kinds})
        named = {key: settings.get(key) for key in ("label_column", "id_column", *_COSTS)}
        columns = {key: table.find(name) for key, name in named.items() if isinstance(name, str)}
        notes = list(table.notes)
        listed = {key: [table.find(name) for name in settings[key]] for key in _GUESSES if settings.get(key)}
        if (both := columns.get("label_column")) in listed.get("guess", ()):
            raise InputError(
                f"The column {both!r} cannot hold both guesses and labels that are taken as true. To check old "
                "labels, name them only with --guess, in a job of their own."
            )
        is_first_reading = "label_column" not in columns and "columns" not in settings
        if is_first_reading and (found := partly_filled_labels(table)) and found not in listed.get("guess", ()):
            columns["label_column"] = found
            notes.append(f"Took the column {found!r} for the labels. To choose another, set --label-column.")
        leave_out = [columns["label_column"]] if "label_column" in columns else []
        if settings.get("tolerance") is not None:  # labels and guesses are then read as any other numbers
            numeric = dict.fromkeys([*leave_out, *listed.get("guess", ())], "number")
            reading, leave_out = attrs.evolve(reading, kinds={**reading.kinds, **numeric}), []
        values = typed_values(table, reading, leave_out)
        images = image_columns(path, table, values.frame, notes)
        if columns.get("label_column", "").startswith(LABEL) and SOURCE in table.names:
            notes.append("Of an export's labels, only those whose source is 'given' count. The model's are asked anew.")
        return Pile(path, table, values, {**settings, **columns, **listed}, (*notes, *values.notes), images, stamp)

    @staticmethod
    def of_columns(path: Path, table: Table, reading: Reading) -> "Pile":
        """For rows that belong to no job. Only the columns that `reading` gives a kind are parsed."""
        values = typed_values(table, reading, leave_out=set(table.names) - set(reading.kinds))
        notes = [*table.notes, *values.notes]
        images = image_columns(path, table, values.frame, notes)
        return Pile(path, table, values, {}, tuple(notes), images, "")

    def with_columns(self) -> "Pile":
        """Checked to have the job's columns, which are settled from here on."""
        return attrs.evolve(self, settings={**self.settings, "columns": self.columns})

    def say_notes(self) -> "Pile":
        remark(*self.notes)
        return self

    @property
    def columns(self) -> list[str]:
        """The columns that make a row what it is. A job keeps to those that it began with."""
        if self.table.format == FOLDER_FORMAT:
            return [IMAGE_COLUMN]
        special = [self.settings.get(key) for key in ("label_column", "id_column")]
        special += [] if self.settings.get("columns") else self.guess_columns
        wanted = [name for name in self.settings.get("columns") or self.values.frame.columns if name not in special]
        if missing := [repr(name) for name in wanted if name not in self.values.frame.columns]:
            raise InputError(
                f"{self.path} no longer has the column {listing(missing)}, by which the job knows its rows. "
                "Put it back, or start another job with --job."
            )
        return wanted

    @property
    def guess_columns(self) -> list[str]:
        """With their confidence. They are no features, and nobody sees them before answering."""
        return list(dict.fromkeys(name for key in _GUESSES for name in self.settings.get(key) or ()))

    @property
    def telling_columns(self) -> list[str]:
        """Those that would give a guess away. The range that an export puts around a label does too."""
        is_export = any(name.startswith(LABEL) for name in self.guess_columns)
        beside = [name for name in self.table.names if is_export and name.startswith((SOURCE, CONFIDENCE, LOW, HIGH))]
        return list(dict.fromkeys([*self.guess_columns, *beside]))

    def label_texts(self) -> list[Any]:
        """The label column as it is spelt, or as numbers. None where it is empty."""
        if (name := self.settings.get("label_column")) is None:
            return [None] * len(self.table.cells)
        texts = label_texts(self.table, name, self.settings.get("classes"))
        if self.settings.get("tolerance") is None:
            return texts
        numbers = np.asarray(self.values.frame[name]).tolist()
        return [
            None if text is None or np.isnan(number) else number for text, number in zip(texts, numbers, strict=True)
        ]

    def data_and_options(self, labels: Sequence[str | None] | None) -> tuple[pd.DataFrame, Options]:
        frame, costs = self.values.frame, {key: self.settings.get(key) for key in _COSTS}
        data = self.located(
            frame[[name for name in self.columns if name not in (*costs.values(), *self.guess_columns)]]
        )
        if data.shape[1] == 0:
            raise InputError(f"{self.path} has no column to learn from. If it has more columns, set --delimiter.")
        prices = {key: self._prices(cost) for key, cost in costs.items() if isinstance(cost, str)}
        names, stated = (self.settings.get(key) or () for key in _GUESSES)
        guesses = guess_options(self.table, names, stated, data.index)
        if names and self.settings.get("tolerance") is not None:
            guesses["guesses"] = frame[list(names)]
        people = {
            "decimal": self.values.decimal,
            "labellers": None,
            "former_labellers": self.settings.get("labellers"),
            "is_open_to_all": True,
        }
        return data, Options.among({**self.settings, **prices, **guesses, **people, "labels": labels})

    def located(self, columns: pd.DataFrame) -> pd.DataFrame:
        """With the whole path of each image."""
        paths: dict[str, Any] = {
            name: [path and str(path) for path in paths] for name, paths in self.images.items() if name in columns
        }
        data = columns.assign(**paths) if paths else columns.copy(deep=False)
        data.attrs[KINDS_KEY] = {**self.values.frame.attrs[KINDS_KEY], **dict.fromkeys(paths, "image")}
        return data

    def number(self, row: int) -> int:
        """What a person calls the row."""
        return int(self.table.cells.index[row])

    def identity(self, labels: Sequence[str | None]) -> Identity:
        return Identity(
            cells=self.table.cells,
            columns=self.columns,
            parsed=self.values.frame,
            id_column=self.settings.get("id_column"),
            labelled=np.not_equal(np.array(labels, dtype=object), np.array(None)),
            images=lambda: self.images,
            former=lambda: former_ids(self.path, self.table, {**self.settings, "columns": self.columns}),
        )

    def cells(self, row: int) -> dict[str, str]:
        """A row as the file has it, without its label and its guesses."""
        hidden = self.settings.get("label_column"), *self.telling_columns
        return {
            str(name): cell_text(column.iloc[row]) for name, column in self.table.cells.items() if name not in hidden
        }

    def _prices(self, name: str) -> pd.Series:
        if name not in self.values.frame or not pd.api.types.is_numeric_dtype(self.values.frame[name]):
            raise InputError(f"The column {name!r} cannot give costs, since it does not hold numbers. Choose another.")
        return self.values.frame[name]
