"""Finished runs, stored as they come, so that an experiment resumes."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from suffice.base.errors import InputError
from suffice.bench.replay import Run

FORMAT_VERSION = 1


def run_key(identity: Mapping[str, Any]) -> str:
    return hashlib.blake2b(json.dumps(identity, sort_keys=True).encode(), digest_size=16).hexdigest()


class RunStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "runs.sqlite"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            found = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT_VERSION:
                self.close()
                raise InputError(f"{self._path} was made by a newer suffice. Upgrade, or choose another --out.")
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, identity TEXT NOT NULL, result TEXT NOT NULL);"
                f"PRAGMA user_version = {FORMAT_VERSION}"
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot keep results in {self._path}: {error}. Choose another --out.") from error

    def close(self) -> None:
        self._connection.close()

    def get(self, key: str) -> Run | None:
        row = self._connection.execute("SELECT result FROM runs WHERE key = ?", (key,)).fetchone()
        return None if row is None else json.loads(row[0])

    def put(self, identity: Mapping[str, Any], run: Run) -> None:
        values = run_key(identity), json.dumps(identity), json.dumps(run)
        try:
            self._connection.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", values)
        except sqlite3.Error as error:
            raise InputError(
                f"Cannot write {self._path}: {error}. Free some space; the same command resumes."
            ) from error
