"""All that can happen in a job. `seat` says where: in a terminal, a tab or a sheet, or None for a program."""

from typing import TypeAlias

import attrs

from suffice.base.arrays import Ints
from suffice.engine.betting import AuditPlan
from suffice.engine.roster import UNNAMED
from suffice.targets.base import Label


@attrs.frozen
class Answer:
    """What someone said about a row.

    A trusted answer corrects any earlier trusted one on the row. A vote corrects its labeller's vote of that `turn`.
    """

    row: int
    label: Label
    seat: str | None = None
    labeller: str = UNNAMED
    member: str | None = None
    confidence: float | None = None
    turn: int = 0
    is_prompted: bool = False  # a label was suggested, so the answer was not blind
    is_picked: bool = False  # the person chose the row
    is_confirmed: bool = False  # the person was asked whether the number had slipped, and kept it
    price: float | None = None  # at that time; None stands for today's
    named_at: int | None = None  # only on the way into a log: the label is a name from that earlier event
    was_merged: bool = False  # its class then stood for two, which have been parted since


@attrs.frozen
class Skip:
    row: int
    seat: str | None = None
    labeller: str = UNNAMED
    is_final: bool = False  # an audit does not ask again


@attrs.frozen(eq=False)
class Freeze:
    """The start of an audit: the rows without an answer in random order, and the label predicted for each.

    `rows` is None if a premise of the proof no longer holds, and `lapse` then says which.
    """

    rows: Ints | None
    codes: Ints
    classes: tuple[Label, ...]
    estimated_errors: float
    plan: AuditPlan | None = None  # with its rates in the order of `rows`; without one, all rows were as likely
    lapse: str | None = None
    merged_errors: frozenset[int] = frozenset()  # rows that were found wrong before a merge made them right


@attrs.frozen
class SampleSize:
    """How many rows the latest audit asks about. Until one is set, it goes on for as long as that helps."""

    size: int


@attrs.frozen
class AuditEnd:
    """The latest audit asks no more, also if rows of its sample are still out."""


Event: TypeAlias = Answer | Skip | Freeze | SampleSize | AuditEnd
