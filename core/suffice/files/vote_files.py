"""Applies --item-column and --by-column to a file that has one line for each vote."""

from typing import Any

import attrs
import pandas as pd

from suffice.base.errors import InputError
from suffice.base.options import Settings
from suffice.tables.label_column import guess_options, with_bare_numbers
from suffice.tables.table import Reading, Table
from suffice.tables.values import typed_values
from suffice.tables.vote_lines import VoteLines, column_of_votes, differing_columns, gathered


def items_of(table: Table, settings: Settings) -> tuple[Table, VoteLines, dict[str, Any]]:
    """The items, their votes, and the settings that follow. `settings` name columns as the table does."""
    item, by = settings["item_column"], settings.get("by_column")
    if item == by:
        raise InputError("--item-column and --by-column name the same column. Name the item's, and the voter's.")
    differing = [name for name in differing_columns(table, item) if name != by]
    guessed, label = list(settings.get("guess") or ()), settings.get("label_column")
    changes: dict[str, Any] = {}
    if label in differing:  # labels that contradict each other cannot be taken as true
        guessed, changes["label_column"] = list(dict.fromkeys([*guessed, label])), None
    changes["guess"] = guessed = guessed or [column_of_votes(differing)]
    vote_columns = [name for name in guessed if name in differing] or guessed[:1]
    if {item, by} & set(guessed):
        raise InputError("--guess must name the column with the votes, and not the item's or the voter's.")

    needed = {*guessed, *(settings.get("guess_confidence") or ()), *(settings.get("columns") or ())}
    left_out = [name for name in table.names if name in (*differing, by) and name not in needed]
    items, votes = gathered(table, item, by, vote_columns, left_out)
    # A later export may say more about an item, such as that its votes are approved, and it is still the same item.
    has_more = bool(set(items.names) - {item, label, *guessed, *(settings.get("guess_confidence") or ())})
    if "columns" not in settings and not settings.get("id_column") and items.kinds.get(item) == "id" and has_more:
        changes["id_column"] = item
    return items, votes, changes


def vote_options(votes: VoteLines, confidence: dict[str, str], reading: Reading | None) -> pd.DataFrame:
    """The option `votes`. `confidence` names a column for some of the votes', and with a `reading` they are numbers."""
    parts = []
    for name in votes.columns:
        if reading is None:
            labels: Any = guess_options(votes.lines, [name], [], pd.RangeIndex(len(votes.rows)))["guesses"]
        else:
            others = set(votes.lines.names) - {name}
            bare = with_bare_numbers(votes.lines, [name])
            labels = typed_values(bare, attrs.evolve(reading, kinds={name: "number"}), others).frame
        stated = votes.lines.texts(confidence[name]).to_numpy() if name in confidence else None
        columns = {"row": votes.rows, "crowd": name, "member": pd.Series(votes.voters, dtype=object)}
        parts.append(pd.DataFrame({**columns, "label": labels[name], "confidence": stated}))
    return pd.concat(parts, ignore_index=True)
