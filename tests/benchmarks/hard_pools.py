"""Pools that a model learns badly, or that hide errors among the rows that it is sure of."""

import numpy as np
import pandas as pd
from pools import pool

SIZE = 1_500


def real(name):
    def make(folder, seed):
        rows, truth = pool(folder, name, seed, SIZE)
        return rows.drop(columns=["guess", "guess_confidence"], errors="ignore"), truth

    return make


def noisy(name, share):
    """So many of the labels are replaced by those of other rows."""

    def make(folder, seed):
        rows, truth = pool(folder, name, seed, SIZE if share < 1 else SIZE // 2)
        rng = np.random.default_rng(seed)
        return rows, np.where(rng.random(len(truth)) < share, rng.permutation(truth), truth)

    return make


def rules(n_columns, n_values, n_exceptions, depth):
    """Categories that a simple rule decides, but for a few rare combinations."""

    def make(folder, seed):
        rng = np.random.default_rng([seed, n_columns])
        codes = rng.choice(n_values, size=(3_000, n_columns), p=rng.dirichlet([8] * n_values))
        truth = (codes[:, 0] % 2 == 0).astype(int)
        for _ in range(n_exceptions):
            columns = rng.choice(n_columns, depth, replace=False)
            truth ^= (codes[:, columns] == codes[rng.integers(len(codes)), columns]).all(axis=1)
        return pd.DataFrame(codes).map("v{}".format).add_prefix("c"), truth

    return make


def pockets(n_columns, n_classes, n_pockets, size):
    """Clusters far apart, each of one class, with small neighbourhoods of another class inside them."""

    def make(folder, seed):
        rng = np.random.default_rng([seed, n_columns])
        truth = rng.integers(n_classes, size=2_000)
        points = 8 * np.eye(n_classes, n_columns)[truth] + rng.normal(size=(len(truth), n_columns))
        for centre in rng.choice(len(truth), n_pockets, replace=False):
            truth[np.linalg.norm(points - points[centre], axis=1).argsort()[:size]] = (truth[centre] + 1) % n_classes
        return pd.DataFrame(points).add_prefix("x"), truth

    return make


def clusters(n_columns, n_classes, share):
    """Classes that are easy to tell apart, but so many of the labels are wrong."""

    def make(folder, seed):
        rng = np.random.default_rng([seed, n_columns])
        truth = rng.integers(n_classes, size=SIZE)
        points = 4 * np.eye(n_classes, n_columns)[truth] + rng.normal(size=(SIZE, n_columns))
        others = (truth + rng.integers(1, n_classes, size=SIZE)) % n_classes
        return pd.DataFrame(points).add_prefix("x"), np.where(rng.random(SIZE) < share, others, truth)

    return make


TUNED_ON = {
    **{name: real(name) for name in ("misinfo", "depression", "music", "cebab")},
    "segment, 20% noise": noisy("segment", 0.2),
    "spambase, 10% noise": noisy("spambase", 0.1),
    "spambase, pure noise": noisy("spambase", 1),
    "shuttle, 30% noise": noisy("shuttle", 0.3),
    "two clusters with noise": clusters(3, 2, 0.15),
    "four clusters with noise": clusters(6, 4, 0.07),
    "rules with exceptions": rules(10, 5, 3, 3),
    "pockets": pockets(4, 3, 3, 15),
}
HELD_OUT = {
    **{name: real(name) for name in ("stance", "software", "weather", "banking77")},
    "pendigits, 10% noise": noisy("pendigits", 0.1),
    "adult, 30% noise": noisy("adult", 0.3),
    "satimage, pure noise": noisy("satimage", 1),
    "other rules with exceptions": rules(16, 4, 4, 4),
    "other pockets": pockets(6, 2, 2, 25),
}
