"""How often a model is wrong at each level of its own doubt, as far as the answers have shown that.

Each hypothesis is a curve from doubt to the chance of an error. The answers weigh the curves, so a model that fails
on rows that it was sure of is believed less, and one that was never tested on them leaves the question open.
The prior was fitted to replays. docs/results.md names those pools, and has the check on others.
"""

from __future__ import annotations

import functools

import attrs
import numpy as np
from scipy import special

from suffice import Floats, Ints

# Levels of doubt, as log-odds. Rows and trials are counted in these bins.
_LEVELS = np.linspace(-14, 6, 41)
# A curve adds a shift to the log-odds, makes them fall with another slope below the knee, and keeps to a floor.
_SHIFTS, _SLOPES, _FLOORS = (
    each.reshape(-1, 1)
    for each in np.meshgrid([-3, -2, -1.2, -0.6, 0, 0.6, 1.2], np.geomspace(0.2, 12, 9), np.geomspace(1e-4, 0.7, 11))
)
_KNEE = -0.79
# The prior's centres for the shift, and for the logarithms of the slope and the floor. Each is linear in four facts:
# 1, how many classes there are, and the logarithms of the number of labels and of the pool's mean doubt.
_CENTRES = np.array([[0.77, 0, 0, 0], [-0.13, 1.81, -0.21, 0.08], [-5.48, -3.01, -0.75, -0.32]])
_USUAL = np.array([100, 0.1])  # the last two facts count from here
_SPREADS = (0.2, 0.73, 0.25)
_DEGREES_OF_FREEDOM = 6.7  # heavy tails, so that clear evidence overrules the prior
# Trials fall into four ages. The old ones tested a weaker model, so they count less, and their shift is another.
_AGES, _AGE_WEIGHTS, _SHARE_OF_SHIFT = (0.3, 0.6, 0.85), (0.27, 0.49, 0.67, 1.0), (0.0, 1.8, 1.34, 1.0)
# An estimate is judged by its ratio to the truth, so it is a mean that leans towards the geometric one.
_LEANING, _FEW_ERRORS = 0.85, 5
_MISFIT = 0.2  # no curve is quite right: the spread of the logarithm of the errors, given the best one
_QUANTILES = (np.arange(500) + 0.5) / 500
_FEWEST_OF_OTHER_CLASSES = 5


@attrs.frozen(eq=False)
class Calibration:
    """`curve` is the chance of an error at each level. `error_factors` say how far off its sum may be."""

    curve: Floats
    least: float
    error_factors: Floats

    @staticmethod
    def fitted(doubts: Floats, trial_doubts: Floats, were_wrong: Floats, answers: Ints) -> Calibration:
        """From the unlabelled rows' doubts, and the doubts and errors of the trials, oldest first."""
        if len(np.unique(answers)) < 2:  # then doubts mean nothing, and the share of other classes is near exponential
            return Calibration(np.full(len(_LEVELS), least_doubt(answers)), 0.0, -np.log(_QUANTILES))
        curves, rows = _curves(1.0), _binned(doubts)
        chances = special.softmax(_log_prior(rows, answers) + _log_likelihood(trial_doubts, were_wrong))
        errors = curves @ rows
        leaning = chances * (errors + _FEW_ERRORS) ** -_LEANING
        curve = leaning @ curves / leaning.sum()
        return Calibration(curve, least_doubt(answers), _draws(errors, chances) / max(curve @ rows, 1e-12))

    def applied(self, probabilities: Floats) -> Floats:
        """The same decisions with other doubts, as log-probabilities."""
        rows, best, n_classes = np.arange(len(probabilities)), probabilities.argmax(axis=1), probabilities.shape[1]
        others = np.maximum(probabilities, 1e-30)
        others[rows, best] = 0
        doubts, by_chance = np.maximum(others.sum(axis=1), 1e-30), 1 - 1 / n_classes
        wrong = np.maximum(np.exp(np.interp(_log_odds(doubts), _LEVELS, np.log(self.curve))), self.least)
        wrong = np.minimum(wrong, np.maximum(doubts, by_chance * (1 - 1e-6)))
        # Doubt that is added goes to all classes alike, which keeps their order.
        even = np.maximum(wrong - doubts, 0) / np.maximum(by_chance - doubts, 1e-12)
        others *= (np.minimum(wrong / doubts, 1) * (1 - even))[:, None]
        others += (even / n_classes)[:, None]
        others[rows, best] = 1 - wrong
        return np.asarray(np.log(np.maximum(others, 1e-300)))


def least_doubt(answers: Ints) -> float:
    """A model that has hardly met a second class has no real doubts, so Laplace's rule of succession stands in."""
    outside_largest = len(answers) - np.bincount(answers, minlength=1).max()
    return 1 / (len(answers) + 2) if outside_largest < _FEWEST_OF_OTHER_CLASSES else 0.0


@functools.cache
def _curves(share_of_shift: float) -> Floats:
    bent = np.where(_LEVELS > _KNEE, _LEVELS, _KNEE + _SLOPES * (_LEVELS - _KNEE))
    odds = np.exp(bent + share_of_shift * _SHIFTS)
    return np.asarray(np.clip((odds + _FLOORS) / (1 + odds), 1e-9, 1 - 1e-9))


@functools.cache
def _log_chances(share_of_shift: float) -> Floats:
    """Of an error at each level, and then of a right label."""
    return np.hstack([np.log(_curves(share_of_shift)), np.log1p(-_curves(share_of_shift))])


def _log_prior(rows: Floats, answers: Ints) -> Floats:
    many_classes = 1 - 2 / max(2, len(np.unique(answers)))
    mean_doubt = (rows @ special.expit(_LEVELS) + 1) / (rows.sum() + 10)  # never 0, however few rows are left
    facts = np.r_[1, many_classes, np.log(np.array([max(len(answers), 10), mean_doubt]) / _USUAL)]
    values = np.hstack([_SHIFTS, np.log(_SLOPES), np.log(_FLOORS)])
    distances = (values - _CENTRES @ facts) / _SPREADS
    return np.asarray(-(_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(distances**2 / _DEGREES_OF_FREEDOM).sum(axis=1))


def _log_likelihood(doubts: Floats, were_wrong: Floats) -> Floats:
    ages = np.searchsorted(_AGES, (np.arange(len(doubts)) + 0.5) / max(1, len(doubts)))
    total = np.zeros(len(_SHIFTS))
    for age, (weight, share) in enumerate(zip(_AGE_WEIGHTS, _SHARE_OF_SHIFT, strict=True)):
        wrong, right = (_binned(doubts[ages == age], each[ages == age]) for each in (were_wrong, 1 - were_wrong))
        total += weight * (_log_chances(share) @ np.r_[wrong, right])
    return total


def _draws(errors: Floats, chances: Floats) -> Floats:
    """Equally likely numbers of errors: even quantiles over the curves, each with its own misfit."""
    order = np.argsort(errors)
    misfits = np.random.default_rng(0).permutation(np.exp(_MISFIT * special.ndtri(_QUANTILES)))
    return np.asarray(errors[order][np.searchsorted(np.cumsum(chances[order])[:-1], _QUANTILES)] * misfits)


def _log_odds(doubts: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(doubts, 1e-12, 1 - 1e-12)))


def _binned(doubts: Floats, weights: Floats | None = None) -> Floats:
    places = np.interp(_log_odds(doubts), _LEVELS, np.arange(len(_LEVELS))).round().astype(np.intp)
    return np.bincount(places, weights, minlength=len(_LEVELS)).astype(float)
