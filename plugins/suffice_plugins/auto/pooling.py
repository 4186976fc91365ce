"""The weights that pool several classifiers' log-scores."""

import numpy as np

from suffice import Floats

_SHRINKAGE = 1.5  # how hard the weights are drawn towards their start
_MOST_CELLS = 1_000_000


def pooling_weights(tests: Floats, answers: Floats, start: Floats, leeway: Floats) -> Floats:
    """Non-negative weights of least log loss on the tests, in which later tests count more.

    `tests[i, c, m]` is member m's log-score for class c before answer i came, and `answers[i, c]` the chance that it
    was c. The weights are drawn towards `start`, each in units of its `leeway`.
    """
    most = _MOST_CELLS // (tests.shape[1] * tests.shape[2])
    tests, answers, n_tests = tests[-most:], answers[-most:], min(len(answers), most)
    if not n_tests:
        return start
    from scipy import optimize

    recency = np.sqrt(np.arange(1, n_tests + 1) / n_tests)
    observed = recency @ np.einsum("icm,ic->im", tests, answers)
    flat = tests.reshape(-1, len(start))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = (flat @ weights).reshape(n_tests, -1)
        top = logits.max(axis=1)
        odds = np.exp(logits - top[:, None])
        totals = odds.sum(axis=1)
        shift = (weights - start) / leeway
        value = recency @ (np.log(totals) + top) - observed @ weights + _SHRINKAGE * shift @ shift
        expected = (odds * (recency / totals)[:, None]).ravel() @ flat
        return float(value), expected - observed + 2 * _SHRINKAGE * shift / leeway

    bounds = [(0, None)] * len(start)
    options = {"maxiter": 60, "ftol": 1e-8}
    return np.asarray(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)
