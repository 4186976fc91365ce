import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import suffice
from helpers import OVERCONFIDENT, QUICK, blobs, partly
from suffice.engine.audit.bounds import largest_sum
from suffice.job.job import Reply


def test_the_bound_on_a_sum_holds_at_any_stop_with_any_rates():
    rng, failures = np.random.default_rng(0), 0
    values = np.repeat([1.0, -1.0, 0.0], [30, 10, 260])
    rates = np.where(values > 0, 1.0, rng.uniform(1, 4, 300))  # the rows that matter are the hardest to draw
    for _ in range(200):
        order = np.argsort(rng.exponential(size=300) / rates)
        bounds = [largest_sum(rates[order], values[order[:n]], range(n - 300, 301 - n), 0.1) for n in (20, 60, 150)]
        failures += min(bounds) < values.sum()
    assert 0 < failures <= 20


@given(st.lists(st.sampled_from([-1.0, 0.0, 1.0]), max_size=30))
def test_a_whole_sample_gives_the_sum_itself(values):
    assert largest_sum(np.ones(len(values)), np.array(values), range(1), 0.05) == sum(values)


@pytest.mark.slow
def test_an_audit_makes_the_shares_true_for_a_model_that_is_far_off():
    rows, truth = blobs(300, 2)
    misleading, covered = [label if row < 2 else 0 if row < 40 else None for row, label in enumerate(truth)], []
    real = np.mean([true if label is None else label for true, label in zip(truth, misleading, strict=True)])
    for seed in range(15):
        loop = suffice.Loop(rows, labels=misleading, config=OVERCONFIDENT, seed=seed)
        assert loop.result().shares.loc[1, "high"] < real - 0.1
        for row in loop.audit(80).rows:
            loop.tell(row, truth[row])
        shares = loop.result().shares
        covered.append(shares.loc[1, "low"] <= real <= shares.loc[1, "high"])
        assert (shares["share"].sum(), shares.loc[1, "share"]) == (pytest.approx(1), pytest.approx(real, abs=0.15))
    assert sum(covered) >= 14


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0.5, 1.8])
def test_a_run_at_ten_percent_pins_the_shares_down(spread):
    rows, truth = blobs(1000, 2, spread)
    shares = suffice.label(rows, truth.__getitem__, max_error_rate=0.1, config=QUICK).shares
    assert ((shares["high"] - shares["low"] <= 0.1) & (shares["low"] <= 0.5) & (shares["high"] >= 0.5)).all()


def test_rows_picked_by_hand_are_no_test_of_the_model():
    rows, truth = blobs(600, 2, 0.5)

    def estimate(is_picked):
        loop = suffice.Loop(rows, labels=partly(truth, range(100)), config=QUICK)
        loop._job.record([Reply(row, int(1 - truth[row]), is_picked=is_picked) for row in range(100, 110)])
        return loop.result().estimated_errors

    assert estimate(True) < estimate(False) / 2


def test_a_notebook_shows_names_as_text():
    rows, truth = blobs(40, 2)
    loop = suffice.Loop(
        rows, labels=partly(np.array(["<b>a", "b"])[truth], range(6)), labellers=suffice.Labeller("<i>")
    )
    assert "&lt;b&gt;a" in loop.result()._repr_html_()
    assert f"Ask &lt;i&gt; about row {loop.ask().rows[0]}" in loop.ask()._repr_html_()
