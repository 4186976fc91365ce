"""Which row each tab shows, and the holds that keep others from being asked about it."""

import time

from suffice.api.job import Job

# A closed tab says nothing, so its hold must run out. A browser may leave a tab in the background silent for minutes.
_HOLD_SECONDS = 900
# Renewing writes to the disk, so it is not done at every refresh.
_RENEW_SECONDS = 60


class Holds:
    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._renewed: dict[str, float] = {}

    def row_of(self, tab: str) -> int | None:
        return self._rows.get(tab)

    def of_others(self, job: Job, tab: str) -> set[int]:
        return job.held(except_by=_holder(tab))

    def show(self, job: Job, tab: str, row: int) -> None:
        self._rows[tab], self._renewed[tab] = row, time.time()
        # A row has one holder, and a sheet's long hold must not give way to a tab's short one.
        job.hold(_holder(tab), {row} - self.of_others(job, tab), _HOLD_SECONDS)

    def renew(self, job: Job, tab: str) -> None:
        """Hold the tab's row for longer, or take over a hold that has ended."""
        row = self._rows[tab]
        if time.time() - self._renewed[tab] > _RENEW_SECONDS or row not in job.held():
            self.show(job, tab, row)

    def leave(self, tab: str, row: int) -> None:
        """The row is dealt with, and the job has ended its hold."""
        if self._rows.get(tab) == row:
            del self._rows[tab]

    def clear(self, job: Job) -> None:
        for tab in self._rows:
            job.hold(_holder(tab), [], 0)
        self._rows.clear()


def _holder(tab: str) -> str:
    return f"tab {tab}"
