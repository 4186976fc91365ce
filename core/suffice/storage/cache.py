"""What makes a job reopen quickly. The log can rebuild all of it."""

import contextlib
import json
from typing import Any

import numpy as np

from suffice.base.arrays import Floats
from suffice.storage.database import Database, StorageError

# In place of an array's shape, this marks a JSON value.
_JSON = "json"


class Cache:
    """`scope` stands for the data and the settings. Entries from any other scope are dropped."""

    def __init__(self, database: Database, scope: str) -> None:
        self._database = database
        self._scope = scope
        self._stored: set[str] = set()

    def load_arrays(self) -> dict[str, Floats]:
        query = "SELECT key, shape, numbers FROM cache WHERE scope = ? AND shape != ?"
        with self._database.reading() as connection:
            rows = connection.execute(query, (self._scope, _JSON)).fetchall()
        self._stored = {key for key, _, _ in rows}
        with contextlib.suppress(ValueError, TypeError):
            return {key: np.frombuffer(numbers, "<f8").reshape(json.loads(shape)) for key, shape, numbers in rows}
        self._stored = set()  # a damaged cache is made again
        return {}

    def save_arrays(self, arrays: dict[str, Floats]) -> None:
        """Store those that are not stored yet."""
        if len(arrays) == len(self._stored):
            return
        new = {key: array for key, array in list(arrays.items()) if key not in self._stored}
        if self._written([(key, json.dumps(each.shape), each.astype("<f8").tobytes()) for key, each in new.items()]):
            self._stored |= new.keys()

    def get(self, key: str) -> Any:
        query = "SELECT numbers FROM cache WHERE key = ? AND scope = ? AND shape = ?"
        with self._database.reading() as connection:
            found = connection.execute(query, (key, self._scope, _JSON)).fetchone()
        with contextlib.suppress(ValueError, TypeError):
            return None if found is None else json.loads(found[0])
        return None

    def put(self, key: str, value: Any) -> None:
        self._written([(key, _JSON, json.dumps(value).encode())])

    def _written(self, entries: list[tuple[str, str, bytes]]) -> bool:
        rows = [(key, self._scope, shape, content) for key, shape, content in entries]
        try:
            with self._database.writing() as connection:
                connection.execute("DELETE FROM cache WHERE scope != ?", (self._scope,))
                connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", rows)
        except StorageError:  # that costs time later, and nothing else
            return False
        return True
