"""A file as the source of a job's rows."""

import contextlib
from pathlib import Path
from typing import Any

import attrs

from suffice.api.assembly import assemble
from suffice.api.given import changes_of_target
from suffice.api.source import Opened
from suffice.base.errors import InputError
from suffice.base.options import Settings
from suffice.base.progress import remark
from suffice.files.file_checks import contradictions, refuse_gaps_as_class
from suffice.files.pile import Pile
from suffice.files.settings import changes_for, changes_target
from suffice.storage.class_settings import keys_of
from suffice.storage.migrate.former_ids import readings_of_today
from suffice.storage.settled import Settled, patched
from suffice.tables.label_column import doubting_found_labels

_NAMING_COLUMNS = ("label_column", "id_column", "guess", "guess_confidence", "label_cost", "error_cost")
_OF_VOTE_LINES = ("item_column", "by_column", "id_column", "guess", "label_column")
_FOUND_AT_THE_START = ("columns", "label_column", "label_column_is", "reader", "code_page")


class FileSource:
    """The file is read once. Later settings apply to what was read then."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unstored: dict[str, Any] = {}  # what the file adds to a program's job, which stays the program's

    def tried(self, given: Settings, settled: Settled, earlier: Opened | None) -> tuple[dict[str, Any], Opened]:
        stored = settled.settings
        if changes_target(stored, given) and settled.has_labels:
            raise InputError("This job has labels of the other kind. Start another job with --job, or remove this one.")
        changes = changes_for(stored, given)
        wanted = patched(stored, {**changes, "tolerance": given.get("tolerance", stored.get("tolerance"))})
        try:
            pile = self._pile(wanted, earlier)
        except InputError:
            if (found := self._as_begun_in_format_1(wanted)) is None:
                raise
            pile, changes = found[0], changes | found[1]
        changes |= changes_of_target(given, settled, pile.values.decimal)
        if settled.has_labels and "classes" in changes:
            changes.setdefault(
                "keys", keys_of(stored, [*filter(None, stored.get("keys", ())), *stored.get("classes", ())])
            )
        changes |= {name: pile.settings[name] for name in _NAMING_COLUMNS if changes.get(name) is not None}
        if pile.votes is not None:
            changes |= {name: pile.settings.get(name) for name in _OF_VOTE_LINES}
        if patched(stored, changes).get("columns") is None and earlier is None:
            of_the_file = {name: pile.settings.get(name) for name in _FOUND_AT_THE_START}
            if "config" in stored and "columns" not in stored and not given:
                self._unstored = of_the_file
            else:
                changes |= of_the_file
        if wanted.get("max_error_rate"):
            changes |= doubting_found_labels(patched(stored, changes))
        opened = self._opened(pile, settled.after(changes), earlier)
        if not stored:
            remark(*opened.assembly.encoding.tips)
        return changes | ({"config": opened.assembly.config} if "config" in changes else {}), opened

    def opened(self, settled: Settled, earlier: Opened | None) -> Opened:
        return self._opened(self._pile(settled.settings, earlier), settled, earlier)

    def _pile(self, settings: Settings, earlier: Opened | None) -> Pile:
        if earlier is None:
            return Pile.read(self._path, settings).with_columns().say_notes()
        pile: Pile = earlier.origin
        return pile.under({**self._unstored, **settings}).with_columns()

    def _opened(self, pile: Pile, settled: Settled, earlier: Opened | None) -> Opened:
        pile = attrs.evolve(pile, settings={**self._unstored, **settled.settings})
        labels = pile.label_texts(settled.renames)
        refuse_gaps_as_class(pile, labels)
        is_doubted = settled.settings.get("label_column_is") == "doubted"
        data, options = pile.data_and_options(None if is_doubted else labels)
        is_read_alike = earlier is not None and earlier.origin.values is pile.values
        is_same_data = is_read_alike and earlier is not None and data.columns.equals(earlier.assembly.pool.data.columns)
        before = earlier.assembly if earlier else None
        assembly = assemble(data, options, settled.renames, before, is_same_data, with_tips=False)

        notes, name = assembly.pool.notes, settled.settings.get("label_column")
        if assembly.brought and assembly.tolerance is None:
            notes.add(*contradictions(pile, assembly.brought, assembly.pool.groups))
        if is_doubted and any(label is not None for label in labels):
            notes.add(
                f"Nobody has said that the labels in the column {name!r} are true, so for a guarantee they count as "
                f"guesses, and are checked. If they are true, say so with --label-column {name}."
            )
        identity = pile.identity(labels)
        if earlier is not None and is_read_alike and (earlier.identity.labelled == identity.labelled).all():
            identity = earlier.identity
        identity.index  # noqa: B018  (it refuses an id column that is none)
        return Opened(settled, assembly, identity, pile)

    def _as_begun_in_format_1(self, settings: Settings) -> tuple[Pile, dict[str, Any]] | None:
        for changes in readings_of_today(self._path, settings):
            with contextlib.suppress(InputError):
                return self._pile(patched(settings, changes), None), changes
        return None
