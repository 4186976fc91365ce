"""Whether a planted 1% class is found before the stop: python tests/benchmarks/rare_class.py DATA"""

import argparse
import logging

import numpy as np
from joblib import Parallel, delayed
from pools import pool
from threadpoolctl import threadpool_limits

import suffice


class Found(Exception):
    pass


def questions_until_found(folder, name, seed):
    """None if the run stops first. The cluster sits 4 deviations from a real row, and is 0.3 of one wide."""
    logging.getLogger("suffice").setLevel(logging.ERROR)
    table, truth = pool(folder, name, seed)
    rng, rows, size = np.random.default_rng(seed), table.to_numpy(dtype=float), len(table) // 100
    direction = rng.normal(size=rows.shape[1])
    offsets = 4 * direction / np.linalg.norm(direction) + 0.3 * rng.normal(size=(size, rows.shape[1]))
    rows[:size] = rows[-1] + offsets * rows.std(axis=0)

    def oracle(row):
        if row < size:
            raise Found
        return truth[row]

    try:
        with threadpool_limits(1):
            suffice.label(rows, oracle, classes=np.unique(truth), label_cost=1, error_cost=20, seed=seed)
    except Found as found:
        return len(found.answers) + 1
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--sets", nargs="+", default=["pendigits", "shuttle", "mammography"])
    options = parser.parse_args()
    for name in options.sets:
        runs = Parallel(2)(delayed(questions_until_found)(options.data, name, seed) for seed in range(20))
        found = [questions for questions in runs if questions]
        print(f"{name:12} found in {len(found)} of 20 seeds, after a median of {np.median(found):.0f} questions")


if __name__ == "__main__":
    main()
