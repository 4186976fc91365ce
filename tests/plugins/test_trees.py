"""The compiled trees against scikit-learn's, and against their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeRegressor

import suffice
from helpers import partly
from suffice_plugins.auto.members.tree_loops import best_cuts, random_tree, summed


def table(seed, n_rows, levels):
    rng = np.random.default_rng(seed)
    return rng.integers(levels, size=(n_rows, 4)).astype(np.float32), rng


@given(st.integers(0, 999), st.integers(1, 60), st.integers(1, 5))
def test_a_random_tree_gives_each_row_the_mean_target_of_its_copies(seed, n_rows, levels):
    points, rng = table(seed, n_rows, levels)
    answers = rng.integers(3, size=n_rows)
    tree = random_tree(np.ascontiguousarray(points.T), answers, np.eye(3)[answers], 2, seed, np.zeros(4))
    expected = [np.eye(3)[answers[(points == point).all(axis=1)]].mean(axis=0) for point in points]
    np.testing.assert_allclose(summed([tree], points), expected, atol=1e-5)


@given(st.integers(0, 999), st.integers(20, 60))
def test_the_best_cuts_are_scikit_learns(seed, n_rows):
    points, rng = table(seed, n_rows, 9)
    misses, columns, leaves = rng.normal(size=(n_rows, 2)), np.ascontiguousarray(points.T), np.zeros(n_rows, np.intp)
    for level in range(3):
        best_cuts(columns, columns.argsort(axis=1).astype(np.uint32), misses, leaves, np.ones((2**level, 4), bool))
    means = [misses[leaves == leaf].mean(axis=0) for leaf in leaves]
    np.testing.assert_allclose(means, DecisionTreeRegressor(max_depth=3).fit(points, misses).predict(points))


@pytest.mark.parametrize(("splits", "slack"), [("random", 0.015), ("best", 0.05)])
def test_the_forest_is_as_accurate_as_scikit_learns(splits, slack):
    rows, truth = load_digits(return_X_y=True)
    known, config = np.arange(0, len(rows), 5), {"classifier": {"name": "forest", "splits": splits}}
    ours = suffice.Loop(rows, labels=partly(truth, known), config=config).result().labels
    theirs = ExtraTreesClassifier(50, max_features=12, random_state=0).fit(rows[known], truth[known]).predict(rows)
    assert (ours == truth).mean() > (theirs == truth).mean() - slack
