"""Answers that speak for a row's copies."""

from typing import Protocol

import attrs
import numpy as np
from scipy import special

from suffice import Floats, Ints, State
from suffice.fits import offers
from suffice_plugins._numerics.groups import first_answers, is_copy_of
from suffice_plugins.estimators.own import Own

# The classes in a group of copies are Dirichlet around what the model expected. Each hypothesis gives that the weight
# of so many answers. Under the first, copies agree. Under the next two they mostly do, which takes longest to rule out.
_WEIGHTS = np.array([0.001, 0.1, 0.3, 1.0, 3.0, 30.0])
_PRIOR = np.array([0.3, 0.08, 0.14, 0.18, 0.16, 0.14])
_EVEN = 0.15  # the share of the model's expectation that goes to all classes alike


class _Tested(Protocol):
    @property
    def trials(self) -> tuple[Ints, Floats]:
        """Labelled rows, and their probabilities from before their answers came."""


@attrs.frozen
class SharedAnswers(Own):
    """For `copies = "share"`: the answers on a row's copies speak for it, as far as copies have been seen to agree."""

    def refined(self, state: State, probabilities: Floats) -> Floats:
        groups = _Groups.of(state)
        shared = probabilities.copy()
        rows = np.flatnonzero(groups.place >= 0)
        shared[rows] = np.tensordot(groups.belief, groups.chances, 1)[groups.place[rows]]
        return shared

    def error_factors(self, state: State, factors: Floats) -> Floats:
        """Whether copies agree is one more thing that is not known about the errors left."""
        rest = state.unsettled
        decisions = state.decisions()
        doubts = 1 - state.confidence(decisions[rest], rest)
        is_copy = is_copy_of(state, state.labelled)[rest] & (state.labels[rest] < 0)
        if not doubts[is_copy].any():
            return factors
        among_copies = _Groups.of(state).errors(rest[is_copy], decisions, len(factors))
        return np.asarray((doubts[~is_copy].sum() * factors + among_copies) / doubts.sum())


@attrs.frozen(eq=False)
class _Groups:
    """Those that have an answer."""

    place: Ints  # of each row's group, or -1
    sizes: Floats  # answers in each group
    belief: Floats  # in each hypothesis
    chances: Floats  # by hypothesis, group and class

    @staticmethod
    def of(state: State) -> "_Groups":
        return state.cached(_Groups, lambda: _Groups._counted(state))

    @staticmethod
    def _counted(state: State) -> "_Groups":
        firsts, of_answer = np.unique(first_answers(state), return_inverse=True)
        counts = np.zeros((len(firsts), state.n_classes))
        np.add.at(counts, of_answer, state.targets)
        sizes = counts.sum(axis=1)
        pseudo_counts = _WEIGHTS[:, None, None] * _expected(state, state.labelled[firsts])
        chances = (counts + pseudo_counts) / (sizes + _WEIGHTS[:, None])[:, :, None]
        place = np.full(state.n_rows, -1)
        place[state.copy_groups[state.labelled[firsts]]] = np.arange(len(firsts))
        evidence = _log_likelihood(of_answer, state.answers, pseudo_counts)
        return _Groups(place[state.copy_groups], sizes, special.softmax(np.log(_PRIOR) + evidence), chances)

    def errors(self, rows: Ints, decisions: Ints, n_draws: int) -> Floats:
        """Equally likely numbers of errors that are to be expected among these copies."""
        places, first, n_copies = np.unique(self.place[rows], return_index=True, return_counts=True)
        wrong = np.clip(1 - self.chances[:, places, decisions[rows[first]]], 1e-12, 1 - 1e-12)
        means = wrong @ n_copies
        variances = (wrong * (1 - wrong) / (self.sizes[places] + _WEIGHTS[:, None] + 1)) @ n_copies**2.0
        rng = np.random.default_rng(2)
        drawn = np.searchsorted(self.belief.cumsum()[:-1], rng.permutation((np.arange(n_draws) + 0.5) / n_draws))
        errors: Floats = rng.gamma((means**2 / variances)[drawn], (variances / means)[drawn])
        return np.minimum(errors, len(rows))


def _expected(state: State, rows: Ints) -> Floats:
    """Of these labelled rows before their answers came. The present model has learned the answers by heart."""
    expected = np.full((len(rows), state.n_classes), 1 / state.n_classes)
    if offers(fit := state.fit, _Tested):
        tried, probabilities = fit.trials
        _, own, places = np.intersect1d(rows, tried, return_indices=True)
        expected[own] = _EVEN * expected[own] + (1 - _EVEN) * probabilities[places]
    return expected


def _log_likelihood(group: Ints, answers: Ints, pseudo_counts: Floats) -> Floats:
    """Of the answers under each hypothesis: Dirichlet-multinomial."""
    (groups, classes), counts = np.unique([group, answers], axis=1, return_counts=True)
    own = pseudo_counts[:, groups, classes]
    sizes = np.bincount(group)
    of_classes = special.gammaln(own + counts) - special.gammaln(own)
    of_groups = special.gammaln(_WEIGHTS[:, None] + sizes) - special.gammaln(_WEIGHTS[:, None])
    return np.asarray(of_classes.sum(axis=1) - of_groups.sum(axis=1))
