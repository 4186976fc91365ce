"""How much of the pile each class is."""

import numpy as np
import pandas as pd

from suffice.base.arrays import UNKNOWN, Floats
from suffice.engine.audit import Findings
from suffice.engine.engine import Engine
from suffice.engine.outcome import Outcome
from suffice.engine.state import State


def shares(engine: Engine, outcome: Outcome) -> pd.DataFrame:
    state, found, n_named = engine.state.refitted, engine.auditor.found, len(engine.state.classes)
    if not n_named:
        return pd.DataFrame(index=pd.Index([], name="class"), columns=["share", "low", "high"], dtype=float)
    known = np.bincount(state.settled[state.settled != UNKNOWN], minlength=n_named)[:n_named]
    counts = _estimated(state, outcome) if found is None else _audited(state, found)
    estimate, low, high = np.clip(counts[:, :n_named], known, known + len(state.unsettled))
    if found is None and outcome.error_bound is not None:  # an error rate that was met by answering nearly all rows
        low, high = known, known + len(state.unsettled)
    table = {"share": np.clip(estimate, low, high), "low": low, "high": high}
    return pd.DataFrame(table, pd.Index(state.classes, name="class")) / state.n_rows


def _estimated(state: State, outcome: Outcome) -> Floats:
    """The ends take all of the errors at the top of their range to fall on one side."""
    rows, codes = state.unsettled, np.maximum(outcome.codes, 0)
    labelled_so = np.bincount(codes, minlength=state.n_classes)
    wrongly_in = np.bincount(codes[rows], 1 - outcome.confidence[rows], state.n_classes)
    expected = (~outcome.known).astype(float) @ state.probabilities()
    wrongly_out = np.maximum(expected - np.bincount(codes[rows], outcome.confidence[rows], state.n_classes), 0)
    at_worst = outcome.error_interval[1] / max(outcome.estimated_errors, 1e-9)
    estimate = labelled_so - wrongly_in + wrongly_out
    return np.array([estimate, labelled_so - at_worst * wrongly_in, labelled_so + at_worst * wrongly_out])


def _audited(state: State, found: Findings) -> Floats:
    labels = np.where(state.settled == UNKNOWN, found.frozen_labels(state.decisions()), state.settled)
    estimate = np.bincount(labels, minlength=state.n_classes).astype(float)
    answers, frozen, stands_for = found.sample()
    np.add.at(estimate, answers, stands_for * (frozen != UNKNOWN))
    np.add.at(estimate, frozen, -stands_for * (frozen != UNKNOWN))
    return np.vstack([estimate, np.array([found.count_of(code) for code in range(state.n_classes)]).T])
