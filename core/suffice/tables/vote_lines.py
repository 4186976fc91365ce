"""Files with one line for each vote, as crowd platforms and annotation tools export them."""

import re
from collections.abc import Collection, Sequence

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Bools, Ints
from suffice.base.errors import InputError, listing
from suffice.base.names import name_key
from suffice.tables.columns import column_kinds
from suffice.tables.label_column import LABEL
from suffice.tables.sheets import annotator_name
from suffice.tables.table import Table

_VOTER = re.compile(
    r"(?i)(?<![a-z])(worker|annotator|rater|coder|judge|labell?er|reviewer|voter|grader|assessor|contributor|turker|by)"
    r"(?:id|name|s)?(?![a-z])"
)
_ANSWER = re.compile(r"(?i)(?<![a-z])(label|answer|vote|choice|response|rating|judge?ment)(?![a-z])")
_MOST_ROWS_TRIED = 200_000
_MOST_COLUMNS_TRIED = 60
_FEWEST_ITEMS = 4
_FEWEST_VOTES_EACH = 1.2
_NEARLY_ALL = 0.95
_SAMPLE = 2_000
_FEWEST_SPACES = 4  # in a text; a class has fewer


@attrs.frozen(eq=False)
class VoteLines:
    """`lines` are those that count. Each has its item's place in `rows`, and who gave it in `voters`."""

    lines: Table
    rows: Ints
    voters: list[str | None]
    columns: list[str]  # that hold the votes


def differing_columns(table: Table, item: str) -> list[str]:
    """Those that differ between the lines of an item, and so are about the vote."""
    items = _codes(table, item)
    differing = {name: _differs(items, _codes(table, name)) for name in table.names}
    return [name for name, differs in differing.items() if differs.any() and not _is_retyped(table, name, differs)]


def column_of_votes(candidates: Sequence[str]) -> str:
    """For a user who has named none."""
    named = [name for name in candidates if _ANSWER.search(name)] or candidates
    if len(named) != 1:
        choices = f" The lines of an item differ in {listing(map(repr, candidates))}." if candidates else ""
        raise InputError(f"Name the column that holds the votes, with --guess COLUMN.{choices}")
    return named[0]


def gathered(
    table: Table, item: str, by: str | None, vote_columns: list[str], left_out: Collection[str]
) -> tuple[Table, VoteLines]:
    """One row for each item, where its first line stands. A column of votes then tells who said what."""
    items = table.texts(item).str.strip()
    if (items == "").any():
        raise InputError(
            f"Row {(items == '').idxmax()} has nothing in the column {item!r}. Name its item, or remove it."
        )
    rows = pd.factorize(items)[0]
    voters = _voters(table, by)
    counts, notes = _counting(table, rows, voters)
    lines = attrs.evolve(table, cells=table.cells[counts])
    votes = VoteLines(lines, rows[counts], voters[counts].tolist(), vote_columns)

    firsts = np.unique(rows, return_index=True)[1]
    kept = [name for name in table.names if name not in left_out]
    cells = table.cells[kept].iloc[firsts]
    cells = cells.assign(**{name: _who_said_what(votes, name, len(cells)) for name in vote_columns})
    notes.insert(0, f"Read {len(table.cells):,} lines as the votes on {len(cells):,} items.")
    if others := [repr(name) for name in left_out if name != by]:
        notes.append(f"Left out {listing(others)}, which differ(s) between the votes on one item.")
    originals = dict(zip(table.names, table.original_names or table.names, strict=True))
    kinds = {name: kind for name, kind in table.kinds.items() if name in kept} | dict.fromkeys(vote_columns, "ignored")
    if not _is_content(items.iloc[firsts]):
        kinds.setdefault(item, "id")
    stored = {name: column.iloc[firsts] for name, column in table.stored.items() if name in set(kept) - {*vote_columns}}
    changes = {"kinds": kinds, "stored": stored, "original_names": tuple(originals[name] for name in kept)}
    return attrs.evolve(table, cells=cells, notes=(*table.notes, *notes), references=(), **changes), votes  # type: ignore[arg-type]


def note_on_vote_lines(table: Table, answers: Sequence[str]) -> list[str]:
    """If the file looks like one. `answers` are the columns of labels or guesses that the user has named."""
    if len(table.cells) > _MOST_ROWS_TRIED or len(table.names) > _MOST_COLUMNS_TRIED or LABEL in table.names:
        return []
    named = [name for name in table.names if _VOTER.search(name) and name not in answers]
    if not named and not answers:
        return []
    codes = {name: _codes(table, name) for name in table.names if table.kinds.get(name) != "vector"}
    sizes = {name: int(each.max()) + 1 for name, each in codes.items()}
    items = [name for name in codes if _FEWEST_ITEMS <= sizes[name] <= len(table.cells) / _FEWEST_VOTES_EACH]
    for item in (name for name in items if name not in (*named, *answers)):
        if not named and not _is_content(table.texts(item).iloc[:_SAMPLE].drop_duplicates()):
            continue  # without a telling name, only a text or an image that recurs is evidence enough
        if not named and all(_follows(codes[item], codes[name]) for name in answers):
            continue
        for by in named or sorted(codes.keys() - {item, *answers}, key=lambda name: (sizes[name], name)):
            n_pairs = len(np.unique(codes[item] * sizes[by] + codes[by]))
            is_voter = n_pairs >= _NEARLY_ALL * len(table.cells) and sizes[by] <= len(table.cells) / 2
            if is_voter and (len(codes) <= 4 or _has_more_about(item, codes, table)):
                return [
                    f"This file seems to have one line for each vote: {len(table.cells):,} lines on {sizes[item]:,} "
                    "items. As it is, every line counts as a row of its own. To join the votes, start a new job with "
                    f"--item-column {_quoted(item)} --by-column {_quoted(by)}."
                ]
    return []


def _is_retyped(table: Table, name: str, differs: Bools) -> bool:
    """A text that differs on a few lines is still the item's."""
    texts = table.texts(name).iloc[:_SAMPLE]
    distinct = texts.drop_duplicates()
    is_long = distinct.str.count(" ").mean() >= _FEWEST_SPACES and (texts != "").mean() > _NEARLY_ALL
    return bool(differs.mean() < 1 - _NEARLY_ALL and is_long and not _ANSWER.search(name))


def _has_more_about(item: str, codes: dict[str, Ints], table: Table) -> bool:
    """Two columns may pair up by chance. An item is a text or an image, or other columns go with it."""
    others = (each for name, each in codes.items() if name != item and each.max() > 0)
    is_described = any(_follows(codes[item], each) for each in others)
    return is_described or _is_content(table.texts(item).iloc[:_SAMPLE].drop_duplicates())


def _voters(table: Table, by: str | None) -> np.ndarray:
    if by is None:
        return np.full(len(table.cells), None)
    codes, names = pd.factorize(table.texts(by).str.strip())
    spellings: dict[str, str] = {}
    meant = [spellings.setdefault(name_key(name), annotator_name(name)) or None for name in names]
    return np.array(meant, dtype=object)[codes]


def _counting(table: Table, rows: Ints, voters: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Which lines count, and notes on the others."""
    counts = np.ones(len(rows), dtype=bool)
    notes = []
    if "AssignmentStatus" in table.names:  # Mechanical Turk
        counts &= (table.texts("AssignmentStatus").str.strip() != "Rejected").to_numpy(dtype=bool)
        notes += [] if counts.all() else [f"Left out {(~counts).sum():,} vote(s) that were rejected."]
    pairs = pd.DataFrame({"row": rows, "voter": voters})[counts].dropna()
    if len(earlier := pairs.index[pairs.duplicated(keep="last")]):
        counts[earlier] = False
        notes.append(f"Left out {len(earlier):,} vote(s) whose voter has a later line on the same item.")
    return counts, notes


def _who_said_what(votes: VoteLines, name: str, n_rows: int) -> list[str]:
    said: list[list[str]] = [[] for _ in range(n_rows)]
    for row, voter, text in zip(votes.rows.tolist(), votes.voters, votes.lines.texts(name).tolist(), strict=True):
        if text.strip():
            said[row].append(f"{voter}: {text}" if voter else text)
    return ["; ".join(each) for each in said]


def _is_content(distinct: pd.Series) -> bool:
    """Whether the cells are the items themselves, and not names for them."""
    return column_kinds(distinct.to_frame("items"))["items"] in ("text", "image")


def _codes(table: Table, name: str) -> Ints:
    return np.asarray(pd.factorize(table.texts(name).str.strip())[0], dtype=np.intp)


def _follows(items: Ints, codes: Ints) -> bool:
    """Whether all the lines of each item have the same code."""
    return not _differs(items, codes).any()


def _differs(items: Ints, codes: Ints) -> Bools:
    """For each line, whether its code is another than that of its item's last line."""
    last = np.empty(items.max() + 1, dtype=np.intp)
    last[items] = codes
    return np.asarray(last[items] != codes)


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name) else f'"{name}"'
