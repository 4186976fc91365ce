"""What a component sees: the pool, the answers so far, the costs and the model. Never the truth."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from suffice.engine.answers import Answers
from suffice.engine.arrays import UNKNOWN, Floats, Ints, Matrix, decide, normalised, read_only
from suffice.engine.copies import shared_probabilities
from suffice.engine.costs import Costs, coded_matrix
from suffice.engine.labels import Label
from suffice.engine.pool import Pool
from suffice.engine.protocols import Classifier, Fit, ProbabilityEstimator, Utility, View

_Value = TypeVar("_Value")


@attrs.frozen
class _ScoresAsProbabilities:
    def probabilities(self, view: View) -> Floats:
        return normalised(np.maximum(view.scores, 0))


class State:
    """One moment of a loop. It never changes, and its arrays are read-only.

    Rows are positions in the pool. Classes are codes from 0 to `n_classes - 1`.
    """

    def __init__(
        self, pool: Pool, answers: Answers, classifier: Classifier | None = None, real: State | None = None
    ) -> None:
        self._pool = pool
        self._answers = answers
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
        return self._pool.groups if self._shares else np.arange(self.n_rows)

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
        return self._answers.rows

    @property
    def answers(self) -> Ints:
        """The class code of each row in `labelled`."""
        return self._answers.codes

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
        return self._answers.classes

    @property
    def n_classes(self) -> int:
        """At least 2. Unless the user declared the classes, the last code stands for one not yet seen."""
        return self._answers.n_classes

    @property
    def questions(self) -> int:
        """How many answers were bought."""
        return len(self.labelled) - self._answers.n_given

    @property
    def rounds(self) -> tuple[int, ...]:
        """The label counts at which the model was refitted. `fit` belongs to the last."""
        return self._answers.rounds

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
        return configured or getattr(self.classifier, "estimator", None) or _ScoresAsProbabilities()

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
        return state.cached(("probabilities", id(chosen)), lambda: (chosen, state._estimate(chosen)))[1]

    def decisions(self, view: View | None = None) -> Ints:
        """The cheapest class for every row, now or in the futures of `view`."""
        if view is not None:
            if self.costs.matrix is None:
                return decide(view.scores)
            return decide(-self.estimator.probabilities(view) @ self.costs.matrix)
        return self._fitted.cached("decisions", self._fitted._decide)

    def scores(self, utility: Utility, rows: Ints) -> Floats:
        """Ask a utility for its scores on unlabelled `rows`, and check what it returns."""
        state, setup = self._fitted, self._pool.setup
        _, known = state.cached(("scores", id(utility)), lambda: (utility, np.full(self.n_rows, np.nan)))
        missing = rows[np.isnan(known[rows])]
        if len(missing):
            returned = setup.call(utility, utility.scores, state, read_only(missing))
            known[missing] = setup.checked(utility, returned, missing.shape)
        return known[rows]

    # Other states

    def earlier(self, n_labels: int) -> State:
        """The state after the first `n_labels` labels, with a model fitted to exactly those."""
        if not 0 <= n_labels <= len(self.labelled):
            raise ValueError(f"earlier() takes a number of labels from 0 to {len(self.labelled)}, not {n_labels}")
        if n_labels == len(self.labelled) == self.rounds[-1]:
            return self
        return self._of(self._answers.first(n_labels))

    def _of(self, answers: Answers) -> State:
        if self._is_own:
            return self._pool.recent.get(answers.digest) or State(self._pool, answers)
        return State(self._pool, answers, self._classifier, self._real)

    def imagine(self, rows: Ints, answers: Ints) -> State:
        """This state with other labels in place of its own. Rows may repeat, as in a bootstrap.

        It keeps the classes, the random numbers and what `foreseen` gives, so only the labels differ.
        """
        imagined = attrs.evolve(self._answers, rows=rows, codes=answers, rounds=(len(rows),))
        return State(self._pool, imagined, self._classifier, self._real or self)

    def using(self, classifier: Classifier) -> State:
        """This state with another classifier, and that classifier's own estimator."""
        state = self._fitted
        return state.cached(
            ("using", id(classifier)), lambda: State(state._pool, state._answers, classifier, state._real)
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
                    state._of(state._answers.as_they_were(start)), state.labelled[start:end], state.answers[start:end]
                )

            then = state._answers.as_they_were(end)
            # A correction of the round's own answers makes it another test.
            is_corrected = any(start <= each.place < end for each in state._answers.corrections)
            name = f"{key} {zlib.crc32(state.answers[start:end].tobytes())}" if is_corrected else key
            blocks.append(state._of(then).kept(name, compute) if end in state.rounds else compute())
        return blocks

    @property
    def start(self) -> State:
        """The state before the first question, with only the labels that the user brought."""
        real = self._real or self
        return real.earlier(real._answers.n_given)

    # Services

    def rng(self, role: str) -> np.random.Generator:
        """Random numbers that depend only on the seed, the answers and `role`."""
        digest = (self._real or self)._answers.digest
        return np.random.default_rng([self._pool.seed, zlib.crc32(role.encode()), *digest[:8]])

    def cached(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute something once for this state."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast("_Value", self._cache[key])

    def shared(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute something once for the whole loop. It must not depend on the answers."""
        if key not in self._pool.shared:
            self._pool.shared[key] = compute()
        return cast("_Value", self._pool.shared[key])

    def kept(self, key: str, compute: Callable[[], Floats]) -> Floats:
        """Compute a small array once for these answers. Later states, and a reopened job, find it again."""
        name = f"{self._answers.digest.hex()} {key}"
        if name not in self._pool.kept:
            self._pool.kept[name] = compute()
        return self._pool.kept[name]

    def note(self, message: str) -> None:
        """Tell the user something once, such as that a result is approximate."""
        self._pool.note(message)

    @property
    def _is_own(self) -> bool:
        return self._classifier is None and self._real is None

    @property
    def _shares(self) -> bool:
        return self._pool.setup.copies == "share" and self._pool.has_copies

    @property
    def _fitted(self) -> State:
        if self.rounds[-1] == len(self.labelled):
            return self
        return self.cached("fitted", lambda: self.earlier(self.rounds[-1]))

    def _refit(self) -> Fit:
        setup, classifier = self._pool.setup, self.classifier
        fit = setup.call(classifier, self._extension() or classifier.fit, self)
        scores = setup.call(classifier, getattr, fit, "scores")
        setup.checked(classifier, scores, (self.n_rows, self.n_classes))
        if self._is_own:
            self._pool.remember(self._answers.digest, self)
        return fit

    def _extension(self) -> Callable[[State], Fit] | None:
        for state in reversed(self._pool.recent.values()) if self._is_own else ():
            extended: Callable[[State], Fit] | None = getattr(state._fit, "extended", None)
            if extended is not None and self._answers.extend(state._answers):
                return extended
        return None

    def _estimate(self, estimator: ProbabilityEstimator) -> Floats:
        setup = self._pool.setup
        returned = setup.call(estimator, estimator.probabilities, self.fit)
        probabilities = setup.checked(estimator, returned, (self.n_rows, self.n_classes))
        if self._shares and self._classifier is None:
            probabilities = shared_probabilities(probabilities, self._pool.groups, self.labelled, self.answers)
        return read_only(probabilities)

    def _decide(self) -> Ints:
        if self.costs.matrix is not None:
            merit = -self.probabilities() @ self.costs.matrix
        else:
            merit = self.probabilities() if self._shares else self.fit.scores
        return read_only(decide(merit[:, : max(1, len(self.classes))]))
