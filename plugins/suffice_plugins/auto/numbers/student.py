"""How far off a regressor may be."""

import itertools
from collections.abc import Callable
from typing import ClassVar

import attrs
import numpy as np
from scipy import special

from suffice import Floats, Forecast, Ints, NumberState, View
from suffice.fits import WithVariance, offers
from suffice_plugins.auto.calibration import Calibration
from suffice_plugins.auto.numbers.chances import either, exactly
from suffice_plugins.auto.numbers.scales import deviation_of
from suffice_plugins.auto.numbers.trials import calibrated, calibration_of, recency, trials
from suffice_plugins.auto.numbers.zeros import Hurdle, Zeros, are_zeros

# A hypothesis says that the spread is size × (the model's own deviation, in units of its usual one)^power.
_SIZES = np.exp(np.linspace(-1.6, 1.2, 25))
_POWERS = np.array([0.0, 0.5, 1.0, 1.5])
_POWER_PRIOR = np.array([0.1, 0.3, 0.45, 0.15])
# Earlier models knew less: their misses were larger by the growth of the answers since, to one of these powers.
_LEARNING = np.array([0.0, 0.25, 0.5])
_LEARNING_PRIOR = np.array([0.6, 0.3, 0.1])
_FREEDOMS = np.array([1.5, 2.5, 4.0, 8.0, 30.0])
_FREEDOM_PRIOR = np.array([0.05, 0.15, 0.3, 0.3, 0.2])
# Before any trial, the size is this share of the model's own deviation, give or take this much in its logarithm.
_OWN_SIZE = 0.8
_OWN_DOUBT = 0.25
_LEAST_DEVIATION = 0.15
_MOST_TRIALS = 400
_SAMPLE = 300  # rows that show the usual deviation


@attrs.frozen
class Student:
    """A Student t around each predicted value, fitted to how far off the model was before each value came.

    It uses the model's own variance as far as those misses bear it out.
    """

    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def forecaster(self, state: NumberState) -> Callable[[View], Forecast]:
        places, lines = model_trials(state)
        sample = predicted(state, state.rng("student").permutation(state.n_rows)[:_SAMPLE])
        found = fitted_forecaster(state, places, lines, sample)
        if len(places) < 2:
            return found
        calibration = calibration_of(
            state, lambda rows: found.forecast(predicted(state, rows)), places, found.forecast(lines), "numbers"
        )
        return attrs.evolve(found, calibration=calibration)


@attrs.frozen
class Forecaster:
    size: float
    power: float
    usual: float
    freedom: float
    zeros: Zeros | None = None
    calibration: Calibration | None = None

    def __call__(self, view: View) -> Forecast:
        found = self.forecast(_columns(view, slice(None)))
        return calibrated(found, self.calibration) if self.calibration else found

    def forecast(self, lines: Floats) -> Forecast:
        """For lines like those of `predicted`."""
        found = Forecast(lines[:, 0], self.spreads(lines[:, 1]), self.freedom)
        return either(exactly(np.zeros(len(lines))), self.zeros.chances(lines), found) if self.zeros else found

    def spreads(self, deviations: Floats) -> Floats:
        return np.asarray(self.size * _relative(deviations, self.usual) ** self.power)


def model_trials(state: NumberState) -> tuple[Ints, Floats]:
    return trials(state, f"trials of {type(state.classifier).__qualname__}", predicted, 3)


def fitted_forecaster(state: NumberState, places: Ints, lines: Floats, sample: Floats) -> Forecaster:
    """`lines` are what `predicted` gave for the trials, and `sample` what it gives for random rows now."""
    if not (is_zero := are_zeros(state)).any():
        return _fitted_student(state, places, lines, sample)
    were_zero = is_zero[places]
    zeros = Zeros.fitted(state, lines, were_zero)
    others = sample[zeros.chances(sample) <= 0.5]
    student = _fitted_student(state, places[~were_zero], lines[~were_zero], others if len(others) else sample)
    return attrs.evolve(student, zeros=zeros)


def _fitted_student(state: NumberState, places: Ints, lines: Floats, sample: Floats) -> Forecaster:
    places = places[-_MOST_TRIALS:]
    lines = lines[-_MOST_TRIALS:]
    usual = float(np.median(sample[:, 1]))
    allowed = np.maximum(state.tolerance(sample[:, 0]), 1e-150)
    if len(places) < 2:
        vague = max(deviation_of(state.values) if len(state.values) else 0.0, 2 * float(np.median(allowed)))
        return Forecaster(vague, 0.0, usual, 4.0)
    misses = np.abs(lines[:, 0] - state.values[places])
    trust = recency(state, places)
    growth = len(state.labelled) / np.maximum(places + 1, len(state.start.labelled))
    shapes = _relative(lines[:, 1], usual) ** _POWERS[:, None, None] * growth ** _LEARNING[:, None]
    shapes = shapes.reshape(-1, len(places))
    # Sizes are tried around the one that gives the trials' median miss.
    middles = np.quantile(misses[-len(misses) // 2 :] / shapes[:, -len(misses) // 2 :], 0.65, axis=1)
    sizes = np.maximum(middles, 1e-3 * np.median(allowed))[:, None] * _SIZES
    variances = (sizes[:, :, None] * shapes[:, None, :]) ** 2 + state.noise[places]
    evidence = np.array([_log_likelihood(misses**2 / variances, variances, each) @ trust for each in _FREEDOMS])
    if usual:  # the model's own deviation has seen every answer, which no trial's has
        evidence -= 2.5 * np.log1p((np.log(sizes / (_OWN_SIZE * usual)) / _OWN_DOUBT) ** 2 / 4)
    evidence += np.log(_FREEDOM_PRIOR)[:, None, None] + np.log(np.outer(_POWER_PRIOR, _LEARNING_PRIOR)).reshape(-1, 1)
    belief = special.softmax(evidence).ravel()
    freedoms, powers, *_ = np.array(list(itertools.product(_FREEDOMS, _POWERS, _LEARNING, _SIZES))).T
    size = float(np.exp(belief @ np.log(np.tile(sizes.ravel(), len(_FREEDOMS)))))
    return Forecaster(size, belief @ powers, usual, 1 / (belief @ (1 / freedoms)))


def _log_likelihood(squares: Floats, variances: Floats, freedom: float) -> Floats:
    constant = special.gammaln((freedom + 1) / 2) - special.gammaln(freedom / 2) - np.log(freedom) / 2
    return np.asarray(constant - np.log(variances) / 2 - (freedom + 1) / 2 * np.log1p(squares / freedom))


def _relative(deviations: Floats, usual: float) -> Floats:
    """Even where a model is sure, it is taken to have a part of its usual deviation."""
    return np.asarray(np.hypot(deviations / usual, _LEAST_DEVIATION)) if usual else np.ones(len(deviations))


def predicted(state: NumberState, rows: Ints) -> Floats:
    """The fit's values, its own deviations, and its votes for an exact zero, which are NaN if it has none."""
    return _columns(state.fit, rows)


def _columns(view: View, rows: Ints | slice) -> Floats:
    if isinstance(view, Hurdle):
        return np.column_stack([_columns(view.rest, rows)[:, :2], view.zero.scores[rows, 0]])
    values = view.scores[rows, 0]
    deviations = np.sqrt(view.variance[rows]) if offers(view, WithVariance) else 0 * values
    return np.column_stack([values, deviations, np.full(len(values), np.nan)])
