"""How often a guarantee fails, and the questions it needs: python tests/benchmarks/guarantee.py DATA"""

import argparse
import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pools import pool
from threadpoolctl import threadpool_limits

import suffice

sys.path.append(str(Path(__file__).parents[1]))
from helpers import OVERCONFIDENT

QUICK = {"classifier": {"name": "stack", "members": ["ridge", "spreading"]}, "refit": {"every": 10, "share": 0.2}}
# The data set, its rows, the model, whether the labels are shuffled, and the error rate allowed.
CASES = {
    "pendigits, two-member stack": ("pendigits", 1000, QUICK, False, 0.03),
    "spambase, two-member stack": ("spambase", 1000, QUICK, False, 0.05),
    "satimage, overconfident model": ("satimage", 600, OVERCONFIDENT, False, 0.1),
    "spambase, noise, two-member stack": ("spambase", 400, QUICK, True, 0.2),
    "spambase, noise, overconfident model": ("spambase", 400, OVERCONFIDENT, True, 0.2),
}
# With the default model, at 3% errors and 90% confidence on 1,500 rows.
DEFAULT_SETS = ("pendigits", "segment", "spambase", "satimage")


def replay(rows, truth, config, shuffled, rate, level, seed):
    logging.getLogger("suffice").setLevel(logging.ERROR)
    truth = np.random.default_rng(seed).permutation(truth) if shuffled else truth
    with threadpool_limits(1):
        result = suffice.label(
            rows, truth.__getitem__, config=config, max_error_rate=rate, confidence_level=level, seed=seed
        )
    errors = (result.labels != truth).sum()
    return {
        "failed": errors > result.error_bound,
        "errors": errors,
        "bound": result.error_bound,
        "questions": result.questions,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--default", action="store_true", help="run the default model on 1,500 rows instead")
    options = parser.parse_args()
    by_default = {f"{name}, the default": (name, 1500, None, False, 0.03) for name in DEFAULT_SETS}
    cases, level = (by_default, 0.9) if options.default else (CASES, 0.95)
    for title, (name, size, config, shuffled, rate) in cases.items():
        rows, truth = pool(options.data, name, 0, size)
        runs = (delayed(replay)(rows, truth, config, shuffled, rate, level, seed) for seed in range(options.seeds))
        table = pd.DataFrame(Parallel(options.workers, backend="multiprocessing")(runs))
        print(
            f"{title:38} {size:5} rows at {rate:.0%}: failed in {table['failed'].sum()} of {len(table)}; medians: "
            f"{table['questions'].median():.0f} questions, {table['errors'].median():.0f} errors, "
            f"bound {table['bound'].median():.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
