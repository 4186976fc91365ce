"""How a data set becomes trials. Every strategy gets the same ones."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from suffice.base.arrays import Ints
from suffice.base.errors import InputError
from suffice.bench.keys import checked

_TYPES = {
    "kind": ("split", "tasks"),
    "repetitions": int,
    "questions": (int, "all"),
    "prepare": ("none", "standardise"),
    "pool": float,
    "start_labels": int,
    "tasks": int,
    "negatives": (int, "all"),
    "pool_rows": int,
    "test_rows": int,
}


@attrs.frozen(eq=False)
class Trial:
    """Positions in the data set, and their class codes. `start` holds positions in the pool."""

    pool: Ints
    test: Ints
    truth: Ints
    test_truth: Ints
    start: Ints
    n_classes: int
    seed: int


@attrs.frozen
class Protocol:
    kind: str = "split"
    repetitions: int = 10
    questions: int | str = "all"
    prepare: str = "none"
    pool: float = 0.67
    start_labels: int = 0
    tasks: int = 20
    negatives: int | str = 9
    pool_rows: int = 50
    test_rows: int = 25

    @staticmethod
    def read(table: Mapping[str, Any], where: str) -> "Protocol":
        settings = checked(table, where, _TYPES)
        for key, value in settings.items():
            if not isinstance(value, str) and not (value >= 0 if key == "start_labels" else value > 0):
                raise InputError(f"In {where}, {key!r} must be above 0; got {value!r}.")
        if settings.get("pool", 1) > 1:
            raise InputError(f"In {where}, 'pool' is the share of rows to label, so it is at most 1.")
        return Protocol(**settings)

    @property
    def trials(self) -> list[tuple[int, int]]:
        """Each trial as a task and a repetition."""
        tasks = self.tasks if self.kind == "tasks" else 1
        return [(task, repetition) for task in range(tasks) for repetition in range(self.repetitions)]

    def trial(self, labels: Ints, seed: int, task: int, repetition: int) -> Trial:
        rng = np.random.default_rng([seed, task, repetition])
        loop_seed = int(rng.integers(2**31))
        if self.kind == "split":
            pool, test = np.split(rng.permutation(len(labels)), [max(1, int(self.pool * len(labels)))])
            start = np.arange(min(self.start_labels, len(pool) - 1))
            return Trial(pool, test, labels[pool], labels[test], start, int(labels.max()) + 1, loop_seed)

        classes = self._classes(labels, seed, task)
        drawn = np.array([rng.permutation(np.flatnonzero(labels == each))[: self._rows] for each in classes])
        pool, test = drawn[:, : self.pool_rows].ravel(), drawn[:, self.pool_rows :].ravel()
        truth, test_truth = ((labels[rows] == classes[0]).astype(np.intp) for rows in (pool, test))
        return Trial(pool, test, truth, test_truth, np.arange(len(classes)) * self.pool_rows, 2, loop_seed)

    @property
    def _rows(self) -> int:
        return self.pool_rows + self.test_rows

    def _classes(self, labels: Ints, seed: int, task: int) -> Ints:
        """The positive class, then the negative ones."""
        usable = np.flatnonzero(np.bincount(labels) >= self._rows)
        needed = 2 if isinstance(self.negatives, str) else self.negatives + 1
        if len(usable) < needed:
            raise InputError(
                f"The protocol needs {needed} classes with {self._rows} rows each, and the data has {len(usable)}. "
                "Lower 'negatives', 'pool_rows' or 'test_rows'."
            )
        if isinstance(self.negatives, str):
            return np.roll(usable, -task)
        return np.random.default_rng([seed, task, 2**31]).permutation(usable)[:needed]
