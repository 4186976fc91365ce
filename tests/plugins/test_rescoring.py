"""The stack in a large pool, where a refit scores only the rows that can matter."""

import attrs
import numpy as np
import pytest

import suffice
from helpers import answer, blobs
from suffice_plugins.auto.members.ridge import Ridge

pytestmark = pytest.mark.slow

ROWS, TRUTH = blobs(3_000, spread=0.8)


def loop_with(rescore, members=("ridge", "logistic")):
    classifier = {"name": "stack", "members": list(members), "rescore": rescore}
    return suffice.Loop(ROWS, classes=range(3), config={"classifier": classifier})


@pytest.fixture(scope="module")
def asked():
    return answer(loop_with(100), TRUTH, 100)


def told(loop, rows):
    for row in rows:
        loop.tell(row, TRUTH[row])
    return loop


def test_it_scores_few_rows_and_gives_the_same_labels(asked):
    scored = []

    @attrs.frozen
    class Counting(Ridge):
        def fit(self, state):
            fit = Ridge.fit(self, state)
            return attrs.evolve(fit, score=lambda points: scored.append(len(points)) or fit.score(points))

    loop = told(loop_with(100, [Counting(), "logistic"]), asked[:90])
    loop.ask()
    scored.clear()
    rough, exact = told(loop, asked[90:]).result(), told(loop_with("all"), asked).result()
    assert 0 < sum(scored) < len(ROWS)
    assert (rough.labels != exact.labels).sum() <= 1
    assert rough.estimated_errors == pytest.approx(exact.estimated_errors, abs=0.5)
    assert [any("rescore" in note for note in each.notes) for each in (rough, exact)] == [True, False]


def test_a_resume_continues_exactly(asked):
    whole = loop_with(100)
    answer(whole, TRUTH, 100)
    np.testing.assert_array_equal(told(loop_with(100), asked).scores(), whole.scores())


def test_answers_that_contradict_sure_rows_reach_their_neighbours(asked):
    remote = np.argsort(-ROWS[:, 0])[:40]
    labels = []
    for rescore in (100, "all"):
        loop = told(loop_with(rescore, ["forest"]), asked[:90])
        for row in remote[::4]:
            loop.tell(row, 1)
        labels.append(loop.result().labels[remote])
    assert (labels[0] == 1).sum() > 20
    np.testing.assert_array_equal(*labels)
