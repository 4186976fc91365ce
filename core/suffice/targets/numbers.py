"""A label is a number, and is wrong when it is off by more than a tolerance."""

import contextlib
import decimal
import numbers
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import Bools, Floats, as_codes, as_numbers
from suffice.base.errors import InputError
from suffice.base.options import Options
from suffice.base.written_numbers import GAPS, parse_number
from suffice.targets.base import Fate, Label, TargetName

_LARGEST = 1e100  # the square of anything larger might overflow
_ROUNDING = 1 + 1e-9  # 0.3 is within 0.1 of 0.2
_KEPT_DIGITS = 2  # of a prediction, beyond the first of the tolerance


@attrs.frozen
class Numbers:
    amount: float
    is_relative: bool
    decimal: str = "."
    name: ClassVar[TargetName] = "numbers"
    misfit: ClassVar[str] = "are no finite number"
    declared: ClassVar[tuple[Label, ...]] = ()

    @classmethod
    def of(cls, options: Options) -> Self | None:
        if (given := options.tolerance) is None:
            return None
        if options.classes is not None or options.cost_matrix is not None:
            other = "classes" if options.classes is not None else "a cost matrix"
            raise InputError(f"A tolerance is for numbers, so it cannot go with {other}. Leave one of them out.")
        meant = tolerance_meant(given, options.decimal)
        is_relative = isinstance(meant, str)
        return cls(float(str(meant).removesuffix("%")) / (100 if is_relative else 1), is_relative, options.decimal)

    @property
    def tolerance_text(self) -> str:
        return f"{self.show(100 * self.amount)}%" if self.is_relative else self.show(self.amount)

    def parse(self, text: str, met: Collection[Label], insist: bool = False) -> Label:
        return self.check(text, ())

    def reply(self, label: Label, known: Sequence[Label]) -> tuple[Label | None, Fate]:
        value = self.guess(label, known)
        return value, "set aside" if value is None else "taken"

    def guess(self, label: Label, known: Sequence[Label]) -> float | None:
        value = parse_number(label, self.decimal) if isinstance(label, str) else label
        with contextlib.suppress(OverflowError):
            if isinstance(value, numbers.Real | decimal.Decimal) and not isinstance(value, bool):
                return float(value) + 0.0 if abs(float(value)) < _LARGEST else None
        return None

    def check(self, label: Label, known: Sequence[Label]) -> float:
        if (value := self.guess(label, known)) is None:
            raise InputError(f"{label!r:.60} is not a finite number. Give a value such as 12{self.decimal}5.")
        return value

    def brought(self, label: Label) -> Label | None:
        return None if isinstance(label, str) and label.strip().lower() in GAPS else self.check(label, ())

    def check_together(self, labels: Sequence[Label], n_rows: int) -> None:
        """Any numbers go together."""

    def notes(self, known: Sequence[Label], n_labels: int) -> list[str]:
        return []

    def show(self, label: Label) -> str:
        return f"{label:.15g}".replace(".", self.decimal)

    def choices(self, known: Sequence[Label]) -> list[str]:
        return []

    def code(self, label: Label, code_of: dict[Label, int]) -> int:
        return int(as_codes(np.array(label, dtype=np.float64)))

    def column(self, codes: NDArray[Any], known: Sequence[Label]) -> Floats:
        return as_numbers(codes)

    def differ(self, truths: NDArray[Any], labels: NDArray[Any]) -> Bools:
        truths, labels = np.asarray(truths, dtype=np.float64), np.asarray(labels, dtype=np.float64)
        return np.asarray(~(np.abs(labels - truths) <= self.tolerance(truths) * _ROUNDING))

    def tolerance(self, truths: Floats) -> Floats:
        return self.amount * (np.abs(truths) if self.is_relative else np.ones_like(truths))

    def right_for(self, labels: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest true value for which each label is right."""
        if not self.is_relative:
            return labels - self.amount, labels + self.amount
        ends = labels / (1 + self.amount), labels / (1 - self.amount)
        return np.minimum(*ends), np.maximum(*ends)

    def rounded(self, values: Floats) -> Floats:
        """Without the digits that are far finer than the tolerance."""
        places = _KEPT_DIGITS - np.floor(np.log10(np.maximum(np.nan_to_num(self.tolerance(values)), 1e-100)))
        rounded = np.empty_like(values)
        for digits in range(int(places.min(initial=0)), int(places.max(initial=0)) + 1):
            rounded[places == digits] = values[places == digits].round(digits)
        return rounded


def tolerance_meant(given: Any, decimal_sign: str) -> float | str:
    """An amount, or a share such as "2.5%", which reads the same whatever the file's decimal sign."""
    sign = decimal_sign if "," in str(given) else "."
    amount = Numbers(1, False, sign).guess(given, ())
    if amount is None or amount <= 0:
        raise InputError(f"The tolerance must be above 0, such as 2.5 or 5%; got {given!r:.60}.")
    if "%" not in str(given):
        return amount
    if amount >= 1:
        raise InputError(f"A relative tolerance must be below 100%; got {given!r}.")
    return f"{100 * amount:.15g}%"
