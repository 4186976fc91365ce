"""A job with its workings laid open, for experiments and for the checks of components."""

import functools
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from suffice.api.assembly import assemble
from suffice.api.job import Job
from suffice.base.arrays import Ints
from suffice.base.options import Options
from suffice.engine.costs import Costs
from suffice.engine.memory import Memory
from suffice.engine.setup import Schedule
from suffice.engine.state import State
from suffice.engine.values import Verdict


class Probe(Job):
    def __init__(self, data: Any, batch: int = 1, **options: Any) -> None:
        """With a `batch` above 1, the model refits after each batch and at no other time."""
        assembly = assemble(data, Options(**options))
        if batch > 1:
            setup = attrs.evolve(assembly.pool.setup, refit=Schedule(batch, on_new_class=False))
            pool = attrs.evolve(assembly.pool, setup=setup, memory=Memory(assembly.pool.memory.shared))
            assembly = attrs.evolve(assembly, start=attrs.evolve(assembly.start, pool=pool))
        super().__init__(assembly)
        self.config, self.transform, self.rules = assembly.config, assembly.encoding.transform, assembly.pool.setup.stop

    @property
    def state(self) -> State:
        return self._now()[1].state

    def choose(self) -> list[int]:
        return self._now()[1].choose()

    def choose_votes(self) -> tuple[list[int], Callable[[Costs], bool]]:
        """Rows that may have votes already, and whether the rules would stop here at some prices."""
        engine = self._now()[1]
        offers = engine.offers()
        # Among new rows and repeats alike, the best offer comes first.
        rows = list(dict.fromkeys(row for offer in offers for row in offer.rows))[: engine.state.left_in_round]
        return rows, functools.partial(engine.would_stop, offers)

    def judge(self, chosen: list[int]) -> Verdict:
        return self._now()[1].judge(chosen)

    def codes(self) -> Ints:
        """Every row's label, from a model that has seen every answer."""
        return self._now()[1].outcome().codes

    def reprice(self, costs: Costs) -> None:
        start, memory = self._assembly.start, self._assembly.pool.memory
        pool = attrs.evolve(start.pool, costs=costs, memory=Memory(memory.shared, memory.kept))
        self._journal.assembly, self._latest = attrs.evolve(self._assembly, start=attrs.evolve(start, pool=pool)), None

    def state_with(self, row: Any, features: Any) -> State:
        """The present state, in a pool of plain arrays that has one more row."""
        pool = self._assembly.pool
        larger = attrs.evolve(
            pool, features=np.vstack([pool.features, features]), data=np.vstack([pool.data, row]), memory=Memory()
        )
        return State(larger, self._now()[1].standing.labels)
