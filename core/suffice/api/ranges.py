"""For numbers: the likely range of each row, and of their mean and total."""

import numpy as np
import pandas as pd
from scipy import special

from suffice.base.arrays import Floats
from suffice.engine.engine import Engine
from suffice.engine.forecast import Forecast
from suffice.engine.number_state import NumberState
from suffice.engine.outcome import Outcome
from suffice.targets.numbers import Numbers


def ranges(engine: Engine, outcome: Outcome) -> tuple[Floats | None, Floats | None]:
    state, target = engine.state.refitted, engine.pool.target
    if not isinstance(state, NumberState) or not isinstance(target, Numbers):
        return None, None
    labels = state.numbers(outcome.codes)
    low, high = (
        np.where(outcome.known, labels, end) for end in likely_range(state.forecast(), target, least_possible(state))
    )
    return np.minimum(low, labels), np.maximum(high, labels)  # an audit's labels are from an earlier model


def totals(engine: Engine) -> pd.DataFrame | None:
    state, found = engine.state.refitted, engine.auditor.found
    if not isinstance(state, NumberState):
        return None
    labels, forecast = state.numbers(engine.outcome().codes), state.forecast().at(state.unsettled)
    means, variances = _moments(forecast)
    # The rows' errors partly cancel. The model's bias does not, and is known only as well as the answers show it.
    total = labels.sum() + (means - forecast.values).sum()
    n_evidence = max(2, len(state.labelled))
    variance = variances.sum() * (1 + len(variances) / n_evidence)
    if found is not None and len((sample := found.sample())[0]) > 1:
        misses, stands_for, n_evidence = state.numbers(sample[0]) - state.numbers(sample[1]), sample[2], len(sample[2])
        labels[state.unsettled] = state.numbers(found.frozen_labels(state.decisions()))[state.unsettled]
        total, variance = labels.sum() + misses @ stands_for, misses**2 @ (stands_for * (1 + stands_for))
        if forecast.astray is not None:  # a sample can easily hold none of the few values that are astray
            variance = max(variance, variances.sum())
    half = special.stdtrit(n_evidence - 1, (1 + engine.promise.confidence_level) / 2) * np.sqrt(variance)
    line = np.array([total, total - half, total + half])
    return pd.DataFrame([line / state.n_rows, line], ["mean", "total"], ["value", "low", "high"])


def _moments(forecast: Forecast) -> tuple[Floats, Floats]:
    """Each row's mean and variance."""
    variances = 2 * forecast.spreads**2
    if forecast.astray is None or forecast.elsewhere is None:
        return forecast.values, variances
    far_means, far_variances = _moments(forecast.elsewhere)
    astray, gaps = forecast.astray, far_means - forecast.values
    return forecast.values + astray * gaps, (1 - astray) * (variances + astray * gaps**2) + astray * far_variances


def likely_range(forecast: Forecast, target: Numbers, least: float) -> tuple[Floats, Floats]:
    low, high = forecast.range()
    low = np.maximum(low, np.minimum(least, forecast.values))

    def rounded(end: Floats) -> Floats:
        """An old value that is believed keeps all its digits."""
        return np.where((end == forecast.values) & (forecast.spreads == 0), end, target.rounded(end))

    return rounded(low), rounded(high)


def least_possible(state: NumberState) -> float:
    """Where no answer is negative, a negative value is taken to be impossible."""
    return 0.0 if (state.values >= 0).all() else -np.inf
