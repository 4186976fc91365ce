"""Whoever answers, as a program describes them."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from suffice.base import checks
from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.names import name_key, spelt_as
from suffice.base.options import Options, Settings
from suffice.engine.roster import UNNAMED, LabellerSpec, Roster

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
            By default it does, unless a stored job says otherwise.
        repeats: How often it may be asked about one row.
        batch: With this, the oracle takes a list of up to so many positions, and returns a list.
    """

    name: str
    oracle: Any = None
    cost: float | None = attrs.field(default=None, kw_only=True)
    _trusted: bool | None = attrs.field(default=None, kw_only=True)
    repeats: int = attrs.field(default=1, kw_only=True)
    batch: int | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        of = f"of the labeller {checked_name(self.name)!r}"
        if self.cost is not None:
            checks.amount(f"The cost {of}", self.cost)
        if self._trusted not in (True, False, None):
            raise InputError(f"trusted {of} must be True or False; got {self._trusted!r}.")
        checks.whole_number(f"repeats {of}", self.repeats, 1)
        if self.batch is not None:
            checks.whole_number(f"batch {of}", self.batch, 1)

    @property
    def trusted(self) -> bool:
        return self._trusted is None or bool(self._trusted)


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
    confidence: float | None = attrs.field(default=None, converter=checks.confidence)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.by, str | numbers.Integral | None):
            raise InputError(f"A vote's by must be a name or a whole number; got {self.by!r:.60}.")


def as_vote(reply: object) -> Vote:
    return reply if isinstance(reply, Vote) else Vote(reply)


def listed_labellers(labellers: object) -> list[Labeller]:
    listed: list[Any] = list(labellers) if isinstance(labellers, Iterable) else [labellers]
    if strangers := [each for each in listed if not isinstance(each, Labeller)]:
        raise InputError(f"Each labeller must be a suffice.Labeller; got {strangers[0]!r:.60}.")
    keys = [name_key(each.name) for each in listed]
    if twice := [each.name for each, key in zip(listed, keys, strict=True) if keys.count(key) > 1]:
        raise InputError(f"Two labellers have the name {twice[0]!r}. Give each its own.")
    return listed


def labeller_changes(labellers: Sequence[Labeller], stored: Settings) -> dict[str, Any]:
    """Trust changes only where the program says so. Stored prices fill in if that gives everyone a price."""
    known = stored.get("terms") or {}
    terms = dict[str, Any]()
    trust = dict[str, bool]()
    costs = [each.cost or known.get(spelt_as(each.name, known), {}).get("cost") for each in labellers]
    if not all(costs):
        costs = [each.cost for each in labellers]
    for each, cost in zip(labellers, costs, strict=True):
        terms[each.name] = {"cost": cost and float(cost), "repeats": int(each.repeats)}
        if each._trusted is not None:
            trust[each.name] = each.trusted
    return {name: entries for name, entries in (("terms", terms), ("trust", trust)) if entries}


def roster_of(options: Options, label_costs: Floats | None) -> Roster:
    """A job on a file is open to anyone. In another, those may answer whom the program brings, or brought earlier."""
    listed = listed_labellers(() if options.labellers is None else options.labellers)
    said = labeller_changes(listed, {})
    trust = {name_key(name): is_so for name, is_so in {**said.get("trust", {}), **(options.trust or {})}.items()}
    terms = {name_key(name): each for name, each in {**said.get("terms", {}), **(options.terms or {})}.items()}
    known: dict[str, LabellerSpec] = {}
    for name in (*(each.name for each in listed), *(options.terms or ()), *(options.trust or ())):
        key = name_key(name)
        if spelt_as(name, known) not in known:
            known[name] = LabellerSpec(name, trusted=trust.get(key, not options.fallible), **terms.get(key, {}))
    is_open = bool(options.columns) and not listed
    names = list(known) if options.labellers is None and not is_open else [each.name for each in listed]
    named = [each for each in known.values() if each.trusted and options.fallible]
    available = [known[name] for name in names] or [LabellerSpec(UNNAMED, trusted=not options.fallible), *named]
    priced = [each.name for each in available if each.cost is not None]
    if label_costs is None and 0 < len(priced) < len(available):
        name = next(each.name for each in available if each.cost is None)
        raise InputError(
            f"The labeller {name!r} has no cost, though {priced[0]!r} has. Give it one, or give label_cost."
        )
    return Roster(tuple(available), known, not options.fallible, is_open, label_costs, options.second_opinions)
