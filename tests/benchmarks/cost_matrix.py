"""A missed calcification costs 50 false alarms: python tests/benchmarks/cost_matrix.py DATA"""

import argparse

from joblib import Parallel, delayed
from pools import pool
from threadpoolctl import threadpool_limits

import suffice

MATRIX = {1: {-1: 50}, -1: {1: 1}}


def weighted_cost(folder, seed, matrix):
    rows, truth = pool(folder, "mammography", seed)
    with threadpool_limits(1):
        result = suffice.label(
            rows, truth.__getitem__, classes=[-1, 1], label_cost=1, error_cost=2, cost_matrix=matrix, seed=seed
        )
    return result.questions + 2 * sum(
        MATRIX[true].get(given, 0) for true, given in zip(truth, result.labels, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    folder = parser.parse_args().data
    for title, matrix in (("Ignoring the matrix", None), ("With the matrix", MATRIX)):
        costs = Parallel(2)(delayed(weighted_cost)(folder, seed, matrix) for seed in range(4))
        print(f"{title:20} {costs}, mean {sum(costs) / len(costs):,.0f}")


if __name__ == "__main__":
    main()
