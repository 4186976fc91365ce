"""Total cost of any config on real pools, against the paper's method: python tests/benchmarks/cost.py DATA"""

import argparse
import logging
import time

import numpy as np
import pandas as pd
from corpus import OLDER
from honesty import PAPER, honesty
from joblib import Parallel, delayed
from pools import geometric_mean, pool
from threadpoolctl import threadpool_limits

import suffice


def replay(rows, truth, seed, config, **goal):
    logging.getLogger("suffice").setLevel(logging.ERROR)
    start = time.process_time()
    with threadpool_limits(1):
        result = suffice.label(rows, truth.__getitem__, classes=np.unique(truth), config=config, seed=seed, **goal)
    errors = int((result.labels != truth).sum())
    return {
        "rows": len(rows),
        "questions": result.questions,
        "errors": errors,
        "estimated": round(result.estimated_errors, 1),
        "low": result.error_interval[0],
        "high": result.error_interval[1],
        "cost": result.questions + goal.get("error_cost", np.nan) * errors,
        "seconds": round(time.process_time() - start, 1),
    }


def measure(folder, name, seed, error_cost, config, size=3000):
    return replay(*pool(folder, name, seed, size), seed, config, label_cost=1, error_cost=error_cost)


def measure_all(folder, lines, config, workers):
    runs = (delayed(measure)(folder, line.data, line.seed, line.error_cost, config) for line in lines.itertuples())
    return pd.DataFrame(Parallel(workers)(runs), index=lines.index)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--config", help="a preset or a TOML file (default: the default preset)")
    parser.add_argument("--sets", nargs="+", help="other data sets; the paper's method is then run too")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1], help="with --sets")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    if options.sets:
        cases = [options.sets, options.seeds, [2, 5, 20, 100]]
        lines = pd.MultiIndex.from_product(cases, names=["data", "seed", "error_cost"]).to_frame(index=False)
        lines["paper"] = measure_all(options.data, lines, "paper", options.workers)["cost"]
    else:
        lines = PAPER[PAPER["data"].isin(OLDER)].drop(columns="rows")
    table = lines.join(measure_all(options.data, lines, options.config, options.workers))
    table["ratio"] = (table["cost"] / table["paper"]).round(4)
    print(table.to_string(index=False), end="\n\n")
    print(table.pivot_table("ratio", "data", "error_cost", aggfunc=geometric_mean).round(2).to_string(), end="\n\n")
    print(f"Geometric mean of cost / the paper's:  {geometric_mean(table['ratio']):.3f}")
    print(f"Sum of costs / the paper's:            {table['cost'].sum() / table['paper'].sum():.3f}")
    print(f"Worst line / the paper's:              {table['ratio'].max():.3f}")
    print(f"Worst line / labelling everything:     {(table['cost'] / table['rows']).max():.3f}")
    print(f"Longest run on one core:               {table['seconds'].max():.0f} s")
    print(honesty(table).round(2).to_string())


if __name__ == "__main__":
    main()
