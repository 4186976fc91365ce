"""What can go wrong between a file and its job without either being unreadable."""

import contextlib
import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from suffice import Encoding
from suffice.base.errors import InputError, listing
from suffice.base.written_numbers import GAPS
from suffice.files.pile import Pile
from suffice.storage.database import StorageError
from suffice.storage.store import Store


def check_order(pile: Pile, encoding: Encoding, ids: np.ndarray, store: Store) -> None:
    """Features that are matched to rows by position would silently go wrong if only the rows were re-sorted."""
    if not encoding.by_position:
        return
    before = store.notice("order")
    now = [hashlib.blake2b(each.tobytes(), digest_size=8).hexdigest() for each in (encoding.matrix, ids, np.sort(ids))]
    if before is not None and before[0] == now[0] and before[1] != now[1] and before[2] == now[2]:
        raise InputError(f"The rows of {pile.path} are in a new order and their vectors are not. Sort both alike.")
    with contextlib.suppress(StorageError):
        store.put_notice("order", now)


def refuse_gaps_as_class(pile: Pile, labels: Sequence[str | None]) -> None:
    doubtful = [label for label in dict.fromkeys(labels) if isinstance(label, str) and label.strip().lower() in GAPS]
    if doubtful and None not in labels and not pile.settings.get("classes"):
        raise InputError(
            f"In the column {pile.settings['label_column']!r}, {doubtful[0]!r} may be a class or mark a missing "
            "label. Name the real classes with --classes."
        )


def contradictions(pile: Pile, brought: Mapping[int, object], copy_groups: np.ndarray) -> list[str]:
    labels = pd.Series(brought, dtype=object)
    clashing = labels[labels.groupby(copy_groups[labels.index]).transform("nunique") > 1]
    if clashing.empty:
        return []
    rows = listing(pile.table.cells.index[clashing.index])
    return [f"Identical rows have different starting labels: rows {rows}. All are kept; check them."]
