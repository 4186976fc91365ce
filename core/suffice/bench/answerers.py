"""Who answers in a run: the truth, someone who errs, or a recorded crowd. All strategies hear the same from them."""

import collections
from typing import Any

import numpy as np
from scipy import special

from suffice import Labeller, Vote
from suffice.base.arrays import as_numbers
from suffice.base.options import Options
from suffice.bench.datasets import Dataset
from suffice.bench.protocols import Protocol, Trial
from suffice.targets import target_for
from suffice.targets.numbers import Numbers

_USUAL_REPEATS = 5


class Answerer:
    def __init__(self, dataset: Dataset, protocol: Protocol, trial: Trial) -> None:
        self._dataset, self._noise, self._trial = dataset, protocol.noise, trial
        self._turns, self._target = collections.Counter[int](), target_for(Options(tolerance=dataset.tolerance))
        self.may_err = protocol.noise is not None or dataset.answers is not None
        repeats = protocol.repeats or (max(map(len, dataset.answers.values())) if dataset.answers else _USUAL_REPEATS)
        self.labellers = [Labeller("answers", trusted=False, repeats=repeats)] if self.may_err else None

    def truth(self, row: int) -> Any:
        code = self._trial.truth[row]
        return float(as_numbers(code)) if isinstance(self._target, Numbers) else int(code)

    def answer(self, row: int) -> Vote | None:
        turn, truth = self._turns[row], self.truth(row)
        self._turns[row] += 1
        if self._dataset.answers is not None:
            left = self._dataset.answers.get(int(self._trial.pool[row]), [])[turn:]
            return Vote(left[0][1], left[0][0]) if left else None
        if not self._noise:
            return Vote(truth)
        rng = np.random.default_rng([self._trial.seed, row, turn])
        if isinstance(self._target, Numbers):  # normal noise, of which that share is beyond the tolerance
            return Vote(rng.normal(truth, self._target.tolerance(np.array(truth)) / -special.ndtri(self._noise / 2)))
        n_classes = self._trial.n_classes
        return Vote((truth + int(rng.integers(1, n_classes)) * (rng.random() < self._noise)) % n_classes)
