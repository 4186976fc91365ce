"""What each part of the default is worth, by switching it off: python tests/benchmarks/heuristics.py DATA"""

import argparse
import contextlib
from unittest import mock

import pandas as pd
from cost import measure
from joblib import Parallel, delayed
from pools import geometric_mean

SETS = ["adult", "digits", "letter", "mammography", "pendigits", "satimage", "segment", "shuttle", "spambase"]
MEMBERS = {
    "extra trees": "forest",
    "boosted trees": "boosting",
    "ridge": "ridge",
    "ridge on learned directions": {"name": "ridge", "metric": "gradients", "noise": 0.03, "kernel": "matern"},
    "ridge on weighted columns": {"name": "ridge", "metric": "relevance", "noise": 0.03, "kernel": "matern"},
    "label spreading": "spreading",
}


def without_member(name):
    return {"classifier": {"name": "stack", "members": [each for key, each in MEMBERS.items() if key != name]}}


def with_gain(**settings):
    gain = {"name": "correction", "teaches": 1.3, "learning": 0.3, **settings}
    cost = {"name": "cost", "gain": gain, "reduce": "best", "min_labels": 30}
    return {"stop": [{"name": "all", "rules": [cost, {"name": "bad_luck", "chance": 0.04}, "evidence"]}]}


# For each part, the config and the constants that switch it off.
PARTS = {
    "nothing": ({}, {}),
    **{name: (without_member(name), {}) for name in MEMBERS},
    "the covering start": ({"utility": {"name": "doubt", "warm_up": "random"}}, {}),
    "diversity": ({"utility": {"name": "doubt", "diversity": 0}}, {}),
    "doubtful company": ({}, {"suffice_plugins.auto.doubt._DENSITY_POWER": 0}),
    "what an answer teaches": (with_gain(teaches=1.0), {}),
    "the learning curve": (with_gain(learning=0), {}),
    "spot checks": ({"utility": {"name": "doubt", "spot_checks": 0}}, {}),
}


def run(folder, part, name, seed, error_cost):
    config, constants = PARTS[part]
    with contextlib.ExitStack() as stack:
        for target, value in constants.items():
            stack.enter_context(mock.patch(target, value))
        return measure(folder, name, seed, error_cost, config, size=1500)["cost"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--seeds", nargs="+", type=int, default=[2, 3, 4, 5])
    options = parser.parse_args()
    lines = [(name, seed, error_cost) for name in SETS for seed in options.seeds for error_cost in (3, 20)]
    costs = {}
    for part in PARTS:
        costs[part] = pd.Series(Parallel(2)(delayed(run)(options.data, part, *line) for line in lines))
        print(f"Without {part:30} {geometric_mean(costs[part] / costs['nothing']):.3f}", flush=True)


if __name__ == "__main__":
    main()
