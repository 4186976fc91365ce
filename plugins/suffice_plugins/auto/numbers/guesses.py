"""Numbers that came as guesses: an old estimate, or a cheap sensor's reading."""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Forecast, Ints, NumberState
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space
from suffice_plugins.auto.numbers.blend import blending_weights
from suffice_plugins.auto.numbers.chances import Curve, either, exactly
from suffice_plugins.auto.numbers.kriging import Kriging
from suffice_plugins.auto.numbers.odd_guesses import Oddness
from suffice_plugins.auto.numbers.scales import deviation_of
from suffice_plugins.auto.numbers.student import Forecaster, fitted_forecaster, predicted
from suffice_plugins.auto.numbers.trials import calibrated, calibration_of, recency, trials

_OF_MISSES = Kriging(max_labels=500)  # learns on which kinds of row a guess is too high or too low
_SAMPLE = 300
_SUSPECT = 0.3  # a guess that is likelier than this to be wild is asked about first
_MOST_TESTS = 100  # once so many have been found, the others are asked only if that pays
_IDLE_CORRECTION = 0.25  # a correction of fewer spreads than this is lost in the noise
_FEWEST_TRAINING_ROWS = 3
_FEWEST_FOR_A_LINE = 4
_MOST_FOR_A_LINE = 400  # Siegel's slope looks at every pair
_SUSPECT_ODDS = -1.0  # a guess with higher log odds of being wild is left out of the line
_FAR = 3.0  # a guess that is fewer spreads from its opinion is at worst noisy
_WILD_SLOPES = np.array([0.001, 0.02, 0.1, 0.6, 0.2, 0.08])
_WILD_DOUBT = 1.5
# A sensor is never exactly right and old records nearly always are, so the doubt about that share is wide.
_EXACT_SLOPES = np.array([0.4, 0.2, 0.15, 0.12, 0.08, 0.05])
_EXACT_DOUBT = 4.0
_IDLE_TRIES = 2  # after so many answers and no exact guess, a column is as likely as not to have none
_SAME = 1e-6  # in tolerances, since a value may have passed through single precision


def with_guesses(state: NumberState, opinion: Forecast) -> tuple[Forecast, Ints]:
    """The forecast, and the rows whose guess looks wild. A row without a guess keeps the model's opinion."""
    has_guess = _has_guess(state)
    rows = np.flatnonzero(has_guess)
    everywhere = np.arange(state.n_rows)
    candidates = _candidates(state, rows)
    guessed = Guessed.fitted(state, candidates[evenly(len(rows), _SAMPLE)])
    found = guessed.forecast(rows, candidates)
    if not has_guess.all():
        spread_out = found.at(np.searchsorted(rows, everywhere).clip(max=len(rows) - 1))
        found = either(opinion, np.where(has_guess, 0.0, 1.0), spread_out)
    calibration = calibration_of(state, found.at, guessed.places, guessed.of_trials(), "guesses of numbers")
    return calibrated(found, calibration), _suspects(state)


@attrs.frozen(eq=False)
class Guessed:
    """What the answers say of the guesses. `places` and `tried` are the trials on rows with a guess, oldest first."""

    state: NumberState
    places: Ints
    tried: Floats
    weights: Floats
    forecaster: Forecaster

    @staticmethod
    def fitted(state: NumberState, sample: Floats) -> Guessed:
        """`sample` has the candidates of some rows with a guess."""
        width = sample.shape[1] // 2
        places, tried = trials(state, "tame guesses", _candidates, 2 * width)
        is_relevant = _has_guess(state)[state.labelled[places]]
        places = places[is_relevant]
        tried = tried[is_relevant]
        is_noisy = ~(_were_wild(state) | _most_exact(state).were_exact(state))[places]
        # Wild guesses come first and show no bias, so the first trials after them are no test of the correction.
        is_trained = np.cumsum(~_were_wild(state)) > _FEWEST_TRAINING_ROWS
        is_noisy &= is_trained[places] | (places < len(state.start.labelled))
        noisy = places[is_noisy]
        training = tried[is_noisy]
        weights = blending_weights(training[:, :width], state.values[noisy], recency(state, noisy), state)
        if not len(noisy):  # the model knows next to nothing yet
            weights = np.r_[0, weights[1:]] / weights[1:].sum()
        forecaster = fitted_forecaster(state, noisy, _blended(training, weights), _blended(sample, weights))
        return Guessed(state, places, tried, weights, forecaster)

    def forecast(self, rows: Ints, candidates: Floats) -> Forecast:
        """A guess is wild, or else exactly right, or else noisy."""
        state = self.state
        column = _most_exact(self.state)
        noisy = self.forecaster.forecast(_blended(candidates, self.weights))
        guesses = np.where(np.isnan(column.guesses[rows]), noisy.values, column.guesses[rows])
        exact = column.chances_exact(state, rows)
        is_idle = np.abs(noisy.values - guesses) < _IDLE_CORRECTION * np.minimum(
            noisy.spreads, state.tolerance(guesses)
        )
        noisy = attrs.evolve(noisy, values=np.where(is_idle, guesses, noisy.values))
        found = either(exactly(guesses), exact, noisy)
        for each in columns_of(state):
            found = either(each.if_wild(state, rows), each.chances_wild(state, rows), found)
        return found

    def of_trials(self) -> Forecast:
        """What is now believed of rows that look as the trials did before their values came."""
        return self.forecast(self.state.labelled[self.places], self.tried)


def _suspects(state: NumberState) -> Ints:
    rows = state.unlabelled
    chances = np.max([each.chances_wild(state, rows) for each in columns_of(state)], axis=0)
    order = np.argsort(-chances, kind="stable")[: max(0, _MOST_TESTS - int(_were_wild(state).sum()))]
    return np.asarray(rows[order[chances[order] > _SUSPECT]])


def _has_guess(state: NumberState) -> NDArray[np.bool_]:
    return np.asarray(np.any([~np.isnan(each.guesses) for each in columns_of(state)], axis=0))


def _were_wild(state: NumberState) -> NDArray[np.bool_]:
    return np.asarray(np.any([each.were_wild(state) for each in columns_of(state)], axis=0))


def _most_exact(state: NumberState) -> GuessColumn:
    return max(columns_of(state), key=lambda each: int(each.were_exact(state).sum()))


def _blended(candidates: Floats, weights: Floats) -> Floats:
    """Lines like those of `predicted`."""
    values, variances = (half @ weights for half in np.hsplit(candidates, 2))
    return np.column_stack([values, np.sqrt(variances), np.full(len(values), np.nan)])


def _candidates(state: NumberState, rows: Ints) -> Floats:
    """The model's value, each column's on its line and then mended by a model, and then their variances."""
    own = predicted(state, rows)
    found = []
    variances = []
    for column in columns_of(state):
        teaches = column.teachers(state)
        line = column.line(state)
        misses = state.values[teaches] - line(column.guesses[state.labelled[teaches]])
        mend = _OF_MISSES.fit(state.imagine_values(state.labelled[teaches], misses)).on(rows)
        on_line = line(column.guesses[rows])
        found += [np.where(np.isnan(column.guesses[rows]), own[:, 0], on_line + each) for each in (0, mend[:, 0])]
        variances += [np.full(len(rows), deviation_of(misses) ** 2 if len(misses) else 0.0), mend[:, 1]]
    return np.column_stack([own[:, 0], *found, own[:, 1] ** 2, *variances])


@attrs.frozen(eq=False)
class GuessColumn:
    """`guesses` are NaN where there is none."""

    guesses: Floats
    oddness: Oddness

    def teachers(self, state: NumberState) -> NDArray[np.bool_]:
        """The labelled rows that show the bias. Wild guesses are asked first, and would bend the line."""
        return np.asarray(
            ~np.isnan(self.guesses[state.labelled]) & (self.oddness.signs[state.labelled] < _SUSPECT_ODDS)
        )

    def line(self, state: NumberState) -> np.poly1d:
        teaches = self.teachers(state)
        return state.cached(self, lambda: _line(self.guesses[state.labelled[teaches]], state.values[teaches]))

    def were_exact(self, state: NumberState) -> NDArray[np.bool_]:
        """For each labelled row."""
        allowed = _SAME * np.maximum(state.tolerance(state.values), np.abs(state.values) / 10)
        return np.asarray(np.abs(self.guesses[state.labelled] - state.values) <= allowed)

    def were_wild(self, state: NumberState) -> NDArray[np.bool_]:
        """For each labelled row, whether its guess was odd and the other rows knew better."""
        rows = state.labelled
        line = self.line(state)
        own, others = (np.abs(line(each[rows]) - state.values) for each in (self.guesses, self.oddness.opinions))
        is_odd = (self.oddness.surprises[rows] > _FAR) | (self.oddness.signs[rows] >= _SUSPECT_ODDS)
        return np.asarray(is_odd & (own > others) & ~self.were_exact(state))

    def chances_wild(self, state: NumberState, rows: Ints) -> Floats:
        signs = self.oddness.signs
        is_judged = np.isfinite(signs[state.labelled])
        were_wild = self.were_wild(state)[is_judged]
        curve = Curve.fitted(signs[state.labelled[is_judged]], were_wild, 0.0, _WILD_DOUBT, _WILD_SLOPES)
        return np.where(np.isfinite(signs[rows]), curve(signs[rows]), 0.0)

    def chances_exact(self, state: NumberState, rows: Ints) -> Floats:
        """Of a guess that is not wild. Zeros have a share of their own, as even a noisy sensor may get them right."""
        chances = np.zeros(len(rows))
        asked = state.labelled
        signs = -2 * np.log1p(self.oddness.surprises**2 / 4)
        is_ordinary = ~self.were_wild(state)
        were_exact = self.were_exact(state)
        for is_of_kind in (self.guesses == 0, np.abs(self.guesses) > 0):
            counts = is_ordinary & is_of_kind[asked]
            curve = Curve.fitted(signs[asked[counts]], were_exact[counts], 0.0, _EXACT_DOUBT, _EXACT_SLOPES)
            is_possible = 1.0 if were_exact[counts].any() else _IDLE_TRIES / (_IDLE_TRIES + int(counts.sum()))
            chances[is_of_kind[rows]] = is_possible * curve(signs[rows[is_of_kind[rows]]])
        return chances

    def if_wild(self, state: NumberState, rows: Ints) -> Forecast:
        line = self.line(state)
        return Forecast(line(self.oddness.opinions[rows]), abs(line[1]) * self.oddness.spreads[rows])


def columns_of(state: NumberState) -> list[GuessColumn]:
    def made() -> list[GuessColumn]:
        votes = state.votes
        codes = [code for code, voter in enumerate(votes.voters) if voter.is_guess]
        columns = np.full((len(codes), state.n_rows), np.nan)
        own = votes.who < len(codes)
        columns[votes.who[own], votes.rows[own]] = state.numbers(votes.answers[own])
        return [GuessColumn(each, Oddness.of(Space.of(state, "plain").points, each)) for each in columns]

    return state.shared("columns of guesses", made)


def _line(guesses: Floats, truths: Floats) -> np.poly1d:
    from scipy import stats

    some = evenly(len(guesses), _MOST_FOR_A_LINE)
    if len(np.unique(guesses[some])) < _FEWEST_FOR_A_LINE:
        return np.poly1d([1.0, np.median(truths - guesses) if len(guesses) else 0.0])
    return np.poly1d(list(stats.siegelslopes(truths[some], guesses[some])))
