"""Writes the files of an experiment's folder, and keeps any that someone has changed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from suffice.tables.write import Style, atomically, write_table
from suffice.tables.written import keeping_edits


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with keeping_edits(path):
        write_table(path, table, Style())


@contextlib.contextmanager
def output(path: Path) -> Iterator[Any]:
    with keeping_edits(path), atomically(path) as file:
        yield file
