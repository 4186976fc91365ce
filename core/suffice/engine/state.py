"""What a component sees: the pool, the answers so far, the costs and the model. Never the truth."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Floats, Ints, Matrix, decide, read_only
from suffice.engine import model, selection
from suffice.engine.costs import Costs, coded_matrix
from suffice.engine.labels import Labels
from suffice.engine.pool import Pool
from suffice.engine.protocols import Classifier, Fit, ProbabilityEstimator, Utility, View
from suffice.targets.base import Label

_Value = TypeVar("_Value")


class State:
    """One moment of a loop. It never changes, and its arrays are read-only.

    Rows are positions in the pool. Classes are codes from 0 to `n_classes - 1`.
    """

    def __init__(
        self, pool: Pool, answers: Labels, classifier: Classifier | None = None, real: State | None = None
    ) -> None:
        self._pool = pool
        self._labels = answers
        self._classifier = classifier
        self._real = real  # the state from which this one was imagined
        self._cache: dict[Hashable, Any] = {}
        self._fit: Fit | None = None

    # The pool

    @property
    def features(self) -> Matrix:
        """The rows as numbers: a float array or a CSR matrix."""
        return self._pool.features

    @property
    def data(self) -> Any:
        """The rows as the user gave them."""
        return self._pool.data

    @property
    def n_rows(self) -> int:
        """The size of the pool, labelled rows included."""
        return self._pool.n_rows

    @property
    def copy_groups(self) -> Ints:
        """A number for each row. Rows that share their answers have the same number."""
        return self._pool.groups if self._pool.shares_answers else np.arange(self.n_rows)

    @cached_property
    def costs(self) -> Costs:
        """The user's prices."""
        costs, table = self._pool.costs, self._pool.cost_table
        if table is None:
            return costs
        return attrs.evolve(costs, matrix=coded_matrix(table, self.classes, self.n_classes))

    # The answers

    @property
    def labelled(self) -> Ints:
        """The labelled rows in the order of their answers. Labels that the user brought come first."""
        return self._labels.rows

    @property
    def answers(self) -> Ints:
        """The class code of each row in `labelled`."""
        return self._labels.codes

    @cached_property
    def labels(self) -> Ints:
        """The class code of every row, -1 where unknown."""
        labels = np.full(self.n_rows, UNKNOWN, dtype=np.intp)
        labels[self.labelled] = self.answers
        return read_only(labels)

    @cached_property
    def unlabelled(self) -> Ints:
        """The rows without an answer, in rising order."""
        return read_only(np.flatnonzero(self.labels == UNKNOWN))

    @property
    def classes(self) -> tuple[Label, ...]:
        """The user's value for each class code."""
        return self._labels.classes

    @property
    def n_classes(self) -> int:
        """At least 2. Unless the user declared the classes, the last code stands for one not yet seen."""
        return self._labels.n_classes

    @property
    def questions(self) -> int:
        """How many answers were bought."""
        return len(self.labelled) - self._labels.n_brought

    @property
    def rounds(self) -> tuple[int, ...]:
        """The label counts at which the model was refitted. `fit` belongs to the last."""
        return self._labels.rounds

    @property
    def round_size(self) -> int:
        """How many answers this fit is planned to serve."""
        return self._pool.setup.refit.next_refit(self.rounds[-1]) - self.rounds[-1]

    # The model

    @property
    def utility(self) -> Utility:
        """The utility that selects the questions."""
        return self._pool.setup.utility

    @property
    def classifier(self) -> Classifier:
        """The classifier behind `fit`."""
        return self._pool.setup.classifier if self._classifier is None else self._classifier

    @cached_property
    def estimator(self) -> ProbabilityEstimator:
        """The configured estimator, or else the classifier's own."""
        configured = self._pool.setup.estimator if self._classifier is None else None
        return configured or getattr(self.classifier, "estimator", None) or model.ScoresAsProbabilities()

    @property
    def fit(self) -> Fit:
        """The fitted classifier. Only a stopping rule can see answers that are newer than the fit."""
        state = self._fitted
        if state._fit is None:
            state._fit = state._refit()
        return state._fit

    def probabilities(self, estimator: ProbabilityEstimator | None = None) -> Floats:
        """Class probabilities for every row, by `estimator` or by the state's own."""
        chosen, state = estimator or self.estimator, self._fitted
        return state.cached(
            ("probabilities", id(chosen)),
            lambda: (chosen, model.probabilities(self._pool, state, chosen, self._classifier is None)),
        )[1]

    def decisions(self, view: View | None = None) -> Ints:
        """The cheapest class for every row, now or in the futures of `view`."""
        if view is not None:
            if self.costs.matrix is None:
                return decide(view.scores)
            return decide(-self.estimator.probabilities(view) @ self.costs.matrix)
        return self._fitted.cached("decisions", lambda: model.decisions(self._pool, self._fitted))

    def scores(self, utility: Utility, rows: Ints) -> Floats:
        """Ask a utility for its scores on unlabelled `rows`, and check what it returns."""
        state, setup = self._fitted, self._pool.setup
        _, known = state.cached(("scores", id(utility)), lambda: (utility, np.full(self.n_rows, np.nan)))
        missing = rows[np.isnan(known[rows])]
        if len(missing):
            returned = setup.call(utility, utility.scores, state, read_only(missing))
            known[missing] = setup.checked(utility, returned, missing.shape)
        return known[rows]

    def select(self, utility: Utility, rows: Ints, n: int) -> list[int]:
        """A utility's batch of up to `n` of the unlabelled `rows`: its own, or else its best scores for the price."""
        return selection.chosen_by(self._pool, self._fitted, utility, rows, n)

    def best(self, rows: Ints, priority: Floats, n: int) -> list[int]:
        """The `n` of `rows` with the highest priority. Ties are broken at random, and copies come last."""
        return selection.ranked(self._pool, rows, priority, n)

    # Other states

    def earlier(self, n_labels: int) -> State:
        """The state after the first `n_labels` labels, with a model fitted to exactly those."""
        if not 0 <= n_labels <= len(self.labelled):
            raise ValueError(f"earlier() takes a number of labels from 0 to {len(self.labelled)}, not {n_labels}")
        if n_labels == len(self.labelled) == self.rounds[-1]:
            return self
        return self._of(self._labels.first(n_labels))

    def _of(self, answers: Labels) -> State:
        if self._is_own:
            return self._pool.memory.fitted.get(answers.digest) or State(self._pool, answers)
        return State(self._pool, answers, self._classifier, self._real)

    def imagine(self, rows: Ints, answers: Ints) -> State:
        """This state with other labels in place of its own. Rows may repeat, as in a bootstrap.

        It keeps the classes, the random numbers and what `foreseen` gives, so only the labels differ.
        """
        imagined = attrs.evolve(self._labels, rows=rows, codes=answers, rounds=(len(rows),))
        return State(self._pool, imagined, self._classifier, self._real or self)

    def using(self, classifier: Classifier) -> State:
        """This state with another classifier, and that classifier's own estimator."""
        state = self._fitted
        return state.cached(
            ("using", id(classifier)), lambda: State(state._pool, state._labels, classifier, state._real)
        )

    def foreseen(
        self, key: str, predict: Callable[[State, Ints, Ints], Floats], last: int | None = None
    ) -> list[Floats]:
        """What `predict(before, rows, answers)` gives for each round, from the state before its answers came.

        These are honest tests of the model. The list has one array a round, oldest first, and is empty before
        the first answer. With `last` it holds only the rounds with the last so many answers. Each array is kept
        under `key`, as by `kept`. An answer that was corrected much later counts as corrected in its own round, while
        the states before the correction have it as it was.
        """
        state = self._real or self
        count, blocks = len(state.labelled), []
        for start, end in itertools.pairwise((*state.rounds, count)):
            if start == end or (last is not None and end <= count - last):
                continue

            def compute(start: int = start, end: int = end) -> Floats:
                return predict(
                    state._of(state._labels.as_they_were(start)), state.labelled[start:end], state.answers[start:end]
                )

            then = state._labels.as_they_were(end)
            # A correction of the round's own answers makes it another test.
            is_corrected = any(start <= each.place < end for each in state._labels.corrections)
            name = f"{key} {zlib.crc32(state.answers[start:end].tobytes())}" if is_corrected else key
            blocks.append(state._of(then).kept(name, compute) if end in state.rounds else compute())
        return blocks

    @property
    def start(self) -> State:
        """The state before the first question, with only the labels that the user brought."""
        real = self._real or self
        return real.earlier(real._labels.n_brought)

    # Services

    def rng(self, role: str) -> np.random.Generator:
        """Random numbers that depend only on the seed, the answers and `role`."""
        digest = (self._real or self)._labels.digest
        return np.random.default_rng([self._pool.seed, zlib.crc32(role.encode()), *digest[:8]])

    def cached(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute something once for this state."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast("_Value", self._cache[key])

    def shared(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute something once for the whole loop. It must not depend on the answers."""
        if key not in self._pool.memory.shared:
            self._pool.memory.shared[key] = compute()
        return cast("_Value", self._pool.memory.shared[key])

    def kept(self, key: str, compute: Callable[[], Floats]) -> Floats:
        """Compute a small array once for these answers. Later states, and a reopened job, find it again."""
        name = f"{self._labels.digest.hex()} {key}"
        if name not in self._pool.memory.kept:
            self._pool.memory.kept[name] = compute()
        return self._pool.memory.kept[name]

    def note(self, message: str) -> None:
        """Tell the user something once, such as that a result is approximate."""
        self._pool.notes.add(message)

    @property
    def _is_own(self) -> bool:
        return self._classifier is None and self._real is None

    @property
    def _fitted(self) -> State:
        if self.rounds[-1] == len(self.labelled):
            return self
        return self.cached("fitted", lambda: self.earlier(self.rounds[-1]))

    def _refit(self) -> Fit:
        memory = self._pool.memory
        earlier = [
            each._fit for each in reversed(memory.fitted.values()) if self._is_own and self._labels.extend(each._labels)
        ]
        fit = model.fitted(self._pool, self, [each for each in earlier if each is not None])
        if self._is_own:
            memory.remember(self._labels.digest, self)
        return fit
