"""Reaches a given error rate with few questions: when to start an audit, and when to give one up.

These choices affect only the number of questions. The bound holds whatever they are.
"""

import math

import numpy as np

from suffice.engine.audit import Audit, Findings
from suffice.engine.bounds import risk_of_audit, sample_size
from suffice.engine.outcome import outcome
from suffice.engine.state import State

_FEWEST_LABELS = 30
# An answer is taken to remove this many times its own chance of being wrong, and the estimate to be this low.
_TEACHES = 1.5
_CAUTION = 1.4
# After an audit is given up, the labels must grow by this factor before the next.
_BACK_OFF = 1.3


def allowed_errors(max_error_rate: float, n_rows: int) -> int:
    return math.floor(max_error_rate * n_rows + 1e-9)


def time_to_audit(state: State, last: Audit | None, found: Findings | None, allowed: int, confidence: float) -> bool:
    """Whether the next few answers would shorten the audit by less than their own number."""
    n_labels, unknown = len(state.labelled), len(state.unlabelled)
    if n_labels < _FEWEST_LABELS:
        return False
    caution = _CAUTION
    if last is not None and found is not None and found.wrong:
        if n_labels < _BACK_OFF * (last.labels_before + found.sampled):
            return False
        seen = found.wrong / found.sampled * len(found.rows)
        caution = max(caution, min(seen / max(last.freeze.estimated_errors, 1.0), 3.0))
    doubts = caution * (1 - outcome(state).confidence)
    errors, step = float(doubts.sum()), min(unknown, max(10, n_labels // 10))
    if errors > allowed:
        return False
    fewer = max(errors / 2, errors - _TEACHES * float(np.partition(doubts, -step)[-step:].sum()))
    risk = risk_of_audit(last.number + 1 if last else 1, confidence)
    later = step + sample_size(unknown - step, fewer / max(1, unknown - step), allowed, risk)
    return sample_size(unknown, errors / unknown, allowed, risk) <= later


def hopeless(found: Findings, state: State, allowed: int, confidence: float) -> bool:
    """Whether finishing this audit would take more questions than labelling on and auditing again."""
    if found.wrong < 3:
        return False
    population = len(found.rows)
    hopeful_rate = (found.wrong - math.sqrt(found.wrong) / 2) / found.sampled
    to_finish = sample_size(population, hopeful_rate, allowed, found.risk) - found.sampled
    unknown, next_risk = len(state.unlabelled), risk_of_audit(found.audit.number + 1, confidence)
    to_retry = sample_size(unknown, 0.3 * allowed / unknown, allowed, next_risk)
    return to_finish > (_BACK_OFF - 1) * len(state.labelled) + to_retry or hopeful_rate * population > 2 * allowed + 5
