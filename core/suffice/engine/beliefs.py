"""Calls the consensus for a state, and checks what it returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import UNKNOWN, Floats, normalised, read_only
from suffice.engine.forecast import Forecast
from suffice.engine.pool import Pool
from suffice.engine.votes import Beliefs, Voter, Votes

if TYPE_CHECKING:
    from suffice.engine.state import State

_UNTESTED, _BENEFIT_OF_DOUBT = 0.1, 20  # the error rate of a labeller who has not voted yet, and its weight in votes
_LEAST = 1e-9  # no class is ruled out, so that a new vote can always count


def combined(pool: Pool, state: State) -> Beliefs:
    """What the classifier learns from."""
    consensus = pool.setup.consensus
    found = _checked(pool, state, pool.setup.call(consensus, consensus.combine, state))
    probabilities, settled = found.probabilities.copy(), np.flatnonzero(state.settled != UNKNOWN)
    probabilities[settled] = np.eye(state.n_classes)[state.settled[settled]]
    return attrs.evolve(found, probabilities=read_only(probabilities))


def refined(pool: Pool, state: State, first: Beliefs, opinion: Floats) -> Beliefs:
    """With the opinion of the classifier, which has no say on the rows that it learned from."""
    consensus = pool.setup.consensus
    if hasattr(consensus, "refined"):
        found = _checked(pool, state, pool.setup.call(consensus, consensus.refined, state, first, read_only(opinion)))
        probabilities, rows = found.probabilities.copy(), state.labelled
    else:
        found, probabilities, rows = first, opinion.copy(), state.votes.rows
    probabilities[rows] = first.probabilities[rows]
    if found.of_labelled is not None:
        probabilities[state.labelled] = pool.setup.checked(consensus, found.of_labelled, state.targets.shape)
    return attrs.evolve(found, probabilities=read_only(probabilities))


def combined_numbers(pool: Pool, state: State) -> Beliefs:
    consensus = pool.setup.consensus
    return _checked_numbers(pool, state, pool.setup.call(consensus, consensus.combine, state))


def refined_numbers(pool: Pool, state: State, first: Beliefs, opinion: Forecast) -> Beliefs:
    """As `refined`, with the model's forecast as its opinion."""
    consensus, found, rows = pool.setup.consensus, attrs.evolve(first, forecast=opinion), state.votes.rows
    if hasattr(consensus, "refined"):
        found = _checked_numbers(pool, state, pool.setup.call(consensus, consensus.refined, state, first, opinion))
        rows = state.labelled
    assert found.forecast and first.forecast
    values, spreads = found.forecast.values.copy(), found.forecast.spreads.copy()
    values[rows], spreads[rows] = first.forecast.values[rows], first.forecast.spreads[rows]
    return attrs.evolve(found, forecast=attrs.evolve(found.forecast, values=values, spreads=spreads))


def checked_forecast(pool: Pool, component: object, found: object) -> Forecast:
    if not isinstance(found, Forecast):
        raise pool.setup.fault(component, f"gave a {type(found).__name__}, not a suffice.Forecast")
    values, spreads = (pool.setup.checked(component, each, (pool.n_rows,)) for each in (found.values, found.spreads))
    return attrs.evolve(found, values=read_only(values), spreads=read_only(np.abs(spreads)))


def _checked_numbers(pool: Pool, state: State, found: object) -> Beliefs:
    if isinstance(found, Beliefs):
        forecast = checked_forecast(pool, pool.setup.consensus, found.forecast)
        found = attrs.evolve(found, probabilities=state.probabilities(), forecast=forecast)
    return _checked(pool, state, found)


def updated(state: State, fitted: State) -> Floats:
    """For the labelled rows between two refits: Bayes' rule on the votes that are newer than the fit."""
    rows, n_classes, votes = state.labelled, state.n_classes, state.votes
    targets, place = np.maximum(fitted.probabilities()[rows], _LEAST), np.empty(state.n_rows, dtype=np.intp)
    place[fitted.labelled], n_fitted = np.arange(len(fitted.labelled)), len(fitted.labelled)
    place[rows[n_fitted:]], targets[:n_fitted] = np.arange(n_fitted, len(rows)), np.maximum(fitted.targets, _LEAST)
    new = slice(len(fitted.votes.rows), None)
    rates = error_rates(fitted, votes.voters)[votes.who[new]]
    odds = (1 - rates) / rates * (max(2, len(state.classes)) - 1)
    np.multiply.at(targets, (place[votes.rows[new]], votes.answers[new]), odds)
    is_settled = state.settled[rows] != UNKNOWN
    targets[is_settled] = np.eye(n_classes)[state.settled[rows[is_settled]]]
    return normalised(targets)


def error_rates(state: State, voters: tuple[Voter, ...]) -> Floats:
    """As of the state's fit. Someone who had not voted by then is taken to be like the rest of their crowd."""

    def known() -> dict[Voter, float]:
        return dict(zip(state.votes.voters, state.beliefs.error_rates, strict=True)) if state.beliefs else {}

    rates = state.cached(Voter, known)
    found = [rates[each] if each in rates else labeller_error_rate(state, each.labeller) for each in voters]
    return np.clip(found, _LEAST, 1 - _LEAST)


def labeller_error_rate(state: State, name: str) -> float:
    """The mean over its votes. Its first few count for less, so that nobody is given up on by bad luck."""

    def mean(votes: Votes) -> float:
        is_own = np.array([each.labeller == name and not each.is_guess for each in votes.voters], dtype=bool)
        own = votes.who[is_own[votes.who]]
        wrong = state.beliefs.error_rates[own].sum() if state.beliefs else 0
        return float(wrong + _BENEFIT_OF_DOUBT * _UNTESTED) / (len(own) + _BENEFIT_OF_DOUBT)

    return state.cached((Voter, name), lambda: mean(state.votes))


def _checked(pool: Pool, state: State, found: object) -> Beliefs:
    setup, consensus, shape = pool.setup, pool.setup.consensus, (state.n_rows, state.n_classes)
    if not isinstance(found, Beliefs):
        raise setup.fault(consensus, f"returned a {type(found).__name__}, not suffice.Beliefs")
    probabilities = setup.checked(consensus, found.probabilities, shape)
    rates = setup.checked(consensus, found.error_rates, (len(state.votes.voters),))
    if probabilities.min() < 0 or ((rates < 0) | (rates > 1)).any():
        raise setup.fault(consensus, "returned a probability or an error rate outside 0 to 1")
    tests = np.asarray(found.tests, dtype=np.intp)
    if ((tests < 0) | (tests >= state.n_rows)).any():
        raise setup.fault(consensus, "wants to test a row that is not in the pool")
    return attrs.evolve(found, probabilities=normalised(probabilities), error_rates=rates, tests=pd.unique(tests))
