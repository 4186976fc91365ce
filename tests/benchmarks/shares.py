"""How often a share's interval holds, beside ppi-python's: python tests/benchmarks/shares.py DATA

Install it first: pip install ppi-python
"""

import argparse
import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pools import pool
from ppi_py import ppi_mean_ci

import suffice

sys.path.append(str(Path(__file__).parents[1]))
from helpers import OVERCONFIDENT

RIDGE = {"classifier": {"name": "stack", "members": ["ridge"]}, "refit": {"every": 10, "share": 0.2}}
MODELS = {"ridge": RIDGE, "overconfident": OVERCONFIDENT}


def measure(folder, name, model, seed):
    logging.getLogger("suffice").setLevel(logging.ERROR)
    rows, truth = pool(folder, name, 0, 1000)
    truth = np.unique(truth, return_inverse=True)[1]
    line, options = {"data": name, "model": model}, {"classes": [0, 1], "config": MODELS[model], "seed": seed}
    run = suffice.label(rows, truth.__getitem__, max_error_rate=0.1, **options)
    # Both then get the same model and the same uniform sample, as ppi-python needs.
    loop = suffice.Loop(rows, labels=[*truth[:100], *[None] * 900], **options)
    predicted, sample = loop.result().labels.astype(float), loop.audit(200).rows
    for row in sample:
        loop.tell(row, truth[row])
    theirs = ppi_mean_ci(
        truth[sample].astype(float), predicted[sample], np.delete(predicted, [*range(100), *sample]), 0.05
    )
    intervals = {
        "run at 10%": run.shares.loc[1, ["low", "high"]],
        "audit of 200": loop.result().shares.loc[1, ["low", "high"]],
        "ppi-python": (truth[:100].sum() + 900 * np.ravel(theirs)) / 1000,
    }
    for key, (low, high) in intervals.items():
        line |= {f"{key}: held": low <= truth.mean() <= high, f"{key}: width": high - low}
    return line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--seeds", type=int, default=100)
    options = parser.parse_args()
    cases = [("spambase", "ridge"), ("spambase", "overconfident"), ("mammography", "ridge")]
    runs = (delayed(measure)(options.data, *case, seed) for case in cases for seed in range(options.seeds))
    table = pd.DataFrame(Parallel(2, backend="multiprocessing")(runs))
    print(table.groupby(["data", "model"]).mean().T.round(3).to_string())
    print(f"The widest after a run at 10%: {table['run at 10%: width'].max():.3f}")


if __name__ == "__main__":
    main()
