"""The belief on a row that has votes, and how often such beliefs turn out wrong."""

import numpy as np

from suffice import Floats, Ints, State
from suffice_plugins._numerics.distances import squared_distances
from suffice_plugins._numerics.parallel import in_blocks
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space
from suffice_plugins._numerics.votes import is_guess
from suffice_plugins.auto.evidence import Evidence, Trials
from suffice_plugins.auto.votes.reliability import Reliability
from suffice_plugins.estimators.softmax import softmax

# With many votes, small faults in the voters' fitted habits add up, while a plain count only gets better.
_MANY_VOTES = 8  # here both have an equal say
_GOOD_ENOUGH = 0.5  # in that count, all voters with this share of the best ones' skill weigh the same
# The chance that a row belongs to a kind on which the models and guesses all fail, and how many answers it spans.
_OWN_KIND = 0.02
_NEIGHBOURS = (0, 1, 2, 4, 8)
_KIND_ROWS = 10  # the errors that are saved by finding one
_SURE = 0.97
_WORTH_A_LOOK = 0.02
_SAMPLE = 20_000
_MOST_FOLLOWED = 20


def from_votes(state: State, rows: Ints, opinion: Floats, fitted: Reliability) -> Floats:
    """`opinion` has log-scores for `rows`. A trusted answer on a row has no say on it here."""
    counted, n_votes = _counted(state, rows, fitted)
    say = 1 / (1 + (n_votes[:, None] / _MANY_VOTES) ** 3)
    found = softmax(say * (opinion + fitted.log_likelihood(rows)) + (1 - say) * counted)
    is_overruled = counted.max(axis=1) > counted[np.arange(len(rows)), found.argmax(axis=1)] + 1e-9
    if is_overruled.any():
        expected = softmax(opinion + fitted.of_guesses(rows))
        found[is_overruled] = _allowing_for_kinds(state, rows, is_overruled, found, expected, softmax(counted))
    return found


def with_settled(state: State, rows: Ints, probabilities: Floats) -> Floats:
    settled = state.settled[rows]
    probabilities = probabilities.copy()
    probabilities[settled >= 0] = np.eye(state.n_classes)[settled[settled >= 0]]
    return probabilities


def _counted(state: State, rows: Ints, fitted: Reliability) -> tuple[Floats, Ints]:
    """Log-scores from people's votes if their errors fall evenly on the other classes, and how many votes there are."""
    votes = state.votes
    own = np.flatnonzero(~is_guess(state.votes))
    scores = np.zeros((len(rows), state.n_classes))
    places = np.full(state.n_rows, -1)
    places[rows] = np.arange(len(rows))
    if not len(own := own[places[votes.rows[own]] >= 0]):
        return scores, np.zeros(len(rows), dtype=np.intp)
    rates = np.clip(fitted.expected_error_rates[votes.who[own]], 1e-3, 0.99 - 1 / state.n_classes)
    skills = np.log((1 - rates) / rates * (state.n_classes - 1))
    weights = np.minimum(skills, _GOOD_ENOUGH * np.quantile(skills, 0.9))
    np.add.at(scores, (places[votes.rows[own]], votes.answers[own]), weights * skills.mean() / weights.mean())
    return scores, np.bincount(places[votes.rows[own]], minlength=len(rows))


def _allowing_for_kinds(
    state: State, rows: Ints, is_overruled: np.ndarray, found: Floats, expected: Floats, likelihood: Floats
) -> Floats:
    """One surprising vote is probably a slip. The same surprise on the nearest answered rows is not."""
    answered = np.flatnonzero(np.isin(rows, state.labelled))
    answered = answered[evenly(len(answered), _SAMPLE)]
    places = np.flatnonzero(is_overruled)
    points = Space.of(state, "tamed").points
    among = points[rows[answered]]
    n_nearest = min(max(_NEIGHBOURS), len(answered) - 1)

    def nearest(block: Ints) -> Floats:
        distances = squared_distances(points[rows[block]], among)
        distances[block[:, None] == answered] = np.inf
        return np.argsort(distances, axis=1, kind="stable")[:, :n_nearest].astype(float)

    neighbours = answered[in_blocks(nearest, places).astype(np.intp)]
    said = with_settled(state, rows, likelihood)
    # How much likelier each row's answers are if it has this class, than by what was expected of it.
    support = said / np.maximum((said * expected).sum(axis=1, keepdims=True), 1e-3)
    of_kind = np.mean([support[neighbours[:, :n]].prod(axis=1) for n in _NEIGHBOURS], axis=0)
    own = likelihood[places] / np.maximum((likelihood * expected).sum(axis=1, keepdims=True), 1e-12)[places]
    odds = found[places] + _OWN_KIND / state.n_classes * of_kind * own
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def follow_ups(state: State, probabilities: Floats, expected: Floats) -> Ints:
    """For each vote that a sure model has overruled, the most similar row, unless one near it has an answer.

    `probabilities` are for every row, and `expected` is what was thought of the labelled ones without their votes.
    """
    votes = state.votes
    costs = state.costs
    least = _WORTH_A_LOOK if costs.label is None or not costs.error else costs.label / (_KIND_ROWS * costs.error)
    own = ~is_guess(votes) & np.isin(votes.rows, state.labelled[expected.max(axis=1) > _SURE])
    chances = probabilities[votes.rows[own], votes.answers[own]]
    rows = votes.rows[own][(least < chances) & (chances < 0.5)][-_MOST_FOLLOWED:]
    rest = state.unlabelled[evenly(len(state.unlabelled), _SAMPLE)]
    if not len(rows) or not len(rest):
        return rest[:0]
    points = Space.of(state, "tamed").points
    to_rest, to_answers = (squared_distances(points[rows], points[each]) for each in (rest, state.labelled))
    to_answers[rows[:, None] == state.labelled] = np.inf
    is_untested = (to_rest < to_answers.min(axis=1, keepdims=True)).sum(axis=1) >= _KIND_ROWS // 2
    return np.asarray(rest[to_rest.argmin(axis=1)][is_untested])


def evidence_on_votes(state: State, voted: Floats, opinion: Floats, rates: Floats) -> Evidence:
    """`voted` and `opinion` are for the labelled rows. Where a trusted answer has followed votes, it tests them."""
    rows = state.labelled
    votes = state.votes
    own = ~is_guess(state.votes)
    labels = voted.argmax(axis=1)
    doubts = 1 - voted.max(axis=1)
    settled = state.settled[rows]
    places = np.empty(state.n_rows, dtype=np.intp)
    places[rows] = np.arange(len(rows))
    places = places[votes.rows[own]]
    n_votes = np.bincount(places, minlength=len(rows))
    is_tried = (n_votes > 0) & (settled >= 0) & ~np.isin(rows, state.picked)
    trials = Trials(rows[is_tried], doubts[is_tried], 1.0 * (labels != settled)[is_tried])

    # Where people err together, some rows get far more dissent than chance would give, and the models are surprised.
    rate = float(np.clip(rates[votes.who[own]].mean(), 0.005, 0.9))
    dissent = np.bincount(places, votes.answers[own] != labels[places], len(rows))
    is_repeated = n_votes > 1
    foreseen = softmax(opinion)
    scatter = ((dissent - rate * n_votes) ** 2 / (rate * (1 - rate) * np.maximum(n_votes, 1)))[is_repeated]
    surprises = (foreseen.argmax(axis=1) != labels).sum()
    return Evidence(
        "voted",
        rows[settled < 0],
        doubts[settled < 0],
        trials,
        np.bincount(labels, minlength=len(state.classes)),
        of_voters=(
            float(n_votes[n_votes > 0].mean()),
            rate,
            float((scatter.sum() + 5) / (len(scatter) + 5)),
            float((surprises + 2) / ((1 - foreseen.max(axis=1)).sum() + 2)),
            float((surprises + 1) / (len(rows) + 2)),
        ),
    )
