import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import suffice
from helpers import Overconfident, blobs, flowers, partly


@pytest.mark.slow
@pytest.mark.parametrize("config", ["auto", "paper", "emoc", {"classifier": LogisticRegression(), "utility": "margin"}])
def test_a_result_predicts_new_rows(config):
    table = flowers().drop(columns="serial").sample(frac=1, random_state=0)
    truth = table.pop("label").to_numpy()
    result = suffice.label(
        table[:100], truth.__getitem__, labels=partly(truth[:100], range(12)), config=config, max_questions=20
    )
    assert result.score(table[100:], truth[100:]) > 0.8
    probabilities = result.predict_proba(table[100:])
    np.testing.assert_allclose(pickle.loads(pickle.dumps(result)).predict_proba(table[100:]), probabilities)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert list(result.classes_[probabilities.argmax(axis=1)]) == list(result.predict(table[100:]))
    assert (result.predict(table[:100]) == result.labels)[result.source == "model"].mean() > 0.97


def test_what_cannot_predict_says_why():
    rows, truth = blobs()
    result = suffice.label(rows, truth.__getitem__, config="paper", max_questions=5)
    copy = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(copy.labels, result.labels)
    plain = suffice.label(rows, truth.__getitem__, config={"classifier": Overconfident()}, max_questions=5)
    for each, data, cause in (
        (result, np.ones((2, 3)), "other columns"),
        (plain, rows, "outside the pool"),
        (suffice.Loop(rows).result(), rows, "no model yet"),
    ):
        with pytest.raises(suffice.InputError, match=cause):
            each.predict(data)
