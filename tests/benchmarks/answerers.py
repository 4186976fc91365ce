"""People and models that err, simulated or replayed, and the pools that they work on."""

import collections
import functools
import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pools import load, pool
from scipy import special
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import suffice
from suffice_plugins.features.embedding import Embedding


def flipped(truth, share, rng):
    """Each label is wrong with this chance, and then any other class is as likely."""
    classes, codes = np.unique(truth, return_inverse=True)
    shifts = rng.integers(1, len(classes), len(truth)) * (rng.random(len(truth)) < share)
    return classes[(codes + shifts) % len(classes)]


def erring(truth, share, seed, most=7):
    rng, asked = np.random.default_rng([seed, 1]), collections.Counter()
    answers = [flipped(truth, share, rng) for _ in range(most)]

    def answer(row):
        asked[row] += 1
        return answers[asked[row] - 1][row]

    return answer


def recorded(answers):
    """Each question about a row draws its next answer, until there is none."""
    left = {row: list(each.itertuples())[::-1] for row, each in answers.groupby("row")}

    def answer(row):
        line = left[row].pop() if left.get(row) else None
        return line and suffice.Vote(line.answer, by=line.annotator)

    return answer


def errors_of_majority(votes, truth):
    """On average, if ties are broken at random."""
    counts = pd.crosstab(votes["row"], votes["answer"])
    leads = counts.eq(counts.max(axis=1), axis=0)
    is_true = counts.columns.to_numpy() == truth[counts.index, None]
    return len(truth) - ((leads & is_true).sum(axis=1) / leads.sum(axis=1)).sum()


@functools.cache
def embedded(folder, name):
    """A whole set with its texts as sentence embeddings, its truth, and its other columns."""
    rows, truth = load(folder, name)
    if "text" not in rows:
        return rows, truth, rows
    return Embedding().encode(rows[["text"]]).matrix, truth, rows


def real_votes(folder, name):
    return pd.read_csv(next(Path(folder).glob(f"**/{name}-answers.csv*")))


def real_crowd(folder, name):
    return *embedded(folder, name)[:2], real_votes(folder, name)


def weak_model(folder, name, seed, size, n_lessons=150):
    """A pool, with the guesses and the confidence of two crude models that learned from other rows."""
    rows, truth = pool(folder, name, seed, size + n_lessons)
    numbers = pd.get_dummies(rows).astype(float).fillna(0)
    models = GaussianNB(var_smoothing=1e-3), DecisionTreeClassifier(min_samples_leaf=3, random_state=0)
    chances = sum(each.fit(numbers[size:], truth[size:]).predict_proba(numbers[:size]) for each in models) / 2
    return rows[:size], truth[:size], models[0].classes_[chances.argmax(axis=1)], chances.max(axis=1).clip(0, 1)


def mixed_crowd(folder, name, seed, size, n_members=25, most=6):
    """Members differ, some answer at random, and on a fifth of the rows all lean to the same wrong class."""
    rows, truth = pool(folder, name, seed, size)
    rng = np.random.default_rng([seed, 2])
    rates, lure = np.r_[rng.beta(2, 7, n_members - 4), [1 - 1 / len(set(truth))] * 4], flipped(truth, 1, rng)
    pull, lines = 0.5 * (rng.random(size) < 0.2), []
    for _ in range(most):
        member = rng.integers(n_members, size=size)
        said = np.where(rng.random(size) < pull, lure, flipped(truth, rates[member], rng))
        lines.append(pd.DataFrame({"row": np.arange(size), "annotator": member, "answer": said}))
    return rows, truth, pd.concat(lines)


def puzzled_crowd(truth, rng, n_members=20, most=7):
    """Members differ in skill. Crowds differ in how far their rows vary in difficulty, in how far they mix up the same
    classes, and in how far they all see the same misleading signs in a row.
    """
    classes, codes = np.unique(truth, return_inverse=True)
    shape = len(truth), len(classes)
    uneven, biased, together = rng.uniform(0, 1, 3) * (rng.random(3) < 0.85)
    ease = np.exp(rng.uniform(np.log(0.9), np.log(3.3))) * (1 + np.log(len(classes)) / 6)
    clearness = ease * rng.lognormal(0, 0.7 * uneven, len(truth))
    habits = rng.normal(0, biased, (len(classes),) * 2).clip(max=0.9 * ease) * (1 - np.eye(len(classes)))
    signs = clearness[:, None] * np.eye(len(classes))[codes] + habits[codes] + rng.normal(0, 1.1 * together, shape)
    noise = rng.lognormal(0, rng.uniform(0.1, 0.7), n_members) * np.sqrt(1 - 0.7 * together**2)
    members = rng.random((len(truth), n_members)).argsort(axis=1)[:, :most].T
    lines = (
        {"row": np.arange(len(truth)), "annotator": who, "answer": classes[seen.argmax(axis=1)]}
        for who in members
        for seen in [signs + noise[who, None] * rng.normal(size=shape)]
    )
    return pd.concat(map(pd.DataFrame, lines))


def held_out(rows, codes, n_classes, known=None):
    """A random forest's probabilities for every row, from the labels `codes` of the `known` rows in other folds."""
    numbers, rng = pd.get_dummies(pd.DataFrame(rows)).astype(float).fillna(0).to_numpy(), np.random.default_rng(0)
    known = np.arange(len(numbers)) if known is None else known
    fold, chances = rng.permutation(len(numbers)) % 5, np.zeros((len(numbers), n_classes))
    for number in range(5):
        seen = fold[known] != number
        forest = RandomForestClassifier(random_state=0).fit(numbers[known[seen]], codes[seen])
        chances[np.ix_(fold == number, forest.classes_)] = forest.predict_proba(numbers[fold == number])
    return chances


def self_confidence(rows, labels):
    classes, codes = np.unique(labels, return_inverse=True)
    return held_out(rows, codes, len(classes))[np.arange(len(codes)), codes]


def replay(rows, truth, oracle, seed, **options):
    logging.getLogger("suffice").setLevel(logging.ERROR)
    start = time.process_time()
    with threadpool_limits(1):
        result = suffice.label(rows, oracle, classes=np.unique(truth), seed=seed, **options)
    errors = int((result.labels != truth).sum())
    line = {
        "rows": len(truth),
        "questions": result.questions,
        "errors": errors,
        "estimated": round(result.estimated_errors, 1),
        "low": result.error_interval[0],
        "high": result.error_interval[1],
        "cost": (result.spent or 0) + options.get("error_cost", np.nan) * errors,
        "seconds": round(time.process_time() - start, 1),
    }
    return line, result


def ranked(rows):
    return pd.get_dummies(rows).astype(float).rank(pct=True).fillna(0.5)


def knowing_guesses(rows, truth, rng, skill=2.2, n_failures=2, seed=0):
    """Guesses that know more than the features, but lean to one class and fail on whole kinds of row."""
    classes, codes = np.unique(truth, return_inverse=True)
    fails = KMeans(20, n_init=1, random_state=seed).fit_predict(ranked(rows)) < n_failures
    logits = skill * np.eye(len(classes))[codes] * len(classes) ** 0.25 + rng.normal(size=(len(truth), len(classes)))
    logits[:, rng.integers(len(classes))] += 0.8
    logits[fails] = np.roll(logits[fails], 1, axis=1)
    confidence = special.softmax(logits, axis=1).max(axis=1) + rng.normal(0, 0.1, len(truth))
    return classes[logits.argmax(axis=1)], confidence.clip(0, 1).round(1)


def knowing_model(folder, name, seed, size):
    rows, truth = pool(folder, name, seed, size)
    return rows, truth, *knowing_guesses(rows, truth, np.random.default_rng([seed, 3]), seed=seed)
