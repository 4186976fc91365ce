"""Made-up pools that are easy to learn, some of which hide errors among the rows that a model is sure of."""

import numpy as np
import pandas as pd


def rules(seed, n_columns, n_values, n_exceptions, depth):
    """Categories that a simple rule decides, but for a few rare combinations."""
    rng = np.random.default_rng([seed, n_columns])
    codes = rng.choice(n_values, size=(3_000, n_columns), p=rng.dirichlet([8] * n_values))
    truth = (codes[:, 0] % 2 == 0).astype(int)
    for _ in range(n_exceptions):
        columns = rng.choice(n_columns, depth, replace=False)
        truth ^= (codes[:, columns] == codes[rng.integers(len(codes)), columns]).all(axis=1)
    return pd.DataFrame(codes).map("v{}".format).add_prefix("c"), truth


def pockets(seed, n_columns, n_classes, n_pockets, size):
    """Clusters far apart, each of one class, with small neighbourhoods of another class inside them."""
    rng = np.random.default_rng([seed, n_columns])
    truth = rng.integers(n_classes, size=2_000)
    points = 8 * np.eye(n_classes, n_columns)[truth] + rng.normal(size=(len(truth), n_columns))
    for centre in rng.choice(len(truth), n_pockets, replace=False):
        truth[np.linalg.norm(points - points[centre], axis=1).argsort()[:size]] = (truth[centre] + 1) % n_classes
    return pd.DataFrame(points).add_prefix("x"), truth


def clusters(seed, n_columns, n_classes):
    """Classes that are easy to tell apart."""
    rng = np.random.default_rng([seed, n_columns])
    truth = rng.integers(n_classes, size=1_500)
    points = 4 * np.eye(n_classes, n_columns)[truth] + rng.normal(size=(len(truth), n_columns))
    return pd.DataFrame(points).add_prefix("x"), truth
