"""The belief on a row that has no answer yet, from its guesses and the models, as far as the answers bear them out."""

import numpy as np

from suffice import Beliefs, Floats, Ints, State
from suffice.fits import ForQuestions, offers
from suffice_plugins._numerics.distances import FARTHEST, squared_distances
from suffice_plugins._numerics.effective_labels import with_head_start
from suffice_plugins._numerics.parallel import in_blocks
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space
from suffice_plugins._numerics.votes import error_rates, is_guess
from suffice_plugins.auto.calibration import Calibration
from suffice_plugins.auto.evidence import Evidence, Trials
from suffice_plugins.auto.pooling import pooling_weights
from suffice_plugins.auto.votes.reliability import confidence_ranks
from suffice_plugins.estimators.softmax import softmax

_FLOOR = 1e-4  # so that no model rules a class out
_LEEWAY = 0.6  # of a term's weight
_SURPRISE_WEIGHT, _CONFIDENCE_WEIGHT = 0.7, 1.0  # before any answer
# With few classes, the answers also show what each guess turns out to mean.
_FEW_CLASSES = 6
_MEANING_LEEWAY = 0.5
_ANY_SIGN = 5.0  # weights cannot fall below 0, and adding the same to every class changes nothing
_HEAD_START = 0.3  # what a guess teaches, in answers, if it is right and a model can learn it
_SAMPLE = 5_000
# Guesses shorten the start once so many answers have tested them. A model's never do, since their errors are not
# scattered but hide in whole kinds of row.
_TESTS = 8
_SCATTERED = 0.06  # guesses with fewer stray errors than this are as smooth as a model's
_SURE = 0.03  # a row with less doubt is one that would never be asked for its own sake
_WHOLE_KIND = 0.25  # the chance that an error on a sure row stands for a whole kind, which can then be mended
_WELL_LEARNED = 0.7  # a second opinion that agrees less with the guesses, beyond chance, starts with less weight
_WIDTH = 0.7  # of a kind of row, as a share of the pool's variance
# A surprise on a sure row says more than one on a doubtful row, whose noise grows with the variance of its label.
_NOISE = 1.0
_DOUBT_NOISE = 6.0
_MOST_ANSWERS = 1_200
_SHIFT_FLOOR = 0.003


def tested(state: State, first: Beliefs, of_guesses: Floats, second_opinion: Floats) -> Beliefs:
    """Both are log-scores for every row that owe nothing to its own answers."""
    n_labels = len(state.labelled)
    size = state.n_classes
    targets = state.targets
    guessed = of_guesses.argmax(axis=1)
    learned, head_start, is_scattered = _worth_of_guesses(state, first, second_opinion)
    heard = min(1.0, learned / _WELL_LEARNED)
    expected = softmax(of_guesses + heard * second_opinion)
    terms = [of_guesses, second_opinion, surprises(state, expected, guessed), _confidence(state)]
    # The classifier learns from the answers alone, so it has little to add until they are many.
    start = np.array([1, heard, _SURPRISE_WEIGHT, _CONFIDENCE_WEIGHT, (n_labels + 1) / (n_labels + 1 + head_start)])
    meanings = np.eye(size**2).reshape(size, size, -1) if size <= _FEW_CLASSES else np.empty((size, size, 0))
    tests = np.stack([*(term[state.labelled] for term in terms), _foreseen(state)], axis=-1)
    tests = np.concatenate([tests, meanings[guessed[state.labelled]]], axis=-1)
    n_meanings = meanings.shape[2]
    leeway = np.r_[[_LEEWAY] * len(start), [_MEANING_LEEWAY] * n_meanings]
    is_fair = ~np.isin(state.labelled, state.picked)
    tests = tests[is_fair]
    targets = targets[is_fair]
    weights = pooling_weights(tests, targets, np.r_[start, [_ANY_SIGN] * n_meanings], leeway)
    scores = (weight * term for weight, term in zip(weights, [*terms, _log_opinion(state)], strict=False))
    pooled = softmax(sum(scores, (meanings @ weights[len(start) :])[guessed]))
    head_start *= is_scattered and n_labels >= _TESTS
    tried = softmax(tests @ weights)
    were_wrong = 1 - targets[np.arange(len(targets)), tried.argmax(axis=1)]
    trials = Trials(state.labelled[is_fair], 1 - tried.max(axis=1), were_wrong)
    labels = with_head_start(state, max(head_start, _TESTS))
    evidence = Evidence.of(state, lambda rows: 1 - pooled[rows].max(axis=1), trials, labels, "guesses")
    calibration = Calibration.fitted(evidence)
    probabilities = in_blocks(lambda rows: np.exp(calibration.applied(pooled[rows])), np.arange(state.n_rows))
    probabilities[state.labelled] = state.targets
    rates = error_rates(state.votes, probabilities, first.error_rates)
    sample = first.tests if is_scattered else np.r_[first.tests, _sure_rows(state, pooled, tried)]
    return Beliefs(probabilities, rates, head_start, sample, calibration.error_factors, pooled)


def _worth_of_guesses(state: State, first: Beliefs, second_opinion: Floats) -> tuple[float, float, bool]:
    """How well a model learns them, from 0 to 1; how many answers they are worth; and if their errors are scattered."""
    votes = state.votes
    own = np.flatnonzero(is_guess(state.votes))
    some = own[evenly(len(own), _SAMPLE)]
    said = votes.answers[some]
    predicted = second_opinion[votes.rows[some]].argmax(axis=1)
    shares = [np.bincount(each, minlength=state.n_classes) / len(some) for each in (said, predicted)]
    by_chance = min(float(shares[0] @ shares[1]), 1 - 1e-9)
    error_rate = float(first.error_rates[votes.who[some]].mean())
    learned, right = (
        max(0.0, (each - by_chance) / (1 - by_chance)) for each in (float((said == predicted).mean()), 1 - error_rate)
    )
    is_scattered = error_rate >= _SCATTERED and np.isnan(votes.confidence[some]).all()
    worth = _HEAD_START * len(np.unique(votes.rows[own])) * (learned * right) ** 2
    return learned, worth, bool(is_scattered)


def _sure_rows(state: State, pooled: Floats, tried: Floats) -> Ints:
    """Random ones, for as long as what they may reveal pays.

    After n sure rows without an error, the next has one with a chance of 1 / n, and then so has that share of them.
    """
    costs = state.costs
    sure = state.unlabelled[pooled.max(axis=1)[state.unlabelled] > 1 - _SURE]
    if costs.label is None or costs.error is None or len(state.labelled) < 3 * _TESTS:
        return np.empty(0, dtype=np.intp)
    wanted = int(np.sqrt(_WHOLE_KIND * len(sure) * costs.error / costs.label)) - (tried.max(axis=1) > 1 - _SURE).sum()
    return np.asarray(state.rng("sure rows").permutation(sure)[: max(0, wanted)])


def _confidence(state: State) -> Floats:
    """Log-scores from -0.5 to 0.5 for each guess, by the rank of its stated confidence."""
    votes = state.votes
    own = np.flatnonzero(is_guess(state.votes))
    scores = np.zeros((state.n_rows, state.n_classes))
    np.add.at(scores, (votes.rows[own], votes.answers[own]), confidence_ranks(votes)[own] - 0.5)
    return scores


def _log_opinion(state: State) -> Floats:
    def compute() -> Floats:
        if len(np.unique(state.answers)) < 2:
            return np.zeros((state.n_rows, state.n_classes))
        view = fit.for_questions if offers(fit := state.fit, ForQuestions) else fit
        return np.asarray(np.log(state.estimator.probabilities(view) + _FLOOR))

    return state.cached(_log_opinion, compute)


def _foreseen(state: State) -> Floats:
    """The classifier's log-scores on each labelled row before its first answer. It had none for brought labels."""
    scores = np.zeros((len(state.labelled), state.n_classes))
    place = len(state.start.labelled)
    for block in state.foreseen("opinion", lambda before, rows, _: _log_opinion(before)[rows]):
        scores[place : place + len(block)] = block.min(axis=1, keepdims=True)  # early blocks may know fewer classes
        scores[place : place + len(block), : block.shape[1]] = block
        place += len(block)
    return scores


def surprises(state: State, expected: Floats, guessed: Ints) -> Floats:
    """Log-scores to add for every row, from a Gaussian process on what the answers differed from `expected`.

    A labelled row gets what the answers before it said.
    """
    from scipy import linalg

    if not len(state.labelled):
        return np.zeros_like(expected)
    space = Space.of(state, "tamed")
    some = evenly(len(state.labelled), _MOST_ANSWERS)
    asked = state.labelled[some]

    def likeness(rows: Ints) -> Floats:
        distances = squared_distances(space.points[rows], space.points[asked]) / (_WIDTH * space.total_variance)
        return np.asarray(np.exp(-np.minimum(distances, FARTHEST)) * (guessed[rows, None] == guessed[asked]))

    residuals = state.targets[some] - expected[asked]
    noise = _NOISE + _DOUBT_NOISE * (1 - (expected[asked] ** 2).sum(1))
    factor = linalg.cholesky(likeness(asked) + np.diag(noise), lower=True)
    news = linalg.solve_triangular(factor, residuals, lower=True)
    weights = linalg.solve_triangular(factor.T, news).astype(np.float32)
    shifts = in_blocks(lambda rows: likeness(rows) @ weights, np.arange(state.n_rows)).astype(np.float64)
    shifts[asked] = residuals - np.diag(factor)[:, None] * news
    return np.asarray(
        np.log(np.maximum(expected + shifts, expected / 4) + _SHIFT_FLOOR) - np.log(expected + _SHIFT_FLOOR)
    )
