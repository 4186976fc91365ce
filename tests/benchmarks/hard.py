"""The estimate of errors and the cost on hard runs: python tests/benchmarks/hard.py DATA"""

import argparse

import numpy as np
import pandas as pd
from cost import print_honesty, replay
from hard_pools import HELD_OUT, TUNED_ON
from joblib import Parallel, delayed
from pools import geometric_mean

POOLS = TUNED_ON | HELD_OUT
RUNS = {
    "error cost 2": {"label_cost": 1, "error_cost": 2},
    "error cost 4": {"label_cost": 1, "error_cost": 4},
    "60 questions": {"max_questions": 60},
    "200 questions": {"max_questions": 200},
}


def measure(folder, name, seed, run, with_paper):
    rows, truth = POOLS[name](folder, seed)
    line = {"data": name, "seed": seed, "run": run, **replay(rows, truth, seed, None, **RUNS[run])}
    is_priced = with_paper and "error_cost" in RUNS[run]
    return line | {"paper": replay(rows, truth, seed, "paper", **RUNS[run])["cost"] if is_priced else np.nan}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--tuned-on", action="store_true", help="run the pools that the default was tuned on instead")
    parser.add_argument("--no-paper", action="store_true", help="leave out the paper's method")
    parser.add_argument("--seeds", nargs="+", type=int, default=[10, 11, 12, 13])
    options = parser.parse_args()
    names = TUNED_ON if options.tuned_on else HELD_OUT
    lines = [(name, seed, run) for name in names for seed in options.seeds for run in RUNS]
    table = pd.DataFrame(Parallel(2)(delayed(measure)(options.data, *line, not options.no_paper) for line in lines))
    print(table.to_string(index=False), end="\n\n")
    print_honesty(table)
    priced = table.dropna(subset="cost")
    print(f"Worst line / labelling everything:     {(priced['cost'] / priced['rows']).max():.3f}")
    if not options.no_paper:
        print(f"Geometric mean of cost / the paper's:  {geometric_mean(priced['cost'] / priced['paper']):.3f}")
        print(f"Worst line, less 40, / the paper's:    {((priced['cost'] - 40) / priced['paper']).max():.3f}")


if __name__ == "__main__":
    main()
