"""Logistic regression."""

import warnings
from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, ProbabilityEstimator, State, normalised
from suffice_plugins._numerics.effective_labels import certainty
from suffice_plugins._numerics.fits import LazyFit, constant
from suffice_plugins._numerics.spaces import Singles, Space
from suffice_plugins._settings import number
from suffice_plugins.estimators.own import Own
from suffice_plugins.estimators.softmax import softmax


@attrs.frozen
class Logistic:
    """Logistic regression on the tamed features and their squares.

    Args:
        penalty: The weight of the L2 penalty.
    """

    penalty: float = attrs.field(default=1.0, validator=number(above=True))
    estimator: ClassVar[ProbabilityEstimator] = Own()

    def fit(self, state: State) -> LazyFit:
        space = Space.of(state, "tamed")
        seen = np.unique(state.answers)
        n_classes = state.n_classes
        if len(seen) < 2:
            shares = normalised(np.isin(np.arange(n_classes), seen).astype(np.float64))
            return LazyFit(space.points, space.transform, constant(shares))
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            model = LogisticRegression(solver="lbfgs", max_iter=60, tol=1e-3)
            # scikit-learn 1.10 puts alpha = 1 / C in place of C, and has another default solver.
            model.set_params(**{"alpha": self.penalty} if hasattr(model, "alpha") else {"C": 1 / self.penalty})
            model.fit(_expanded(space.points[state.labelled]), state.answers, certainty(state))

        def score(points: Singles) -> Floats:
            logits = _expanded(points) @ model.coef_.T + model.intercept_
            scores = np.zeros((len(points), n_classes))
            scores[:, seen] = softmax(np.c_[np.zeros(len(points)), logits] if len(seen) == 2 else logits)
            return scores

        return LazyFit(space.points, space.transform, score)


def _expanded(points: Singles) -> Singles:
    return np.hstack([points, 0.3 * points**2])
