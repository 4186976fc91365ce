import numpy as np
import pytest
from scipy import optimize, special

from helpers import blobs, partly
from suffice.job.probe import Probe
from suffice_plugins._numerics.spaces import Space


@pytest.mark.parametrize("penalty", [0.25, 4.0])
def test_the_penalty_weighs_half_the_squared_coefficients_against_the_summed_log_loss(penalty):
    """Whatever the installed scikit-learn calls that setting."""
    rows, truth = blobs(n_classes=2, spread=2)
    config = {"classifier": {"name": "logistic", "penalty": penalty}}
    state = Probe(rows, labels=partly(truth, range(30)), classes=[0, 1], config=config).state
    points = Space.of(state, "tamed").points
    terms = np.c_[points, 0.3 * points**2, np.ones(len(points))]

    def loss(weights):
        margins = (2 * truth[:30] - 1) * (terms[:30] @ weights)
        return np.logaddexp(0, -margins).sum() + penalty / 2 * (weights[:-1] ** 2).sum()

    expected = special.expit(terms @ optimize.minimize(loss, np.zeros(terms.shape[1])).x)
    np.testing.assert_allclose(state.fit.scores[:, 1], expected, atol=0.02)
