"""Whoever answers, as a program describes them."""

import numbers
from collections.abc import Iterable
from typing import Any

import attrs

from suffice.api import inputs
from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.options import Options
from suffice.engine.roster import UNNAMED, Roster, Terms

_LONGEST_NAME = 100


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"A labeller's name must be a text of 1 to {_LONGEST_NAME} letters; got {name!r:.120}.")
    return name


@attrs.frozen
class Labeller:
    """A person, a crowd or a model that answers.

    Attributes:
        name: What `by` calls it.
        oracle: For `label`: takes a row's position, and returns a label, a `Vote`, or None for no answer.
            Or a component of the kind `oracles`, written as in a config.
        cost: The price of one answer. By default it is the label cost.
        trusted: Whether its answer settles a row. Otherwise it is a vote, and its reliability is learned.
        repeats: How often it may be asked about one row.
        batch: With this, the oracle takes a list of up to so many positions, and returns a list.
    """

    name: str
    oracle: Any = None
    cost: float | None = attrs.field(default=None, kw_only=True)
    trusted: bool = attrs.field(default=True, kw_only=True)
    repeats: int = attrs.field(default=1, kw_only=True)
    batch: int | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        of = f"of the labeller {checked_name(self.name)!r}"
        if self.cost is not None:
            inputs.amount(f"The cost {of}", self.cost)
        if self.trusted not in (True, False):
            raise InputError(f"trusted {of} must be True or False; got {self.trusted!r}.")
        inputs.whole_number(f"repeats {of}", self.repeats, 1)
        if self.batch is not None:
            inputs.whole_number(f"batch {of}", self.batch, 1)


@attrs.frozen
class Vote:
    """An answer that says more than its label.

    Attributes:
        label: The label, or None for no answer.
        by: The member of a crowd who answered, so that each one's reliability is learned.
        confidence: What they said of their chance to be right, from 0 to 1.
    """

    label: Any
    by: str | int | None = None
    confidence: float | None = attrs.field(default=None, converter=inputs.confidence)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.by, str | numbers.Integral | None):
            raise InputError(f"A vote's by must be a name or a whole number; got {self.by!r:.60}.")


def terms_of(labellers: object) -> list[Terms]:
    listed: list[Any] = list(labellers) if isinstance(labellers, Iterable) else [labellers]
    if strangers := [each for each in listed if not isinstance(each, Labeller)]:
        raise InputError(f"Each labeller must be a suffice.Labeller; got {strangers[0]!r:.60}.")
    names = [each.name for each in listed]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two labellers have the name {twice[0]!r}. Give each its own.")
    return [Terms(each.name, each.cost and float(each.cost), bool(each.trusted), int(each.repeats)) for each in listed]


def roster_of(options: Options, label_costs: Floats | None) -> Roster:
    former = [Terms(**each) for each in options.former_labellers]
    given = former if options.labellers is None and not options.is_open_to_all else terms_of(options.labellers or ())
    known = {each.name: each for each in (*former, *given)}
    trusted = [attrs.evolve(known.get(name, Terms(name)), trusted=True) for name in options.trust if options.fallible]
    known |= {each.name: each for each in trusted}
    available = [known[each.name] for each in given] or [Terms(UNNAMED, trusted=not options.fallible), *trusted]
    priced = [each.name for each in available if each.cost is not None]
    if label_costs is None and 0 < len(priced) < len(available):
        name = next(each.name for each in available if each.cost is None)
        raise InputError(
            f"The labeller {name!r} has no cost, though {priced[0]!r} has. Give it one, or give label_cost."
        )
    return Roster(tuple(available), known, not options.fallible, options.is_open_to_all and not given, label_costs)
