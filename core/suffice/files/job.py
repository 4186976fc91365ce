"""A job on a file, which it only ever reads."""

import contextlib
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from suffice import Verdict
from suffice.api.assembly import assemble
from suffice.api.job import Advice, Job
from suffice.api.labellers import checked_name
from suffice.api.stored_guesses import Replies
from suffice.api.stored_journal import StoredJournal
from suffice.base.arrays import Ints
from suffice.files.file_checks import checked_order, contradictions, refuse_gaps_as_class
from suffice.files.former_file import FORMER_SETTINGS
from suffice.files.pile import Pile
from suffice.files.settings import Settings
from suffice.storage.store import Store
from suffice.targets.base import Label

# What another process may have changed since this one read the file.
_SET_ELSEWHERE = (
    "label_cost",
    "error_cost",
    "max_questions",
    "max_error_rate",
    "confidence_level",
    "exports",
    "max_cost",
    "fallible",
    "trust",
)
_ADVICE = "advice"


class FileJob(Job):
    def __init__(self, pile: Pile, store: Store | Path) -> None:
        self.pile, labels = pile, pile.label_texts()
        refuse_gaps_as_class(pile, labels)
        assembly, identity = assemble(*pile.data_and_options(labels)), pile.identity(labels)
        ids = identity.index.numbers
        with contextlib.ExitStack() as on_failure:
            # Only settings that work reach the job, or make one.
            store = store if isinstance(store, Store) else on_failure.enter_context(contextlib.closing(Store(store)))
            stored = store.settings()
            if FORMER_SETTINGS in pile.settings and not store.database.is_read_only:
                store.database.need_format(2)
            # A config that has not changed stays as it was spelt, so that the release that made the job can read it.
            config = stored["config"] if stored.get("config") == pile.settings["config"] else assembly.config
            order = checked_order(pile, assembly.encoding, ids, stored.get("order"))
            store.save_settings({**pile.settings, "config": config, "columns": pile.columns, "order": order})
            self._stored = StoredJournal(assembly, store, identity)
            on_failure.pop_all()
        super().__init__(self._stored.assembly, self._stored)
        self.store_guess = self._stored.store_guess
        self.store, self.names, self.preview, self.path = (
            store,
            self._stored.names,
            identity.preview,
            store.database.path,
        )
        self.note_odd_labels()
        self.notes.add(*contradictions(pile, assembly.brought, self.copy_groups) if assembly.brought else ())

    def reconfigured(self, changes: Settings) -> "FileJob":
        """The same open job under other settings, without reading the file again."""
        stored = {key: value for key, value in self.store.settings().items() if key in _SET_ELSEWHERE}
        columns = {
            key: self.pile.table.find(name)
            for key, name in changes.items()
            if key.endswith("_cost") and isinstance(name, str)
        }
        return FileJob(
            attrs.evolve(self.pile, settings={**self.pile.settings, **stored, **changes, **columns}), self.store
        )

    # Who did what

    @property
    def labellers(self) -> list[str]:
        """The names that the job has met."""
        with self._stored.reading():
            return [name for name in dict.fromkeys([*self.roster.known, *self._stored.history.bought]) if name]

    def labeller(self, name: str | None) -> str:
        """The job's own spelling of a name that a person typed."""
        if name is None:
            return ""
        name = checked_name(name).strip()
        return (
            name
            if name in self.labellers
            else next((each for each in self.labellers if each.casefold() == name.casefold()), name)
        )

    def guesses_of(self, name: str) -> Replies:
        return self._stored.guesses.get(name, {})

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        """Within it no other thread or process can write to the job."""
        return self._stored.writing()

    @property
    def last_event(self) -> int:
        with self._stored.reading():
            return self._stored.last_id

    def steps(self, by: str | None = None) -> Iterator[tuple[int, int, Label | None]]:
        """The id, the row and the label of each answer and skip in force, the latest first. Use it in a transaction."""
        steps = ((key, step) for key, step in self._stored.steps() if by in (None, step.labeller))
        return ((key, step.row, getattr(step, "label", None)) for key, step in steps)

    def steps_at(self, name: str) -> list[int]:
        with self._stored.reading():
            return self._stored.steps_at.get(name, [])

    def answer_on(self, row: int) -> tuple[int, Label | None, str | None]:
        """The id of a row's latest trusted answer, or 0, with its label and where it was given."""
        with self._stored.reading():
            answer = self._stored.in_force.get(key := self._stored.answer_on.get(row, 0))
            return key, getattr(answer, "label", None), getattr(answer, "seat", None)

    # Rows that are out

    @property
    def copy_groups(self) -> Ints:
        return self._assembly.pool.groups

    def held(self, except_by: str | None = None) -> set[int]:
        names = (name for name, holder in self.store.holds().items() if holder != except_by)
        return {row for row in self.names.find(names) if row is not None}

    def hold(self, holder: str, rows: Collection[int], seconds: float) -> None:
        with self.store.database.writing():
            self.store.keep(self.names.snapshots(rows))
            self.store.hold(holder, [self.names.of(row) for row in rows], seconds)

    def release(self, rows: Iterable[int | None]) -> None:
        holds, rows = self.store.holds(), set(rows) - {None}
        self.store.release(name for name, row in zip(holds, self.names.find(holds), strict=True) if row in rows)

    def remember(self, rows: Collection[int]) -> None:
        """For rows whose ids are about to leave the job."""
        with self.store.database.writing():
            self.store.database.need_format(2)
            self.store.keep(self.names.snapshots(rows))

    # What lets a large job reopen before its model is back

    def save_advice(self, advice: Advice, by: str) -> None:
        self._stored.cache.put(f"{_ADVICE} {by}", {"terms": self._terms(), **attrs.asdict(advice)})

    def saved_advice(self, by: str) -> Advice | None:
        """From when the job was last open, if nothing has changed since."""
        saved = self._stored.cache.get(f"{_ADVICE} {by}")
        if saved is None or saved.pop("terms") != self._terms() or saved["event_id"] != self.last_event:
            return None
        return Advice(**saved | {"verdict": Verdict(**saved["verdict"])})

    def mark_progress(self, advice: Advice) -> None:
        """A point for the page's chart."""
        if advice.estimated_errors is not None and advice.error_cost is not None and advice.verdict.reason != "audit":
            with self._stored.reading():
                bought = np.array([row for rows in self._stored.history.bought.values() for row in rows], dtype=np.intp)
            figures = self.costs.effort(bought), advice.estimated_errors, advice.error_cost
            self.store.mark_progress(len(bought), *figures, advice.verdict.stop, advice.error_interval or (0, 0))

    def _terms(self) -> str:
        """All that the advice depends on besides the log and the cache's own scope."""
        settings: dict[str, Any] = self.store.settings() | {"exports": None}
        facts = [settings, list(self._assembly.brought.items()), self._now()[1].auditor.has_lapsed]
        return hashlib.blake2b(json.dumps(facts, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()
