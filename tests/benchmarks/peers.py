"""Against cleanlab and crowd-kit, with the same features and budgets: python tests/benchmarks/peers.py DATA

Install them first: pip install cleanlab crowd-kit
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from answerers import embedded, erring, flipped, held_out, real_crowd, recorded, replay
from cleanlab.filter import find_label_issues
from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator
from crowdkit.aggregation import DawidSkene, MajorityVote
from joblib import Parallel, delayed
from pools import pool
from votes import GUESSED, TABLES

import suffice

ROUNDS = 8  # of ActiveLab


def label_issues(folder, name):
    """Errors left after as many checks as suffice makes at an error cost of 5. cleanlab may mend its other issues."""
    if name in GUESSED:
        rows, truth, table = embedded(folder, name)
        said = table["guess"].to_numpy()
    else:
        rows, truth = pool(folder, name, 0, 1500)
        said = flipped(truth, 0.1, np.random.default_rng(0))
    ours = replay(rows, truth, truth.__getitem__, 0, guesses=said, label_cost=1, error_cost=5)[0]
    classes, codes = np.unique(said, return_inverse=True)
    chances = held_out(rows, codes, len(classes))
    checked = chances[np.arange(len(codes)), codes].argsort()[: ours["questions"]]
    mended = np.where(find_label_issues(codes, chances, n_jobs=1), classes[chances.argmax(axis=1)], said)
    left = {
        key: int(np.delete(labels != truth, checked).sum())
        for key, labels in (("checks", said), ("checks and mends", mended))
    }
    return {
        "checks made": ours["questions"],
        "suffice": ours["errors"],
        **{f"cleanlab {key}": each for key, each in left.items()},
    }


def active_lab(folder, name):
    """Errors left after as many votes as suffice buys at an error cost of 5."""
    if name in TABLES:
        rows, truth = pool(folder, name, 0, 1500)
        most, make = np.full(len(truth), 7), lambda: erring(truth, 0.15, 0)
    else:
        rows, truth, answers = real_crowd(folder, name)
        most, make = np.bincount(answers["row"]), lambda: recorded(answers)
    ours = replay(
        rows,
        truth,
        suffice.Labeller("crowd", make(), trusted=False, repeats=int(most.max())),
        0,
        label_cost=1,
        error_cost=5,
    )[0]
    classes, oracle, said = np.unique(truth), make(), {}
    counts, priority = np.zeros(len(truth), int), np.random.default_rng(0).random(len(truth))
    for size in map(len, np.array_split(range(ours["questions"]), ROUNDS)):
        for row in np.where(counts < most, priority, np.inf).argsort()[:size]:
            vote = oracle(row)
            by, label = (vote.by, vote.label) if isinstance(vote, suffice.Vote) else (counts[row], vote)
            said[row, by], counts[row] = np.searchsorted(classes, label), counts[row] + 1
        table = pd.Series(said).unstack()
        voted, others = table.index.to_numpy(), np.flatnonzero(counts == 0)
        chances = held_out(rows, table.mode(axis=1)[0].to_numpy(int), len(classes), voted)
        with warnings.catch_warnings(action="ignore"):
            scores = get_active_learning_scores(
                table.to_numpy(), chances[voted], chances[others] if len(others) else None
            )
        priority[voted], priority[others] = scores
    labels = chances.argmax(axis=1)
    if table.shape[1] == 1:  # cleanlab combines votes only where some row has two
        labels[voted] = table.iloc[:, 0]
    else:
        found = get_label_quality_multiannotator(table.to_numpy(), chances[voted], verbose=False)["label_quality"]
        labels[voted] = found["consensus_label"]
    return {"votes": ours["questions"], "suffice": ours["errors"], "ActiveLab": int((classes[labels] != truth).sum())}


def aggregation(folder, name, most):
    """Errors left by each rule on the same votes. Only bayes sees the features."""
    rows, truth, answers = real_crowd(folder, name)
    answers, errors = answers.groupby("row").head(most), {}
    data = answers.set_axis(["task", "worker", "label"], axis=1)
    for key, rule in (("crowd-kit majority", MajorityVote()), ("crowd-kit Dawid-Skene", DawidSkene(100))):
        theirs = rule.fit_predict(data).sort_index().to_numpy()
        errors[key] = int((theirs != truth).sum())
    exact = {"name": "dawid_skene", "smoothing": 0, "steps": len(rule.loss_history_)}
    for key, rule in (("majority", "majority"), ("dawid_skene", "dawid_skene"), ("bayes", "bayes"), ("exact", exact)):
        config = {"consensus": rule, "classifier": "ridge", "refit": {"every": 10, "share": 1}}
        loop = suffice.Loop(
            rows,
            classes=np.unique(truth),
            config=config,
            labellers=suffice.Labeller("crowd", trusted=False, repeats=most),
        )
        for line in answers.itertuples():
            loop.tell(line.row, suffice.Vote(line.answer, line.annotator))
        errors[key] = int((loop.result().labels != (theirs if key == "exact" else truth)).sum())
    errors["unsmoothed, labels unlike crowd-kit's"] = errors.pop("exact")
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    folder = parser.parse_args().data
    for function, cases in (
        (aggregation, [("music", 7), ("weather", 3), ("weather", 20)]),
        (label_issues, [(name,) for name in TABLES + GUESSED]),
        (active_lab, [(name,) for name in (*TABLES, "music", "weather")]),
    ):
        table = pd.DataFrame(Parallel(2)(delayed(function)(folder, *case) for case in cases), index=map(str, cases))
        print(f"\n{function.__doc__}\n{table.to_string()}", flush=True)


if __name__ == "__main__":
    main()
