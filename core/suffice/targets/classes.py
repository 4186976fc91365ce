"""A label is one of some classes."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import Bools
from suffice.base.errors import InputError, listing, unknown
from suffice.base.options import Options
from suffice.targets.base import DoubtfulLabel, Fate, Label, TargetName, as_label
from suffice.targets.spelling import class_meant, doubt_about, is_chatter, notes_on

_MANY_CLASSES = 20
_CONTINUOUS = "to label numbers, give a tolerance (--tolerance), or else declare the classes if they are classes"


@attrs.frozen
class Classes:
    declared: tuple[Label, ...] = ()
    has_cost_matrix: bool = False
    name: ClassVar[TargetName] = "classes"
    misfit: ClassVar[str] = "name no class"

    @classmethod
    def of(cls, options: Options) -> Self:
        classes = () if options.classes is None else options.classes
        if isinstance(classes, str) or not isinstance(classes, Iterable):
            raise InputError(f"classes must be a list of the class values, such as ['cat', 'dog']; got {classes!r}.")
        declared = [_writable(as_label(each)) for each in classes]
        if None in declared or len(set(declared)) < len(declared):
            raise InputError(f"classes must be distinct and not missing; got {listing(declared)}.")
        in_order = sorted(declared, key=repr) if isinstance(classes, set | frozenset) else declared
        return cls(tuple(in_order), options.cost_matrix is not None)

    def parse(self, text: str, met: Sequence[Label], insist: bool = False) -> Label:
        if (meant := class_meant(text, met)) is not None:
            return meant
        doubt = f"That is no class. {unknown('class', text, met)}" if self.declared else doubt_about(text, met)
        if doubt and not insist:
            raise DoubtfulLabel(doubt)
        return text

    def reply(self, label: Label, known: Sequence[Label]) -> tuple[Label | None, Fate]:
        if label in (self.declared or known):
            return label, "taken"
        if (meant := class_meant(label, self.declared)) is not None:
            return meant, "matched"
        if isinstance(label, str) and (not label.strip() or (self.declared and is_chatter(label, known))):
            return None, "set aside"
        return label, "new" if self.declared else "taken"

    def guess(self, label: Label, known: Sequence[Label]) -> Label | None:
        meant = class_meant(label, self.declared or known)
        if meant is not None or self.declared:
            return meant
        return None if isinstance(label, str) and is_chatter(label, known) else label

    def check(self, label: Label, known: Sequence[Label]) -> Label:
        if label not in known:
            _check_new(label)
            if self.has_cost_matrix:
                raise InputError(f"The cost matrix has no class {label!r}. Add a row and a column for it.")
        return label

    def brought(self, label: Label) -> Label | None:
        return label if label in self.declared or str(label).strip() else None

    def check_together(self, labels: Sequence[Label], n_rows: int) -> None:
        undeclared = [label for label in labels if label not in self.declared]
        distinct = list(dict.fromkeys(undeclared))
        for label in distinct:
            _check_new(label)
        if _look_like_amounts(distinct, len(undeclared)):
            raise InputError(f"The labels look continuous ({len(distinct):,} different numbers): {_CONTINUOUS}.")
        if len(distinct) > max(_MANY_CLASSES, n_rows / 2):
            raise InputError(
                f"The labels have {len(distinct):,} different values in {n_rows:,} rows, so they look like "
                "identifiers or free text. Choose the column that holds classes, or declare the classes."
            )
        if example := _tag_list(distinct):
            raise InputError(
                f"Labels such as {example!r} look like lists of tags: multi-label targets are not supported. "
                "Run one job for each tag, or declare the classes if each combination is one class."
            )

    def notes(self, known: Sequence[Label], n_labels: int) -> list[str]:
        found = [label for label in known if label not in self.declared]
        amounts = f"The {len(found):,} different answers look like amounts, and each counts as a class."
        amounts += " To label numbers, start a job with a tolerance (--tolerance)."
        return [*notes_on(known), *([amounts] if _look_like_amounts(found, n_labels) else [])] if found else []

    def show(self, label: Label) -> str:
        return str(label)

    def choices(self, known: Sequence[Label]) -> list[str]:
        return list(map(self.show, known))

    def code(self, label: Label, code_of: dict[Label, int]) -> int:
        return code_of.setdefault(label, len(code_of))

    def column(self, codes: NDArray[Any], known: Sequence[Label]) -> NDArray[Any]:
        """In a numeric array only if that changes none of the classes."""
        if len({type(label) for label in known}) == 1 and isinstance(known[0], int | float):
            return np.asarray(np.array(known)[codes])
        classes = np.full(len(known) + 1, None, dtype=object)  # the last serves code -1
        classes[:-1] = known
        return np.asarray(classes[codes])

    def differ(self, truths: NDArray[Any], labels: NDArray[Any]) -> Bools:
        return np.asarray(truths != labels)


def _check_new(label: Label) -> None:
    if isinstance(_writable(label), str) and not str(label).strip():
        raise InputError("A label cannot be blank. Skip the row, or put the blank in classes if it is one.")
    if isinstance(label, float) and not label.is_integer():
        raise InputError(f"The label {label!r} looks like a continuous value: {_CONTINUOUS}.")


def _writable(label: Label) -> Label:
    if isinstance(label, str) and re.search("[\ud800-\udfff]", label):
        raise InputError(f"The label {label!a} is not valid UTF-8. Check the terminal's encoding, and type it again.")
    return label


def _look_like_amounts(classes: Collection[Label], n_labels: int) -> bool:
    numbers = _numbers(list(classes))
    return bool(numbers) and _look_measured(numbers, n_labels)


def _numbers(labels: list[Label]) -> list[float]:
    try:
        return [float(re.sub(r"[$€£¥%\s]|,(?=\d{3}\.)", "", str(label)).replace(",", ".")) for label in labels]
    except ValueError:
        return []


def _look_measured(numbers: list[float], n_known: int) -> bool:
    if not all(number.is_integer() for number in numbers):
        return len(numbers) > min(_MANY_CLASSES, max(5, n_known / 2))
    # Class codes are packed closely and recur; counts and prices are spread out and mostly do not.
    spread_out = max(numbers) - min(numbers) > 3 * len(numbers)
    return spread_out and len(numbers) > max(_MANY_CLASSES, n_known / 10)


def _tag_list(labels: list[Label]) -> str | None:
    """A label that joins two or more other labels, if there is one."""
    tags = {
        label: [part.strip(" '\"") for part in re.split(r"[;,|]", label.strip("[](){}"))]
        for label in labels
        if isinstance(label, str)
    }
    alone = {parts[0] for parts in tags.values() if len(parts) == 1}
    joined = (label for label, parts in tags.items() if len(parts) > 1 and alone.issuperset(parts))
    return None if _numbers(labels) else next(joined, None)
