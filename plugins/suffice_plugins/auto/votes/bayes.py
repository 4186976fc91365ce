"""The default consensus."""

from __future__ import annotations

import attrs
import numpy as np

from suffice import Beliefs, Classifier, Floats, Ints, State, component
from suffice.fits import WithErrorSpread, offers
from suffice_plugins._numerics.parallel import one_thread
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.votes import error_rates, is_guess
from suffice_plugins.auto.calibration import Calibration
from suffice_plugins.auto.members.boosting import Boosting
from suffice_plugins.auto.members.forest import Forest
from suffice_plugins.auto.members.ridge import Ridge
from suffice_plugins.auto.members.spreading import Spreading
from suffice_plugins.auto.panel import start_weights
from suffice_plugins.auto.votes.guessed_rows import tested
from suffice_plugins.auto.votes.reliability import Reliability, reliability
from suffice_plugins.auto.votes.second_opinion import SecondOpinion
from suffice_plugins.auto.votes.voted_rows import evidence_on_votes, follow_ups, from_votes, with_settled
from suffice_plugins.estimators.softmax import softmax

_MEMBERS = (Forest(trees=30), Boosting(), Ridge(), Ridge(metric="gradients", noise=0.03, kernel="matern"), Spreading())
_MOST_TRAINING_ROWS = 2_000  # rows that the second opinion learns from
_MOST_TESTS = 5_000  # rows on which the voters' reliability is fitted
# The second opinion is learned anew after so many questions, and then whenever they have grown by this factor.
_RETESTS = (30, 1.25)
_RETESTS_WITH_GUESSES = (40, 2.5)  # beside many guesses, a few more answers change little
_DISTRUST = 0.1  # the chance that the opinion before says nothing about an answered row
# Second answers that test the voters: so many times the root of the votes, and more for each share of wrong ones.
_RECHECKS = 0.2
_RECHECKS_FOR_ERRORS = 6.0
_FIRST_RECHECK = 20


@attrs.frozen
class Bayes:
    """A model's opinion of each row, times the likelihood of the row's votes.

    The voters' reliability is learned without gold labels, from how they agree with each other and with models that
    never saw the row. Guesses are believed as far as the answers bear them out.

    Args:
        members: The classifiers that give that opinion.
    """

    members: tuple[Classifier, ...] = component("classifier", _MEMBERS)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.members, tuple) or not self.members:
            raise ValueError('it needs a list of members, as in members = ["forest", "ridge"]')

    def combine(self, state: State) -> Beliefs:
        probabilities = np.full((state.n_rows, state.n_classes), 1 / state.n_classes)
        rows = np.union1d(state.labelled, state.votes.rows)
        with one_thread():
            second, fitted = self._weighed(state)
        opinion = second.pooled(rows, fitted)
        probabilities[rows] = with_settled(state, rows, from_votes(state, rows, opinion, fitted))
        rates = error_rates(state.votes, probabilities, fitted.expected_error_rates)
        expected = softmax(opinion[np.searchsorted(rows, state.labelled)] + fitted.of_guesses(state.labelled))
        tests = np.r_[follow_ups(state, probabilities, expected), _rechecks(state, rates)]
        return Beliefs(probabilities, rates, tests=tests)

    def refined(self, state: State, beliefs: Beliefs, opinion: Floats) -> Beliefs:
        if any(voter.is_guess for voter in state.votes.voters):
            second, fitted = self._weighed(state)
            everyone = np.arange(state.n_rows)
            found = tested(state, beliefs, fitted.of_guesses(everyone), second.pooled(everyone, fitted))
        else:
            factors = fit.error_factors if offers(fit := state.fit, WithErrorSpread) else None
            found = attrs.evolve(beliefs, probabilities=opinion, error_factors=factors)
        return found if len(state.unsettled) == len(state.unlabelled) else self._with_voted_rows(state, found)

    def _with_voted_rows(self, state: State, beliefs: Beliefs) -> Beliefs:
        """People err together on hard rows, so a row's votes prove less than they would if they were independent."""
        second, fitted = self._weighed(state)
        rows = state.labelled
        opinion = second.pooled(rows, fitted)
        evidence = evidence_on_votes(state, from_votes(state, rows, opinion, fitted), opinion, beliefs.error_rates)
        calibration = Calibration.fitted(evidence)
        voted = with_settled(state, rows, np.exp(calibration.applied(state.targets)))
        others = beliefs.error_factors
        if not len(state.unlabelled) or others is None:
            return attrs.evolve(beliefs, of_labelled=voted, error_factors=calibration.error_factors)
        # The model learns from the votes, so where they mislead, both counts are too low together.
        errors = [(1 - each.max(axis=1)).sum() for each in (voted, beliefs.probabilities[state.unlabelled])]
        factors = np.sort(calibration.error_factors), np.sort(np.resize(others, len(calibration.error_factors)))
        return attrs.evolve(beliefs, of_labelled=voted, error_factors=np.average(factors, axis=0, weights=errors))

    def _weighed(self, state: State) -> tuple[SecondOpinion, Reliability]:
        def compute() -> tuple[SecondOpinion, Reliability]:
            then = state.after(_last_retest(state, state.questions))
            second = self._second_opinion(then if then.n_classes == state.n_classes else state)
            return second, self._reliability(state, second, people_mix_up=True)

        return state.recent((self, Reliability), compute)

    def _second_opinion(self, state: State) -> SecondOpinion:
        """It learns from the votes as the one before it has mended them."""

        def mended() -> Floats:
            if not len(state.votes.rows):
                return np.eye(state.n_classes)[state.settled[rows]]
            then = state.after(_last_retest(state, state.questions - 1))
            if state.questions and then.n_classes == state.n_classes:
                return self._targets(state, rows, self._second_opinion(then))
            first = self._targets(state, rows, SecondOpinion.learned(state, self.members, rows[:0], np.empty(0)))
            return self._targets(state, rows, SecondOpinion.learned(state, self.members, rows, first))

        def learned() -> SecondOpinion:
            return SecondOpinion.learned(state, self.members, rows, state.kept(f"targets {self!r}", mended))

        rows = _training_rows(state, _MOST_TRAINING_ROWS)
        return state.recent((self, SecondOpinion), learned)

    def _targets(self, state: State, rows: Ints, second: SecondOpinion) -> Floats:
        """An earlier opinion may be sure and wrong about a whole kind of row, and must not teach that to the next.

        So people's votes can overturn it, and are not explained away as their habit of mixing up two classes.
        """
        fitted = self._reliability(state, second, people_mix_up=False)
        opinion = second.pooled(rows, fitted)
        is_answered = np.isin(rows, state.labelled)
        opinion[is_answered] = np.log((1 - _DISTRUST) * softmax(opinion[is_answered]) + _DISTRUST / state.n_classes)
        return with_settled(state, rows, from_votes(state, rows, opinion, fitted))

    def _reliability(self, state: State, second: SecondOpinion, *, people_mix_up: bool) -> Reliability:
        rows = _training_rows(state, _MOST_TESTS)
        return reliability(state, rows, second.at(rows), *start_weights(self.members), people_mix_up=people_mix_up)


def _training_rows(state: State, most: int) -> Ints:
    """The rows with answers, and then those that only have guesses."""
    answered = state.labelled[evenly(len(state.labelled), most)]
    guessed = np.setdiff1d(state.votes.rows, state.labelled)
    return np.concatenate([answered, guessed[evenly(len(guessed), max(most - len(answered), most // 4))]])


def _last_retest(state: State, questions: int) -> int:
    last = 0
    due, growth = _RETESTS_WITH_GUESSES if is_guess(state.votes).any() else _RETESTS
    while due <= questions:
        last = due
        due = int(due * growth)
    return last


def _rechecks(state: State, rates: Floats) -> Ints:
    """Random rows that have one vote. A doubtful row would be disputed however good the voters are."""
    votes = state.votes
    is_bought = ~is_guess(state.votes)
    if (n_bought := int(is_bought.sum())) < _FIRST_RECHECK:
        return votes.rows[:0]
    wanted = int(np.sqrt(n_bought) * (_RECHECKS + _RECHECKS_FOR_ERRORS * rates[votes.who[is_bought]].mean()))
    done = state.questions - len(state.labelled) + len(state.start.labelled)
    singles = np.flatnonzero((np.bincount(votes.rows[is_bought], minlength=state.n_rows) == 1) & (state.settled < 0))
    return state.rng("rechecks").permutation(singles)[: max(0, wanted - done)]
