"""Reads an audit from a job's log, and checks its premises: the rows, what counts as wrong, and who was trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs

from suffice.base.arrays import Ints
from suffice.engine.events import Freeze
from suffice.engine.state import State
from suffice.storage.audits import ROWS_CHANGED, TOLERANCE_CHANGED, broken_premise, loaded_freeze, rows_with
from suffice.storage.migrate.row_ids import frozen_rows
from suffice.storage.store import Line
from suffice.targets.numbers import tolerance_meant

if TYPE_CHECKING:
    from suffice.api.stored_journal import StoredJournal

_REFIT_DRIFT = 0.1  # the share of labels that another release's model may change, beside half of the doubtful ones

Log = Sequence[tuple[Line, int | None]]  # each line with its row


def proof_in(journal: StoredJournal, event: Line, log: Log, is_latest: bool) -> Freeze:
    """A change of settings has the whole log read again, so `log` has all that can break a premise.

    Of an earlier audit only the risk that it used up still matters.
    """
    with journal.store.explaining_damage():
        classes = tuple(journal.label(each, event.id) for each in event.value["classes"])
        freeze = loaded_freeze(event, classes, None)
        if not is_latest:
            return freeze
        if lapse := _changed_setting(journal, event, log):
            return attrs.evolve(freeze, lapse=lapse)
        if (rows := _rows(journal, event, freeze)) is None:
            return attrs.evolve(freeze, lapse=ROWS_CHANGED)
        freeze = attrs.evolve(freeze, rows=rows[: len(freeze.codes)])
        return attrs.evolve(freeze, merged_errors=_merged_errors(journal, event, freeze, log))


def _changed_setting(journal: StoredJournal, event: Line, log: Log) -> str | None:
    settled, assembly = journal.settled, journal.assembly
    then = event.value.get("tolerance", settled.at(event.id).get("tolerance"))
    if (then and tolerance_meant(then, getattr(assembly.pool.target, "decimal", "."))) != assembly.tolerance:
        return TOLERANCE_CHANGED
    terms = assembly.pool.roster.terms
    steps = [(line, terms(journal.author(line)).trusted) for line, _ in log if line.kind in ("answer", "skip")]
    return broken_premise(event.id, settled, steps)


def _rows(journal: StoredJournal, event: Line, freeze: Freeze) -> Ints | None:
    def fits(rows: Ints) -> bool:
        pool = journal.assembly.pool
        state = State(pool, journal.history.standing().labels)
        now = pool.target.column(state.refitted.decisions()[rows], state.classes)
        changed = pool.target.differ(now, pool.target.column(freeze.codes, freeze.classes))
        pool.notes.add("This audit did not record every row. If you have edited rows since, audit again.")
        return bool(changed.sum() <= _REFIT_DRIFT * len(changed) + freeze.estimated_errors / 2)

    if fingerprints := event.value.get("fingerprints") or journal.store.snapshots().get(f"audit {event.id}"):
        return rows_with(fingerprints, journal.identity)
    return frozen_rows(event, journal.store, journal.identity, fits)


def _merged_errors(journal: StoredJournal, event: Line, freeze: Freeze, log: Log) -> frozenset[int]:
    """The rows with an answer that differed from the frozen label under the classes of its own time."""
    renames, terms = journal.settled.renames, journal.assembly.pool.roster.terms
    last_merge = max((each.id for each in renames.in_force if each.is_merge), default=0)
    if freeze.rows is None or last_merge < event.id:
        return frozenset()
    frozen, rows = dict(zip(freeze.rows.tolist(), freeze.codes.tolist(), strict=True)), set()
    for line, row in log:
        if line.kind == "answer" and event.id < line.id < last_merge and row is not None and row in frozen:
            then = renames.until(line.id)
            differs = then.now(line.value, line.named_at) != then.now(event.value["classes"][frozen[row]], event.id)
            if differs and terms(journal.author(line)).trusted:
                rows.add(row)
    return frozenset(rows)
