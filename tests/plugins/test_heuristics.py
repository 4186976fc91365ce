"""Each part of the default that no other test would miss. tests/benchmarks/heuristics.py has what each saves."""

import numpy as np
import pytest

import suffice
from helpers import blobs, partly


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
