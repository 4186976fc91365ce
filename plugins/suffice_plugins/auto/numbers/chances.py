"""Chances that are learned from a few cases, and forecasts of which one or another holds."""

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import special

from suffice import Floats, Forecast

_KNOTS = np.linspace(-10, 10, 81)
_SLOPES = np.array([0.0, 0.3, 0.6, 1.0, 1.5, 2.2])
_OFFSETS = np.linspace(-4, 4, 41)  # in units of the doubt about the intercept


@attrs.frozen(eq=False)
class Curve:
    """The mean of logistic curves, each weighted by how well it fits. So a few cases never make it 0 or 1."""

    chances: Floats

    @staticmethod
    def fitted(
        signs: Floats, happened: NDArray[np.bool_], intercept: float, doubt: float, slope_prior: Floats
    ) -> "Curve":
        """Signs are log odds. `slope_prior` is for slopes of 0, 0.3, 0.6, 1, 1.5 and 2.2."""
        odds = _SLOPES[:, None, None] * _KNOTS + (intercept + doubt * _OFFSETS)[:, None]
        knots = np.rint(np.interp(signs, _KNOTS, np.arange(len(_KNOTS)))).astype(np.intp)
        evidence = np.log(slope_prior)[:, None] - _OFFSETS**2 / 2
        evidence += special.log_expit(odds) @ np.bincount(knots[happened], minlength=len(_KNOTS))
        evidence += special.log_expit(-odds) @ np.bincount(knots[~happened], minlength=len(_KNOTS))
        return Curve(np.tensordot(special.softmax(evidence), special.expit(odds)))

    def __call__(self, signs: Floats) -> Floats:
        return np.asarray(np.interp(signs, _KNOTS, self.chances))


def exactly(values: Floats) -> Forecast:
    return Forecast(values, np.zeros(len(values)))


def either(first: Forecast, chance: Floats, second: Forecast) -> Forecast:
    """`first` holds with this chance. The likelier of the two gives the label."""
    leads = chance > 0.5
    parts = _parts(first, chance) + _parts(second, 1 - chance)
    rival = len(_parts(first, chance))
    # One distribution has one number of degrees of freedom, and an exact value does not care which.
    freedom = second.freedom if second.spreads.any() or not first.spreads.any() else first.freedom
    own, own_weight = parts[0]
    other, other_weight = parts[rival]
    parts[0] = _chosen(leads, own, other, freedom), np.where(leads, own_weight, other_weight)
    parts[rival] = _chosen(leads, other, own, freedom), np.where(leads, other_weight, own_weight)
    mixed, rest = parts[-1]
    for part, weight in reversed(parts[:-1]):
        mixed = attrs.evolve(part, astray=rest / np.maximum(rest + weight, 1e-300), elsewhere=mixed)
        rest = rest + weight
    return mixed


def _parts(forecast: Forecast, weight: Floats) -> list[tuple[Forecast, Floats]]:
    """Plain distributions, each with the chance that it holds."""
    if forecast.astray is None or forecast.elsewhere is None:
        return [(forecast, weight)]
    plain = attrs.evolve(forecast, astray=None, elsewhere=None)
    return [(plain, weight * (1 - forecast.astray)), *_parts(forecast.elsewhere, weight * forecast.astray)]


def _chosen(is_first: NDArray[np.bool_], first: Forecast, second: Forecast, freedom: float) -> Forecast:
    values = np.where(is_first, first.values, second.values)
    return Forecast(values, np.where(is_first, first.spreads, second.spreads), freedom)
