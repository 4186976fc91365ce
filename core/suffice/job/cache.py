"""Arrays that make a job reopen quickly. The log can rebuild every one of them."""

import json

import numpy as np

from suffice.engine.arrays import Floats
from suffice.job.database import Database, StorageError


class Cache:
    """`scope` stands for the data and the settings. Arrays from any other scope are dropped."""

    def __init__(self, database: Database, scope: str) -> None:
        self._database = database
        self._scope = scope
        self._stored: set[str] = set()

    def load(self) -> dict[str, Floats]:
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT key, shape, numbers FROM cache WHERE scope = ?", (self._scope,)
            ).fetchall()
        self._stored = {key for key, _, _ in rows}
        return {key: np.frombuffer(numbers, dtype="<f8").reshape(json.loads(shape)) for key, shape, numbers in rows}

    def save(self, arrays: dict[str, Floats]) -> None:
        """Store those of the arrays that are not stored yet."""
        if len(arrays) != len(self._stored):
            new = {key: array for key, array in list(arrays.items()) if key not in self._stored}
            self._stored |= new.keys() if self._written(new) else set()

    def replace(self, key: str, array: Floats) -> None:
        self._written({key: array})

    def _written(self, arrays: dict[str, Floats]) -> bool:
        rows = [
            (key, self._scope, json.dumps(each.shape), each.astype("<f8").tobytes()) for key, each in arrays.items()
        ]
        try:
            with self._database.writing() as connection:
                connection.execute("DELETE FROM cache WHERE scope != ?", (self._scope,))
                connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", rows)
        except StorageError:  # that costs time later, and nothing else
            return False
        return True
