"""A job: a loop whose every step is stored first."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from suffice.api import inputs
from suffice.api.result import Result
from suffice.engine.audit import Freeze, SampleSize
from suffice.engine.errors import InputError
from suffice.engine.history import Entry, Record
from suffice.engine.labels import Label
from suffice.engine.values import Step
from suffice.job.audits import loaded_freeze, stored_freeze
from suffice.job.cache import Cache
from suffice.job.identity import Identity
from suffice.job.log import Log
from suffice.job.names import Names
from suffice.job.store import KINDS, Event, Store
from suffice.tables.table import encodable

if TYPE_CHECKING:
    from suffice.api.loop import Loop

_CACHE_VERSION = 2


class Job:
    """The loop only ever learns from the job's log, so several processes can share one job."""

    def __init__(self, store: Store, loop: "Loop", identity: Identity) -> None:
        self.store = store
        self.loop = loop
        self.identity = identity
        self.engine = loop._engine
        self.names = Names(store, identity)
        self.log = Log(store, self.names)
        self._synced = 0
        self.cache = Cache(store.database, self._scope())
        self._kept = self.engine.pool.kept = self.cache.load_arrays()
        self.sync()
        self._report_lost_rows()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def ask(self, n: int = 1, holder: str | None = None) -> Step:
        """Like `Loop.ask`, but rows that others hold come only when no other row is left."""
        self.sync()
        held = self.held(except_by=holder)
        step = self.loop.ask(n, held)
        if held and not step.rows:
            step = self.loop.ask(n)
        self.save_cache()
        return step

    def held(self, except_by: str | None = None) -> set[int]:
        return {row for row in self.names.find(self.store.held(except_by)) if row is not None}

    def hold(self, holder: str, rows: Collection[int], seconds: float) -> None:
        with self.store.database.writing():
            self.store.keep(self.names.snapshots(rows))
            self.store.hold(holder, [self.names.of(row) for row in rows], seconds)

    def release(self, rows: Iterable[int]) -> None:
        holds, rows = self.store.holds(), set(rows)
        self.store.release(name for name, row in zip(holds, self.names.find(holds), strict=True) if row in rows)

    def remember(self, rows: Sequence[int]) -> None:
        """For rows whose ids are about to leave the job."""
        with self.store.database.writing():
            self.store.database.need_format(2)
            self.store.keep(self.names.snapshots(rows))

    def tell(self, row: int, label: Any) -> int:
        return self.record([self.loop._answer(row, label)])

    def skip(self, row: int) -> int:
        return self.record([Entry(row, None)])

    def record(self, entries: Sequence[Entry], source: str | None = None) -> int:
        """Store all of the entries or none, and return the id of the last event."""
        prelude = self.engine.prelude()
        with self.store.database.writing():
            # If the log has moved on, the loop's plans are out of date, and the answers stand alone.
            current = not prelude or self.store.last_event_id() == self._synced
            return self.append([*(prelude if current else []), *entries], source)

    def append(self, records: Sequence[Record], source: str | None = None) -> int:
        """Write to the job without consulting the loop, which another thread may be using."""
        events = [attrs.evolve(self._event(record), source=source) for record in records]
        with self.store.database.writing():
            self.store.keep(self.names.snapshots(record.row for record in records if isinstance(record, Entry)))
            return self.store.append(events)

    def ask_again(self, rows: Iterable[int]) -> None:
        """Take back the skips of these rows."""
        rows = set(rows)
        with self.store.database.writing():
            self.log.update()
            skips = [event for event, row in self.log.in_force.values() if event.kind == "skip" and row in rows]
            self.store.append(Event("undo", event.row_id, event.id) for event in skips)

    def commit_audit_steps(self) -> None:
        """Start or end an audit now, if one is due, for questions whose answers will come much later."""
        self.sync()
        if prelude := self.engine.prelude():
            self.append(prelude)
            self.sync()

    def save_cache(self) -> None:
        self.cache.save_arrays(self._kept)

    def audit(self, size: int | None = None) -> None:
        size = None if size is None else inputs.whole_number("The size of the sample", size, 0)
        self.sync()
        self.append(self.engine.auditor.requested(size))
        self.sync()

    def undo(self, event_id: int | None = None) -> int:
        """Take back an answer or a skip, by default the last, and return its row."""
        return self.log.undo(event_id)

    def result(self) -> Result:
        self.sync()
        result = self.loop.result()
        self.save_cache()
        return result

    def sync(self) -> None:
        """Bring the loop up to the job's log."""
        behind = self.log.last_id != self._synced
        events = self.log.update()
        if len(events) == 1 and events[0].id in self.log.in_force and not behind:
            self.engine.add(*self._records([self.log.in_force[events[0].id]]))
        elif events or behind:
            self.engine.replace(self._records(self.log.in_force.values()))
        self._synced = self.log.last_id

    def _event(self, entry: Record) -> Event:
        if isinstance(entry, Freeze):
            classes = [storable(label) for label in entry.classes]
            return Event("freeze", value=stored_freeze(entry, classes, self.identity))
        if isinstance(entry, SampleSize):
            return Event("sample", value=entry.size)
        row_id, content = self.names.of(entry.row), f"{self.identity.contents[entry.row]:016x}"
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
                with self.store.explaining_damage():
                    classes = tuple(declared.get(label, label) for label in event.value["classes"])
                    records.append(loaded_freeze(event, classes, self.identity, self.names, self.store))
            elif event.kind == "sample":
                records.append(SampleSize(event.value))
            elif row is not None:
                label = encodable(event.value) if isinstance(event.value, str) else event.value
                records.append(Entry(row, declared.get(label, label)))
        return records

    def _report_lost_rows(self) -> None:
        answers = {event.row_id: (event, row) for event, row in self.log.in_force.values() if event.kind == "answer"}
        lost = [event for event, row in answers.values() if row is None]
        changed = [event for event, row in answers.values() if row is not None and self.names.has_changed(event, row)]
        self._note_rows(
            lost, "changed or vanished since. Their answers stay in the job, and count again if the rows come back"
        )
        self._note_rows(changed, "changed since. Their answers still count")
        if strange := sum(event.kind not in KINDS for event in self.store.events()):
            self.engine.pool.note(
                f"Passed over {strange:,} event(s) in the job of a kind that this suffice does not know."
            )

    def _note_rows(self, events: Sequence[Event], what: str) -> None:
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
            _CACHE_VERSION,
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
