"""Who answers in a run: the truth, someone who errs, or a recorded crowd. All strategies hear the same from them."""

import collections
from typing import Any

import numpy as np

from suffice import Labeller, Vote
from suffice.bench.datasets import Dataset
from suffice.bench.protocols import Protocol, Trial

_USUAL_REPEATS = 5


class Answerer:
    def __init__(self, dataset: Dataset, protocol: Protocol, trial: Trial) -> None:
        self._dataset = dataset
        self._noise = protocol.noise
        self._trial = trial
        self._turns = collections.Counter[int]()
        self.may_err = protocol.noise is not None or dataset.answers is not None
        usual = len(self._noise) if isinstance(self._noise, list) else max(_USUAL_REPEATS, protocol.least_votes)
        repeats = protocol.repeats or (max(map(len, dataset.answers.values())) if dataset.answers else usual)
        self._least = min(protocol.least_votes, repeats) if self.may_err else 1
        self.labellers = [Labeller("answers", trusted=False, repeats=repeats)] if self.may_err else None

    def truth(self, row: int) -> Any:
        return self._dataset.kind.label(self._trial.truth[row])

    @property
    def unfinished(self) -> list[int]:
        """The rows that have been asked, but less often than the protocol wants."""
        return [row for row, turns in self._turns.items() if turns < self._least] if self._least > 1 else []

    def answer(self, row: int) -> Vote | None:
        turn = self._turns[row]
        truth = self.truth(row)
        self._turns[row] += 1
        if self._dataset.answers is not None:
            left = self._dataset.answers.get(int(self._trial.pool[row]), [])[turn:]
            return Vote(left[0][1], left[0][0]) if left else None
        if not isinstance(self._noise, list):
            return Vote(self._said(truth, self._noise or 0, row, turn))
        # Each row meets the members in an order of its own.
        member = np.random.default_rng([self._trial.seed, row]).permutation(len(self._noise))[turn % len(self._noise)]
        return Vote(self._said(truth, self._noise[member], row, turn), f"member {member + 1}")

    def _said(self, truth: Any, noise: float, row: int, turn: int) -> Any:
        if not noise:
            return truth
        rng = np.random.default_rng([self._trial.seed, row, turn])
        return self._dataset.kind.mistaken(truth, noise, self._trial.n_classes, rng)
