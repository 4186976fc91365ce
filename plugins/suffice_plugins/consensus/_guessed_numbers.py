"""Numbers that came as guesses: an old estimate, or a cheap sensor's reading."""

import numpy as np

from suffice import Floats, Forecast, Ints, NumberState
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._values.scales import deviation_of
from suffice_plugins._values.trials import recency, trials
from suffice_plugins.estimators.student import fitted_forecaster, predicted
from suffice_plugins.regressors.blend import blending_weights
from suffice_plugins.regressors.kriging import Kriging

_OF_MISSES = Kriging(max_labels=500)  # learns on which kinds of row a guess is too high or too low
_FEWEST_FOR_A_LINE = 4
_MOST_FOR_A_LINE = 400  # Siegel's slope looks at every pair
_SAMPLE = 300


def with_guesses(state: NumberState, opinion: Forecast) -> Forecast:
    """A row without a guess keeps the model's opinion."""
    columns = _columns(state)
    width = 1 + 2 * columns.shape[1]
    places, tried = trials(state, "guesses", _candidates, 2 * width)
    has_guess = np.asarray(~np.isnan(columns).all(axis=1))
    is_relevant = has_guess[state.labelled[places]]
    places, tried, rows = places[is_relevant], tried[is_relevant], np.flatnonzero(has_guess)
    now = _candidates(state, rows)
    weights = blending_weights(tried[:, :width], state.values[places], recency(state, places), state)
    if not len(places):  # the model knows next to nothing yet
        weights = np.r_[0, weights[1:]] / weights[1:].sum()
    past, present = (np.c_[each[:, :width] @ weights, np.sqrt(each[:, width:] @ weights)] for each in (tried, now))
    forecaster = fitted_forecaster(state, places, past, present[evenly(len(present), _SAMPLE)])
    values, spreads = opinion.values.copy(), opinion.spreads.copy()
    values[rows], spreads[rows] = present[:, 0], forecaster.spreads(present[:, 1])
    return Forecast(values, spreads, forecaster.freedom, forecaster.error_factors)


def _candidates(state: NumberState, rows: Ints) -> Floats:
    """The model's value, each column's on its line and then mended by a model, and then their variances."""
    own, found, variances = predicted(state, rows), [], []
    for column in _columns(state).T:
        known = ~np.isnan(column[state.labelled])
        on_line = _line(column[state.labelled[known]], state.values[known])(column)
        misses = state.values[known] - on_line[state.labelled[known]]
        mend = _OF_MISSES.fit(state.imagine_values(state.labelled[known], misses)).on(rows)
        found += [np.where(np.isnan(column[rows]), own[:, 0], on_line[rows] + each) for each in (0, mend[:, 0])]
        variances += [np.full(len(rows), deviation_of(misses) ** 2 if len(misses) else 0.0), mend[:, 1]]
    return np.column_stack([own[:, 0], *found, own[:, 1] ** 2, *variances])


def _line(guesses: Floats, truths: Floats) -> np.poly1d:
    from scipy import stats

    some = evenly(len(guesses), _MOST_FOR_A_LINE)
    if len(np.unique(guesses[some])) < _FEWEST_FOR_A_LINE:
        return np.poly1d([1.0, np.median(truths - guesses) if len(guesses) else 0.0])
    return np.poly1d(list(stats.siegelslopes(truths[some], guesses[some])))


def _columns(state: NumberState) -> Floats:
    def made() -> Floats:
        votes = state.votes
        codes = [code for code, voter in enumerate(votes.voters) if voter.is_guess]
        columns, own = np.full((state.n_rows, len(codes)), np.nan), votes.who < len(codes)
        columns[votes.rows[own], votes.who[own]] = state.numbers(votes.answers[own])
        return columns

    return state.shared("columns of guesses", made)
