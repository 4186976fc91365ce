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
from suffice.api.job import Advice, Figures, Job
from suffice.api.labellers import checked_name
from suffice.api.stored_guesses import Replies
from suffice.api.stored_journal import StoredJournal
from suffice.base.arrays import Ints
from suffice.files.file_checks import checked_order, contradictions, refuse_gaps_as_class
from suffice.files.former_file import FORMER_SETTINGS
from suffice.files.pile import Pile
from suffice.files.settings import Settings, for_another_target
from suffice.storage.renames import renames_at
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
    "tolerance",
    "fallible",
    "trust",
)
_ADVICE = "advice"


class FileJob(Job):
    def __init__(self, pile: Pile, store: Store | Path) -> None:
        self.pile, labels = pile, pile.label_texts()
        refuse_gaps_as_class(pile, labels)
        assembly, identity = assemble(*pile.data_and_options(labels), renames_at(store)), pile.identity(labels)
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
        super().__init__(self._stored)
        self.store_guess, self.label_in = self._stored.store_guess, self._stored.label
        self.store, self.names, self.preview, self.path = (
            store,
            self._stored.names,
            identity.preview,
            store.database.path,
        )
        self.note_odd_labels()
        self.notes.add(
            *contradictions(pile, assembly.brought, self.copy_groups) if assembly.brought and self.has_classes else ()
        )

    def reconfigured(self, changes: Settings) -> "FileJob":
        """The same open job under other settings, without reading the file again."""
        stored = {key: value for key, value in self.store.settings().items() if key in _SET_ELSEWHERE}
        columns = {
            key: self.pile.table.find(name)
            for key, name in changes.items()
            if key.endswith("_cost") and isinstance(name, str)
        }
        changes = self.renames.with_first_names(changes, {})
        settings = {**self.pile.settings, **stored, **changes, **columns}
        if (settings.get("tolerance") is None) != self.has_classes:
            settings = for_another_target(settings, self.has_evidence)
            return FileJob(Pile.read(self.pile.path, settings).with_columns(), self.store)
        return FileJob(attrs.evolve(self.pile, settings=settings), self.store)

    @property
    def rests_on_its_file_alone(self) -> bool:
        """Images and vectors from elsewhere may change unnoticed."""
        return not self.pile.images and not self._assembly.encoding.by_position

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

    def answer_on(self, row: int) -> tuple[int, Label | None, str | None, str | None]:
        """The id of a row's latest trusted answer, or 0, with its label, where it was given and by whom."""
        with self._stored.reading():
            answer = self._stored.in_force.get(key := self._stored.answer_on.get(row, 0))
            label, seat, labeller = (getattr(answer, name, None) for name in ("label", "seat", "labeller"))
            return key, label, seat, labeller

    def blind_answers(self) -> list[tuple[str, int, Label]]:
        """Who said what of which row, without a suggestion before their eyes. The earliest come first."""
        with self._stored.reading():
            answers: list[Any] = [step for _, step in self._stored.steps() if hasattr(step, "label")][::-1]
            return [(each.member or each.labeller, each.row, each.label) for each in answers if not each.is_prompted]

    def rows_answered_by(self, name: str) -> list[int]:
        with self._stored.reading():
            steps = self._stored.steps()
            return [step.row for _, step in steps if step.labeller == name and hasattr(step, "label")]

    # Rows that are out

    @property
    def copy_groups(self) -> Ints:
        return self._assembly.pool.groups

    def held(self, except_by: str | None = None) -> set[int]:
        names = (name for name, holder in self.store.holds().items() if holder != except_by)
        return {row for row in self.names.find(names) if row is not None}

    def held_by(self, holder: str) -> int | None:
        return next(iter(self.names.find(name for name, each in self.store.holds().items() if each == holder)), None)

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

    def save_advice(self, advice: Advice, figures: Figures, by: str) -> None:
        saved = {"terms": self._terms(), "advice": attrs.asdict(advice), "figures": attrs.asdict(figures)}
        self._stored.cache.put(f"{_ADVICE} {by}", saved)

    def saved_advice(self, by: str = "") -> tuple[Advice, Figures] | None:
        """From when the job was last open, if nothing has changed since."""
        saved = self._stored.cache.get(f"{_ADVICE} {by}")
        if saved is None or saved["terms"] != self._terms() or saved["advice"]["event_id"] != self.last_event:
            return None
        advice = Advice(**saved["advice"] | {"verdict": Verdict(**saved["advice"]["verdict"])})
        return advice, Figures(**saved["figures"])

    def mark_progress(self, verdict: Verdict, figures: Figures) -> None:
        """A point for the page's chart."""
        if figures.estimated_errors is not None and figures.error_cost is not None and verdict.reason != "audit":
            with self._stored.reading():
                bought = np.array([row for rows in self._stored.history.bought.values() for row in rows], dtype=np.intp)
            point = self.costs.effort(bought), figures.estimated_errors, figures.error_cost
            self.store.mark_progress(len(bought), *point, verdict.stop, figures.error_interval or (0, 0))

    def _terms(self) -> str:
        """All that the advice depends on besides the log and the cache's own scope."""
        settings: dict[str, Any] = self.store.settings() | {"exports": None}
        facts = [settings, list(self._assembly.brought.items()), self._now()[1].auditor.has_lapsed]
        return hashlib.blake2b(json.dumps(facts, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()
