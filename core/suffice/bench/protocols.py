"""How a data set becomes trials. Every strategy gets the same ones."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Ints
from suffice.base.errors import InputError
from suffice.bench.keys import checked

STARTS = ("random", "stratified")  # any other word names a utility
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
    "batch": int,
    "start": (str, list),
    "max_rows": int,
    "noise": (float, list),
    "repeats": int,
    "least_votes": int,
}
# They tell runs apart only where they are set, so that runs from before they existed are still found.
_LATER_KEYS = ("batch", "start", "max_rows", "noise", "repeats", "least_votes")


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
    batch: int = 1
    start: str | list[int] = "random"
    max_rows: int | None = None
    noise: float | list[float] | None = None
    repeats: int | None = None
    least_votes: int = 1

    @staticmethod
    def read(table: Mapping[str, Any], where: str) -> "Protocol":
        settings = checked(table, where, _TYPES)
        for key, value in settings.items():
            if not isinstance(value, str | list) and not (
                value >= 0 if key in ("start_labels", "noise") else value > 0
            ):
                raise InputError(f"In {where}, {key!r} must be above 0; got {value!r}.")
        if settings.get("pool", 1) > 1:
            raise InputError(f"In {where}, 'pool' is the share of rows to label, so it is at most 1.")
        rates = noise if isinstance(noise := settings.get("noise", 0), list) else [noise]
        if not rates or not all(isinstance(rate, int | float) and 0 <= rate < 1 for rate in rates):
            raise InputError(
                f"In {where}, 'noise' is the share of answers that are wrong, so it is below 1. For a crowd, give a "
                "list with a share for each member."
            )
        if settings.get("least_votes", 1) > settings.get("repeats", len(noise) if isinstance(noise, list) else np.inf):
            raise InputError(f"In {where}, 'least_votes' is more than 'repeats' allows. Raise 'repeats'.")
        if (start := settings.get("start", "random")) != "random":
            _check_start(start, settings, where)
        return Protocol(**settings)

    @property
    def identity(self) -> dict[str, Any]:
        """More repetitions or tasks leave the earlier ones as they are."""
        keys = attrs.asdict(self)
        usual = attrs.asdict(Protocol())
        left_out = ("repetitions", "tasks", *(key for key in _LATER_KEYS if keys[key] == usual[key]))
        return {key: value for key, value in keys.items() if key not in left_out}

    @property
    def trials(self) -> list[tuple[int, int]]:
        """Each trial as a task and a repetition."""
        tasks = self.tasks if self.kind == "tasks" else 1
        return [(task, repetition) for task in range(tasks) for repetition in range(self.repetitions)]

    def trial(self, labels: Ints, seed: int, task: int, repetition: int) -> Trial:
        rng = np.random.default_rng([seed, task, repetition])
        loop_seed = int(rng.integers(2**31))
        if self.kind == "split":
            order = rng.permutation(len(labels))
            if isinstance(self.start, list):
                if max(self.start) >= len(labels):
                    raise InputError(f"'start' names row {max(self.start)}, and the rows are 0 to {len(labels) - 1}.")
                order = np.r_[self.start, order[~np.isin(order, self.start)]]
            order = order[: self.max_rows]
            pool, test = np.split(order, [max(1, int(self.pool * len(order)))])
            return Trial(
                pool, test, labels[pool], labels[test], self._start(labels[pool]), int(labels.max()) + 1, loop_seed
            )
        classes = self._classes(labels, seed, task)
        drawn = np.array([rng.permutation(np.flatnonzero(labels == each))[: self._rows] for each in classes])
        pool = drawn[:, : self.pool_rows].ravel()
        test = drawn[:, self.pool_rows :].ravel()
        truth, test_truth = ((labels[rows] == classes[0]).astype(np.intp) for rows in (pool, test))
        return Trial(pool, test, truth, test_truth, np.arange(len(classes)) * self.pool_rows, 2, loop_seed)

    def _start(self, truth: Ints) -> Ints:
        """A utility that chooses the start later takes only their number from these."""
        size = min(len(self.start) if isinstance(self.start, list) else self.start_labels, len(truth) - 1)
        if self.start != "stratified":
            return np.arange(size)
        return np.argsort(pd.Series(truth).groupby(truth).cumcount().to_numpy(), kind="stable")[:size]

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


def _check_start(start: str | list[Any], settings: Mapping[str, Any], where: str) -> None:
    if settings.get("kind") == "tasks":
        raise InputError(f"In {where}, tasks start with one label of each class. Leave 'start' out.")
    if isinstance(start, str) and not settings.get("start_labels"):
        raise InputError(f"In {where}, 'start' needs 'start_labels', which says how many rows it chooses.")
    are_rows = all(isinstance(row, int) and row >= 0 for row in start)
    if isinstance(start, list) and not (start and are_rows and len(set(start)) == len(start)):
        raise InputError(f"In {where}, a list under 'start' must hold different rows, counted from 0; got {start!r}.")
