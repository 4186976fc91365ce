"""A loop whose every step goes through a job file first."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from suffice.api import inputs
from suffice.api.loop import Loop
from suffice.api.result import Result
from suffice.engine.audit import Freeze, SampleSize
from suffice.engine.errors import InputError
from suffice.engine.history import Entry, Record
from suffice.engine.labels import Label
from suffice.engine.values import Step
from suffice.job.audits import loaded_freeze, stored_freeze
from suffice.job.cache import Cache
from suffice.job.row_ids import Hashes, RowIds
from suffice.job.store import Event, Job


@attrs.frozen(eq=False)
class Identity:
    """Who the rows are: their ids, their contents, and a few words for a person to know each by."""

    ids: RowIds
    contents: Hashes
    preview: Callable[[int], str | None] = lambda row: None


class Session:
    """The loop only ever learns from the job's log, so several processes can share one job."""

    def __init__(self, job: Job, loop: Loop, identity: Identity) -> None:
        self.job = job
        self.loop = loop
        self.identity = identity
        self.engine = loop._engine
        self._log: dict[int, tuple[Event, int | None]] = {}  # events in force, each with its row
        self._last_event = 0
        self._cache = Cache(job.database, self._scope())
        self._kept = self.engine.pool.kept = self._cache.load()
        self.sync()
        self._report_lost_rows()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.job.close()

    def ask(self, n: int = 1, holder: str | None = None, exclude: Iterable[int] = ()) -> Step:
        """Like `Loop.ask`, but rows that others hold come only when no other row is left."""
        self.sync()
        held = [row for row in self.identity.ids.find(self.job.held(except_by=holder)) if row is not None]
        step = self.loop.ask(n, [*exclude, *held])
        if held and not step.rows:
            step = self.loop.ask(n, exclude)
        self._cache.save(self._kept)
        return step

    def hold(self, holder: str, rows: Iterable[int], seconds: float) -> None:
        self.job.hold(holder, [self.identity.ids.of(row) for row in rows], seconds)

    def tell(self, row: int, label: Any) -> int:
        return self.record([self.loop._answer(row, label)])

    def skip(self, row: int) -> int:
        return self.record([Entry(row, None)])

    def record(self, entries: Sequence[Entry]) -> int:
        """Store all of the entries or none, and return the id of the last event."""
        prelude = self.engine.prelude()
        with self.job.database.writing():
            # If the log has moved on, the loop's plans are out of date, and the answers stand alone.
            prelude = [] if prelude and self.job.events(after=self._last_event) else prelude
            return self.job.append([self._event(record) for record in (*prelude, *entries)])

    def audit(self, size: int | None = None) -> None:
        size = None if size is None else inputs.whole_number("The size of the sample", size, 0)
        self.sync()
        self.job.append([self._event(record) for record in self.engine.auditor.requested(size)])
        self.sync()

    def undo(self, event_id: int | None = None) -> int:
        """Take back an answer or a skip, by default the last, and return its row."""
        with self.job.database.writing():
            self.sync()
            rows = {number: row for number, (_, row) in self._log.items() if row is not None}
            event_id = next(reversed(rows), None) if event_id is None else event_id
            if event_id is None or event_id not in rows:
                raise InputError("There is nothing to undo.")
            self.job.append([Event("undo", value=event_id)])
        return rows[event_id]

    def result(self) -> Result:
        self.sync()
        result = self.loop.result()
        self._cache.save(self._kept)
        return result

    def sync(self) -> None:
        """Bring the loop up to the job's log."""
        events = self.job.events(after=self._last_event)
        if not events:
            return
        for event, row in zip(events, self.identity.ids.find(event.row_id or "" for event in events), strict=True):
            if event.kind == "undo":
                self._log.pop(event.value, None)
            else:
                self._log[event.id] = event, row
        self._last_event = events[-1].id
        if len(events) == 1 and events[0].kind != "undo":
            self.engine.add(*self._records([self._log[events[0].id]]))
        else:
            self.engine.replace(self._records(self._log.values()))

    def _event(self, entry: Record) -> Event:
        if isinstance(entry, Freeze):
            classes = [storable(label) for label in entry.classes]
            return Event("freeze", value=stored_freeze(entry, classes, self.identity.ids))
        if isinstance(entry, SampleSize):
            return Event("sample", value=entry.size)
        row_id, content = self.identity.ids.of(entry.row), f"{self.identity.contents[entry.row]:016x}"
        if entry.label is None:
            return Event("skip", row_id)
        if not isinstance(entry.label, str | int | float) and entry.label not in self.engine.history.declared:
            raise InputError(f"A job stores texts and numbers. To use {entry.label!r} as a label, put it in classes.")
        return Event("answer", row_id, storable(entry.label), content, self.identity.preview(entry.row))

    def _records(self, logged: Iterable[tuple[Event, int | None]]) -> list[Record]:
        declared = {storable(label): label for label in self.engine.history.declared}
        records: list[Record] = []
        for event, row in logged:
            if event.kind == "freeze":
                classes = tuple(declared.get(label, label) for label in event.value["classes"])
                records.append(loaded_freeze(event.value, classes, self.identity.ids))
            elif event.kind == "sample":
                records.append(SampleSize(event.value))
            elif row is not None:
                records.append(Entry(row, declared.get(event.value, event.value)))
        return records

    def _report_lost_rows(self) -> None:
        answers = {event.row_id: (event, row) for event, row in self._log.values() if event.kind == "answer"}
        lost = [event for event, row in answers.values() if row is None]
        changed = [
            event
            for event, row in answers.values()
            if row is not None and event.content != f"{self.identity.contents[row]:016x}"
        ]
        for events, what in (
            (
                lost,
                "changed or vanished since. Their answers stay in the job, and count again if the rows come back",
            ),
            (changed, "changed since. Their answers still count"),
        ):
            if events:
                example = f" The first was: {events[0].preview}" if events[0].preview else ""
                self.engine.pool.note(f"{len(events):,} answered row(s) {what}.{example}")

    def _scope(self) -> str:
        pool = self.engine.pool
        digest = hashlib.blake2b(self.identity.contents.tobytes(), digest_size=16)
        sample = pool.features[:: max(1, pool.n_rows // 100)]
        digest.update(np.asarray(sample.sum(axis=1), dtype=np.float32).tobytes())
        if pool.costs.error_weights is not None:
            digest.update(pool.costs.error_weights.tobytes())
        facts = [
            version("suffice"),
            self.loop._config.table,
            pool.seed,
            repr(pool.cost_table),
            pool.features.shape,
        ]
        digest.update(json.dumps(facts).encode())
        return digest.hexdigest()


def storable(label: Label) -> str | int | float:
    return label if isinstance(label, str | int | float) else str(label)
