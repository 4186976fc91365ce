"""The bound of a weighted audit holds exactly, wherever the wrong labels lie."""

import itertools

import numpy as np
import pytest

import suffice
from helpers import OVERCONFIDENT, blobs
from suffice.engine.audit.bounds import most_wrong
from suffice.engine.events import Audit, Freeze
from suffice.engine.values import AuditPlan

RATES = np.array([1, 1, 1, 2, 2, 6.0])


def chance_of_ever_failing(wrong, risk):
    """Over every order of the rows, for someone who looks after every answer."""
    failed = 0.0
    for order in map(list, itertools.permutations(range(len(RATES)))):
        rates = RATES[order]
        plan = AuditPlan(rates, [1, 3], [0.5, 0.5], 0.5)
        if any(most_wrong(plan, wrong[order][:n], risk) < wrong.sum() for n in range(len(RATES))):
            failed += np.prod(rates / np.cumsum(rates[::-1])[::-1])
    return failed


@pytest.mark.slow
@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 1, 2], [5], [0, 5], [3, 4, 5], [0, 1, 3, 5]])
def test_the_bound_holds_under_a_look_after_every_answer(rows):
    assert chance_of_ever_failing(np.isin(range(6), rows), 0.4) <= 0.4 + 1e-12


@pytest.mark.slow
def test_the_bound_is_not_idle():
    assert chance_of_ever_failing(np.isin(range(6), [0, 1]), 0.4) > 0.1


def test_an_error_in_a_row_that_was_expected_to_be_wrong_counts_less():
    were_wrong = np.arange(300) < 8
    flat, weighted = (AuditPlan(np.r_[[rate] * 8, np.ones(992)], [10, 20], [0.5, 0.5], 0.5) for rate in (1, 10))
    assert most_wrong(weighted, were_wrong, 0.05) < most_wrong(flat, were_wrong, 0.05) - 15


@pytest.mark.parametrize("planned", [[False] * 50, [True] * 50, [False, True] * 25])
def test_all_audits_together_stay_within_the_allowed_risk(planned):
    audits = [None]
    for has_plan in planned:
        audits.append(
            Audit.after(audits[-1], Freeze(None, [], (), 0, AuditPlan([], [], [], 0.85) if has_plan else None), 0, 0)
        )
    assert 0.99 < sum(audit.risk_share for audit in audits[1:]) <= 1 + 1e-12


@pytest.mark.parametrize("rate", [0.5, np.nan])
def test_a_plan_that_could_make_a_bound_false_is_refused(rate):
    class Cheating:
        def is_due(self, state, audit):
            return len(state.labelled) > 3

        def plan(self, state, audit):
            return suffice.AuditPlan(np.full(len(state.unlabelled), rate), [1], [1], 0.5)

    rows, truth = blobs()
    with pytest.raises(suffice.PluginError, match="no valid"):
        suffice.label(rows, truth.__getitem__, config=OVERCONFIDENT | {"audit": Cheating()}, max_error_rate=0.1)
