"""What every kind of goal provides."""

from typing import Self

import attrs

from suffice.base.options import Options
from suffice.engine.auditor import Auditor
from suffice.engine.market import Market, Offer
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Verdict


@attrs.frozen(eq=False)
class Moment:
    """`offer` is what would be bought next."""

    state: State
    auditor: Auditor
    market: Market
    offer: Offer


class Goal:
    @classmethod
    def of(cls, options: Options, setup: Setup) -> Self | None:
        """This kind of goal, if the job has it."""
        raise NotImplementedError

    def advise(self, moment: Moment) -> Verdict | None:
        """None leaves the advice to the other goals."""
        raise NotImplementedError

    def limit(self, state: State, n: int) -> int:
        """How many of `n` questions a batch may hold without overshooting."""
        return n

    def allows(self, moment: Moment) -> int:
        """How many of the offer's rows may be bought at once."""
        return len(moment.offer.rows)
