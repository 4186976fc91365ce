"""Loads an experiment's data: from files, from scikit-learn or from OpenML."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Ints
from suffice.base.errors import InputError
from suffice.bench.keys import checked
from suffice.bench.protocols import Protocol
from suffice.files.pile import Pile
from suffice.storage.format_1 import content_hashes
from suffice.tables.read import read_table
from suffice.tables.table import Reading
from suffice.targets.classes import Classes

_BUNDLED = ("iris", "wine", "breast_cancer", "digits")
_TYPES = {"file": str, "sklearn": _BUNDLED, "openml": int, "target": str, "name": str, "protocol": Mapping}


@attrs.frozen(eq=False)
class Dataset:
    rows: Any
    labels: Ints
    digest: str


@attrs.frozen
class DataSpec:
    name: str
    keys: Mapping[str, Any]
    protocol: Protocol
    folder: Path

    @staticmethod
    def read(name: str, spec: object, protocol: Mapping[str, Any], folder: Path) -> "DataSpec":
        keys = checked({"file": spec} if isinstance(spec, str) else spec, f"data.{name}", _TYPES)
        if len(keys.keys() & {"file", "sklearn", "openml"}) != 1:
            raise InputError(f"data.{name} needs exactly one of the keys 'file', 'sklearn' and 'openml'.")
        return DataSpec(name, keys, Protocol.read({**protocol, **keys.get("protocol", {})}, "protocol"), folder)

    def load(self, copies: Path | None) -> Dataset:
        """`copies` is a folder of NAME.csv files that stand in for OpenML."""
        if "sklearn" in self.keys:
            from sklearn import datasets

            rows, labels = getattr(datasets, f"load_{self.keys['sklearn']}")(return_X_y=True, as_frame=True)
        elif "file" in self.keys:
            rows, labels = _from_file(self.folder / self.keys["file"], self.keys.get("target"), exactly=True)
        elif copies is not None:
            name = self.keys.get("name", self.name)
            found = [path for suffix in (".csv", ".csv.gz") for path in sorted(copies.rglob(name + suffix))]
            rows, labels = _from_file(found[0] if found else copies / f"{name}.csv", self.keys.get("target"), False)
        else:
            rows, labels = self._from_openml()
        complete = labels.notna().to_numpy()
        if self.protocol.prepare == "standardise":
            complete = complete & rows.notna().all(axis=1).to_numpy()
        rows, texts = rows[complete], labels[complete].astype(str).to_numpy()
        Classes().check_together(texts, len(texts))
        if len(set(texts)) < 2:
            raise InputError(f"The data set {self.name!r} has fewer than two classes. Check its 'target'.")
        codes = np.unique(texts, return_inverse=True)[1]
        rows = _standardised(rows) if self.protocol.prepare == "standardise" else rows.reset_index(drop=True)
        digest = hashlib.blake2b(content_hashes(rows).tobytes() + codes.astype("<i8").tobytes(), digest_size=16)
        return Dataset(rows, codes, digest.hexdigest())

    def _from_openml(self) -> tuple[pd.DataFrame, pd.Series]:
        from sklearn.datasets import fetch_openml

        target = self.keys.get("target", "default-target")
        try:
            rows, labels = fetch_openml(
                data_id=self.keys["openml"], target_column=target, as_frame=True, return_X_y=True
            )
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"Cannot fetch OpenML data set {self.keys['openml']} ({error}). Check the id and the connection, "
                f"or give --data DIR with {self.keys.get('name', self.name)}.csv in it."
            ) from error
        if labels is None:
            raise InputError(
                f"OpenML data set {self.keys['openml']} names no target. Set 'target' in data.{self.name}."
            )
        return rows, labels


def _from_file(path: Path, target: str | None, exactly: bool) -> tuple[pd.DataFrame, pd.Series]:
    """The target is the one that is named, or else the column `label`, or else the last."""
    if target is None or not exactly:
        names = read_table(path, Reading()).names
        target = next(name for name in (target, "label", names[-1]) if name in names)
    source = Pile.read(path, {"label_column": target})
    return source.values.frame, pd.Series(source.label_texts(), dtype=object)


def _standardised(rows: pd.DataFrame) -> Any:
    columns = []
    for _, column in rows.items():
        values = pd.to_numeric(column.astype(object), errors="coerce")
        is_number = values.notna().all()
        columns.append(values.to_numpy(dtype=float) if is_number else pd.factorize(column.astype(str), sort=True)[0])
    matrix = np.column_stack(columns).astype(float)
    deviation = matrix.std(axis=0)
    return (matrix - matrix.mean(axis=0)) / np.where(deviation > 0, deviation, 1)
