"""Small immutable values that pass between the loop and its components."""

import enum
import functools
import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs

from suffice.base.arrays import Bools, Floats, Matrix
from suffice.base.errors import listing


class Unit(enum.Enum):
    """What a utility's scores measure. A utility that declares no `unit` only ranks rows."""

    ERRORS_SAVED = "errors saved"
    """The expected fall in the number of wrong labels in the pool."""
    ERROR_RATE = "error rate"
    """The expected fall in the share of wrong labels."""


@attrs.frozen(eq=False)
class Outputs:
    """Plain classifier outputs: the simplest `Fit`.

    Attributes:
        scores: Shape `(..., rows, classes)`. Higher means more likely.
        variance: Shape `(..., rows)`, where the classifier has one.
    """

    scores: Floats
    variance: Floats | None = None


@attrs.frozen(eq=False)
class RankOne:
    """A block of futures that each differ from the present by a rank-one term.

    `scores[b, n, c] = old[n, c] + weight[b, n] * direction[b, c]`. Reading the factors is much faster
    than reading `scores`, which expands them.
    """

    old: Floats
    weight: Floats
    direction: Floats
    variance: Floats | None = None

    @functools.cached_property
    def scores(self) -> Floats:
        """The expanded outputs, of shape `(futures, rows, classes)`."""
        return self.old + self.weight[:, :, None] * self.direction[:, None, :]


def _rows(rows: Iterable[Any]) -> tuple[int, ...]:
    return tuple(map(int, rows))


@attrs.frozen
class Verdict:
    """Advice on whether to ask the next question.

    Attributes:
        stop: True if the advice is to stop.
        reason: A stable code for the rule that spoke.
        message: The advice in plain words.
        value: What the rule measured, if it measures something.
        threshold: What it compared that with.
        tests: Unlabelled rows that a rule wants to see before it lets the job stop. The loop asks about them first.
    """

    stop: bool = attrs.field(converter=bool)
    reason: str
    message: str = ""
    value: float | None = attrs.field(default=None, converter=attrs.converters.optional(float))
    threshold: float | None = attrs.field(default=None, converter=attrs.converters.optional(float))
    tests: tuple[int, ...] = attrs.field(default=(), converter=_rows, repr=False)


@attrs.frozen
class Step:
    """The next questions.

    Attributes:
        rows: Positions of the rows to label, best first.
        verdict: Advice about the first of them.
        by: The name of the labeller whom to ask. None in a loop without named labellers.
    """

    rows: list[int]
    verdict: Verdict
    by: str | None = None

    def _repr_html_(self) -> str:
        whom = "" if self.by is None else f" {self.by}"
        question = f"Ask{whom} about row {listing(self.rows, 20)}." if self.rows else "There is no row to ask about."
        return f"<p><b>{html.escape(question)}</b><br>{html.escape(self.verdict.message)}</p>"


@attrs.frozen(eq=False)
class Encoding:
    """Data as numbers.

    Attributes:
        matrix: One row of numbers for each row of data: an array or a sparse matrix.
        notes: What the user should know, such as columns that were left out.
        transform: Encodes new rows in the same way. Without it a result cannot predict new rows.
        by_position: True if the numbers come from elsewhere, and belong to the rows only by their order.
        tips: Advice that the command line gives only when it begins a job.
        unseen: For new rows in a DataFrame, each column with a value that the pool does not have: which rows have
            one, and values of the pool that might stand in for it. The more that choice matters, the less sure
            a prediction is.
    """

    matrix: Matrix
    notes: tuple[str, ...] = ()
    transform: Callable[[Any], Matrix] | None = None
    by_position: bool = False
    tips: tuple[str, ...] = ()
    unseen: Callable[[Any], Mapping[Any, tuple[Bools, Sequence[Any]]]] | None = None
