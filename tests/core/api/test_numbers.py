"""Labels that are numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression

import suffice
from helpers import answer, partly
from suffice.base.options import Options
from suffice.targets import target_for
from suffice.targets.numbers.state import as_codes, as_numbers

pytestmark = pytest.mark.slow

QUICK = {"classifier": "kriging", "refit": {"every": 5, "share": 0.15}}
COSTS = {"label_cost": 1, "error_cost": 5}


def surface(n_rows=300, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.uniform(-2, 2, (n_rows, 3))
    return rows, 3 * np.sin(2 * rows[:, 0]) + rows[:, 1] ** 2 - 2 + rng.normal(0, noise, n_rows)


def n_wrong(result, truth, tolerance=0.5):
    return int((np.abs(result.labels - truth) > tolerance).sum())


def test_the_default_measures_few_rows_and_gives_ranges_that_hold():
    rows, truth = surface(400, 0.2)
    result = suffice.label(rows, truth.__getitem__, tolerance=0.5, **COSTS)
    assert (result.stop_reason, result.questions < 200, n_wrong(result, truth) < 25) == ("cost", True, True)
    assert result.error_interval[0] <= n_wrong(result, truth) <= result.error_interval[1]
    assert 0.8 < ((result.low <= truth) & (truth <= result.high))[~result.known].mean() < 0.97
    assert np.array_equal(result.to_frame().query("known")[["label", "low", "high"]].T, [truth[result.known]] * 3)
    assert pickle.loads(pickle.dumps(result)).score(*surface(seed=1)) > 0.9


def test_a_relative_tolerance_suits_values_of_any_size():
    rows, logs = surface(noise=0.02)
    result = suffice.label(rows, np.exp(logs).__getitem__, tolerance="20%", **COSTS)
    wrong = n_wrong(result, np.exp(logs), 0.2 * np.exp(logs))
    assert result.questions + 5 * wrong < 0.75 * len(rows)
    assert result.error_interval[0] <= wrong <= result.error_interval[1]


def test_a_guarantee_holds_with_a_poor_model_and_after_a_resume(tmp_path):
    (rows, truth), failures = surface(150), 0
    options = {"tolerance": 3, "max_error_rate": 0.2, "config": {**QUICK, "classifier": LinearRegression()}}
    for seed in range(10):
        result = suffice.label(rows, truth.__getitem__, seed=seed, job=tmp_path / str(seed), **options)
        failures += n_wrong(result, truth, 3) > result.error_bound
        assert (result.error_bound <= 30, result.questions < 120) == (True, True)
    resumed = suffice.Loop(rows, seed=9, job=tmp_path / "9", **options).result()
    assert (failures <= 1, resumed.error_bound, list(resumed.labels)) == (True, result.error_bound, list(result.labels))


def test_an_undone_value_leaves_no_trace():
    rows, truth = surface(80)
    loops = [suffice.Loop(rows, tolerance=0.5, config={**QUICK, "refit": 1}) for _ in range(2)]
    for loop in loops:
        answer(loop, truth, 12)
    loops[0].tell(row := loops[0].ask().rows[0], 9.0)
    loops[0].result()
    loops[0].undo()
    for loop in loops:
        loop.tell(row, truth[row])
    assert np.array_equal(loops[0].result().labels, loops[1].result().labels)


def test_a_slipped_decimal_point_does_not_wreck_the_model():
    rows, truth = surface()
    slipped = np.where(np.arange(300) == 7, 100 * (truth + 20), truth + 20)
    assert n_wrong(suffice.Loop(rows, labels=partly(slipped, range(90)), tolerance=0.5).result(), truth + 20) < 15


def test_a_biased_sensor_saves_measurements_and_a_useless_one_does_no_harm():
    rng = np.random.default_rng(0)
    rows, truth = surface(noise=1.0)
    sensor = pd.Series(0.5 * truth + 4 + 0.3 * rows[:, 2], name="sensor").mask(rng.random(300) < 0.03)
    result = suffice.label(rows, truth.__getitem__, guesses=sensor, tolerance=0.5, config=QUICK, **COSTS)
    assert (result.questions + 5 * n_wrong(result, truth) < 100, result.labellers["error_rate"]["sensor"] > 0.8) == (
        1,
        1,
    )
    rows, truth = surface()
    result = suffice.label(
        rows, truth.__getitem__, guesses=rng.permutation(truth), tolerance=0.5, config=QUICK, **COSTS
    )
    assert result.questions + 5 * n_wrong(result, truth) < 160


def test_votes_are_combined_by_their_reliability():
    (rows, truth), rng = surface(60), np.random.default_rng(0)
    people = {"sharp": (0, 0.1), "steady": (0, 0.15), "high": (1, 0.1), "low": (-1, 0.1), "wild": (0, 3)}
    loop = suffice.Loop(
        rows, tolerance=0.3, labellers=suffice.Labeller("crowd", trusted=False, repeats=5), config=QUICK
    )
    for row in range(60):
        for name, (bias, noise) in people.items():
            loop.tell(row, suffice.Vote(truth[row] + rng.normal(bias, noise), name))
    rates = (result := loop.result()).labellers["error_rate"]
    assert (n_wrong(result, truth, 0.3), set(result.source)) == (0, {"votes"})
    assert (rates["sharp"] < 0.15, min(rates["high"], rates["wild"]) > 0.7) == (True, True)


def test_a_noisy_crowd_is_asked_again_where_that_pays():
    (rows, truth), rng = surface(100, noise=2), np.random.default_rng(0)
    crowd = suffice.Labeller("crowd", lambda row: truth[row] + rng.normal(0, 0.6), cost=0.1, trusted=False, repeats=6)
    result = suffice.label(rows, crowd, tolerance=0.5, error_cost=5, config=QUICK)
    assert (result.questions > 250, n_wrong(result, truth) < 20) == (True, True)  # one vote each leaves about 40


@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
def test_emoc_equals_refitting(loss, power):
    rows, truth = surface(14)
    config = {"preset": "emoc", "features": "none", "classifier": {"name": "gp", "gamma": 0.3}}
    config["utility"] = {"name": "emoc", "loss": loss}
    scores = suffice.Loop(rows, labels=partly(truth, range(6)), tolerance=1, config=config).scores()
    deviation, known = truth[:6].std(), (truth[:6] - truth[:6].mean()) / truth[:6].std()

    def fitted(points, values):
        return GaussianProcessRegressor(RBF(0.6**-0.5), alpha=0.1, optimizer=None).fit(points, values)

    now, spread = fitted(rows[:6], known).predict(rows, return_std=True)
    nodes = np.linspace(-7, 7, 1401)
    for row in range(6, 14):
        answers = now[row] + nodes * np.sqrt(spread[row] ** 2 + 0.1)
        futures = fitted(rows[[*range(6), row]], np.vstack([np.tile(known[:, None], 1401), answers])).predict(rows)
        changes = (np.abs(deviation * (futures - now[:, None])) ** power).mean(axis=0)
        assert scores[row] == pytest.approx(np.average(changes, weights=np.exp(-(nodes**2) / 2)), rel=1e-3)


@pytest.mark.parametrize("config", ["emoc", {"utility": "gp_var"}, {**QUICK, "utility": "greedy"}])
def test_the_other_strategies_learn(config):
    rows, truth = surface(150)
    result = suffice.label(rows[:, :2], truth.__getitem__, tolerance=2, max_questions=60, config=config)
    assert n_wrong(result, truth, 2) < 0.6 * (np.abs(truth - truth.mean()) > 2)[~result.known].sum()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({"tolerance": bad}, "above 0") for bad in (0, -1, "0%", "five", np.nan, True)),
        ({"classes": [1, 2]}, "cannot go with classes"),
        ({"cost_matrix": {1: {2: 1}}}, "a cost matrix"),
        ({"config": "paper"}, "These do: auto, emoc"),
        ({"config": {"utility": "xpal"}}, "'xpal' does not work for numbers. These do: doubt"),
        ({"config": {"classifier": {"name": "blend", "members": ["ridge"]}}}, "'ridge' does not work"),
        ({"config": {"classifier": "sklearn"}}, "not a regressor"),
        ({"tolerance": None, "config": {"classifier": "kriging"}}, "give a tolerance"),
        ({"tolerance": None, "labels": np.linspace(0.1, 3, 30)}, "give a tolerance"),
        ({"labels": ["many"] * 30}, "not a finite number"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(suffice.InputError, match=cause):
        suffice.Loop(surface(30)[0], **{"tolerance": 1, **options})


@given(st.floats(-1e99, 1e99), st.floats(-1e99, 1e99), st.sampled_from([0.5, "5%"]), st.sampled_from(".,"))
def test_a_number_survives_its_code_and_its_text_and_is_right_where_it_should_be(value, truth, tolerance, decimal):
    target = target_for(Options.among({"tolerance": tolerance, "decimal": decimal}))
    assert as_numbers(as_codes(np.array([value])))[0] == value
    assert target.parse(target.show(value), ()) == pytest.approx(value, rel=1e-14)
    low, high = target.tolerance.right_for(np.array(value))
    assert target.differ(np.array(truth), np.array(value)) != (low <= truth <= high)
