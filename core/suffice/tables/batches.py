"""A batch of questions, as a sheet or as Label Studio tasks."""

from pathlib import Path

from suffice.base.errors import InputError
from suffice.tables.label_column import SOURCE
from suffice.tables.label_studio import read_tasks
from suffice.tables.sheets import ROW, Filled, read_sheet
from suffice.tables.table import Reading

LARGEST_BATCH = 20 * 1024**2


def is_for_label_studio(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_batch(path: Path, encoding: str | None = None, code_page: str | None = None) -> list[Filled]:
    if is_for_label_studio(path):
        return read_tasks(path, encoding)
    return read_sheet(path, Reading(encoding=encoding, code_page=code_page))


def batch_if_any(path: Path) -> list[Filled] | None:
    """None if there is no such file, or if it holds something else."""
    try:
        return read_batch(path) if path.is_file() and path.stat().st_size < LARGEST_BATCH else None
    except InputError:
        return None


def looks_like_batch(path: Path) -> bool:
    """Also one that cannot be taken as it stands."""
    with path.open("rb") as file:
        head = file.read(LARGEST_BATCH).replace(b"\x00", b"")
    return ROW.encode() in head and SOURCE.encode() not in head
