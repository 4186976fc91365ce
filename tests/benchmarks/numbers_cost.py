"""The cost of labelling numbers: python tests/benchmarks/numbers_cost.py DATA [--tuning] [--peers]"""

import argparse
import logging
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import suffice

REAL = ("concrete", "energy", "power")
ERROR_COSTS = (2, 5, 20)
# Random questions with extra trees, stopped in hindsight, as an earlier prototype measured them on seed 0.
PUBLISHED = {"concrete": (497, 721, 1029), "energy": (65, 119, 165), "power": (184, 433, 1301)}


def made_up(name, seed, n=800):
    """The pools on which the recipe was tuned."""
    rng = np.random.default_rng(seed)
    if name == "diabetes":
        return datasets.load_diabetes(return_X_y=True)
    rows, smooth = datasets.make_friedman1(n, random_state=seed)
    return rows, {
        "smooth": smooth + rng.normal(0, 0.7, n),
        "wild noise": smooth + 0.6 * rng.standard_t(1.5, n),
        "long tail": np.exp(smooth / 4 + rng.normal(0, 0.15, n)),
        "steps": 6 * (rows[:, 0] > 0.5) * (rows[:, 1] > 0.3) + 4 * (rows[:, 2] > 0.7) + rng.normal(0, 0.3, n),
        "uneven noise": smooth + rng.normal(0, 4 * rows[:, 5] ** 2),
    }[name]


def load(folder, name, seed):
    if name not in REAL:
        return made_up(name, seed)
    table = pd.read_csv(next(Path(folder).rglob(f"{name}.csv*")))
    table = table.iloc[np.random.RandomState(seed).permutation(len(table))[:1500]]
    return table.drop(columns="label").to_numpy(float), table["label"].to_numpy(float)


def in_hindsight(rows, truth, order, tolerance):
    """The least cost at each error cost, with extra trees on the first rows of `order`."""
    costs = [np.full(len(ERROR_COSTS), len(truth))]
    for n in np.unique(np.geomspace(10, len(order), 30).astype(int))[: -1 if len(order) == len(truth) else None]:
        model, rest = (
            ExtraTreesRegressor(50, random_state=0).fit(rows[order[:n]], truth[order[:n]]),
            np.delete(np.arange(len(truth)), order[:n]),
        )
        costs.append(n + np.array(ERROR_COSTS) * (np.abs(model.predict(rows[rest]) - truth[rest]) > tolerance).sum())
    return np.min(costs, axis=0)


def their_order(strategy, rows, truth):
    from skactiveml import pool
    from skactiveml.regressor import SklearnRegressor
    from sklearn.ensemble import BaggingRegressor
    from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

    model = {
        "GreedySamplingX": [],
        "GreedySamplingTarget": [SklearnRegressor(ExtraTreesRegressor(30, random_state=0))],
        "QueryByCommittee": [SklearnRegressor(BaggingRegressor(ExtraTreeRegressor(), 15, random_state=0))],
        "RegressionTreeBasedAL": [SklearnRegressor(DecisionTreeRegressor(min_samples_leaf=5, random_state=0))],
    }[strategy]
    order, query = list(range(10)), getattr(pool, strategy)(random_state=0).query
    while len(order) < 0.7 * len(truth):
        known = np.where(np.isin(np.arange(len(truth)), order), truth, np.nan)
        with warnings.catch_warnings(action="ignore"):
            picks = query(scale(rows), known, *model, batch_size=max(5, len(order) // 5))
        order = list(dict.fromkeys([*order, *np.hstack(picks).tolist()]))
    return np.array(order)


def measure(folder, name, seed, with_peers):
    logging.getLogger("suffice").setLevel(logging.ERROR)
    rows, truth = load(folder, name, seed)
    tolerance, lines = truth.std() / 2, []
    with threadpool_limits(1):
        others = {"random": in_hindsight(rows, truth, np.random.default_rng(seed).permutation(len(truth)), tolerance)}
        for strategy in (
            "GreedySamplingX",
            "GreedySamplingTarget",
            "QueryByCommittee",
            "RegressionTreeBasedAL",
        ) * with_peers:
            others[strategy] = in_hindsight(rows, truth, their_order(strategy, rows, truth), tolerance)
        for place, error_cost in enumerate(ERROR_COSTS):
            start = time.process_time()
            result = suffice.label(
                rows, truth.__getitem__, tolerance=tolerance, label_cost=1, error_cost=error_cost, seed=seed
            )
            errors, is_inside = (
                (np.abs(result.labels - truth) > tolerance).sum(),
                (result.low <= truth) & (truth <= result.high),
            )
            line = {"data": name, "seed": seed, "E": error_cost, "rows": len(truth), "questions": result.questions}
            line |= {
                "errors": errors,
                "estimated": round(result.estimated_errors, 1),
                "cost": result.questions + error_cost * errors,
            }
            line |= {"held": result.error_interval[0] <= errors <= result.error_interval[1]}
            line |= {"inside": is_inside[~result.known].sum(), "seconds": round(time.process_time() - start)}
            lines.append(line | {key: costs[place] for key, costs in others.items()})
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--tuning", action="store_true", help="use the made-up pools")
    parser.add_argument("--peers", action="store_true", help="run scikit-activeml's strategies too")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3, 4], help="0 and 1 were seen in tuning")
    options = parser.parse_args()
    names = ("smooth", "wild noise", "long tail", "steps", "uneven noise", "diabetes") if options.tuning else REAL
    runs = (delayed(measure)(options.data, name, seed, options.peers) for name in names[::-1] for seed in options.seeds)
    table = pd.DataFrame([line for lines in Parallel(2)(runs) for line in lines])
    print(table.assign(inside=(table["inside"] / (table["rows"] - table["questions"])).round(2)).to_string(index=False))
    for other in table.columns[table.columns.get_loc("random") :]:
        print(f"Cost / {other}, stopped in hindsight: {np.exp(np.log(table['cost'] / table[other]).mean()):.3f}")
    if not options.tuning:
        published = [PUBLISHED[line.data][ERROR_COSTS.index(line.E)] for line in table.itertuples()]
        print(f"Cost / the prototype's figures for random: {np.exp(np.log(table['cost'] / published).mean()):.3f}")
    ratios = (table["estimated"] + 5) / (table["errors"] + 5)
    print(f"Worst line / labelling everything: {(table['cost'] / table['rows']).max():.3f}")
    print(f"Estimates within a factor of 2: {ratios.between(0.5, 2).mean():.0%}")
    print(f"Errors inside the interval: {table['held'].mean():.0%}")
    print(
        f"Predicted rows inside their range: {table['inside'].sum() / (table['rows'] - table['questions']).sum():.1%}"
    )
    print(f"Longest run on one core: {table['seconds'].max()} s")


if __name__ == "__main__":
    main()
