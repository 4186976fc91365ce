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
    labels, variances = state.numbers(engine.outcome().codes), 2 * state.forecast().spreads[state.unsettled] ** 2
    # The rows' errors partly cancel. The model's bias does not, and is known only as well as the answers show it.
    total, n_evidence = labels.sum(), max(2, len(state.labelled))
    variance = variances.sum() * (1 + len(variances) / n_evidence)
    if found is not None and len((sample := found.sample())[0]) > 1:
        misses, stands_for, n_evidence = state.numbers(sample[0]) - state.numbers(sample[1]), sample[2], len(sample[2])
        labels[state.unsettled] = state.numbers(found.frozen_labels(state.decisions()))[state.unsettled]
        total, variance = labels.sum() + misses @ stands_for, misses**2 @ (stands_for * (1 + stands_for))
    half = special.stdtrit(n_evidence - 1, (1 + engine.promise.confidence_level) / 2) * np.sqrt(variance)
    line = np.array([total, total - half, total + half])
    return pd.DataFrame([line / state.n_rows, line], ["mean", "total"], ["value", "low", "high"])


def likely_range(forecast: Forecast, target: Numbers, least: float) -> tuple[Floats, Floats]:
    low, high = forecast.range()
    return target.rounded(np.maximum(low, np.minimum(least, forecast.values))), target.rounded(high)


def least_possible(state: NumberState) -> float:
    """Where no answer is negative, a negative value is taken to be impossible."""
    return 0.0 if (state.values >= 0).all() else -np.inf
