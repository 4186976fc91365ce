"""A journal in a job file. It only ever learns from the file, so several processes can share one job."""

import contextlib
import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from suffice.api.assembly import Assembly
from suffice.api.journal import Journal
from suffice.api.stored_guesses import stored_guesses, with_guesses
from suffice.base.errors import InputError
from suffice.engine.events import Answer, Event, Freeze, SampleSize, Skip
from suffice.engine.state import State
from suffice.storage.audits import loaded_freeze, stored_freeze
from suffice.storage.cache import Cache
from suffice.storage.identity import Identity
from suffice.storage.names import Names
from suffice.storage.renames import stored_renames
from suffice.storage.store import KINDS, SIGNATURE, Line, Store
from suffice.tables.table import encodable
from suffice.targets.base import Label

_CACHE_VERSION = 6
_REFIT_DRIFT = 0.1  # the share of labels that another release's model may change, beside half of the doubtful ones


class StoredJournal(Journal):
    def __init__(self, assembly: Assembly, store: Store, identity: Identity) -> None:
        self.store, self.identity, self.names = store, identity, Names(store, identity)
        super().__init__(assembly)
        self._lock, self._depth = store.database.lock, 0
        self._begin(assembly)
        self._report(self._read_new_lines())

    def _begin(self, assembly: Assembly) -> None:
        """From before the first event."""
        self.guesses = stored_guesses(self.store, self.names, assembly.renames)
        self.assembly = assembly = with_guesses(assembly, self.guesses)
        self.history, self.last_id, self._pool = assembly.history(), 0, assembly.pool
        self._drop(self.in_force.keys())
        self.cache = Cache(self.store.database, _scope(assembly, self.identity))
        self._declared = {storable(label): label for label in (*assembly.guessed, *assembly.pool.target.declared)}
        self._pool.memory.kept = self.cache.load_arrays()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            if not self._depth:  # what a transaction has written may yet be rolled back
                self._read_new_lines()
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        with self.store.database.writing(), self.reading():
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    def append(self, events: Sequence[Event]) -> None:
        if lines := [self._line(event) for event in events]:
            with self.writing():
                self.store.keep(self.names.snapshots(each.row for each in events if isinstance(each, Answer | Skip)))
                self.store.append(lines)

    def store_guess(self, name: str, row: int, label: Label | None, confidence: float | None) -> None:
        """It counts from the job's next opening on."""
        signature = {"labeller": name} | ({} if confidence is None else {"confidence": confidence})
        value, content = None if label is None else storable(label), f"{self.identity.contents[row]:016x}"
        with self.store.database.writing():
            self.store.keep(self.names.snapshots([row]))
            self.store.append([Line("guess", self.names.of(row), value, content, signature=signature)])

    def take_back(self, ids: Collection[int]) -> None:
        self.store.append(Line("undo", self._line(self.in_force[key]).row_id, key) for key in ids)

    def keep(self) -> None:
        self.cache.save_arrays(self._pool.memory.kept)

    def close(self) -> None:
        self.store.close()

    def _read_new_lines(self) -> list[tuple[Line, int | None]]:
        """Those that are not undone, each with its row; None if it names no row of this pool."""
        if not (lines := self.store.lines(after=self.last_id)):
            return []
        undone = {line.value for line in lines if line.kind == "undo"}
        names_change = any(line.kind == "rename" for line in lines) or any(
            each.id in undone for each in self.assembly.renames.log
        )
        if names_change and (renames := stored_renames(self.store)) != self.assembly.renames:
            self._begin(self.assembly.renamed(renames))
            return self._read_new_lines()
        if undone & self.in_force.keys():
            self._drop(undone)
        rows = self.names.find(line.row_id or "" for line in lines)
        left = [(line, row) for line, row in zip(lines, rows, strict=True) if line.id not in undone]
        for line, row in left:
            if (event := self._event(line, row)) is not None:
                self._add(line.id, event)
        self.last_id = lines[-1].id
        return left

    def _event(self, line: Line, row: int | None) -> Event | None:
        match line.kind:
            case "answer" if row is not None:
                return Answer(row, self.label(line.value, line.id), line.seat, **line.signature)
            case "skip" if row is not None:
                return Skip(row, line.seat, line.labeller)
            case "sample":
                return SampleSize(line.value)
            case "freeze":
                with self.store.explaining_damage():
                    classes = tuple(self.label(each, line.id) for each in line.value["classes"])
                    return loaded_freeze(line, classes, self.identity, self.names, self.store, self._fits_the_model)
        return None

    def _fits_the_model(self, freeze: Freeze) -> bool:
        """The only sign that format 1 left of the rows without an answer."""
        state = State(self._pool, self.history.standing().labels)
        now = self._pool.target.column(state.refitted.decisions()[freeze.rows], state.classes)
        changed = self._pool.target.differ(now, self._pool.target.column(freeze.codes, freeze.classes))
        self._pool.notes.add(
            "This audit is from a release that did not record every row. If you edited rows since, audit again."
        )
        return bool(changed.sum() <= _REFIT_DRIFT * len(changed) + freeze.estimated_errors / 2)

    def label(self, stored: Any, event_id: int) -> Label:
        """What a label in an event means now."""
        now: Any = self.assembly.renames.now(stored, event_id)
        return self._declared.get(now, encodable(now) if isinstance(now, str) else now)

    def _line(self, event: Event) -> Line:
        match event:
            case Freeze():
                return Line("freeze", value=stored_freeze(event, list(map(storable, event.classes)), self.identity))
            case SampleSize(size):
                return Line("sample", value=size)
            case Skip(row, seat):
                return Line("skip", self.names.of(row), seat=seat, signature=_signature(event))
            case Answer(row, label, seat):
                if not isinstance(label, str | int | float) and label not in self._declared.values():
                    raise InputError(f"A job stores texts and numbers. To use {label!r} as a label, put it in classes.")
                about = f"{self.identity.contents[row]:016x}", self.identity.preview(row), seat
                return Line("answer", self.names.of(row), storable(label), *about, signature=_signature(event))

    def _report(self, lines: list[tuple[Line, int | None]]) -> None:
        answers = {line.row_id: (line, row) for line, row in lines if line.kind == "answer"}.values()
        lost = [line for line, row in answers if row is None]
        changed = [line for line, row in answers if row is not None and self.names.has_changed(line, row)]
        for found, what in (
            (lost, "changed or vanished since. Their answers stay in the job, and count again if the rows come back"),
            (changed, "changed since. Their answers still count"),
        ):
            if found:
                example = f" The first was: {found[0].preview}" if found[0].preview else ""
                self._pool.notes.add(f"{len(found):,} answered row(s) {what}.{example}")
        if strange := sum(line.kind not in KINDS for line, _ in lines):
            self._pool.notes.add(
                f"Passed over {strange:,} event(s) in the job of a kind that this suffice does not know."
            )


def storable(label: Label) -> str | int | float:
    return label if isinstance(label, str | int | float) else str(label)


def _signature(step: Answer | Skip) -> dict[str, Any]:
    """Only what is not at its default, so that a plain answer needs none."""
    fields = (field for field in attrs.fields(type(step)) if field.name in SIGNATURE)
    return {field.name: value for field in fields if (value := getattr(step, field.name)) != field.default}


def _scope(assembly: Assembly, identity: Identity) -> str:
    """All that a cached array depends on, besides the answers."""
    pool = assembly.pool
    digest = hashlib.blake2b(identity.contents.tobytes(), digest_size=16)
    sample = pool.features[:: max(1, pool.n_rows // 100)]
    digest.update(np.asarray(sample.sum(axis=1), dtype=np.float32).tobytes())
    if pool.costs.error_weights is not None:
        digest.update(pool.costs.error_weights.tobytes())
    guesses = pool.guesses
    digest.update(np.r_[guesses.rows, guesses.answers, guesses.who, guesses.confidence].tobytes())
    facts = [_CACHE_VERSION, version("suffice"), assembly.config, pool.seed, repr(pool.cost_table), pool.features.shape]
    facts.append(repr(pool.target))
    digest.update(json.dumps(facts).encode())
    return digest.hexdigest()
