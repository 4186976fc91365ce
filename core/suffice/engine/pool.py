"""What stays the same through a loop, and the caches that the loop keeps for its components."""

from __future__ import annotations

import functools
from collections.abc import Hashable, MutableMapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from suffice.engine.arrays import Floats, Ints, Matrix, read_only
from suffice.engine.copies import copy_groups
from suffice.engine.costs import Costs, CostTable
from suffice.engine.setup import Setup
from suffice.engine.telling import remark

if TYPE_CHECKING:
    from suffice.engine.state import State

_RECENT_STATES = 3


@attrs.define(eq=False)
class Pool:
    features: Matrix
    data: Any
    setup: Setup
    seed: int = 0
    costs: Costs = attrs.field(factory=Costs)
    cost_table: CostTable | None = None
    notes: list[str] = attrs.field(factory=list)
    shared: dict[Hashable, Any] = attrs.field(factory=dict)
    kept: MutableMapping[str, Floats] = attrs.field(factory=dict)
    recent: dict[bytes, State] = attrs.field(factory=dict)

    @property
    def n_rows(self) -> int:
        return int(self.features.shape[0])

    @functools.cached_property
    def groups(self) -> Ints:
        return read_only(copy_groups(self.features))

    @functools.cached_property
    def has_copies(self) -> bool:
        return int(self.groups.max()) + 1 < self.n_rows

    @functools.cached_property
    def tie_order(self) -> Ints:
        """Breaks ties between rows at random, in the same way each time."""
        return np.random.default_rng(self.seed).permutation(self.n_rows)

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            remark(message)

    def remember(self, digest: bytes, state: State) -> None:
        """Keep the last few fitted states, which the next fit and its stopping rules often read."""
        self.recent.pop(digest, None)
        self.recent[digest] = state
        while len(self.recent) > _RECENT_STATES:
            del self.recent[next(iter(self.recent))]
