"""The rows that are out, in a tab, a terminal or a sheet."""

import os
import re
import time
from collections.abc import Collection

import attrs

from suffice.storage.store import Store


@attrs.frozen
class Hold:
    row_id: str
    holder: str
    since_event: int
    since: float


class Holds:
    def __init__(self, store: Store) -> None:
        self._database = store.database

    def in_force(self) -> list[Hold]:
        query = "SELECT row_id, holder, since_event, since FROM holds WHERE until > ?"
        with self._database.reading() as connection:
            holds = [Hold(*each) for each in connection.execute(query, (time.time(),))]
        ended = set(filter(_has_ended, {hold.holder for hold in holds}))
        return [hold for hold in holds if hold.holder not in ended]

    def hold(self, holder: str, row_ids: Collection[str], seconds: float) -> None:
        """In place of what the holder had before. A hold that is renewed keeps its age."""
        now = time.time()
        with self._database.writing() as connection:
            connection.execute("DELETE FROM holds WHERE until <= ?", (now,))
            held = {row_id for (row_id,) in connection.execute("SELECT row_id FROM holds WHERE holder = ?", (holder,))}
            self.release([(row_id, holder) for row_id in held.difference(row_ids)])
            connection.executemany(
                """INSERT INTO holds VALUES (?, ?, ?, (SELECT coalesce(max(id), 0) FROM events), ?)
                ON CONFLICT (row_id, holder) DO UPDATE SET until = excluded.until""",
                [(row_id, holder, now + seconds, now) for row_id in row_ids],
            )

    def release(self, holds: Collection[tuple[str, str]]) -> None:
        """Each is a row's id and its holder."""
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM holds WHERE row_id = ? AND holder = ?", holds)


def _has_ended(holder: str) -> bool:
    """The rows of a terminal are free again as soon as its process ends, however it ends."""
    if (found := re.match(r"process (\d+) ", holder)) and os.name == "posix":  # on Windows this would kill it
        try:
            os.kill(int(found[1]), 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
