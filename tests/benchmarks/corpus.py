"""The pools on which the belief about errors is fitted and judged: real and made-up ones, each varied in many ways."""

import functools
import itertools
import zlib
from collections.abc import Callable

import attrs
import made_up_pools
import numpy as np
import pandas as pd
from answerers import errors_of_majority, flipped, knowing_guesses, puzzled_crowd, ranked, real_votes, recorded
from numbers_cost import REAL, made_up
from pools import load
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import suffice

TABLES = (
    *("abalone-3class", "annealing", "artificial-characters", "autoUniv-au1-1000", "bank-marketing"),
    *("banknote-authentication", "cardiotocography-10class", "connectionist-vowel", "contraceptive-method-choice"),
    *("first-order-theorem", "hill-valley-with-noise", "mfeat-fourier", "nursery", "ozone-eighthr"),
    *("plant-species-leaves-margin", "ringnorm", "robot-nav-sensor-readings-24", "seismic-bumps"),
    *("statlog-german-credit", "thyroid-sick", "tic-tac-toe", "volcanoes-a1", "waveform-v1", "wine-quality-white"),
)
OLDER = ("adult", "digits", "letter", "mammography", "pendigits", "satimage", "segment", "shuttle", "spambase")
MANY_CLASSES = (
    *("annealing", "artificial-characters", "cardiotocography-10class", "connectionist-vowel", "first-order-theorem"),
    *("mfeat-fourier", "nursery", "plant-species-leaves-margin", "robot-nav-sensor-readings-24", "waveform-v1"),
    *("wine-quality-white", "digits", "letter", "pendigits", "satimage", "segment", "shuttle"),
)
SMALL = ("penguins", "ecoli", "user-knowledge", "vertebra-column", "irish", "cars", "chscase_vine2", "breast_cancer")
TEXTS = (
    *("news", "emotion", "banking77", "misinfo", "stance", "cebab", "weather"),
    *("depression", "software", "adhd", "nsaids", "oralhypoglycemics", "triptans"),
)
MADE_UP = ("rules", "pockets", "clusters", "mixture", "plane")
# Real values, a table's column that is foretold from its others, and made-up values.
VALUES = (
    *("concrete", "energy", "power", "diabetes"),
    *("abalone-3class", "wine-quality-white", "satimage", "segment", "ozone-eighthr", "adult", "statlog-german-credit"),
    *("smooth", "wild noise", "long tail", "steps", "uneven noise"),
)
N_FOLDS = 5


@attrs.frozen
class Case:
    """The same three facts always give the same pool."""

    source: str
    variant: str
    seed: int

    def __str__(self):
        return f"{self.source} {self.variant} {self.seed}"

    @property
    def fold(self):
        """All variants of a source are left out together."""
        return SOURCES.index(self.source) % N_FOLDS

    @property
    def family(self):
        return "texts" if self.source in TEXTS and self.variant in PLAIN else FAMILIES.get(self.variant, "clean")

    def job(self, folder):
        rng = np.random.default_rng(zlib.crc32(str(self).encode()))
        if self.family == "numbers":
            return _job_on_numbers(folder, self, rng)
        rows, truth = _made_up(self.source, rng) if self.source in MADE_UP else _real(folder, self.source)
        size = _size(self.variant, rng)
        chosen = rng.permutation(len(truth))[:size]
        rows, truth = PLAIN.get(self.variant, _as_it_is)(rows.iloc[chosen].reset_index(drop=True), truth[chosen], rng)
        is_declared = self.variant == "whole" or rng.random() < 0.7 or self.variant not in PLAIN
        options = {"seed": self.seed} | ({"classes": np.unique(truth)} if is_declared else {})
        job = Job(rows, truth, options, truth.__getitem__)
        if self.variant == "recorded guesses":
            table = load(folder, self.source)[0].iloc[chosen].reset_index(drop=True)
            return job.given(guesses=table["guess"], guess_confidence=table.get("guess_confidence"))
        if self.variant in GUESSERS:
            job = job.given(**GUESSERS[self.variant](rows, truth, rng))
            return _with_crowd(job, puzzled_crowd(truth, rng), rng) if rng.random() < 0.2 else job
        if self.variant.startswith("real"):
            votes = real_votes(folder, self.source)
            votes = votes.assign(row=pd.Index(chosen).get_indexer(votes["row"])).query("row >= 0")
            return _with_crowd(job, votes, rng, is_complete=self.variant.endswith("votes"))
        if self.variant.startswith("simulated"):
            return _with_crowd(job, puzzled_crowd(truth, rng, most=20), rng, is_complete=self.variant.endswith("votes"))
        return job


@attrs.frozen(eq=False)
class Job:
    """`votes` are given before any question, as rows and their answers. `on_offer` has all that a crowd would say."""

    rows: pd.DataFrame
    truth: np.ndarray
    options: dict
    answer: Callable
    votes: tuple = ()
    on_offer: pd.DataFrame | None = None

    def given(self, **options):
        return attrs.evolve(self, options=self.options | options)

    def everything(self):
        """The answers and the errors of labelling every row. With a crowd, that is the majority of all its votes."""
        if self.on_offer is None:
            return len(self.truth), 0
        return len(self.on_offer), errors_of_majority(self.on_offer, self.truth)

    def wrong(self, labels):
        if (tolerance := self.options.get("tolerance")) is None:
            return np.asarray(labels != self.truth)
        allowed = np.abs(self.truth) * float(tolerance[:-1]) / 100 if isinstance(tolerance, str) else tolerance
        return ~(np.abs(np.asarray(labels, dtype=float) - self.truth) <= allowed * (1 + 1e-9))


@functools.cache
def _real(folder, name):
    rows, truth = load(folder, name)
    return rows.drop(columns=["guess", "guess_confidence"], errors="ignore"), truth


def _made_up(name, rng):
    def some(low, high):
        return int(rng.integers(low, high + 1))

    seed = some(0, 10**6)
    if name == "rules":
        return made_up_pools.rules(seed, some(6, 14), some(3, 6), some(0, 4), some(2, 4))
    if name == "pockets":
        return made_up_pools.pockets(seed, some(4, 8), some(2, 4), some(0, 3), some(8, 30))
    if name == "clusters":
        return made_up_pools.clusters(seed, some(6, 12), some(2, 6))
    if name == "plane":
        points = rng.normal(size=(3_000, some(2, 30)))
        return pd.DataFrame(points).add_prefix("x"), (points @ rng.normal(size=(points.shape[1], some(2, 4)))).argmax(1)
    n_columns, gap = some(5, 40), rng.uniform(0.7, 3)
    shape = {"n_informative": some(5, n_columns), "n_redundant": 0, "n_classes": some(2, 8), "class_sep": gap}
    points, truth = make_classification(3_000, n_columns, **shape, flip_y=0, random_state=seed)
    return pd.DataFrame(points).add_prefix("x"), truth


def _size(variant, rng):
    if variant in RELABELLED:
        return rng.integers(1_200, 3_000)
    if variant in PLAIN:
        sizes = {"whole": 3_000, "large": 20_000, "small": rng.integers(120, 500)}
        return sizes.get(variant, rng.integers(500, 1_600))
    return rng.integers(150, 500) if variant.endswith("votes") else rng.integers(300, 1_000)


def _as_it_is(rows, truth, rng):
    return rows, truth


def _noisy(rows, truth, rng):
    return rows, flipped(truth, np.exp(rng.uniform(np.log(0.015), np.log(0.35))), rng)


def _dropped(rows, truth, rng):
    return rows.sample(max(1, int(rows.shape[1] * rng.uniform(0.2, 0.7))), axis=1, random_state=rng), truth


def _coarse(rows, truth, rng):
    """So few columns and values that many rows look the same."""
    rows = rows.loc[:, rows.nunique() > 1].sample(frac=1, axis=1, random_state=rng)
    bins, share = rng.integers(2, 7), rng.uniform(0.05, 0.6)
    rows = rows.apply(lambda column: np.ceil(bins * column.rank(pct=True)) if column.dtype.kind in "if" else column)
    n_columns = next((n for n in range(1, rows.shape[1]) if (~rows.iloc[:, :n].duplicated()).mean() > share), None)
    return rows.iloc[:, :n_columns], truth


def _repeated(rows, truth, rng):
    """True copies, of which some are far commoner than others."""
    n_distinct = int(len(truth) * rng.uniform(0.1, 0.6))
    chosen = rng.choice(n_distinct, len(truth), p=rng.dirichlet(np.full(n_distinct, rng.choice([0.3, 5]))))
    return rows.iloc[chosen].reset_index(drop=True), truth[chosen]


def _thin(rows, truth, rng):
    """Up to half of the classes become rare."""
    classes = rng.permutation(np.unique(truth))
    is_rare = np.isin(truth, classes[: rng.integers(1, len(classes) // 2 + 1)])
    stays = ~is_rare | (rng.random(len(truth)) < rng.uniform(0.02, 0.2))
    stays[np.unique(truth, return_index=True)[1]] = True
    return rows[stays].reset_index(drop=True), truth[stays]


def _merged(rows, truth, rng):
    """The classes, in two to four groups."""
    classes = rng.permutation(np.unique(truth))
    groups = pd.Series(np.arange(len(classes)) % rng.integers(2, 5), classes)
    return rows, groups[truth].to_numpy()


def _other_column(rows, truth, rng):
    """A column becomes the label, in ranges if it has many values."""
    is_varied = rows.apply(lambda column: column.value_counts(normalize=True, dropna=False).max() < 0.9)
    rows = rows.copy()
    column = rows.pop(rng.choice(rows.columns[is_varied]))
    if column.dtype.kind in "if" and column.nunique() > 6:
        column = np.ceil(rng.integers(2, 5) * column.rank(pct=True, method="min"))
    return rows, pd.factorize(column, use_na_sentinel=False)[0]


def _learnable(rows, truth, rng):
    """The labels that some model gives, which have no noise."""
    seed = int(rng.integers(10**6))
    models = (
        DecisionTreeClassifier(max_leaf_nodes=int(rng.integers(4, 40)), class_weight="balanced", random_state=seed),
        RidgeClassifier(class_weight="balanced"),
        SVC(C=3, class_weight="balanced"),
        GaussianNB(var_smoothing=0.01),
    )
    points = scale(pd.get_dummies(rows).astype(float).fillna(0))
    return rows, models[rng.integers(len(models))].fit(points, truth).predict(points)


def _new_class(rows, truth, rng):
    """A rule on one column makes a small class, which the first answers may well miss."""
    points = ranked(rows)
    column = points.iloc[:, rng.choice(np.flatnonzero(points.nunique() > 1))]
    by_rule = np.argsort(rng.choice([-1, 1]) * column.to_numpy(), kind="stable")
    codes = np.unique(truth, return_inverse=True)[1]
    codes[by_rule[: int(len(truth) * rng.uniform(0.01, 0.07))]] = codes.max() + 1
    return rows, codes


def _old_labels(rows, truth, rng):
    return {"guesses": _noisy(rows, truth, rng)[1]}


def _model(rows, truth, rng):
    guesses, confidence = knowing_guesses(rows, truth, rng, rng.uniform(1.5, 4), rng.integers(3))
    return {"guesses": guesses} | ({"guess_confidence": confidence} if rng.random() < 0.5 else {})


def _blind(rows, truth, rng):
    """Old labels that lack a class, or that are wrong on one neighbourhood."""
    classes, counts = np.unique(truth, return_counts=True)
    guesses = flipped(truth, rng.choice([0, 0.03, 0.1]), rng)
    if len(classes) > 2 and rng.random() < 0.5:
        return {"guesses": np.where(guesses == classes[counts.argmin()], classes[counts.argmax()], guesses)}
    points = ranked(rows).to_numpy()
    near = np.abs(points - points[0]).sum(axis=1).argsort()[: int(len(truth) * rng.uniform(0, 0.08))]
    guesses[near] = rng.choice(classes)
    return {"guesses": guesses}


def _with_crowd(job, votes, rng, is_complete=False):
    repeats = rng.choice([1, 2, 3, 4, 5, 7, 10, 20] if is_complete else [1, 3, 5, 7])
    votes = votes.sample(frac=1, random_state=rng).groupby("row").head(repeats)
    answer = recorded(votes)
    given = tuple((row, answer(row)) for row in votes["row"]) if is_complete else ()
    crowd = suffice.Labeller("crowd", trusted=False, repeats=int(repeats))
    return attrs.evolve(job.given(labellers=[crowd]), answer=answer, votes=given, on_offer=votes)


def _job_on_numbers(folder, case, rng):
    if case.source in TABLES + OLDER:
        rows = _real(folder, case.source)[0].select_dtypes("number").dropna(axis=1)
        truth = rows.pop(rng.choice(rows.columns[rows.nunique() > 25]))
    else:
        rows, truth = _real(folder, case.source) if case.source in REAL else made_up(case.source, case.seed, 1_200)
    chosen = rng.permutation(len(truth))[: rng.integers(250, 1_000)]
    rows, truth = pd.DataFrame(rows).iloc[chosen].reset_index(drop=True), np.asarray(truth, dtype=float)[chosen]
    tolerance = np.abs(truth - np.median(truth)).mean() * np.exp(rng.uniform(np.log(0.25), np.log(1.5)))
    is_relative = truth.min() >= 0 and truth.mean() < 3 * truth.std() and rng.random() < 0.5
    options = {"seed": case.seed, "tolerance": f"{rng.integers(10, 50)}%" if is_relative else tolerance}
    if case.variant == "values, dropped":
        rows = _dropped(rows, truth, rng)[0]
    if case.variant == "values, wild":
        truth = truth + (rng.random(len(truth)) < rng.uniform(0.01, 0.15)) * rng.normal(0, 5 * tolerance, len(truth))
    if case.variant == "old values":
        is_changed = rng.random(len(truth)) < rng.choice([0, 0.03, 0.15, 1, 1])
        noise = tolerance * rng.uniform(0.2, 2) * (rng.standard_t(4, len(truth)) + rng.normal())
        slips = 10.0 ** (rng.choice([-1, 1], len(truth)) * (rng.random(len(truth)) < rng.choice([0, 0.02])))
        options["guesses"] = (truth + is_changed * noise) * slips
    return Job(rows, truth, options, truth.__getitem__)


RELABELLED = {"merged": _merged, "other column": _other_column, "learnable": _learnable}
PLAIN = {
    **RELABELLED,
    **dict.fromkeys(("whole", "large", "part", "small"), _as_it_is),
    **{"noisy": _noisy, "dropped": _dropped, "coarse": _coarse, "repeated": _repeated, "thin": _thin},
    "new class": _new_class,
}
GUESSERS = {"old labels": _old_labels, "model": _model, "blind": _blind}
FAMILIES = {
    "noisy": "noisy",
    **dict.fromkeys(("values", "values, dropped", "values, wild", "old values"), "numbers"),
    **dict.fromkeys(("coarse", "repeated"), "copies"),
    **dict.fromkeys((*GUESSERS, "recorded guesses"), "guesses"),
    **dict.fromkeys(("real crowd", "real votes"), "real crowds"),
    **dict.fromkeys(("simulated crowd", "simulated votes"), "simulated crowds"),
}
SOURCES = (*TABLES, *OLDER, *SMALL, *TEXTS, *MADE_UP, "music", *VALUES)


def cases(seed):
    """One pass over the corpus."""
    tables = (TABLES + OLDER + MADE_UP)[seed % 2 :]
    plan = [
        (TABLES + OLDER, ("part", "noisy", "coarse", "dropped", "thin", "small")),
        (TABLES + OLDER + MADE_UP, ("whole",)),
        (TABLES + OLDER + MADE_UP, ("learnable", "other column", "new class")),
        (MANY_CLASSES + MADE_UP, ("merged",)),
        (("adult", "letter", "mammography", "pendigits", "shuttle") if seed == 0 else (), ("large",)),
        ((TABLES + OLDER)[seed % 3 :: 3], ("repeated",)),
        (SMALL, ("part", "noisy")),
        (TEXTS, ("part", "small", "thin")),
        (MADE_UP, ("part", "noisy", "thin", "small", "repeated")),
        (tables[0::2], ("old labels", "blind", "simulated crowd")),
        (tables[1::2], ("model", "simulated crowd")),
        (VALUES, ("values", "values, dropped", "values, wild", "old values")),
    ]
    found = [Case(source, variant, seed) for sources, variants in plan for variant in variants for source in sources]
    repeated = [
        *itertools.product(tables, ["simulated votes"], range(5)),
        *itertools.product(("misinfo", "stance", "cebab"), ["recorded guesses"], range(4)),
        *itertools.product(("music", "weather"), ["real crowd"], range(5)),
        *itertools.product(("music", "weather"), ["real votes"], range(12)),
    ]
    found += [Case(source, "whole", seed + 1) for source in TABLES + OLDER]
    return found + [Case(source, variant, 100 * seed + number) for source, variant, number in repeated]
