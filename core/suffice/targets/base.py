"""What every kind of target provides, and what can be a label at all."""

import inspect
from collections.abc import AsyncIterator, Collection, Hashable, Iterator, Sequence
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.base.arrays import Bools
from suffice.base.errors import InputError
from suffice.base.options import Options

Label: TypeAlias = Hashable
TargetName: TypeAlias = Literal["classes", "numbers"]
Fate: TypeAlias = Literal["taken", "matched", "set aside", "new"]


class DoubtfulLabel(InputError):
    """A text that can be a label, if the person insists."""


class Target(Protocol):
    """`known` is always the classes that the job has met: those declared, then the others."""

    @property
    def name(self) -> TargetName: ...

    @property
    def misfit(self) -> str:
        """Ends the phrase "replies that"."""

    @property
    def declared(self) -> tuple[Label, ...]: ...

    @classmethod
    def of(cls, options: Options) -> Self | None:
        """This kind of target, if the options ask for it."""

    def parse(self, text: str, met: Sequence[Label], insist: bool = False) -> Label:
        """What a person typed. `met` are the classes."""

    def reply(self, label: Label, known: Sequence[Label]) -> tuple[Label | None, Fate]:
        """What a program replied, which nobody can be asked about."""

    def guess(self, label: Label, known: Sequence[Label]) -> Label | None:
        """What a guess stands for. None sets it aside."""

    def check(self, label: Label, known: Sequence[Label]) -> Label:
        """One label as it is stored, unless it must be refused."""

    def brought(self, label: Label) -> Label | None:
        """What an entry among the starting labels stands for. None is a gap."""

    def check_together(self, labels: Sequence[Label], n_rows: int) -> None:
        """Refuse many labels, such as a column, that are of another kind."""

    def notes(self, known: Sequence[Label], n_labels: int) -> list[str]:
        """On labels that were taken, and may still be mistakes."""

    def show(self, label: Label) -> str: ...

    def choices(self, known: Sequence[Label]) -> list[str]:
        """What a person can pick from, on keys, buttons and drop-downs."""

    def code(self, label: Label, code_of: dict[Label, int]) -> int:
        """The engine's whole number for a label. A class is entered in `code_of` if it is new."""

    def column(self, codes: NDArray[Any], known: Sequence[Label]) -> NDArray[Any]:
        """The user's labels for the engine's codes."""

    def differ(self, truths: NDArray[Any], labels: NDArray[Any]) -> Bools:
        """Where a label counts as wrong."""


def as_label(value: object) -> Label | None:
    """A plain Python value, or None where it is missing."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, str | int):
        return value
    if inspect.isawaitable(value):
        getattr(value, "close", lambda: None)()  # or Python adds a warning of its own
        raise InputError(
            "A label cannot be a coroutine. For an async oracle, write lambda row: asyncio.run(oracle(row)), or "
            "drive a Loop by ask and tell."
        )
    if isinstance(value, Collection) and not isinstance(value, bytes):
        raise InputError(
            f"A label must be one class, but got a {type(value).__name__}: multi-label targets are not "
            "supported. Give each row one class, or run one job for each tag."
        )
    if value is None or pd.isna(value):
        return None
    if (
        not isinstance(value, Hashable)
        or isinstance(value, Iterator | AsyncIterator | BaseException)
        or inspect.isroutine(value)
    ):
        raise InputError(f"A {type(value).__name__} cannot be a label. Give a text or a whole number, or None.")
    return value
