"""What a component sees: the pool, the answers so far, the costs and the model. Never the truth."""

from __future__ import annotations

import copy
import itertools
import zlib
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import numpy as np

from suffice.base.arrays import UNKNOWN, Bools, Floats, Ints, decide, read_only
from suffice.engine import beliefs, model, selection
from suffice.engine.costs import Costs
from suffice.engine.facts import Facts
from suffice.engine.labels import Labels
from suffice.engine.pool import Pool
from suffice.engine.protocols import Classifier, Fit, ProbabilityEstimator, Utility, View
from suffice.engine.vote_worth import share_saved
from suffice.engine.votes import Beliefs, Votes, joined

_Value = TypeVar("_Value")
_HUGE = 20_000_000  # with more scores than this, each state that is remembered whole takes gigabytes


class State(Facts):
    """One moment of a loop. It never changes, and its arrays are read-only.

    Rows are positions in the pool. Classes are codes from 0 to `n_classes - 1`. A job on numbers has a `NumberState`.
    """

    def __init__(
        self,
        pool: Pool,
        answers: Labels,
        classifier: Classifier | None = None,
        real: Self | None = None,
        targets: Floats | None = None,
    ) -> None:
        super().__init__(pool, answers)
        self._classifier = classifier
        self._real: Any = real  # the state from which this one was imagined
        self._imagined_targets = targets
        self._cache: dict[Hashable, Any] = {}

    # The labels that follow from the answers

    @cached_property
    def answers(self) -> Ints:
        """The class code of each row in `labelled`. For a row that has votes, the likeliest class."""
        return read_only(decide(self.targets[:, : len(self.classes)])) if self._labels.has_votes else self._labels.codes

    @cached_property
    def targets(self) -> Floats:
        """For each row in `labelled`, the probability of each class. Only votes make them other than 0 and 1."""
        if self._imagined_targets is not None:
            return read_only(self._imagined_targets)
        if not self._labels.has_votes:
            return read_only(np.eye(self.n_classes)[self._labels.codes])
        own = self._with_own_classifier
        return read_only(
            own._combined.probabilities[self.labelled] if own.fitted is own else beliefs.updated(own, own.fitted)
        )

    @cached_property
    def labels(self) -> Ints:
        """The class code of every row, -1 where it is not in `labelled`."""
        labels = np.full(self.n_rows, UNKNOWN, dtype=np.intp)
        labels[self.labelled] = self.answers
        return read_only(labels)

    @cached_property
    def votes(self) -> Votes:
        """The guesses, and the answers that may be wrong."""
        return cast("Votes", self._real.votes) if self._real else joined(self._pool.guesses, self._labels.votes)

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
        return self.fitted.cached("fit", self.fitted._refit)

    @property
    def beliefs(self) -> Beliefs | None:
        """What the consensus made of the votes and guesses at the last refit. None if there were none."""
        state, pool = self.fitted, self._pool
        if not self._is_own or not (state._labels.has_votes or pool.guesses.voters):
            return None
        return state.cached(
            Beliefs, lambda: beliefs.refined(pool, state, state._combined, model.opinion(pool, state, state.estimator))
        )

    @property
    def error_factors(self) -> Floats | None:
        """As in `suffice.fits.WithErrorSpread`: the consensus's or else the fit's, with the doubt about copies."""
        return self.fitted.cached("error factors", lambda: model.error_factors(self._pool, self.fitted, self._is_own))

    def probabilities(self, estimator: ProbabilityEstimator | None = None) -> Floats:
        """Class probabilities for every row, by `estimator`, or else by the state's own and the consensus."""
        chosen, state = estimator or self.estimator, self.fitted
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
        return self.fitted.cached("decisions", lambda: model.decisions(self._pool, self.fitted))

    def confidence(self, labels: Ints, rows: Ints | None = None) -> Floats:
        """For a label on each of `rows`, or else on every row, the chance that it is right."""
        return np.asarray(self.probabilities()[np.arange(self.n_rows) if rows is None else rows, labels])

    def risks(self, labels: Ints | None = None) -> Floats:
        """The expected cost of every row's label in errors: of the best one, or else of that in `labels`."""
        matrix, state = self.costs.matrix, self.fitted
        if labels is not None:
            return 1 - self.confidence(labels) if matrix is None else (self.probabilities() * matrix.T[labels]).sum(1)
        return state.cached(model.least_risks, lambda: read_only(model.least_risks(state.probabilities(), matrix)))

    def differ(self, truths: Ints, labels: Ints) -> Bools:
        """Where a label counts as wrong."""
        return np.asarray(truths != labels)

    def stakes(self, rows: Ints | None) -> tuple[Floats, Floats]:
        """The risks of unlabelled `rows`, or else of `labelled`, and how open each is: from 0 to 1 for a toss-up."""
        probabilities, matrix = self.targets if rows is None else self.probabilities()[rows], self.costs.matrix
        least, second = np.partition(1 - probabilities if matrix is None else probabilities @ matrix, 1, axis=1).T[:2]
        return np.maximum(least, 0), least / np.maximum(second, 1e-12)

    def share_saved(self, openness: Floats, votes_left: Ints, error_rate: float) -> Floats:
        """The share of such rows' risk that a vote removes, if up to so many of them can be had."""
        return share_saved(openness, votes_left, error_rate, max(2, len(self.classes)))

    def scores(self, utility: Utility, rows: Ints) -> Floats:
        """Ask a utility for its scores on unlabelled `rows`, and check what it returns."""
        state, setup = self.fitted, self._pool.setup
        _, known = state.cached(("scores", id(utility)), lambda: (utility, np.full(self.n_rows, np.nan)))
        missing = rows[np.isnan(known[rows])]
        if len(missing):
            returned = setup.call(utility, utility.scores, state, read_only(missing))
            known[missing] = setup.checked(utility, returned, missing.shape)
        return known[rows]

    def select(self, utility: Utility, rows: Ints, n: int) -> list[int]:
        """A utility's batch of up to `n` of the unlabelled `rows`: its own, or else its best scores for the price."""
        return selection.chosen_by(self._pool, self.fitted, utility, rows, n)

    def best(self, rows: Ints, priority: Floats, n: int) -> list[int]:
        """The `n` of `rows` with the highest priority. Ties are broken at random, and copies come last."""
        return selection.ranked(self._pool, rows, priority, n)

    # Other states

    def earlier(self, n_labels: int) -> Self:
        """The state after the first `n_labels` labels, with a model fitted to exactly those."""
        if not 0 <= n_labels <= len(self.labelled):
            raise ValueError(f"earlier() takes a number of labels from 0 to {len(self.labelled)}, not {n_labels}")
        return self._after(self._labels.count_at(n_labels))

    def after(self, questions: int) -> Self:
        """The state after so many questions, with a model fitted to exactly those."""
        if not 0 <= questions <= self.questions:
            raise ValueError(f"after() takes a number of questions from 0 to {self.questions}, not {questions}")
        return self._after(self._labels.n_brought + questions)

    @property
    def fitted(self) -> Self:
        """The state at the last refit."""
        count = self._labels.rounds[-1]
        return self if count == len(self._labels.rows) else self.cached("fitted", lambda: self._after(count))

    @property
    def refitted(self) -> Self:
        """This state with a model that has seen every answer."""
        return self._after(len(self._labels.rows))

    def _after(self, count: int) -> Self:
        is_present = count == len(self._labels.rows) == self._labels.rounds[-1]
        return self if is_present else self._of(self._labels.first(count))

    def _of(self, answers: Labels) -> Self:
        if self._is_own:
            return self._remembered(answers)
        return type(self)(self._pool, answers, self._classifier, self._real)

    def imagine(self, rows: Ints, answers: Ints, targets: Floats | None = None) -> Self:
        """This state with other labels in place of its own. Rows may repeat, as in a bootstrap.

        It keeps the classes, the random numbers and what `foreseen` gives, so only the labels differ. Its
        probabilities are the model's alone. `targets` says how sure each answer is.
        """
        return type(self)(
            self._pool, self._labels.replaced(rows, answers), self._classifier, self._real or self, targets
        )

    def at_prices(self, costs: Costs) -> Self:
        """This state with other prices for an answer. It shares the fit, and all that was computed."""
        _ = self.fit  # or the copy would be remembered as the state that has it
        priced = copy.copy(self)
        priced.costs = costs
        return priced

    def using(self, classifier: Classifier) -> Self:
        """This state with another classifier, and that classifier's own estimator."""
        state = self.fitted
        return state.cached(
            ("using", id(classifier)),
            lambda: type(self)(state._pool, state._labels, classifier, state._real, state._imagined_targets),
        )

    def foreseen(
        self, key: str, predict: Callable[[Self, Ints, Ints], Floats], last: int | None = None
    ) -> list[Floats]:
        """What `predict(before, rows, answers)` gives for each round, from the state before its answers came.

        These are honest tests of the model. The list has one array a round, oldest first, and is empty before
        the first answer. With `last` it holds only the rounds with the last so many answers. Each array is kept
        under `key`, as by `kept`. An answer that was corrected much later counts as corrected in its own round, while
        the states before the correction have it as it was. With votes, a round has each row's first answer as it
        was given, and may be empty.
        """
        state = self._real or self
        log, blocks = state._labels, []
        count = len(log.rows)
        for start, end in itertools.pairwise((*log.rounds, count)):
            if start == end or (last is not None and end <= count - last):
                continue

            def compute(start: int = start, end: int = end) -> Floats:
                places = log.firsts[slice(*np.searchsorted(log.firsts, (start, end)))]
                return predict(state._of(log.as_they_were(start)), log.rows[places], log.codes[places])

            # A correction of the round's own answers makes it another test.
            is_corrected = any(start <= each.place < end for each in log.corrections)
            name = f"{key} {zlib.crc32(log.codes[start:end].tobytes())}" if is_corrected else key
            blocks.append(state._of(log.as_they_were(end)).kept(name, compute) if end in log.rounds else compute())
        return blocks

    @property
    def start(self) -> Self:
        """The state before the first question, with only the labels that the user brought."""
        return cast("Self", self._real or self).after(0)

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

    def recent(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute something once for these answers. It is remembered for the few that it was last wanted for."""
        return cast("_Value", self._pool.memory.recent(key, self._labels.digest, compute))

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
    def _with_own_classifier(self) -> Self:
        if self._is_own:
            return self
        return self._remembered(self._labels)

    def _remembered(self, answers: Labels) -> Self:
        return cast("Self", self._pool.memory.fitted.get(answers.digest)) or type(self)(self._pool, answers)

    @property
    def _combined(self) -> Beliefs:
        return self.cached("combined", lambda: self.recent("combined", lambda: beliefs.combined(self._pool, self)))

    def _refit(self) -> Fit:
        memory = self._pool.memory
        if self._is_own and self.n_rows * self.n_classes > _HUGE:
            for state in memory.keep_latest():
                state._cache = {"fit": state.fit}
        earlier = [
            each.fit for each in reversed(memory.fitted.values()) if self._is_own and self._labels.extend(each._labels)
        ]
        fit = model.fitted(self._pool, self, earlier)
        if self._is_own:
            memory.remember(self._labels.digest, self)
        return fit
