"""The rows that are out: on someone's screen, or in a sheet."""

import time
from collections.abc import Collection

from suffice.job.stored_journal import StoredJournal
from suffice.storage.holds import Hold, Holds

SHEET = "sheet"  # how a sheet's name in the log begins
# A row is overdue once everyone else has had about so many turns, or after so long.
_TURNS = 2
_PATIENCE_SECONDS = 30


class RowHolds(Holds):
    def __init__(self, journal: StoredJournal) -> None:
        super().__init__(journal.store)
        self._journal = journal

    def held(self, except_by: str | None = None) -> set[int]:
        return self._rows_of([hold for hold in self.in_force() if hold.holder != except_by])

    def on_screens(self, except_by: str) -> set[int]:
        """The rows that a tab or a terminal shows."""
        holds = (hold for hold in self.in_force() if not hold.holder.startswith(SHEET))
        return self._rows_of([hold for hold in holds if hold.holder != except_by])

    def overdue(self) -> set[int]:
        """The rows that are out with holders who have all fallen behind."""
        holds = self.in_force()
        now = time.time()
        with self._journal.reading():
            last_event = self._journal.last_id
        turns = _TURNS * len({hold.holder for hold in holds})
        fresh = [
            hold for hold in holds if last_event - hold.since_event <= turns and now - hold.since < _PATIENCE_SECONDS
        ]
        return self._rows_of(holds) - self._rows_of(fresh)

    def held_by(self, holder: str) -> int | None:
        return next(iter(self._rows_of([hold for hold in self.in_force() if hold.holder == holder])), None)

    def hold_rows(self, holder: str, rows: Collection[int], seconds: float) -> None:
        with self._journal.store.database.writing():
            self._journal.store.keep(self._journal.row_ids.snapshots(rows))
            self.hold(holder, [self._journal.row_ids.of(row) for row in rows], seconds)

    def release_from_sheets(self, rows: Collection[int | None]) -> None:
        holds = [hold for hold in self.in_force() if hold.holder.startswith(SHEET)]
        rows = set(rows) - {None}
        found = self._journal.row_ids.find(hold.row_id for hold in holds)
        self.release([(hold.row_id, hold.holder) for hold, row in zip(holds, found, strict=True) if row in rows])

    def _rows_of(self, holds: list[Hold]) -> set[int]:
        return {row for row in self._journal.row_ids.find(hold.row_id for hold in holds) if row is not None}
