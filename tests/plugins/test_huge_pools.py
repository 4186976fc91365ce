"""What saves memory and time in huge pools, with its limit lowered to a small one."""

import numpy as np
import pytest

import suffice
from helpers import answer, blobs
from suffice.engine import state
from suffice_plugins._numerics import spaces
from suffice_plugins.parzen import gains as parzen_gains

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("module", "limit"), [(spaces, "_MOST_STORED_ROWS"), (state, "_HUGE")])
def test_saving_memory_changes_no_question(module, limit, monkeypatch):
    rows, truth = blobs(300, 3, 3.0)

    def run():
        loop = suffice.Loop(rows, label_cost=1, error_cost=20)
        return answer(loop, truth, 36), round(loop.result().estimated_errors, 3), list(loop.result().predict(rows[:9]))

    expected = run()
    monkeypatch.setattr(module, limit, 10)
    assert run() == expected


def test_a_gain_that_is_added_up_on_a_sample_is_near_the_whole_one(monkeypatch):
    rows, truth = blobs(2_000, 3, 3.0)

    def gains():
        loop = suffice.Loop(rows, labels=[*truth[:6], *[None] * 1_994], config="paper")
        return loop.scores()[6:], loop.result().notes

    whole, _ = gains()
    monkeypatch.setattr(parzen_gains, "_MOST_EVALUATED", 800)
    sampled, notes = gains()
    assert "a sample of 800 rows" in " ".join(notes)
    assert sampled.mean() == pytest.approx(whole.mean(), rel=0.1)
    assert (sampled.argmax(), sampled.max()) == (whole.argmax(), pytest.approx(whole.max()))
    assert not np.array_equal(whole, sampled)
