"""Forecasts of which one or another holds."""

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Forecast


def exactly(values: Floats) -> Forecast:
    return Forecast(values, np.zeros(len(values)))


def either(first: Forecast, chance: Floats, second: Forecast) -> Forecast:
    """`first` holds with this chance. The likelier of the two gives the label."""
    leads = chance > 0.5
    parts = _parts(first, chance) + _parts(second, 1 - chance)
    rival = len(_parts(first, chance))
    # One distribution has one number of degrees of freedom, and an exact value does not care which.
    freedom = second.freedom if second.spreads.any() or not first.spreads.any() else first.freedom
    (own, own_weight), (other, other_weight) = parts[0], parts[rival]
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
