"""What stays the same through a job."""

import functools
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Ints, Matrix, read_only
from suffice.base.progress import Notes
from suffice.engine.costs import Costs, CostTable
from suffice.engine.memory import Memory
from suffice.engine.roster import Roster
from suffice.engine.setup import Setup
from suffice.engine.votes import Votes
from suffice.targets.base import Target


@attrs.frozen(eq=False)
class Pool:
    features: Matrix
    data: Any
    target: Target
    setup: Setup
    seed: int
    costs: Costs
    cost_table: CostTable | None
    roster: Roster
    guesses: Votes
    notes: Notes = attrs.field(factory=Notes)
    memory: Memory = attrs.field(factory=Memory)

    @property
    def n_rows(self) -> int:
        return int(self.features.shape[0])

    @functools.cached_property
    def groups(self) -> Ints:
        """A number for each row, equal for identical rows and counting up from 0."""
        features = self.features
        if isinstance(features, np.ndarray):
            # Adding zero makes -0.0 and 0.0 the same bits.
            keys = pd.util.hash_pandas_object(pd.DataFrame(features + 0.0), index=False).to_numpy()
        else:
            spans = zip(features.indptr[:-1], features.indptr[1:], strict=True)
            keys = np.array([features.indices[a:b].tobytes() + features.data[a:b].tobytes() for a, b in spans], object)
        return read_only(pd.factorize(keys)[0])

    @functools.cached_property
    def has_copies(self) -> bool:
        return int(self.groups.max()) + 1 < self.n_rows

    @property
    def shares_answers(self) -> bool:
        return self.setup.copies is not None and self.has_copies

    @functools.cached_property
    def tie_order(self) -> Ints:
        """Breaks ties between rows at random, in the same way each time."""
        return np.random.default_rng(self.seed).permutation(self.n_rows)
