"""Formats 1 and 2 told people apart by the exact spelling of their names, and format 3 does not."""

import collections
import json
import sqlite3
from typing import Any

from suffice.base.names import name_key
from suffice.base.options import Settings
from suffice.storage.store import LogEntry


def told_apart(old: Settings, lines: list[LogEntry]) -> dict[str, str]:
    """New names for those who would otherwise gain another's trust, or lose a vote."""
    trust = {each["name"]: each["trusted"] for each in old.get("labellers") or ()}
    trust |= dict.fromkeys(old.get("trust") or (), True)
    rows = collections.defaultdict(set)
    spellings = collections.defaultdict(list)
    for line in (line for line in lines if line.kind == "answer"):
        rows[line.labeller].add(line.row_id)
    for name in dict.fromkeys([*trust, *rows]):
        spellings[name_key(name)].append(name)

    def is_trusted(name: str) -> bool:
        return bool(trust.get(name, not old.get("fallible")))

    return {
        name: f"{name} ({number})"
        for first, *others in spellings.values()
        for number, name in enumerate(others, 2)
        if is_trusted(name) != is_trusted(first) or (not is_trusted(name) and rows[name] & rows[first])
    }


def renamed_people(connection: sqlite3.Connection, old: Settings, lines: list[LogEntry], names: dict[str, str]) -> Any:
    """Returns the old settings under the new names."""
    for line in (line for line in lines if line.labeller in names):
        signature = json.dumps(line.signature | {"labeller": names[line.labeller]})
        connection.execute("UPDATE events SET signature = ? WHERE id = ?", (signature, line.id))
    return {
        **old,
        "labellers": [each | {"name": names.get(each["name"], each["name"])} for each in old.get("labellers") or ()],
        "trust": [names.get(name, name) for name in old.get("trust") or ()],
    }
