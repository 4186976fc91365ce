"""An audit's frozen labels, as a job stores them. They count only while every row is what it was then."""

from collections.abc import Callable, Sized
from typing import Any

import attrs
import numpy as np

from suffice.base.arrays import Ints
from suffice.engine.betting import AuditPlan
from suffice.engine.events import Freeze
from suffice.storage.identity import Identity
from suffice.storage.names import Names
from suffice.storage.row_ids import CURRENT, NO_ROW, IdIndex
from suffice.storage.snapshots import packed, unpacked
from suffice.storage.store import Line, Store


def stored_freeze(freeze: Freeze, classes: list[Any], identity: Identity) -> dict[str, Any]:
    assert freeze.rows is not None
    plan = freeze.plan
    return {
        "fingerprints": _fingerprints(freeze.rows, identity),
        "codes": packed(freeze.codes, _width(classes)),
        "classes": classes,
        "estimated_errors": freeze.estimated_errors,
        "plan": plan and [packed(plan.rates, "<f4"), plan.margins.tolist(), plan.weights.tolist(), plan.share],
    }


def loaded_freeze(
    event: Line,
    classes: tuple[Any, ...],
    identity: Identity,
    names: Names,
    store: Store,
    fits: Callable[[Freeze], bool],
) -> Freeze:
    """`fits` says whether the model of that time gives the rows, as they are now, much the same labels."""
    codes = unpacked(event.value["codes"], _width(classes)).astype(np.intp)
    fingerprints = event.value.get("fingerprints") or store.snapshots().get(f"audit {event.id}")
    rows = _rows_of_format_1(event, names, store) if fingerprints is None else _rows(fingerprints, identity)
    freeze = Freeze(None if rows is None else rows[: len(codes)], codes, classes, event.value["estimated_errors"])
    if stored := event.value.get("plan"):
        freeze = attrs.evolve(freeze, plan=AuditPlan(unpacked(stored[0], "<f4"), *stored[1:]))
    if fingerprints is None and rows is not None:
        if identity.id_column is not None and not fits(freeze):
            return attrs.evolve(freeze, rows=None)
        store.keep_if_possible({f"audit {event.id}": _fingerprints(rows, identity)})
    return freeze


def _width(classes: Sized) -> str:
    """Numbers have no classes, and are their own codes."""
    return "<i4" if len(classes) else "<i8"


def _fingerprints(frozen: Ints, identity: Identity) -> list[str]:
    """The frozen rows in their order, then those that had an answer."""
    rows = np.concatenate([frozen, np.setdiff1d(np.arange(len(identity.contents)), frozen)])
    return [packed(each[rows], "<u8") for each in identity.fingerprints]


def _rows(fingerprints: list[str], identity: Identity) -> Ints | None:
    for then, now in zip(fingerprints, identity.fingerprints, strict=False):
        if NO_ROW not in (rows := IdIndex(CURRENT, now).positions(unpacked(then, "<u8"))):
            return rows
    return None


def _rows_of_format_1(event: Line, names: Names, store: Store) -> Ints | None:
    """Format 1 kept the contents of answered rows only. If those are unchanged, all are watched from now on."""
    if names.former is None or names.former_index is None:
        return None
    rows = names.former_index.positions(unpacked(event.value["rows"], "<u8"))
    latest = {each.row_id or "": each for each in store.lines() if each.kind == "answer"}
    if NO_ROW in rows or any(
        names.has_changed(latest[name], row) for name, row in names.former_index.find(latest).items()
    ):
        return None
    return rows
