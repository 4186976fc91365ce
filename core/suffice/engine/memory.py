"""What a loop remembers to save work. All of it can be computed again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import attrs

from suffice.base.arrays import Floats
from suffice.engine.labels import Labels

if TYPE_CHECKING:
    from suffice.engine.state import State

_RECENT_STATES = 3  # the next fit and its stopping rules read the last few


@attrs.define(eq=False)
class Memory:
    shared: dict[Hashable, Any] = attrs.field(factory=dict)
    kept: dict[str, Floats] = attrs.field(factory=dict)
    fitted: dict[bytes, State] = attrs.field(factory=dict)
    _recent: dict[Hashable, dict[bytes, Any]] = attrs.field(factory=dict)
    _latest: tuple[Labels, State] | None = None

    def state_of(self, labels: Labels, make: Callable[[], State]) -> State:
        """The state for the job's present labels, with its fit if that is still there."""
        if self._latest is None or self._latest[0] is not labels:
            state = self.fitted.get(labels.digest) if labels.rounds[-1] == len(labels.rows) else None
            if state is not None and state.classes != labels.classes:  # the same codes stood for other classes
                self.fitted.clear()
                self._recent.clear()
                state = None
            self._latest = labels, state or make()
        return self._latest[1]

    def remember(self, digest: bytes, state: State) -> None:
        _put(self.fitted, digest, state)

    def keep_latest(self) -> list[State]:
        """Forgets the other fitted states."""
        self.fitted = dict(list(self.fitted.items())[-1:])
        return list(self.fitted.values())

    def recent(self, key: Hashable, digest: bytes, compute: Callable[[], Any]) -> Any:
        values = self._recent.setdefault(key, {})
        _put(values, digest, value := values[digest] if digest in values else compute())
        return value


def _put(values: dict[bytes, Any], digest: bytes, value: Any) -> None:
    values.pop(digest, None)
    values[digest] = value
    while len(values) > _RECENT_STATES:
        del values[next(iter(values))]
