"""Total cost with answers that may be wrong: python tests/benchmarks/votes.py DATA [PART ...]"""

import argparse
import itertools

import numpy as np
import pandas as pd
from answerers import (
    embedded,
    erring,
    errors_of_majority,
    flipped,
    knowing_model,
    real_crowd,
    recorded,
    replay,
    self_confidence,
)
from honesty import honesty
from joblib import Parallel, delayed
from pools import geometric_mean, pool
from threadpoolctl import threadpool_limits

from suffice import Labeller, Loop, Vote

TABLES = ("pendigits", "segment", "spambase", "satimage")
GUESSED = ("cebab", "misinfo", "stance")
# What earlier prototypes cost on the same lines, in the order of the cases below.
PROTOTYPE = {
    "guesses": [133, 177, 256, 692, 1272, 1908, 1077, 1646, 2265],
    "erring": [253, 318, 394, 578, 701, 1225, 661, 1232, 263, 353, 457, 679, 1044, 1787, 821, 1532],
    "crowds": [1722, 4014, 2745, 5720],
}


def trusted(rows, truth, seed, error_cost, **options):
    return replay(rows, truth, truth.__getitem__, seed, label_cost=1, error_cost=error_cost, **options)[0]


def old(folder, name, error_cost, seed):
    """Against checking by self-confidence, stopped in hindsight."""
    rows, truth = pool(folder, name, seed, 1500)
    labels = flipped(truth, 0.1, np.random.default_rng(seed))
    left = (labels != truth).sum() - np.r_[0, (labels != truth)[self_confidence(rows, labels).argsort()].cumsum()]
    return trusted(rows, truth, seed, error_cost, guesses=labels) | {
        "base": (np.arange(len(left)) + error_cost * left).min()
    }


def guesses(folder, name, error_cost):
    """Against the prototypes."""
    rows, truth, table = embedded(folder, name)
    return trusted(rows, truth, 0, error_cost, guesses=table["guess"], guess_confidence=table.get("guess_confidence"))


def gain(folder, name, error_cost, are_shuffled=False):
    """Against the better of no guesses and taking every guess."""
    if name in GUESSED:
        rows, truth, table = embedded(folder, name)
        said, stated = table["guess"].to_numpy(), table.get("guess_confidence")
    else:
        rows, truth, said, stated = knowing_model(folder, name, 0, 1500)
    said = np.random.default_rng(0).permutation(said) if are_shuffled else said
    base = min(
        trusted(rows, truth, 0, error_cost)["cost"], np.inf if are_shuffled else error_cost * (said != truth).sum()
    )
    return trusted(rows, truth, 0, error_cost, guesses=said, guess_confidence=stated) | {"base": base}


def shuffled(folder, name, error_cost):
    """Against no guesses."""
    return gain(folder, name, error_cost, are_shuffled=True)


def guarantee(folder, name, seed):
    """The questions that prove 5% errors, against asking about every row."""
    rows, truth, table = embedded(folder, name)
    options = {"guesses": table["guess"], "guess_confidence": table["guess_confidence"], "max_error_rate": 0.05}
    line = replay(rows, truth, truth.__getitem__, seed, **options)[0]
    return line | {"cost": line["questions"], "base": len(truth)}


def with_votes(rows, truth, oracle, repeats, error_cost, true_rate):
    person = Labeller("votes", oracle, trusted=False, repeats=repeats)
    line, result = replay(rows, truth, person, 0, label_cost=1, error_cost=error_cost)
    return line | {"rate": result.labellers.loc["votes", "error_rate"].round(3), "true_rate": true_rate}


def erring_people(folder, share, name, error_cost):
    """Against the prototype."""
    rows, truth = pool(folder, name, 0, 1500)
    return with_votes(rows, truth, erring(truth, share, 0), 7, error_cost, share)


def flawless(folder, name, error_cost):
    """People who are never wrong but not trusted, against trusting them."""
    return erring_people(folder, 0, name, error_cost) | {
        "base": trusted(*pool(folder, name, 0, 1500), 0, error_cost)["cost"]
    }


def crowds(folder, name, error_cost):
    """Against the prototype."""
    rows, truth, answers = real_crowd(folder, name)
    draw, wrong = recorded(answers), []

    def oracle(row):
        if vote := draw(row):
            wrong.append(vote.label != truth[row])
        return vote

    return with_votes(rows, truth, oracle, int(answers["row"].value_counts().max()), error_cost, 0) | {
        "true_rate": np.mean(wrong).round(3)
    }


def majority(folder, name, most):
    """The errors with so many recorded votes on every row, against a plain majority's. 3 is added to both."""
    rows, truth, answers = real_crowd(folder, name)
    answers = answers.groupby("row").head(most)
    loop = Loop(rows, classes=np.unique(truth), labellers=Labeller("crowd", trusted=False, repeats=most))
    for line in answers.itertuples():
        loop.tell(line.row, Vote(line.answer, line.annotator))
    with threadpool_limits(1):
        result = loop.result()
    errors = int((result.labels != truth).sum())
    return {
        "errors": errors,
        "estimated": result.estimated_errors,
        "low": result.error_interval[0],
        "high": result.error_interval[1],
        "cost": errors + 3,
        "base": errors_of_majority(answers, truth) + 3,
    }


def mixed(folder, name):
    """A crowd and an expert, against the better of them alone. The mean of four seeds."""

    def run(seed, *names):
        rows, truth = pool(folder, name, seed, 1200)
        crowd = Labeller("crowd", erring(truth, 0.2, seed), cost=0.1, trusted=False, repeats=3)
        team = [each for each in (crowd, Labeller("expert", truth.__getitem__, cost=2)) if each.name in names]
        return replay(rows, truth, team, seed, error_cost=20)[0]

    both, *alone = (
        pd.DataFrame(run(seed, *names) for seed in range(4)).mean()
        for names in (("crowd", "expert"), ["crowd"], ["expert"])
    )
    return both.to_dict() | {"base": min(each["cost"] for each in alone)}


PARTS = {
    "old": (old, TABLES, (2, 5, 20), [0]),
    "guesses": (guesses, GUESSED, (2, 5, 20)),
    "gain": (gain, GUESSED + TABLES, (2, 5)),
    "shuffled": (shuffled, ("cebab", *TABLES), (2, 5)),
    "guarantee": (guarantee, GUESSED[1:], range(3)),
    "erring": (erring_people, (0.05, 0.15), TABLES, (5, 20)),
    "flawless": (flawless, TABLES, (5, 20)),
    "crowds": (crowds, ("music", "weather"), (5, 20)),
    "majority": (majority, ("music", "weather"), (1, 2, 3, 5, 7, 10, 15, 20)),
    "mixed": (mixed, TABLES),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    options, tables = parser.parse_args(), []
    for part in options.parts:
        function, *choices = PARTS[part]
        cases = list(itertools.product(*choices))
        table = pd.DataFrame(
            Parallel(2)(delayed(function)(options.data, *case) for case in cases), index=map(str, cases)
        )
        table["ratio"] = table["cost"] / (PROTOTYPE[part] if part in PROTOTYPE else table["base"])
        print(f"\n{part}: {function.__doc__}\n{table.round(3).to_string()}")
        print(f"Geometric mean {geometric_mean(table['ratio']):.3f}, worst {table['ratio'].max():.3f}", flush=True)
        tables += [table] if part not in ("mixed", "guarantee") else []
    if tables:
        print(honesty(pd.concat(tables)).round(2).to_string())


if __name__ == "__main__":
    main()
