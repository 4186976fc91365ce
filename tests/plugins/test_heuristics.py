"""Each part of the default that no other test would miss. tests/benchmarks/heuristics.py has what each saves."""

import numpy as np
import pytest
from sklearn.datasets import make_classification

import suffice
from helpers import blobs, partly
from suffice.job.probe import Probe


def errors_left(rows, truth, classifier, n_labels=150):
    labels = partly(truth, range(n_labels))
    return (suffice.Loop(rows, labels=labels, config={"classifier": classifier}).result().labels != truth).mean()


def test_boosting_finds_thresholds_on_single_columns():
    rows = np.random.default_rng(0).lognormal(size=(600, 20))
    truth = ((rows[:, 0] > 1) | (rows[:, 1] > 3)).astype(int)
    assert errors_left(rows, truth, "boosting") < min(0.05, 0.5 * errors_left(rows, truth, "logistic"))


@pytest.mark.parametrize("metric", ["relevance", "gradients"])
def test_a_learned_metric_sees_past_columns_that_say_nothing(metric):
    rows = np.random.default_rng(0).normal(size=(800, 10))
    truth = (np.abs(rows[:, 0]) > 0.7).astype(int)
    learned = {"name": "ridge", "metric": metric, "noise": 0.03, "kernel": "matern"}
    assert errors_left(rows, truth, learned) < 0.7 * errors_left(rows, truth, "ridge")


def test_the_start_covers_the_pool():
    rows, truth = blobs(400, n_classes=8, spread=0.1)
    for seed in range(3):
        assert len(set(truth[suffice.Loop(rows, seed=seed).ask(8).rows])) == 8


def doubtful_line(extra):
    """Two labelled classes, left and right, and the `extra` rows between them."""
    rng = np.random.default_rng(0)
    sides = np.c_[np.repeat([-3.0, 3.0], 40) + rng.normal(0, 0.5, 80), rng.uniform(-6, 6, 80)]
    config = {"classifier": "logistic", "utility": {"name": "doubt", "spot_checks": 0}, "refit": 3}
    return suffice.Loop(np.vstack([sides, extra]), labels=[0] * 40 + [1] * 40 + [None] * len(extra), config=config)


def test_a_round_holds_no_twins():
    twins = np.c_[np.zeros(3), [0, 0.01, 0.02]]
    assert len(set(doubtful_line(np.vstack([twins, [[0.15, 5], [0.15, -5]]])).ask(3).rows) & {80, 81, 82}) == 1


def test_a_doubtful_row_in_company_comes_before_a_lone_one():
    crowd = np.c_[np.full(6, 0.4), np.linspace(4, 4.3, 6)]
    assert doubtful_line(np.vstack([[[0, -3.85]], crowd])).ask().rows[0] != 80


@pytest.mark.slow
def test_in_a_large_pool_answers_pay_by_what_they_teach():
    """An error costs no more than an answer here, so no answer pays by its own row."""
    rows, truth = make_classification(4000, n_informative=8, n_classes=4, class_sep=1.5, flip_y=0, random_state=0)
    config = {"classifier": {"name": "stack", "members": ["ridge"]}, "refit": {"every": 10, "share": 0.2}}
    bills = []
    for goal in ({"label_cost": 1, "error_cost": 1}, {"max_questions": 30}):
        result = suffice.label(rows, truth.__getitem__, config=config, **goal)
        bills.append(result.questions + (result.labels != truth).sum())
    assert bills[0] < 0.9 * bills[1]


def test_an_answer_is_worth_more_than_its_own_row():
    rows, truth = blobs(300, spread=1.5)
    job = Probe(rows, labels=partly(truth, range(100)), label_cost=1, error_cost=1)
    own = np.sort(1 - job.state.probabilities()[100:].max(axis=1))[-2 * job.state.round_size :].mean()
    assert job.ask().verdict.value > 1.2 * own
