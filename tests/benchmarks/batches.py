"""A batch of 100 from 10,000 rows, beside scikit-activeml, on one thread: python tests/benchmarks/batches.py DATA"""

import argparse
import time
import warnings

import numpy as np
from pools import load
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import suffice

MODEL = LogisticRegression()
THEIRS = {
    "max_entropy": (pool.UncertaintySampling(method="entropy"), MODEL),
    "bald": (pool.GreedyBALD(), BaggingClassifier(MODEL, 10)),
    "coreset": (pool.CoreSet(), None),
    "badge": (pool.Badge(), MODEL),
    "typiclust": (pool.TypiClust(k=20), None),
}


def seconds(function, *arguments, **keywords):
    start = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    rows, truth = load(parser.parse_args().data, "pendigits")
    rows, truth = scale(rows[:10_000]), np.unique(truth[:10_000], return_inverse=True)[1]
    labels = np.where(np.arange(len(truth)) < 200, truth, np.nan)
    for name, (strategy, model) in THEIRS.items():
        config = {"preset": "paper", "features": "none", "classifier": MODEL, "utility": name}
        models = [] if model is None else [SklearnClassifier(model, classes=range(10))]
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            loops = (
                suffice.Loop(rows, labels=labels, classes=range(10), config=config, seed=seed) for seed in range(5)
            )
            ours = np.median([seconds(loop.ask, 100) for loop in loops])
            theirs = np.median([seconds(strategy.query, rows, labels, *models, batch_size=100) for _ in range(5)])
        print(f"{name:12} {1000 * ours:6.0f} ms  {type(strategy).__name__:20} {1000 * theirs:6.0f} ms")


if __name__ == "__main__":
    main()
