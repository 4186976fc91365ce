import numpy as np
import pytest
from skactiveml.pool import CoreSet
from sklearn.linear_model import LogisticRegression

import suffice
from helpers import blobs, partly


@pytest.mark.parametrize("name", ["UncertaintySampling", "ProbabilisticAL", "CoreSet", "TypiClust", "Badge"])
def test_a_strategy_selects_and_the_cost_rule_stops_it(name):
    rows, truth = blobs(70, spread=0.7)
    config = {"utility": {"name": "skactiveml", "strategy": name}}
    result = suffice.label(rows, truth.__getitem__, classes=range(3), config=config, label_cost=1, error_cost=4)
    assert (result.stop_reason, (result.labels == truth).mean() > 0.8) == ("cost", True)


@pytest.mark.parametrize("classifier", ["parzen", LogisticRegression()])
def test_its_least_confidence_is_ours(classifier):
    rows, truth = blobs()
    options = {"labels": partly(truth, range(9)), "classes": range(3)}
    config = {"preset": "paper", "classifier": classifier}
    theirs, ours = (
        suffice.Loop(rows, config=config | {"utility": name}, **options).scores() for name in ("skactiveml", "lc")
    )
    np.testing.assert_allclose(theirs, ours, atol=1e-5)


def test_an_object_picks_what_it_picks_alone():
    rows, truth = blobs()
    loop = suffice.Loop(rows, labels=partly(truth, range(5)), config={"utility": CoreSet(), "features": "none"})
    assert loop.ask().rows == CoreSet().query(rows, np.where(np.arange(60) < 5, truth, np.nan)).tolist()


@pytest.mark.parametrize(
    ("name", "cause"), [("Coreset", "Did you mean 'CoreSet'"), ("QueryByCommittee", "needs ensemble")]
)
def test_what_cannot_work_is_refused(name, cause):
    with pytest.raises(suffice.InputError, match=cause):
        suffice.Loop(blobs()[0], config={"utility": {"name": "skactiveml", "strategy": name}})
