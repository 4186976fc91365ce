import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import suffice
from helpers import blobs, partly


class WithoutC(BaseEstimator):
    """LogisticRegression as scikit-learn plans it once C is gone."""

    def __init__(self, *, alpha=1.0, solver="auto", max_iter=100, tol=1e-4):
        self.alpha, self.solver, self.max_iter, self.tol = alpha, solver, max_iter, tol

    def fit(self, rows, labels, sample_weight=None):
        strength = {"alpha": self.alpha} if hasattr(LogisticRegression(), "alpha") else {"C": 1 / self.alpha}
        model = LogisticRegression(solver=self.solver, max_iter=self.max_iter, tol=self.tol, **strength)
        model.fit(rows, labels, sample_weight)
        self.coef_, self.intercept_ = model.coef_, model.intercept_
        return self


def confidence(penalty):
    rows, truth = blobs()
    config = {"classifier": {"name": "logistic", "penalty": penalty}}
    return suffice.Loop(rows, labels=partly(truth, range(12)), config=config).result().confidence


def test_the_penalty_means_the_same_once_scikit_learn_drops_c(monkeypatch):
    today = confidence(4.0)
    assert today.mean() < confidence(0.25).mean()
    monkeypatch.setattr("sklearn.linear_model.LogisticRegression", WithoutC)
    np.testing.assert_array_equal(confidence(4.0), today)
