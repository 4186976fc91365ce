"""The baseline."""

import attrs

from suffice import Floats, Ints, State


@attrs.frozen
class Random:
    """Rows at random."""

    def scores(self, state: State, candidates: Ints) -> Floats:
        return state.rng("random").random(state.n_rows)[candidates]
