"""From what a person or a program gives now to the changes that a job stores. Each value is parsed here, once."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from suffice.api.costs import matrix_entries
from suffice.api.row_values import storable
from suffice.base.options import Options, Settings
from suffice.base.progress import remark
from suffice.storage.settled import Settled
from suffice.targets.classes import Classes
from suffice.targets.numbers import tolerance_meant

OF_THE_TARGET = ("classes", "cost_matrix", "tolerance")


def changes_of_target(given: Settings, settled: Settled, decimal: str) -> dict[str, Any]:
    """For the classes, the cost matrix and the tolerance among `given`.

    A command is often repeated as it was. So a list or a matrix that was given before changes nothing, and a new list
    leaves alone the classes that came from elsewhere.
    """
    stored, changes, now = settled.settings, dict[str, Any](), dict[str, Any]()
    before, present = stored.get("given") or {}, stored.get("classes") or []

    def named(label: Any) -> Any:
        return settled.renames.typed(label, present)

    if given.get("classes") is not None:
        now["classes"] = [storable(each) for each in Classes.of(Options(classes=given["classes"])).declared]
        if now["classes"] != before.get("classes"):
            changes["classes"] = _classes(now["classes"], before.get("classes"), present, settled) or None
    if given.get("cost_matrix") is not None:
        entries = matrix_entries(given["cost_matrix"])
        now["cost_matrix"] = [[storable(true), storable(label), _plain(cost)] for true, label, cost in entries]
        is_as_before = now["cost_matrix"] in (before.get("cost_matrix"), settled.at(0).get("cost_matrix"))
        if now["cost_matrix"] != before.get("cost_matrix") and not (is_as_before and not before.get("cost_matrix")):
            changes["cost_matrix"] = _matrix(now["cost_matrix"], named)
    # A job of format 2 may have stored a text whose meaning depends on the file.
    if (tolerance := given.get("tolerance", stored.get("tolerance"))) is not None:
        changes["tolerance"] = tolerance_meant(tolerance, decimal)
        if "tolerance" in given and "," in str(tolerance) and _is_ambiguous(tolerance):
            remark(f"Took the tolerance {tolerance} for {changes['tolerance']}. To be sure, write it with a point.")
    return changes | ({"given": now} if now else {})


def _classes(listed: list[Any], before: list[Any] | None, present: list[Any], settled: Settled) -> list[Any]:
    def present_names(labels: Iterable[Any]) -> list[Any]:
        return list(dict.fromkeys(settled.renames.typed(label, present) for label in labels))

    wanted = present_names(listed)
    if before is None and set(wanted) <= set(present) and settled.renames.log:
        return present
    dropped = {settled.renames.now(label) for label in before or ()} | set(present_names(before or ()))
    return [*wanted, *(label for label in present if label not in wanted and label not in dropped)]


def _matrix(entries: list[list[Any]], named: Any) -> list[list[Any]]:
    """A class that was merged away has the costs of the one that it joined."""
    listed = {label for entry in entries for label in entry[:2]}
    kept = {label for label in listed if named(label) == label or named(label) not in listed}
    return [[named(true), named(label), cost] for true, label, cost in entries if {true, label} <= kept]


def _is_ambiguous(tolerance: Any) -> bool:
    try:
        return tolerance_meant(tolerance, ".") != tolerance_meant(tolerance, ",")
    except ValueError:
        return True


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, numbers.Real) else value


def as_matrix(entries: Any, classes: Iterable[Any]) -> Mapping[Any, Mapping[Any, Any]] | None:
    """A stored cost matrix as a user gives it."""
    meant, matrix = {storable(label): label for label in classes}, dict[Any, dict[Any, Any]]()
    for true, label, cost in entries or ():
        matrix.setdefault(meant.get(true, true), {})[meant.get(label, label)] = cost
    return matrix or None
