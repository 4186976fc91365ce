"""Opens a job file of any format."""

from pathlib import Path

from suffice.storage.database import SCHEMA_VERSION
from suffice.storage.store import Store


def open_store(path: Path) -> Store:
    """It makes the file if there is none."""
    store = Store(path)
    try:
        if store.database.version < SCHEMA_VERSION:
            from suffice.storage.migrate.tables import migrate  # few jobs need it, and it loads numerical libraries

            migrate(store)
    except BaseException:
        store.close()
        raise
    return store


def is_job(path: Path) -> bool:
    """A job whose making was cut short is none."""
    return path.is_file() and path.stat().st_size > 0
