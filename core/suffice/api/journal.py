"""A job's log, and the history that follows from the events in force. Nothing here waits for a model."""

import collections
import contextlib
import threading
from collections.abc import Collection, Iterator, Sequence

from suffice.api.assembly import Assembly
from suffice.engine.events import Answer, Event, Skip
from suffice.engine.history import Standing


class Journal:
    """Kept in memory. `StoredJournal` keeps it in a file, which other processes may write too."""

    def __init__(self, assembly: Assembly) -> None:
        self.assembly, self.history, self.last_id = assembly, assembly.history(), 0
        self.in_force: dict[int, Event] = {}
        self.answer_on: dict[int, int] = {}  # by row, the id of its latest trusted answer
        self.steps_at: dict[str | None, list[int]] = collections.defaultdict(list)
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Up to date on entry, and no other thread changes it meanwhile."""
        with self._lock:
            yield

    def writing(self) -> contextlib.AbstractContextManager[None]:
        """As `reading`, and no other process changes it either. What is written counts from the next entry on."""
        return self.reading()

    def append(self, events: Sequence[Event]) -> None:
        for event in events:
            self._add(self.last_id + 1, event)

    def take_back(self, ids: Collection[int]) -> None:
        self._drop(ids)
        self.last_id += 1

    def keep(self) -> None:
        """Save what makes the job quick to reopen."""

    def close(self) -> None:
        """Until the next use."""

    def standing(self) -> tuple[int, Assembly, Standing]:
        with self.reading():
            return self.last_id, self.assembly, self.history.standing()

    def steps(self) -> Iterator[tuple[int, Answer | Skip]]:
        """The answers and skips in force, the latest first."""
        return ((key, event) for key, event in reversed(self.in_force.items()) if isinstance(event, Answer | Skip))

    def _add(self, key: int, event: Event) -> None:
        self.in_force[key], self.last_id = event, max(key, self.last_id)
        self.history.add(event)
        if isinstance(event, Answer) and self.history.roster.terms(event.labeller).trusted:
            self.answer_on[event.row] = key
        if isinstance(event, Answer | Skip):
            self.steps_at[event.seat].append(key)

    def _drop(self, ids: Collection[int]) -> None:
        left = [(key, event) for key, event in self.in_force.items() if key not in ids]
        for index in (self.in_force, self.answer_on, self.steps_at):
            index.clear()
        self.history.replay([])
        for key, event in left:
            self._add(key, event)
