"""Checks the user's costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from suffice.base.arrays import Floats, read_only
from suffice.base.errors import InputError, listing
from suffice.base.labels import Label, as_label
from suffice.base.options import Options
from suffice.engine.roster import Roster
from suffice.engine.values import Costs, CostTable
from suffice.job.labellers import roster_of


def checked_prices(options: Options, data: Any, n_rows: int) -> tuple[Costs, Roster]:
    """The costs are off without an error cost. The prices of answers then still count for `max_cost`."""
    label, weights = (
        (None, None) if options.label_cost is None else _price("label cost", options.label_cost, data, n_rows)
    )
    each_row = None if label is None else np.broadcast_to(label * (1.0 if weights is None else weights), n_rows)
    roster = roster_of(options, each_row)
    has_limit = options.get("max_cost") is not None
    if has_limit and not roster.has_prices:
        raise InputError("A limit on the cost needs the price of an answer. Give the label cost too.")
    if options.error_cost is None and (label is None or has_limit or options.labellers or options.terms):
        return Costs(), roster
    if options.error_cost is None or not roster.has_prices:
        raise InputError("Give both the label cost and the error cost, or neither: only their ratio matters.")
    if all(each.cost is not None for each in roster.available):
        label = min(each.cost or 0 for each in roster.available)
        weights = None
    error, error_weights = _price("error cost", options.error_cost, data, n_rows)
    return Costs(label, error, weights, error_weights), roster


def _price(name: str, given: Any, data: Any, n_rows: int) -> tuple[float, Floats | None]:
    indexed = isinstance(given, pd.Series) and isinstance(data, pd.DataFrame)
    if indexed and not given.index.equals(data.index):
        raise InputError(f"The index of the {name} differs from the data's. Reindex it by data.index.")
    try:
        prices = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        prices = None
    if prices is None or isinstance(given, str | bool):
        raise InputError(f"The {name} must be a number, or one number for each row; got {given!r:.60}.")
    if prices.shape not in ((), (n_rows,)):
        raise InputError(f"The {name} has shape {prices.shape}. Give one number, or one for each of {n_rows:,} rows.")
    bad = np.flatnonzero(~(np.isfinite(prices) & (prices > 0)))
    if len(bad):
        where = f" at position {bad[0]}" if prices.ndim else ""
        raise InputError(f"The {name} must be a finite number above 0; got {prices.flat[bad[0]]:g}{where}.")
    if prices.min() == prices.max():
        return float(prices.min()), None
    return float(prices.mean()), read_only(prices / prices.mean())


def checked_cost_matrix(
    matrix: Any, classes: tuple[Label, ...], used: set[Label]
) -> tuple[CostTable, tuple[Label, ...]]:
    """The full table, and the classes: those declared, then any others that it names."""
    matrix = _by_class(matrix)
    given = {as_label(true): {as_label(key): cost for key, cost in row.items()} for true, row in matrix.items()}
    named = list(dict.fromkeys([*given, *(key for row in given.values() for key in row)]))
    if strangers := [repr(label) for label in named if classes and label not in (*classes, *used)]:
        raise InputError(
            f"The cost matrix names {listing(strangers)}, but the classes are {listing(map(repr, classes))}."
        )
    everyone = tuple(dict.fromkeys([*classes, *named, *sorted(used, key=repr)]))
    table = {true: {predicted: _entry(given, true, predicted) for predicted in everyone} for true in everyone}
    if not any(cost for row in table.values() for cost in row.values()):
        raise InputError("Every entry of the cost matrix is 0. Give at least one kind of error a cost above 0.")
    return table, everyone


def matrix_entries(matrix: Any) -> list[tuple[Label, Label, Any]]:
    """The true class, the label and the cost of each."""
    return [
        (as_label(true), as_label(key), cost) for true, row in _by_class(matrix).items() for key, cost in row.items()
    ]


def _by_class(matrix: Any) -> Mapping[Any, Mapping[Any, Any]]:
    if isinstance(matrix, pd.DataFrame):
        matrix = matrix.to_dict(orient="index")
    if not isinstance(matrix, Mapping) or not all(isinstance(row, Mapping) for row in matrix.values()):
        raise InputError(
            "The cost matrix must be keyed by class, true class first: {'sick': {'well': 50}, 'well': {'sick': 1}}."
        )
    return matrix


def _entry(given: Mapping[Any, Mapping[Any, Any]], true: Label, predicted: Label) -> float:
    cost = given.get(true, {}).get(predicted, 0 if true == predicted else None)
    case = f"a true {true!r} labelled {predicted!r}"
    if cost is None:
        raise InputError(f"The cost matrix has no entry for {case}. Give one for every pair of classes.")
    if not isinstance(cost, int | float | np.number) or not 0 <= cost < np.inf:
        raise InputError(f"In the cost matrix, {case} must cost a finite number of 0 or more; got {cost!r}.")
    if true == predicted and cost != 0:
        raise InputError(f"In the cost matrix, {case} is no error and must cost 0; got {cost!r}.")
    return float(cost)
