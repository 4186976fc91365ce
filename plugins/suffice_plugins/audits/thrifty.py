"""Reaches an error rate with few questions."""

import math

import attrs
import numpy as np

from suffice import AuditStatus, State

_FEWEST_LABELS = 30  # with fewer, the model's estimate says nothing
_TEACHES = 1.5  # an answer is taken to remove so many times its own chance of being wrong
_CAUTION = 1.4  # the errors are taken to be so many times the estimate
_MOST_CAUTION = 3.0  # however far off the estimate was at the last audit
_BACK_OFF = 1.3  # after an audit is given up, the labels must grow by this factor before the next
_FEWEST_WRONG = 3  # fewer errors in a sample may be bad luck
_ERRORS_AT_RETRY = 0.3  # as a share of those allowed


@attrs.frozen
class Thrifty:
    """Audit when the next few answers would shorten the audit by less than their own number."""

    def is_due(self, state: State, audit: AuditStatus) -> bool:
        n_labels, rest = len(state.labelled), state.unlabelled
        if n_labels < _FEWEST_LABELS or (audit.wrong and n_labels < _BACK_OFF * (audit.labels_before + audit.sampled)):
            return False
        surprise = audit.wrong / max(audit.sampled, 1) * audit.frozen / max(audit.estimated_errors, 1.0)
        doubts = np.clip(surprise, _CAUTION, _MOST_CAUTION) * (1 - state.probabilities()[rest, state.decisions()[rest]])
        errors, step = float(doubts.sum()), min(len(rest), max(10, n_labels // 10))
        if errors > audit.allowed:
            return False
        fewer = max(errors / 2, errors - _TEACHES * float(np.partition(doubts, -step)[-step:].sum()))
        later = step + audit.size_of_next(len(rest) - step, fewer / max(1, len(rest) - step))
        return audit.size_of_next(len(rest), errors / len(rest)) <= later

    def is_hopeless(self, state: State, audit: AuditStatus) -> bool:
        """Whether finishing this audit would take more questions than labelling on and auditing again."""
        if audit.wrong < _FEWEST_WRONG:
            return False
        hopeful_rate, unknown = (audit.wrong - math.sqrt(audit.wrong) / 2) / audit.sampled, len(state.unlabelled)
        to_finish = audit.size_of_this(hopeful_rate) - audit.sampled
        to_retry = audit.size_of_next(unknown, _ERRORS_AT_RETRY * audit.allowed / max(1, unknown))
        is_far_off = hopeful_rate * audit.frozen > 2 * audit.allowed + 5
        return is_far_off or to_finish > (_BACK_OFF - 1) * len(state.labelled) + to_retry
