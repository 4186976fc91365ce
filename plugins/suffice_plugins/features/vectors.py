"""The user's own vectors."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from suffice import Encoding, InputError


def _absolute(path: str | os.PathLike[str]) -> str:
    return str(Path(path).resolve())


@attrs.frozen
class Vectors:
    """Your own vectors from a .npy file, one for each row and in the same order.

    Args:
        path: The file.
    """

    path: str = attrs.field(converter=_absolute)

    @classmethod
    def adapt(cls, given: object) -> Vectors | None:
        return cls(given) if isinstance(given, os.PathLike) and Path(given).suffix.lower() == ".npy" else None

    @classmethod
    def example_settings(cls, n_rows: int, folder: Path) -> dict[str, Any]:
        np.save(folder / "vectors.npy", np.eye(n_rows))
        return {"path": str(folder / "vectors.npy")}

    def encode(self, data: Any) -> Encoding:
        try:
            vectors = np.load(self.path, mmap_mode="r", allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"Cannot read {self.path} ({error}). Save a plain array with numpy.save.") from error
        n_rows = len(data) if isinstance(data, list) else data.shape[0]
        if (
            not isinstance(vectors, np.ndarray)
            or vectors.dtype.kind not in "biuf"
            or vectors.ndim != 2
            or not vectors.size
        ):
            raise InputError(f"{self.path} must hold one two-dimensional array of numbers.")
        if len(vectors) != n_rows:
            raise InputError(f"{self.path} has {len(vectors):,} vectors for {n_rows:,} rows. Give one for each row.")
        if not np.isfinite(vectors).all():
            raise InputError(f"{self.path} has NaN or infinite values. Replace them with numbers.")
        return Encoding(np.array(vectors, dtype=np.float64), by_position=True)
