"""One question beside scikit-activeml, in one process and on one thread.

python tests/benchmarks/side_by_side.py DATA
"""

import argparse
import statistics
import time
import warnings

import numpy as np
from pools import load
from skactiveml import pool as theirs
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.regressor import SklearnNormalRegressor
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import suffice

# Ours, theirs, the data set, the number of labels, and the sign that makes the scores equal, if one does.
CASES = [
    ("xpal_tr", lambda: theirs.UncertaintySampling(method="least_confident"), "digits", 50, None),
    ("xpal", theirs.ProbabilisticAL, "digits", 50, None),
    ("lc", lambda: theirs.UncertaintySampling(method="least_confident"), "digits", 50, 1),
    ("margin", lambda: theirs.UncertaintySampling(method="margin_sampling"), "digits", 50, 1),
    ("density", lambda: theirs.UncertaintySampling(method="least_confident"), "digits", 50, 1),
    ("qbc", theirs.QueryByCommittee, "digits", 50, None),
    ("random", theirs.RandomSampling, "digits", 50, None),
    ("epis", theirs.EpistemicUncertaintySampling, "prnn_crabs", 30, 1),
    ("mc", lambda: theirs.MonteCarloEER(subtract_current=True), "vertebra-column", 30, 1),
    ("chapelle", lambda: theirs.MonteCarloEER(subtract_current=True), "vertebra-column", 30, 1),
    (
        "voi",
        lambda: theirs.ValueOfInformationEER(subtract_current=True, consider_labeled=False),
        "vertebra-column",
        30,
        1,
    ),
    ("emoc", theirs.ExpectedModelOutputChange, "prnn_crabs", 30, None),
]


def started(rows, truth, gamma, utility, n_labels):
    """A loop that has asked its own first questions."""
    config = {
        "preset": "paper",
        "features": "none",
        "classifier": {"name": "gp" if utility == "emoc" else "parzen", "gamma": gamma},
        "utility": utility,
    }
    # The cost rule comes free with a gain in errors. With other utilities it would be extra work that they lack.
    costs = {"label_cost": 1, "error_cost": 20} if utility in ("xpal_tr", "mc", "chapelle", "voi") else {}
    loop = suffice.Loop(rows, classes=np.unique(truth), config=config, **costs)
    for _ in range(n_labels):
        row = loop.ask().rows[0]
        loop.tell(row, truth[row])
    return loop


def our_seconds(rows, truth, gamma, utility, n_labels):
    """A whole ask and tell: the median over the questions around `n_labels`."""
    times = []
    for _ in range(5):
        loop = started(rows, truth, gamma, utility, n_labels - 3)
        for _ in range(7):
            start = time.perf_counter()
            row = loop.ask().rows[0]
            loop.tell(row, truth[row])
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def their_query(strategy, rows, labels, classifier, weights):
    # Its Monte Carlo strategy sums over the labelled rows too, unless it is told otherwise.
    evaluated = {"X_eval": rows[np.isnan(labels)]} if isinstance(strategy, theirs.MonteCarloEER) else {}
    evaluated |= {} if weights is None else {"utility_weight": weights}
    models = {theirs.RandomSampling: [], theirs.QueryByCommittee: [[clone(classifier) for _ in range(10)]]}.get(
        type(strategy), [classifier]
    )
    times = []
    while not times or (sum(times) < 2 and len(times) < 35):
        start = time.perf_counter()
        _, scores = strategy.query(rows, labels, *models, return_utilities=True, **evaluated)
        times.append(time.perf_counter() - start)
    return statistics.median(times), scores[0]


def compare(folder, utility, make_strategy, name, n_labels, sign):
    rows, truth = load(folder, name)
    rows, truth = StandardScaler().fit_transform(rows.select_dtypes("number")), np.unique(truth, return_inverse=True)[1]
    n = len(rows)
    gamma = float((n - 1) * np.log((n - 1) / 2e-12) / (4 * n * rows.var(axis=0).sum()))
    ours = our_seconds(rows, truth, gamma, utility, n_labels)

    loop = started(rows, truth, gamma, utility, n_labels)
    labels = np.where(loop.result().known, truth, np.nan)
    prior = 0.001 if utility == "chapelle" else 0.0
    classifier = ParzenWindowClassifier(classes=np.unique(truth), class_prior=prior, metric_dict={"gamma": gamma})
    if utility == "emoc":  # theirs is for regression, here on labels of ±1, with a squared loss
        process = GaussianProcessRegressor(RBF((2 * gamma) ** -0.5), alpha=0.1, optimizer=None)
        classifier, labels = SklearnNormalRegressor(process), 2 * labels - 1
    strategy, weights = make_strategy(), rbf_kernel(rows, gamma=gamma).mean(axis=1) if utility == "density" else None
    seconds, scores = their_query(strategy, rows, labels, classifier, weights)
    gap = "" if sign is None else f"  scores differ by {np.nanmax(np.abs(loop.scores() - sign * scores)):.0e}"
    print(
        f"{name:16} {n_labels} labels  {utility:9} {ours * 1e3:7.2f} ms  "
        f"{type(strategy).__name__:29} {seconds * 1e3:9.1f} ms  {seconds / ours:7,.1f} times{gap}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    folder = parser.parse_args().data
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for case in CASES:
            compare(folder, *case)


if __name__ == "__main__":
    main()
