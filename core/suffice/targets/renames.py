"""Classes that were renamed or merged, and what a label from before that means now."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from suffice.targets.base import Label
from suffice.targets.spelling import class_meant


@attrs.frozen
class Rename:
    """`id` is its event's, and `classes` are those just before it. Only the latest rename in force can be undone."""

    id: int
    old: str
    new: str
    classes: tuple[str, ...]
    undone_by: int | None = None

    @property
    def is_merge(self) -> bool:
        return self.new in self.classes

    def __str__(self) -> str:
        return f"merged {self.old!r} into {self.new!r}" if self.is_merge else f"renamed {self.old!r} to {self.new!r}"


@attrs.frozen
class Renames:
    """The file and the job's settings keep the first names, so that an undo has nothing to put back."""

    log: tuple[Rename, ...] = ()

    @property
    def in_force(self) -> list[Rename]:
        return [each for each in self.log if each.undone_by is None]

    def now(self, label: Label, said_after: int = 0) -> Label:
        """What a label has become that was given when the job's log had reached an event."""
        for each in reversed(self.log):
            if each.id <= said_after < (each.undone_by or 0) and not each.is_merge and label == each.new:
                label = each.old
        for each in self.in_force:
            if each.id > said_after and class_meant(label, each.classes) == each.old:
                label = each.new
        return label

    def typed(self, label: Label, known: Sequence[Label]) -> Label:
        """A name that is no longer a class stands for the class that it became."""
        if not self.log or class_meant(label, known) is not None:
            return label
        last = next((each for each in self.in_force[::-1] if class_meant(label, each.classes) == each.old), None)
        return label if last is None else self.now(label, last.id - 1)

    def of_matrix(self, table: Mapping[Label, Mapping[Label, float]]) -> dict[Label, dict[Label, float]]:
        """A class that was merged away takes the costs of the one that it joined."""
        names = {label: label for label in table}
        for each in self.in_force:
            stays = each.new in names.values()
            names = {
                first: each.new if name == each.old else name
                for first, name in names.items()
                if not (stays and name == each.old)
            }
        return {name: {names[other]: table[first][other] for other in names} for first, name in names.items()}

    def with_first_names(self, settings: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
        """The classes and the cost matrix as the job stores them, if the user gave them under their present names."""
        first, classes, matrix = dict(settings), settings.get("classes"), settings.get("cost_matrix")
        if self.in_force and isinstance(classes, list | tuple) and list(classes) != stored.get("classes"):
            first["classes"] = list(dict.fromkeys(self._first_names(classes).values()))
        if self.in_force and isinstance(matrix, Mapping) and matrix != stored.get("cost_matrix"):
            names = self._first_names([*matrix, *(key for row in matrix.values() for key in row)])
            first["cost_matrix"] = {
                names[true]: {names[key]: cost for key, cost in row.items()} for true, row in matrix.items()
            }
        return first

    def _first_names(self, labels: Sequence[Label]) -> dict[Label, Label]:
        names = {label: label for label in labels}
        for each in reversed(self.in_force):
            if not each.is_merge and each.old not in names.values():
                names = {label: each.old if name == each.new else name for label, name in names.items()}
        return names
