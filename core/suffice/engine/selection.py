"""From a utility's scores to the next rows."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import TIE_TOLERANCE, Floats, Ints, read_only
from suffice.engine.pool import Pool
from suffice.engine.protocols import State, Utility


def select(pool: Pool, state: State, open_rows: Ints, n: int) -> list[int]:
    """Up to `n` of the open rows, best first. Copies come only after all the rows that differ."""
    fresh = state.labelled[state.rounds[-1] :]
    if not len(fresh) or not pool.has_copies:
        return _best(pool, state, open_rows, n)
    # The fit has not seen the latest answers, so it would ask about their copies next.
    is_copy = np.isin(pool.groups[open_rows], pool.groups[fresh])
    chosen = _best(pool, state, open_rows[~is_copy], n)
    return chosen + _best(pool, state, open_rows[is_copy], n - len(chosen))


def _best(pool: Pool, state: State, rows: Ints, n: int) -> list[int]:
    return state.select(state.utility, candidates(pool, state, rows, n), n) if n and len(rows) else []


def chosen_by(pool: Pool, state: State, utility: Utility, rows: Ints, n: int) -> list[int]:
    if not hasattr(utility, "select"):
        return ranked(pool, rows, _per_price(state, utility, rows, state.scores(utility, rows)), n)
    n = min(n, len(rows))
    setup = pool.setup
    batch = np.asarray(setup.call(utility, utility.select, state, read_only(rows), n))
    if (
        batch.shape != (n,)
        or batch.dtype.kind not in "iu"
        or len(set(batch.tolist())) < n
        or not np.isin(batch, rows).all()
    ):
        raise setup.fault(utility, f"selected something other than {n} different candidates")
    return [int(row) for row in batch]


def ranked(pool: Pool, rows: Ints, priority: Floats, n: int) -> list[int]:
    best = priority.max()
    tied = np.flatnonzero(priority >= best - TIE_TOLERANCE * abs(best))
    first = tied[pool.tie_order[rows[tied]].argmin()]
    if n == 1:
        return [int(rows[first])]

    # Single precision makes ties of scores that differ only by rounding.
    coarse = priority.astype(np.float32)
    coarse[first] = np.inf
    shortlist = 2 * n
    while True:
        leads = _leading(pool, rows, coarse, shortlist)
        order = rows[leads][np.lexsort((pool.tie_order[rows[leads]], -coarse[leads]))]
        repeated = np.ones(len(order), dtype=bool)
        repeated[np.unique(pool.groups[order], return_index=True)[1]] = False
        if (~repeated).sum() >= n or len(leads) == len(rows):
            return [int(row) for row in order[np.argsort(repeated, kind="stable")][:n]]
        shortlist = 4 * len(order)


def _leading(pool: Pool, rows: Ints, priority: NDArray[np.float32], n: int) -> Ints:
    """The places of at least the first `n`. Nearly all of a pool may be tied, and sorting that would take long."""
    if n >= len(rows):
        return np.arange(len(rows))
    least = np.partition(priority, -n)[-n]
    if len(tied := np.flatnonzero(priority == least)) > n:
        tied = tied[np.argpartition(pool.tie_order[rows[tied]], n)[:n]]
    return np.concatenate([np.flatnonzero(priority > least), tied])


def candidates(pool: Pool, state: State, rows: Ints, n: int = 1) -> Ints:
    """The rows to score: all of them, or the configured sample, which is drawn anew for each fit."""
    limit = pool.setup.candidates
    if limit is None or len(rows) <= max(limit, n):
        return rows
    state.note(f"Approximate: each fit scores a sample of {limit:,} rows (the setting 'candidates').")
    fitted = state.fitted
    draw = fitted.cached("draw", lambda: fitted.rng("candidates").permutation(pool.n_rows))
    is_open = np.zeros(pool.n_rows, dtype=bool)
    is_open[rows] = True
    return np.sort(draw[is_open[draw]][: max(limit, n)])


def _per_price(state: State, utility: Utility, rows: Ints, scores: Floats) -> Floats:
    costs = state.costs
    if costs.label_weights is None and costs.error_weights is None:
        return scores
    if getattr(utility, "unit", None) is None:
        # A mere ranking has no zero and knows nothing of prices, so give it both.
        scores = scores - min(scores.min(), 0)
        if costs.error_weights is not None:
            scores = scores * costs.error_weights[rows]
    return scores if costs.label_weights is None else scores / costs.label_weights[rows]
