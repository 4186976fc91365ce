"""What a plugin or a new kind can take over."""

import attrs
import pytest

import suffice
from helpers import blobs

ROWS, TRUTH = blobs(200, spread=0.6)


@attrs.frozen
class Backwards:
    count: int | None = None

    def scores(self, state, candidates):
        return -candidates.astype(float)

    def select(self, state, candidates, n):
        return candidates[::-1][: self.count or n]


def test_a_utility_chooses_its_own_batch_and_a_wrong_one_is_named():
    assert suffice.Loop(ROWS, config={"utility": Backwards()}).ask(4, exclude=[198]).rows == [199, 197, 196, 195]
    with pytest.raises(suffice.PluginError, match="Backwards selected"):
        suffice.Loop(ROWS, config={"utility": Backwards(1)}).ask(4)


def test_an_audit_policy_times_the_audit_and_the_bound_still_holds():
    @attrs.frozen
    class AtOnce:
        def is_due(self, state, audit):
            return len(state.labelled) >= 5

        def is_hopeless(self, state, audit):
            return False

    loop, reasons = suffice.Loop(ROWS, config={"preset": "paper", "audit": AtOnce()}, max_error_rate=0.1), []
    while not (step := loop.ask()).verdict.stop:
        reasons.append(step.verdict.reason)
        loop.tell(step.rows[0], TRUTH[step.rows[0]])
    assert reasons.index("audit") == 5
    assert (loop.result().labels != TRUTH).sum() <= loop.result().error_bound <= 20
