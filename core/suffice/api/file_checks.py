"""What can go wrong between a file and its job without either being unreadable."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from suffice.api.loop import Loop
from suffice.api.source import Source
from suffice.engine.errors import InputError, listing
from suffice.job.identity import Identity
from suffice.tables.numbers import GAPS


def checked_order(source: Source, loop: Loop, identity: Identity, before: list[str] | None) -> list[str] | None:
    """Features that are matched to rows by position would silently go wrong if only the rows were re-sorted."""
    if not loop._encoding.by_position:
        return None
    features, ids = loop._encoding.matrix, identity.index.numbers
    now = [hashlib.blake2b(each.tobytes(), digest_size=8).hexdigest() for each in (features, ids, np.sort(ids))]
    if before is not None and before[0] == now[0] and before[1] != now[1] and before[2] == now[2]:
        raise InputError(f"The rows of {source.path} are in a new order and their vectors are not. Sort both alike.")
    return now


def refuse_gaps_as_class(source: Source, labels: Sequence[str | None]) -> None:
    doubtful = [label for label in dict.fromkeys(labels) if label is not None and label.strip().lower() in GAPS]
    if doubtful and None not in labels and not source.settings.get("classes"):
        raise InputError(
            f"In the column {source.settings['label_column']!r}, {doubtful[0]!r} may be a class or mark a missing "
            "label. Name the real classes with --classes."
        )


def contradictions(source: Source, loop: Loop) -> list[str]:
    given = pd.Series(loop._engine.history.given, dtype=object)
    if given.empty:
        return []
    groups = loop._engine.pool.groups[given.index]
    clashing = given[given.groupby(groups).transform("nunique") > 1]
    if clashing.empty:
        return []
    rows = listing(source.table.cells.index[clashing.index])
    return [f"Identical rows have different starting labels: rows {rows}. All are kept; check them."]
