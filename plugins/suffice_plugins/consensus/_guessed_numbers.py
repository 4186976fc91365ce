"""Numbers that came as guesses: an old estimate, or a cheap sensor's reading."""

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Forecast, Ints, NumberState
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._values.mixtures import either, exactly
from suffice_plugins._values.scales import deviation_of
from suffice_plugins._values.trials import calibrated, calibration_of, recency, trials
from suffice_plugins.consensus._guess_columns import Column, columns_of
from suffice_plugins.estimators.student import Forecaster, fitted_forecaster, predicted
from suffice_plugins.regressors.blend import blending_weights
from suffice_plugins.regressors.kriging import Kriging

_OF_MISSES = Kriging(max_labels=500)  # learns on which kinds of row a guess is too high or too low
_SAMPLE = 300
_SUSPECT = 0.3  # a guess that is likelier than this to be wild is asked about first
_MOST_TESTS = 100  # once so many have been found, the others are asked only if that pays
_IDLE_CORRECTION = 0.25  # a correction of fewer spreads than this is lost in the noise
_FEWEST_LESSONS = 3


def with_guesses(state: NumberState, opinion: Forecast) -> tuple[Forecast, Ints]:
    """The forecast, and the rows whose guess looks wild. A row without a guess keeps the model's opinion."""
    has_guess = _has_guess(state)
    rows, everywhere = np.flatnonzero(has_guess), np.arange(state.n_rows)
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
    def fitted(state: NumberState, sample: Floats) -> "Guessed":
        """`sample` has the candidates of some rows with a guess."""
        width = sample.shape[1] // 2
        places, tried = trials(state, "tame guesses", _candidates, 2 * width)
        is_relevant = _has_guess(state)[state.labelled[places]]
        places, tried = places[is_relevant], tried[is_relevant]
        is_noisy = ~(_were_wild(state) | _most_exact(state).were_exact(state))[places]
        # Wild guesses come first and show no bias, so the first trials after them are no test of the correction.
        is_lesson = np.cumsum(~_were_wild(state)) > _FEWEST_LESSONS
        is_noisy &= is_lesson[places] | (places < len(state.start.labelled))
        noisy, lessons = places[is_noisy], tried[is_noisy]
        weights = blending_weights(lessons[:, :width], state.values[noisy], recency(state, noisy), state)
        if not len(noisy):  # the model knows next to nothing yet
            weights = np.r_[0, weights[1:]] / weights[1:].sum()
        forecaster = fitted_forecaster(state, noisy, _blended(lessons, weights), _blended(sample, weights))
        return Guessed(state, places, tried, weights, forecaster)

    def forecast(self, rows: Ints, candidates: Floats) -> Forecast:
        """A guess is wild, or else exactly right, or else noisy."""
        state, column = self.state, _most_exact(self.state)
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


def _most_exact(state: NumberState) -> Column:
    return max(columns_of(state), key=lambda each: int(each.were_exact(state).sum()))


def _blended(candidates: Floats, weights: Floats) -> Floats:
    """Lines like those of `predicted`."""
    values, variances = (half @ weights for half in np.hsplit(candidates, 2))
    return np.column_stack([values, np.sqrt(variances), np.full(len(values), np.nan)])


def _candidates(state: NumberState, rows: Ints) -> Floats:
    """The model's value, each column's on its line and then mended by a model, and then their variances."""
    own, found, variances = predicted(state, rows), [], []
    for column in columns_of(state):
        teaches, line = column.teachers(state), column.line(state)
        misses = state.values[teaches] - line(column.guesses[state.labelled[teaches]])
        mend = _OF_MISSES.fit(state.imagine_values(state.labelled[teaches], misses)).on(rows)
        on_line = line(column.guesses[rows])
        found += [np.where(np.isnan(column.guesses[rows]), own[:, 0], on_line + each) for each in (0, mend[:, 0])]
        variances += [np.full(len(rows), deviation_of(misses) ** 2 if len(misses) else 0.0), mend[:, 1]]
    return np.column_stack([own[:, 0], *found, own[:, 1] ** 2, *variances])
