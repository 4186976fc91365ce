"""What was predicted for rows before their values came."""

from collections.abc import Callable

import attrs
import numpy as np

from suffice import Floats, Forecast, Ints, NumberState
from suffice_plugins.auto.calibration import Calibration
from suffice_plugins.auto.evidence import Evidence, Kind, Trials

_FOLDS = 4  # for the values that the user brought, which came in no order
_FORGETTING = 1.5  # a trial from when there were half as many values counts 2 to the minus this
_FEWEST_VALUES = 3  # a model of fewer is no test of anything


def trials(
    state: NumberState, key: str, predict: Callable[[NumberState, Ints], Floats], width: int
) -> tuple[Ints, Floats]:
    """The places in `state.labelled` of the rows that were tried, oldest first, and a line of `predict` for each."""

    def tried(before: NumberState, rows: Ints, _: object = None) -> Floats:
        if not len(rows) or len(before.labelled) < _FEWEST_VALUES:
            return np.empty((0, 1 + width))
        return np.column_stack([rows, predict(before, rows)])

    def cross_validated() -> Floats:
        rows = start.labelled
        values = start.values
        fold = start.rng("folds").permutation(len(start.labelled)) % _FOLDS
        parts = (fold == number for number in range(_FOLDS))
        return np.vstack([tried(start.imagine_values(rows[~out], values[~out]), rows[out]) for out in parts])

    start = state.start
    brought = start.kept(f"{key} folds", cross_validated) if len(start.labelled) >= _FOLDS else np.empty((0, 1 + width))
    lines = np.vstack([brought, *state.foreseen(key, tried)])
    places = np.full(state.n_rows, -1)
    places[state.labelled] = np.arange(len(state.labelled))
    rows = lines[:, 0].astype(np.intp)
    is_fair = (places[rows] >= 0) & ~np.isin(rows, state.picked)
    return places[rows[is_fair]], lines[is_fair, 1:]


def calibration_of(
    state: NumberState, forecast: Callable[[Ints], Forecast], places: Ints, of_trials: Forecast, kind: Kind
) -> Calibration:
    """`forecast` is for any rows now, and `of_trials` is what would now be believed of the trials at `places`."""

    def doubts(found: Forecast) -> Floats:
        return 1 - state.chance_right(found, found.values)

    truths = state.values[places]
    were_wrong = np.abs(of_trials.values - truths) > state.tolerance(truths)
    tried = Trials(state.labelled[places], doubts(of_trials), were_wrong.astype(float))
    one_class = np.zeros(len(state.labelled), dtype=np.intp)
    return Calibration.fitted(Evidence.of(state, lambda rows: doubts(forecast(rows)), tried, one_class, kind))


def calibrated(forecast: Forecast, calibration: Calibration) -> Forecast:
    return attrs.evolve(forecast, calibrated=calibration.chances, error_factors=calibration.error_factors)


def recency(state: NumberState, places: Ints) -> Floats:
    """Early trials were of a model that knew less, and count for less. Brought values all have one age."""
    return np.asarray(np.maximum(places + 1, len(state.start.labelled)) / max(1, len(state.labelled))) ** _FORGETTING
