"""Who may answer, at what price, and whose answer settles a row."""

from collections.abc import Mapping

import attrs
import numpy as np

from suffice.base.arrays import Floats, Ints
from suffice.base.errors import InputError, listing, unknown

UNNAMED = ""  # whoever answers in a job that names no labellers
_IN_A_TEAM = "Say whose answers are final, under Team on the page or with --trust NAME"


@attrs.frozen
class LabellerSpec:
    """Without a `cost` of its own, a labeller has the job's label cost."""

    name: str
    cost: float | None = None
    trusted: bool = True
    repeats: int = 1


@attrs.frozen(eq=False)
class Roster:
    """`known` also has those who answered earlier. In an open roster, anyone else may answer too."""

    available: tuple[LabellerSpec, ...] = (LabellerSpec(UNNAMED),)
    known: Mapping[str, LabellerSpec] = attrs.field(factory=dict)
    trusts_strangers: bool = True
    is_open: bool = False
    label_costs: Floats | None = None  # for each row
    second_opinions: float = 0.0  # the least share of the rows with a vote that get another answer

    def terms(self, name: str) -> LabellerSpec:
        return self.known.get(name) or LabellerSpec(name, trusted=self.trusts_strangers)

    def named(self, by: object) -> LabellerSpec:
        """The labeller whom a caller means."""
        names = [each.name for each in self.available]
        if by is None and not (self.is_open or len(names) == 1):
            raise InputError(f"Say who answers, with by=. The labellers are {listing(map(repr, names))}.")
        name = names[0] if by is None else getattr(by, "name", by)
        if isinstance(name, str) and (self.is_open or name in names):
            return self.terms(name)
        if names == [UNNAMED]:
            raise InputError(f"There is no labeller {name!r}. Leave by out, or list the labellers with labellers=.")
        raise unknown("labeller", name, names)

    @property
    def has_prices(self) -> bool:
        return self.label_costs is not None or all(each.cost is not None for each in self.available)

    def prices(self, name: str, rows: Ints) -> Floats:
        """Without prices, all answers count alike."""
        if (cost := self.terms(name).cost) is not None or self.label_costs is None:
            return np.full(len(rows), cost or 1.0)
        return self.label_costs[rows]

    def price(self, name: str, row: int) -> float:
        cost = self.terms(name).cost
        return (cost or 1.0) if cost is not None or self.label_costs is None else float(self.label_costs[row])


def require_trust(roster: Roster, what: str) -> None:
    if not any(each.trusted for each in roster.available):
        remedy = _IN_A_TEAM if roster.is_open else "Add a Labeller with trusted=True"
        raise InputError(f"{what} needs a trusted labeller, since votes prove nothing. {remedy}.")
