"""Weighs numbers that may be off."""

from typing import ClassVar

import attrs
import numpy as np
from scipy import special

from suffice import Beliefs, Floats, Forecast, Ints, NumberState
from suffice_plugins._numerics.votes import is_guess
from suffice_plugins.auto.numbers.guesses import with_guesses

_PASSES = 25
_FREEDOM = 4.0  # of the t distribution of a vote, so that a wild one counts for little
_USUAL_NOISE = 0.47  # in tolerances: one vote in ten is then wrong
_CROWD_WEIGHT, _NOISE_WEIGHT, _BIAS_WEIGHT = 1.0, 3.0, 1.0  # the priors count as so many votes
_TESTED_ROWS = 15  # so many rows get a second answer, since nothing else shows how far off the votes are


@attrs.frozen
class Precision:
    """Learns each voter's bias and noise, and takes the mean of a row's votes by their precision.

    Guesses are corrected by the answers, with a straight line and a model of what is left, and blended with the model.
    One that is probably exactly right stays as it is, and one that looks wild is asked about first.
    """

    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def combine(self, state: NumberState) -> Beliefs:
        votes = state.votes
        settled = state.numbers(state.settled)
        own = ~is_guess(votes)
        values = np.zeros(state.n_rows)
        spreads = np.zeros(state.n_rows)
        rates = np.zeros(len(votes.voters))
        rows, places = np.unique(votes.rows[own], return_inverse=True)
        if len(rows):
            said = state.numbers(votes.answers[own])
            values[rows], spreads[rows], rates = _weighed(state, places, votes.who[own], said, settled[rows])
        is_tested = (np.bincount(places) > 1) | ~np.isnan(settled[rows])
        tests = rows[~is_tested][: max(0, min(_TESTED_ROWS, len(rows) // 2) - int(is_tested.sum()))]
        forecast = Forecast(np.where(np.isnan(settled), values, settled), spreads * np.isnan(settled))
        return Beliefs(state.probabilities(), rates, tests=tests, forecast=forecast)

    def refined(self, state: NumberState, beliefs: Beliefs, opinion: Forecast) -> Beliefs:
        if not is_guess(state.votes).any():
            return attrs.evolve(beliefs, forecast=opinion)
        forecast, suspects = with_guesses(state, opinion)
        votes = state.votes
        rates = beliefs.error_rates.copy()
        truth = forecast.at(np.arange(state.n_rows))  # a copy
        truth.values[state.labelled] = state.values
        truth.spreads[state.labelled] = np.sqrt(state.noise)
        if truth.astray is not None:
            truth.astray[state.labelled] = 0
        for code in (code for code, voter in enumerate(votes.voters) if voter.is_guess):
            said = state.numbers(votes.answers[votes.who == code])
            rows = votes.rows[votes.who == code]
            rates[code] = max(0.0, 1 - state.chance_right(truth.at(rows), said).mean())
        return attrs.evolve(beliefs, forecast=forecast, error_rates=rates, tests=np.r_[suspects, beliefs.tests])


def _weighed(
    state: NumberState, places: Ints, who: Ints, said: Floats, settled: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each row's value and spread, and each voter's error rate. Biases and noise are in tolerances."""
    import pandas as pd

    n_voters = len(state.votes.voters)
    is_settled = ~np.isnan(settled)
    values = np.where(is_settled, settled, pd.Series(said).groupby(places).median())
    units = np.maximum(state.tolerance(values), 0.1 * np.median(state.tolerance(values)) or 1.0)
    biases = np.zeros(n_voters)
    variances = np.full(n_voters, _USUAL_NOISE**2)
    trust = np.ones(len(said))
    for _ in range(_PASSES):
        offsets = (said - values[places]) / units[places] - biases[who]
        trust = (_FREEDOM + 1) / (_FREEDOM + offsets**2 / variances[who])
        weights = trust / variances[who]
        total = np.bincount(places, weights)
        shifts = np.where(is_settled, 0, np.bincount(places, weights * offsets) / total)
        values = values + shifts * units
        offsets = offsets - shifts[places]
        # A vote tells about its voter only as far as the row's value rests on other evidence.
        freedom = np.where(is_settled[places], 1, 1 - weights / total[places])
        counts, squares = (np.bincount(who, each, n_voters) for each in (freedom, trust * offsets**2))
        steps = np.bincount(who, trust * offsets, n_voters) - _BIAS_WEIGHT * biases
        biases = biases + steps / (np.bincount(who, trust * freedom, n_voters) + _BIAS_WEIGHT) / 2
        # Without a trusted value, only the differences between voters show. The middle one is taken to be right.
        biases -= 0.0 if is_settled.any() else np.median(biases[counts > 0] if counts.any() else 0)
        crowd = (squares.sum() + _CROWD_WEIGHT * _USUAL_NOISE**2) / (counts.sum() + _CROWD_WEIGHT)
        # One wild voter must not make all the others seem noisy, so each is drawn towards the middle one.
        usual = min(crowd, float(np.median(variances[counts > 0]))) if n_voters > 2 and counts.any() else crowd
        variances = (squares + _NOISE_WEIGHT * usual) / (counts + _NOISE_WEIGHT)
    rates = sum(special.stdtr(_FREEDOM, (sign * biases - 1) / np.sqrt(variances)) for sign in (1, -1))
    return values, units / np.sqrt(np.bincount(places, 1 / variances[who])), np.asarray(rates)
