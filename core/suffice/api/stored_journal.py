"""A journal in a job file. It only ever learns from the file, so several processes can share one job."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from suffice.api.assembly import Assembly
from suffice.api.journal import Journal
from suffice.api.row_values import storable
from suffice.api.source import Opened, Source, change_settings, decisive
from suffice.api.stored_guesses import stored_guesses, with_guesses
from suffice.api.stored_proofs import proof_in
from suffice.base.errors import InputError
from suffice.base.names import name_key
from suffice.base.options import Settings
from suffice.engine.events import Answer, AuditEnd, Event, Freeze, SampleSize, Skip
from suffice.storage.audits import stored_freeze
from suffice.storage.cache import Cache
from suffice.storage.identity import Identity
from suffice.storage.migrate.row_ids import rewrite_ids
from suffice.storage.names import Names
from suffice.storage.settled import Settled, settled_in
from suffice.storage.store import BEFORE_THE_LOG, KINDS, SIGNATURE, Line, Store
from suffice.tables.table import encodable
from suffice.targets.base import Label

_CACHE_VERSION = 9


class StoredJournal(Journal):
    def __init__(self, source: Source, store: Store, opened: Opened) -> None:
        super().__init__(opened.assembly)
        self._source, self.store, self.opened = source, store, opened
        self._lock, self._depth = store.database.lock, 0
        try:
            rewrite_ids(store, opened.identity)
            self.names = Names(store, opened.identity)
            self._begin(opened)
            self._report(self._read_new_lines())
        except BaseException:
            store.close()
            raise

    @property
    def settled(self) -> Settled:
        return self.opened.settled

    @property
    def settings(self) -> Settings:
        return self.opened.settled.settings

    @property
    def identity(self) -> Identity:
        return self.opened.identity

    def _begin(self, opened: Opened) -> None:
        """From before the first event."""
        if opened.identity is not self.identity:
            self.names = Names(self.store, opened.identity)
        self.opened = opened
        self.guesses = stored_guesses(self.store, self.names, opened.settled.renames)
        self.assembly = assembly = with_guesses(opened.assembly, self.guesses)
        self.history, self.last_id = assembly.history(), BEFORE_THE_LOG
        self._drop(self.in_force.keys())
        self.cache = Cache(self.store.database, _scope(assembly, self.identity))
        self._declared = {storable(label): label for label in (*assembly.guessed, *assembly.pool.target.declared)}
        assembly.pool.memory.kept = self.cache.load_arrays()
        named = (*assembly.pool.roster.known, self.settings.get("owner") or "")
        self._spellings: dict[str, str] = {name_key(name): name for name in reversed(named)}
        self._spelt: Callable[[str], str] = functools.cache(
            lambda name: self._spellings.setdefault(name_key(name), name)
        )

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

    def configure(self, given: Settings, seat: str | None = None, seen: int | None = None) -> None:
        with self.reading():
            earlier = self.opened
        opened = change_settings(lambda: self.store, settled_in(self.store), self._source, given, earlier, seat, seen)
        with self._lock:
            if self.opened is earlier:
                self._follow(opened.settled, opened)

    def store_guess(self, name: str, row: int, label: Label | None, confidence: float | None) -> None:
        """It counts once the run has ended, or from the job's next opening on."""
        signature = {"labeller": name} | ({} if confidence is None else {"confidence": confidence})
        value, content = None if label is None else storable(label), f"{self.identity.contents[row]:016x}"
        with self.store.database.writing():
            self.store.keep(self.names.snapshots([row]))
            self.store.append([Line("guess", self.names.of(row), value, content, signature=signature)])

    def take_back(self, ids: Collection[int], seat: str | None = None) -> None:
        self.store.append(Line("undo", self._line(self.in_force[key]).row_id, key, seat=seat) for key in ids)

    def keep(self) -> None:
        with self._lock:
            cache, kept = self.cache, self.assembly.pool.memory.kept
        cache.save_arrays(kept)

    def close(self) -> None:
        self.store.close()

    def spelt(self, name: str) -> str:
        return self._spellings.get(name_key(name), name)

    def author(self, line: Line) -> str:
        return self._spelt(self.settled.author(line))

    def label(self, stored: Any, event_id: int) -> Label:
        """What a label in an event means now."""
        now: Any = self.assembly.renames.now(stored, event_id)
        return self._declared.get(now, encodable(now) if isinstance(now, str) else now)

    def _follow(self, settled: Settled, opened: Opened | None = None) -> bool:
        """Whether the log must be read again from its start. `opened` is the job under these settings, if at hand."""
        if settled.renames == self.settled.renames and decisive(settled.settings) == decisive(self.settings):
            self.opened = attrs.evolve(self.opened, settled=settled)
            return False
        self._begin(opened or self._source.opened(settled, self.opened))
        return True

    def _read_new_lines(self) -> list[tuple[Line, int | None]]:
        """Those that are not undone, each with its row; None if it names no row of this pool."""
        if not (lines := self.store.lines(after=self.last_id)):
            return []
        if any(self._changes_settings(line) for line in lines if line.id > self.settled.event_id):
            self._follow(settled_in(self.store))
            return self._read_new_lines()
        undone = {line.value for line in lines if line.kind == "undo"}
        if undone & self.in_force.keys():
            self._drop(undone)
        rows = self.names.find(line.row_id or "" for line in lines)
        left = [(line, row) for line, row in zip(lines, rows, strict=True) if line.id not in undone]
        last_freeze = max((line.id for line in lines if line.kind == "freeze"), default=None)
        for line, row in left:
            if line.kind == "freeze":
                self._add(line.id, proof_in(self, line, list(zip(lines, rows, strict=True)), line.id == last_freeze))
            elif (event := self._event(line, row)) is not None:
                self._add(line.id, event)
            elif line.kind != "sheet":
                self.last_upset = max(self.last_upset, line.id)
        self.last_id = lines[-1].id
        return left

    def _changes_settings(self, line: Line) -> bool:
        undoes_a_rename = line.kind == "undo" and any(each.id == line.value for each in self.settled.renames.log)
        return line.kind in ("setting", "rename") or undoes_a_rename

    def _event(self, line: Line, row: int | None) -> Event | None:
        match line.kind:
            case "answer" if row is not None:
                facts: dict[str, Any] = {**line.signature, "labeller": self.author(line), "named_at": None}
                if "price" not in facts:
                    facts["price"] = self.settled.first_price(facts["labeller"], line.id)
                was_merged = self.settled.renames.was_merged(line.value, line.named_at)
                return Answer(row, self.label(line.value, line.named_at), line.seat, was_merged=was_merged, **facts)
            case "skip" if row is not None:
                return Skip(row, line.seat, self.author(line), line.signature.get("is_final", False))
            case "sample":
                return SampleSize(line.value)
            case "end":
                return AuditEnd()
        return None

    def _line(self, event: Event) -> Line:
        match event:
            case Freeze():
                classes = list(map(storable, event.classes))
                return Line("freeze", value=stored_freeze(event, classes, self.identity, self.assembly.tolerance))
            case SampleSize(size):
                return Line("sample", value=size)
            case AuditEnd():
                return Line("end")
            case Skip(row, seat):
                return Line("skip", self.names.of(row), seat=seat, signature=_signature(event))
            case Answer(row, label, seat):
                if not isinstance(label, str | int | float) and label not in self._declared.values():
                    raise InputError(f"A job stores texts and numbers. To use {label!r} as a label, put it in classes.")
                about = f"{self.identity.contents[row]:016x}", self.identity.preview(row), seat
                return Line("answer", self.names.of(row), storable(label), *about, signature=_signature(event))

    def _report(self, lines: list[tuple[Line, int | None]]) -> None:
        notes = self.assembly.pool.notes
        answers = {line.row_id: (line, row) for line, row in lines if line.kind == "answer"}.values()
        lost = [line for line, row in answers if row is None]
        changed = [line for line, row in answers if row is not None and self.names.has_changed(line, row)]
        for found, what in (
            (lost, "changed or vanished since. Their answers stay in the job, and count again if the rows come back"),
            (changed, "changed since. Their answers still count"),
        ):
            if found:
                example = f" The first was: {found[0].preview}" if found[0].preview else ""
                notes.add(f"{len(found):,} answered row(s) {what}.{example}")
        if strange := sum(line.kind not in KINDS for line, _ in lines):
            notes.add(f"Passed over {strange:,} event(s) in the job of a kind that this suffice does not know.")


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
