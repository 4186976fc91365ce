"""Joins the data that a program passed to a job, which may have been made from the same table as a file."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.api import inputs
from suffice.api.assembly import assemble
from suffice.api.job import Job
from suffice.api.stored_journal import StoredJournal, storable
from suffice.base.errors import InputError, listing
from suffice.base.options import Options
from suffice.storage import format_1
from suffice.storage.identity import FormerIds, Identity, Images
from suffice.storage.renames import renames_at
from suffice.storage.store import Store, stored_settings
from suffice.tables.columns import KINDS_KEY, column_kinds
from suffice.tables.label_column import guess_options, label_texts
from suffice.tables.table import Reading, Table
from suffice.tables.values import typed_values

_GOALS = ("label_cost", "error_cost", "max_questions", "max_error_rate", "max_cost")


def job_on(data: Any, options: Options, path: object) -> Job:
    if path is None:
        return Job(assemble(data, options))
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"job must be the path of a file, such as 'pile.suffice'; got {type(path).__name__}.")
    stored = stored_settings(Path(path))[0]
    rows, settings = _resumed(data, attrs.asdict(options, recurse=False), stored)
    refuse_other_target(settings, stored)
    renames = renames_at(Path(path))
    settings = renames.with_first_names(settings, stored)
    assembly = assemble(rows, Options(**settings), renames)
    identity = _identity_of(data, list(assembly.brought), stored)
    with contextlib.closing(Store(Path(path))) as store:
        if settings["labellers"]:
            store.save_settings({"labellers": [attrs.asdict(each) for each in assembly.pool.roster.known.values()]})
        if not _is_of_a_file(stored):
            plain = {
                key: value for key, value in settings.items() if isinstance(value, int | float) and value is not False
            }
            guessed = [each.labeller for each in assembly.pool.guesses.voters] or stored.get("guess")
            if guessed and settings["guesses"] is None:
                assembly.pool.notes.add("This job was begun with guesses, which it does not store. Pass them again.")
            classes = [storable(each) for each in assembly.pool.target.declared] or None
            store.save_settings({**plain, "config": assembly.config, "classes": classes, "guess": guessed})
            store.save_settings({"tolerance": settings["tolerance"] and storable(settings["tolerance"])})
        journal = StoredJournal(assembly, store, identity)
        return Job(journal)


def refuse_other_target(settings: Mapping[str, Any], stored: Mapping[str, Any]) -> None:
    if stored.get("config") and not stored.get("tolerance") and settings.get("tolerance") is not None:
        raise InputError("This job labels classes, so it cannot take a tolerance. Start another job for the numbers.")


def _is_of_a_file(stored: dict[str, Any]) -> bool:
    return bool(stored.get("columns"))


def _resumed(data: Any, options: dict[str, Any], stored: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The data to learn from, and the options with the job's own settings for those that were left out."""
    options = options | {key: stored.get(key) for key in ("config", "classes", "tolerance") if options[key] is None}
    options |= {"former_labellers": stored.get("labellers") or ()}
    if not _is_of_a_file(stored):
        return data, options
    options |= {"is_open_to_all": True, "fallible": bool(stored.get("fallible")), "trust": stored.get("trust") or ()}
    table, options["decimal"] = inputs.checked_data(data), stored.get("decimal") or "."
    needed = [*stored["columns"], *filter(None, [stored.get("id_column")])]
    if missing := [repr(name) for name in needed if name not in getattr(table, "columns", ())]:
        raise InputError(
            f"This job knows its rows by the column {listing(missing)}, which the data lacks. Pass the table that "
            "it was made from as a DataFrame, or give another job."
        )
    inherited = ["cost_matrix", *(_GOALS if all(options[key] is None for key in _GOALS) else ())]
    options |= {key: stored.get(key) for key in inherited if options[key] is None}
    for key, default in (("seed", 0), ("confidence_level", 0.95)):
        options[key] = stored.get(key) or default if options[key] == default else options[key]
    priced = {key: options[key] for key in _GOALS if isinstance(options[key], str) and options[key] in table}
    options |= {key: table[name] for key, name in priced.items()}
    if options["labels"] is None and stored.get("label_column") in table:
        options["labels"] = label_texts(Table(table, "DataFrame"), stored["label_column"], options["classes"])
    guessed, stated = stored.get("guess") or [], stored.get("guess_confidence") or []
    if options["guesses"] is None and guessed and {*guessed, *stated} <= set(table.columns):
        options |= guess_options(Table(table, "DataFrame"), guessed, stated, table.index)
    rows = table[[name for name in stored["columns"] if name not in (*priced.values(), *guessed, *stated)]]
    kinds = stored.get("kinds") or {}
    rows.attrs[KINDS_KEY] = {name: kind for name, kind in kinds.items() if name in rows}
    return rows, options


def _identity_of(data: Any, brought: list[int], stored: dict[str, Any]) -> Identity:
    rows = inputs.checked_data(data)
    labelled = np.isin(np.arange(inputs.n_rows_of(rows)), brought)

    def former() -> FormerIds | None:
        with contextlib.suppress(Exception):  # what format 1 could not read has no ids of its kind
            if _is_of_a_file(stored):
                ids = format_1.ids_of_file(format_1.Read(rows.reset_index(drop=True)), {**stored, "decimal": None})
            else:
                ids = format_1.ids_of_data(rows, labelled)
            return FormerIds(*ids, np.arange(len(labelled)))
        return None

    def images() -> Images:
        frame = pd.DataFrame({"text": rows}) if isinstance(rows, list) else rows
        kinds = column_kinds(frame) if isinstance(frame, pd.DataFrame) else {}
        return {
            name: [None if pd.isna(cell) else str(cell) for cell in frame[name]]
            for name, kind in kinds.items()
            if kind == "image"
        }

    table: dict[str, Any] = {"columns": list(rows.columns)} if isinstance(rows, pd.DataFrame) else {}
    if _is_of_a_file(stored):
        reading = Reading(decimal=stored.get("decimal"), dates=stored.get("dates"))
        parsed = typed_values(Table(rows[stored["columns"]], "DataFrame"), reading).frame
        table = {"columns": stored["columns"], "id_column": stored.get("id_column"), "parsed": parsed}
    return Identity(cells=rows, labelled=labelled, former=former, images=images, **table)
