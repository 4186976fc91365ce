import json

import numpy as np
import pytest

import suffice
from helpers import answer, blobs, flowers, partly, write_csv

pytestmark = pytest.mark.slow

PRESETS = ["auto", "paper", "emoc"]


@pytest.mark.parametrize("config", PRESETS)
def test_a_cost_matrix_moves_the_decisions(config):
    rows, truth = blobs(300, n_classes=2, spread=2.5)
    missed = []
    for matrix in (None, {1: {0: 50}, 0: {1: 1}}):
        result = suffice.Loop(rows, labels=partly(truth, range(40)), config=config, cost_matrix=matrix).result()
        missed.append(((truth == 1) & (result.labels == 0)).sum())
    assert missed[1] < missed[0]


def test_a_cost_matrix_lowers_the_weighted_cost():
    matrix, bills = {1: {0: 50}, 0: {1: 1}}, {False: 0, True: 0}
    for seed in range(2):
        rows, truth = blobs(300, n_classes=2, spread=2.2, seed=seed)
        for told in bills:
            costs = {"label_cost": 1, "error_cost": 2, "cost_matrix": matrix if told else None}
            result = suffice.label(rows, truth.__getitem__, **costs)
            wrong = result.labels != truth
            bills[told] += result.questions + 2 * (wrong * np.where(truth == 1, 50, 1)).sum()
    assert bills[True] < bills[False]


@pytest.mark.parametrize("config", PRESETS)
@pytest.mark.parametrize("cost", ["label_cost", "error_cost"])
def test_questions_go_where_answers_are_cheap_or_errors_dear(config, cost):
    rows, truth = blobs(200, spread=1.6)
    favoured = np.random.default_rng(0).random(200) < 0.5
    prices = {"label_cost": np.where(favoured, 1, 30), "error_cost": np.where(favoured, 90, 3)}
    loop = suffice.Loop(rows, config=config, **{"label_cost": 1, "error_cost": 20, cost: prices[cost]})
    assert favoured[answer(loop, truth, 50)[25:]].mean() >= 0.7


def test_the_advice_uses_the_rows_own_price():
    rows, truth = blobs()
    prices = np.linspace(1, 2, 60)
    step = suffice.Loop(rows, labels=partly(truth, range(9)), config="paper", label_cost=prices, error_cost=5).ask()
    assert step.verdict.threshold == pytest.approx(prices[step.rows[0]])


def test_an_answer_outside_the_matrix_is_refused_and_not_lost():
    with pytest.raises(suffice.InputError, match="no class 'c'") as caught:
        suffice.label(blobs()[0], lambda row: "c", cost_matrix={"a": {"b": 1}, "b": {"a": 2}}, max_questions=5)
    assert list(caught.value.answers.values()) == ["c"]


def test_costs_from_columns_and_a_matrix_file(cli, tmp_path):
    path = write_csv(tmp_path / "f.csv", flowers().assign(effort=[1, 3] * 75))
    matrix = tmp_path / "matrix.csv"
    matrix.write_text(
        "true;setosa;versicolor;virginica\nsetosa;0;1;1\nversicolor;1;;2,5\nvirginica;1;9;0\n", encoding="utf-8"
    )
    flags = ("--truth", "label", "--label-cost", "effort", "--error-cost", 10, "--config", "paper", "--json")
    bill = json.loads(cli("simulate", path, *flags, "--cost-matrix", matrix).out)
    assert bill["cost_of_labelling_everything"] == 300
    assert bill["total_cost"] > bill["questions"]
    matrix.write_text("true,a,b\na,0,1\nb,1,0\n", encoding="utf-8")
    assert "cost matrix names 'a', 'b'" in cli("simulate", path, *flags, "--cost-matrix", matrix).err
    assert "Unknown column 'efort'" in cli("simulate", path, *flags, "--label-cost", "efort").err
