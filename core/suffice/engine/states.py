"""The kind of state for each kind of target. It holds all that the engine must know of the target."""

from suffice.engine.labels import Labels
from suffice.engine.number_state import NumberState
from suffice.engine.pool import Pool
from suffice.engine.state import State

_KINDS: dict[str, type[State]] = {"classes": State, "numbers": NumberState}


def new_state(pool: Pool, labels: Labels) -> State:
    return _KINDS[pool.target.name](pool, labels)
