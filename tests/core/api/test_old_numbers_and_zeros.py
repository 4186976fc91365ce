"""Numbers that are exactly right, wild or zero."""

import pickle

import numpy as np
import pytest

import suffice
from helpers import partly

QUICK = {"classifier": "kriging", "refit": {"every": 5, "share": 0.15}}
WILD = [7, 40, 81, 122, 163]


def prices(n_rows=200):
    rng = np.random.default_rng(0)
    rows = rng.random((n_rows, 3))
    return rows, ((20 + 30 * rows[:, 0] + 10 * rows[:, 1]) * rng.lognormal(0, 0.06, n_rows)).round(4)


def slipped(truth):
    old = truth.copy()
    old[WILD] *= [10, 0.1, 100, -1, 4]
    return old


def answered(loop, truth, n_questions):
    asked = []
    for _ in range(n_questions):
        asked += loop.ask().rows
        loop.tell(asked[-1], truth[asked[-1]])
    return asked


def total_of(loop):
    with loop._job as job:
        return job.totals().loc["total"]


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", ["10%", 3])
def test_wild_old_values_are_asked_first_and_the_right_ones_stay(tolerance):
    rows, truth = prices()
    loop = suffice.Loop(rows, guesses=slipped(truth), tolerance=tolerance, config=QUICK)
    assert sorted(answered(loop, truth, 25)[:5]) == WILD
    result = loop.result()
    assert np.array_equal(result.labels, truth)
    assert ((result.low <= truth) & (truth <= result.high)).all()
    assert 0.9 < np.median(result.confidence) < 1
    assert result.error_interval[0] == 0 < result.error_interval[1]


def test_wild_old_values_that_nobody_checked_are_doubted_and_leave_the_total_sound():
    rows, truth = prices()
    loop = suffice.Loop(rows, guesses=slipped(truth), tolerance="10%", config=QUICK)
    for row in range(10, 35):
        loop.tell(row, truth[row])
    result, total = loop.result(), total_of(loop)
    assert result.confidence[WILD].max() < 0.95
    assert np.abs(result.labels / truth - 1)[WILD].max() < 0.3
    assert total["low"] < truth.sum() < total["high"]


@pytest.mark.slow
def test_a_sensor_with_a_few_wild_readings_is_still_corrected():
    rows, truth = prices()
    loop = suffice.Loop(rows, guesses=slipped(1.3 * truth + 2), tolerance="2%", config=QUICK)
    assert sorted(answered(loop, truth, 25)[:5]) == WILD
    result = loop.result()
    assert np.abs(result.labels / truth - 1).max() < 0.02
    assert result.estimated_errors < 5


@pytest.mark.slow
def test_a_job_with_wild_old_values_resumes_with_the_same_questions(tmp_path):
    rows, truth = prices()
    options = {"guesses": slipped(truth), "tolerance": "10%", "config": QUICK}
    first = answered(suffice.Loop(rows, job=tmp_path / "job", **options), truth, 3)
    later = answered(suffice.Loop(rows, job=tmp_path / "job", **options), truth, 9)
    assert first + later == answered(suffice.Loop(rows, **options), truth, 12)


def test_a_pool_of_zeros_has_hardly_any_errors():
    rows, _ = prices(150)
    result = suffice.Loop(rows, labels=partly(np.zeros(150), range(40)), tolerance="5%").result()
    assert not result.labels.any()
    assert result.estimated_errors < 2


@pytest.mark.slow
@pytest.mark.parametrize(("config", "least_share"), [(None, 0.9), ({"classifier": "kriging"}, 0.7)])
def test_zeros_among_positive_values_are_predicted_exactly(config, least_share):
    rows, truth = prices(400)
    truth[rows[:, 2] < 0.4] = 0
    loop = suffice.Loop(rows[:200], labels=partly(truth[:200], range(70)), tolerance="20%", config=config)
    result, total = loop.result(), total_of(loop)
    n_wrong = (np.abs(result.labels - truth[:200]) > 0.2 * truth[:200]).sum()
    assert result.error_interval[0] <= n_wrong <= result.error_interval[1]
    assert result.confidence[~result.known & (result.labels == 0)].mean() > least_share - 0.1
    if config is None:  # only the default model keeps the zeros from pulling the other values down
        assert total["low"] < truth[:200].sum() < total["high"]
    predicted = pickle.loads(pickle.dumps(result)).predict(rows[200:])
    assert ((predicted == 0) == (truth[200:] == 0)).mean() > least_share


def test_a_range_reaches_out_to_values_that_are_often_astray():
    elsewhere = suffice.Forecast(np.full(2, 10.0), np.ones(2))
    forecast = suffice.Forecast(np.ones(2), np.zeros(2), astray=np.array([0.01, 0.3]), elsewhere=elsewhere)
    low, high = forecast.range()
    assert (low[0], high[0], low[1]) == (1, 1, 1)
    assert forecast.chance_between(low, high) == pytest.approx([0.99, 0.975], abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("has_old_values", [False, True])
def test_the_range_holds_the_numbers_that_are_wrong(has_old_values):
    rows, truth = prices()
    old = {"guesses": np.where(np.arange(200) % 4, truth, 1.2 * truth)} if has_old_values else {}
    result = suffice.Loop(rows, labels=partly(truth, range(80)), tolerance="5%", config=QUICK, **old).result()
    low, high = result.error_interval
    assert low <= (np.abs(result.labels - truth) > 0.05 * truth).sum() <= high < 4 * (low + 5)
