"""Each voter's confusions and each member's weight, fitted together by the likelihood of the votes."""

from __future__ import annotations

import attrs
import numpy as np
from scipy import sparse, special

from suffice import Floats, Ints, State, Votes
from suffice_plugins._numerics.votes import is_guess
from suffice_plugins.estimators.softmax import softmax

# The priors are normal, on log-odds. A labeller is right about 9 times in 10, give or take a factor of 4 in the odds.
_USUAL_SKILL = 2.3
_SKILL_SPREAD = 1.4
_MEMBER_SPREAD = 0.8  # of a crowd's members around it
_CONFUSION_SPREAD = 0.5  # of how much a labeller mixes up two classes
_LEANING_SPREAD = 0.5  # of how much a member favours a class
_CONFIDENCE_SLOPE, _SLOPE_SPREAD = 0.5, 0.7  # from a voter's middling confidence to its highest
_WEIGHT_SPREAD = 0.6  # of a member's weight, in units of its leeway
_SHARE_SPREAD = 0.25  # of what is added to the members' opinion of a class
_LEVELS = 5  # of confidence
_MOST_CLASSES = 30  # with more, there are too few votes to learn which ones get mixed up
# A model that learned from votes has learned some of their errors too, so its agreement with a row's first vote
# flatters the voter. First votes count at most this much each, and as so many in all. Later ones count in full.
_FIRST_SHARE = 0.5
_FIRST_VOTES_WORTH = 60
_STEPS = 60
_RULED_OUT = -60.0


@attrs.frozen(eq=False)
class Reliability:
    """`said[row, source × class]` counts the votes. A source is a voter at one level of its confidence."""

    said: sparse.csr_matrix
    log_confusion: Floats  # by source and the class that was said, for each true class
    n_guess_sources: int
    weights: Floats
    intercepts: Floats
    expected_error_rates: Floats  # by voter

    def log_likelihood(self, rows: Ints) -> Floats:
        return np.asarray(self.said[rows] @ self.log_confusion)

    def of_guesses(self, rows: Ints) -> Floats:
        """The part of that which comes from guesses, which are the first voters."""
        end = self.n_guess_sources * self.log_confusion.shape[1]
        return np.asarray(self.said[rows][:, :end] @ self.log_confusion[:end])


def reliability(
    state: State, rows: Ints, opinions: Floats, start: Floats, leeway: Floats, *, people_mix_up: bool = True
) -> Reliability:
    """`opinions` are the members' log-scores on `rows`, from models that saw no vote on the row that they judge.

    Unless `people_mix_up`, only guesses may favour one wrong class over another.
    """
    from scipy import optimize

    votes = state.votes
    n_classes = state.n_classes
    settled = state.settled[rows, None]
    sources = _Sources.of(votes, state.settled >= 0, n_classes, people_mix_up)
    said, first = (sources.counts(votes, places, state.n_rows) for places in (slice(None), _first_votes(votes)))
    allowed = np.where((settled < 0) | (settled == np.arange(n_classes)), 0, _RULED_OUT)
    # The likelihood is that of all the evidence, less most of that of each row's first vote.
    n_first = int(first[rows].sum())
    discount = (1 - min(_FIRST_SHARE, _FIRST_VOTES_WORTH / max(1, n_first))) * first[rows].sum(axis=1)
    terms = [(said[rows], allowed, np.ones((len(rows), 1)))]
    terms += [(first[rows], np.zeros_like(allowed), -np.asarray(discount))] if n_first else []
    flat = opinions.reshape(len(rows) * n_classes, len(start))
    n_members = len(start)
    spread = _WEIGHT_SPREAD * leeway
    shares = _SHARE_SPREAD * opinions.any()  # without an opinion, a class could be explained away as others' errors

    def loss(point: Floats) -> tuple[float, Floats]:
        """`point` is in units of the prior's spreads."""
        weights, intercepts, numbers = np.split(point, [n_members, n_members + n_classes])
        logits = (flat @ (start + spread * weights)).reshape(-1, n_classes) + shares * intercepts
        prior, prior_total = _softmax_and_total(logits)
        log_confusion = sources.log_confusion(numbers)
        value = point @ point / 2
        news = np.zeros_like(prior)
        counts = np.zeros_like(log_confusion)
        for seen, ruled_out, factor in terms:
            posterior, total = _softmax_and_total(logits + ruled_out + seen @ log_confusion.reshape(-1, n_classes))
            value += factor[:, 0] @ (prior_total - total)
            news += factor * (posterior - prior)
            counts += (seen.T @ (factor * posterior)).reshape(counts.shape)
        surplus = counts - counts.sum(axis=1, keepdims=True) * np.exp(log_confusion)
        gradient = np.r_[spread * (news.ravel() @ flat), shares * news.sum(axis=0), sources.gradient(surplus)]
        return float(value), point - gradient

    # No labeller is worse than chance. Otherwise two classes could swap their names.
    lowest = np.r_[-start / spread, np.full(n_classes + sources.n_numbers, -np.inf)]
    lowest[n_members + n_classes :][: sources.n_labellers] = -(_USUAL_SKILL + np.log(n_classes - 1)) / _SKILL_SPREAD
    bounds = optimize.Bounds(lowest, np.inf)
    options = {"maxiter": _STEPS, "ftol": 1e-6}
    best = optimize.minimize(loss, np.zeros(len(lowest)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    weights, intercepts, numbers = np.split(best, [n_members, n_members + n_classes])
    log_confusion = sources.log_confusion(numbers)
    wrong = 1 - np.exp(np.einsum("scc->sc", log_confusion)).mean(axis=1)
    expected = np.bincount(votes.who, wrong[sources.of_vote]) / np.maximum(np.bincount(votes.who), 1)
    pooling = start + spread * weights, shares * intercepts
    n_guess_sources = sum(votes.voters[each].is_guess for each in sources.voter)
    return Reliability(said, log_confusion.reshape(-1, n_classes), n_guess_sources, *pooling, expected)


def _first_votes(votes: Votes) -> Ints:
    """Of the rows that have no guess. Guesses are not judged by this fit alone, so they need no discount."""
    places = np.unique(votes.rows, return_index=True)[1]
    return np.asarray(places[~is_guess(votes)[places]])


@attrs.frozen(eq=False)
class _Sources:
    """Each source's log-odds are linear in the numbers that are fitted."""

    of_vote: Ints
    voter: Ints
    skills: sparse.csr_matrix  # from the first numbers to each source's skill
    usual: Floats
    labellers: sparse.csr_matrix  # from a matrix for each labeller to one for each source
    members: sparse.csr_matrix  # from a leaning for each member to one for each source
    n_labellers: int
    n_classes: int

    @staticmethod
    def of(votes: Votes, is_settled: np.ndarray, n_classes: int, people_mix_up: bool) -> _Sources:
        keys, of_vote = np.unique(votes.who * _LEVELS + _levels(votes), return_inverse=True)
        voter = keys // _LEVELS
        confidence = np.linspace(-1, 1, _LEVELS)[keys % _LEVELS]
        names: dict[object, int] = {}
        labeller = np.array([names.setdefault((each.labeller, each.is_guess), len(names)) for each in votes.voters])
        is_member = np.array([each.member is not None for each in votes.voters])
        of_labeller = sparse.eye(len(names), format="csr")[labeller[voter]]
        of_member = sparse.eye(len(is_member), format="csr")[voter][:, is_member]
        # Only other evidence on the same rows shows which classes get mixed up, or what a stated confidence is worth.
        is_checked = (np.bincount(votes.rows)[votes.rows] > 1) | is_settled[votes.rows]
        own = labeller[votes.who]
        checked = sparse.diags((np.bincount(own, is_checked) / np.maximum(np.bincount(own), 1))[labeller[voter]])
        slopes = checked @ sparse.diags(confidence) @ of_labeller
        skills = sparse.hstack([_SKILL_SPREAD * of_labeller, _MEMBER_SPREAD * of_member, _SLOPE_SPREAD * slopes])
        usual = _USUAL_SKILL + _CONFIDENCE_SLOPE * confidence + np.log(n_classes - 1)
        width = len(names) if n_classes <= _MOST_CLASSES else 0
        mixing = checked @ sparse.diags([float(people_mix_up or votes.voters[each].is_guess) for each in voter])
        confusions = _CONFUSION_SPREAD * mixing @ of_labeller[:, :width]
        leanings = _LEANING_SPREAD * mixing @ of_member
        return _Sources(of_vote, voter, skills.tocsr(), usual, confusions, leanings, len(names), n_classes)

    def counts(self, votes: Votes, places: Ints | slice, n_rows: int) -> sparse.csr_matrix:
        cells = votes.rows[places], (self.of_vote * self.n_classes + votes.answers)[places]
        return sparse.csr_matrix((np.ones(len(cells[0])), cells), shape=(n_rows, len(self.voter) * self.n_classes))

    @property
    def n_numbers(self) -> int:
        return int(
            self.skills.shape[1] + (self.labellers.shape[1] * self.n_classes + self.members.shape[1]) * self.n_classes
        )

    def log_confusion(self, numbers: Floats) -> Floats:
        """By source, the class that is said, and the true class."""
        size = self.n_classes
        n_skills = self.skills.shape[1]
        skills, confusions, leanings = np.split(numbers, [n_skills, n_skills + self.labellers.shape[1] * size**2])
        logits = (self.labellers @ confusions.reshape(-1, size**2)).reshape(-1, size, size)
        logits += (self.members @ leanings.reshape(-1, size))[:, :, None]
        logits += (self.usual + self.skills @ skills)[:, None, None] * np.eye(size)
        return np.asarray(special.log_softmax(logits, axis=1))

    def gradient(self, by_logit: Floats) -> Floats:
        skills = self.skills.T @ np.einsum("scc->s", by_logit)
        confusions = self.labellers.T @ by_logit.reshape(len(by_logit), -1)
        return np.concatenate([skills, confusions.ravel(), (self.members.T @ by_logit.sum(axis=2)).ravel()])


def _levels(votes: Votes) -> Ints:
    return np.minimum(confidence_ranks(votes) * _LEVELS, _LEVELS - 1).astype(np.intp)


def confidence_ranks(votes: Votes) -> Floats:
    """From 0 to 1 within each voter's votes, since stated confidence is seldom on the right scale. 0.5 for none."""
    ranks = np.full(len(votes.rows), 0.5)
    is_stated = ~np.isnan(votes.confidence)
    for voter in np.unique(votes.who[is_stated]):
        own = is_stated & (votes.who == voter)
        _, place, counts = np.unique(votes.confidence[own], return_inverse=True, return_counts=True)
        ranks[own] = ((counts.cumsum() - counts / 2) / own.sum())[place]
    return ranks


def _softmax_and_total(logits: Floats) -> tuple[Floats, Floats]:
    """With the logarithm of the sum of the exponentials."""
    shares = softmax(logits)
    top = (np.arange(len(logits)), logits.argmax(axis=1))
    return shares, logits[top] - np.log(shares[top])
