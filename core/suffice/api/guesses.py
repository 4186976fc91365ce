"""Checks the guesses that a user brings, and codes them as votes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.api import inputs
from suffice.base.arrays import UNKNOWN, Floats
from suffice.base.errors import InputError, listing
from suffice.base.progress import Notes
from suffice.engine.events import Answer
from suffice.engine.votes import NO_VOTES, Voter, Votes, joined
from suffice.targets.base import Label, Target, as_label
from suffice.targets.renames import Renames


@attrs.frozen(eq=False)
class Guesses:
    """`classes` are those that only the guesses name. Their codes follow the declared ones."""

    votes: Votes = NO_VOTES
    classes: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()


def checked_guesses(
    guesses: Any, confidence: Any, data: Any, target: Target, brought: Iterable[Label], renames: Renames
) -> Guesses:
    if guesses is None:
        if confidence is not None:
            raise InputError("guess_confidence needs the guesses that it belongs to. Give them too.")
        return Guesses()
    columns, notes = guess_columns("guesses", guesses, data), list[str]()
    stated = stated_confidence(confidence, data, list(columns), notes)
    code_of, votes, met = (
        {label: code for code, label in enumerate(target.declared)},
        NO_VOTES,
        classes_in(brought, target),
    )
    for name, column in columns.items():
        places, values = distinct_labels(column)
        values = [None if each is None else renames.now(each) for each in values]
        counts = np.bincount(places + 1, minlength=len(values) + 1)[1:]
        codes, aside = np.full(len(values) + 1, UNKNOWN), []  # the last serves the gaps
        target.check_together([] if target.declared else _some(values, places), len(column))
        for place in np.argsort(-counts, kind="stable"):  # the commonest spelling of a class comes first
            if (value := values[place]) is None:
                continue
            if (label := target.guess(value, list(code_of | met))) is None:
                aside.append(place)
                continue
            codes[place] = target.code(label, code_of)
        if aside:
            examples = listing((f"{values[place]!r:.60}" for place in aside), 5)
            notes.append(f"Set aside {counts[aside].sum():,} guess(es) in {name!r} that {target.misfit}: {examples}.")
        rows = np.flatnonzero(codes[places] != UNKNOWN)
        levels = _levels(stated[name])[rows] if name in stated else np.full(len(rows), np.nan)
        votes = joined(votes, Votes(rows, codes[places[rows]], np.zeros_like(rows), levels, (Voter(name, None, True),)))
        notes += [] if len(rows) else [f"{name!r} holds no usable guess."]
    return Guesses(votes if len(votes.rows) else NO_VOTES, tuple(code_of)[len(target.declared) :], tuple(notes))


def checked_votes(
    votes: pd.DataFrame | None, target: Target, met: Iterable[Label], renames: Renames, notes: Notes
) -> tuple[Answer, ...]:
    """Those that came with the data. Their spelling is forgiven as that of guesses is."""
    if votes is None:
        return ()
    places, values = distinct_labels(votes["label"])
    values = [None if each is None else renames.now(each) for each in values]
    target.check_together([] if target.declared else _some(values, places), len(votes))
    known, counts = classes_in([*target.declared, *met], target), np.bincount(places + 1, minlength=len(values) + 1)[1:]
    meant: dict[int, Label] = {}
    for place in np.argsort(-counts, kind="stable").tolist():  # the commonest spelling of a class comes first
        if (value := values[place]) is not None and (label := target.guess(value, list(known))) is not None:
            target.code(label, known)
            meant[place] = label
    if aside := [place for place, value in enumerate(values) if value is not None and place not in meant]:
        examples = listing((f"{values[place]!r:.60}" for place in aside), 5)
        notes.add(f"Set aside {counts[aside].sum():,} vote(s) that {target.misfit}: {examples}.")
    lines = zip(
        places.tolist(), *(votes[name].tolist() for name in ("row", "crowd", "member", "confidence")), strict=True
    )
    return tuple(
        Answer(row, meant[place], labeller=crowd, member=member, confidence=inputs.confidence(stated))
        for place, row, crowd, member, stated in lines
        if place in meant
    )


def classes_in(labels: Iterable[Label], target: Target) -> dict[Label, int]:
    code_of: dict[Label, int] = {}
    for label in dict.fromkeys(labels):
        target.code(label, code_of)
    return code_of


def guess_columns(what: str, given: Any, data: Any) -> dict[str, pd.Series]:
    """They must fit the data, unless that is None."""
    has_index = isinstance(given, pd.Series | pd.DataFrame)
    given = inputs.in_pandas(given)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{what} must have one entry for each row, or be a DataFrame; got {type(given).__name__}.")
    if isinstance(given, np.ndarray) and given.ndim == 2:
        given = pd.DataFrame(given).rename(columns=lambda place: f"guess {place + 1}")
    if not isinstance(given, pd.DataFrame):
        column = given if isinstance(given, pd.Series) else pd.Series(list(given), dtype=object)
        given = column.to_frame("guess" if column.name is None else str(column.name))
    if data is not None and len(given) != (n_rows := inputs.n_rows_of(inputs.checked_data(data))):
        raise InputError(f"{what} has {len(given):,} entries for {n_rows:,} rows. Use None where there is none.")
    if has_index and isinstance(data, pd.DataFrame | pd.Series) and not given.index.equals(data.index):
        raise InputError(f"The index of {what} differs from the data's. Use {what}.reindex(data.index).")
    if not given.columns.is_unique:
        raise InputError(f"{what} repeats a column name. Give each column its own name.")
    return {str(name): column for name, column in given.items()}


def stated_confidence(confidence: Any, data: Any, names: list[str], notes: list[str]) -> dict[str, pd.Series]:
    """For each column of guesses that has one: by name if the names match, or else in order."""
    stated = {} if confidence is None else guess_columns("guess_confidence", confidence, data)
    if stated.keys() <= set(names):
        return stated
    if len(stated) > len(names):
        raise InputError(f"There are {len(stated)} columns of confidence for {len(names)} of guesses. Give one each.")
    if len(stated) < len(names):
        notes.append(f"The confidence is taken to belong to the guesses in {listing(map(repr, names[: len(stated)]))}.")
    return dict(zip(names, stated.values(), strict=False))


def distinct_labels(column: pd.Series) -> tuple[np.ndarray, list[Label | None]]:
    """Each cell's place among the column's values, -1 for a gap."""
    try:
        places, values = pd.factorize(column)
    except TypeError:  # `as_label` says what is wrong with such a cell
        places, values = pd.factorize(column.map(as_label))
    labels = map(as_label, values)
    # pandas makes floats of whole numbers with gaps.
    whole = (int(each) if isinstance(each, float) and each.is_integer() else each for each in labels)
    return places, [None if isinstance(each, str) and each.strip() in ("", "?") else each for each in whole]


def _some(values: Sequence[Label | None], places: np.ndarray) -> list[Label]:
    return [values[place] for place in places[places >= 0].tolist() if values[place] is not None]


def _levels(column: pd.Series) -> Floats:
    places, values = pd.factorize(column)
    return np.array([*map(inputs.confidence, values), None], dtype=np.float64)[places]
