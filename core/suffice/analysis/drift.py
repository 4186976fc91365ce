"""Whether new rows look like those of a pool."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from suffice.base.arrays import Matrix

Sample: TypeAlias = list[Matrix]  # blocks of rows of features

_SAMPLE_ROWS = 1_000
_FEWEST_ROWS = 5
# The area under the curve with which trees tell old rows from new. 0.5 is chance, and a shift of one standard
# deviation in one column gives about 0.76.
_TELLING = 0.7
_LUCK = 3  # standard errors, so that a handful of rows raises no alarm by chance


def sample_of(features: Matrix, share: float = 1.0) -> Sample:
    """`share` is the part of all rows that these are."""
    rows = np.random.default_rng(0).permutation(features.shape[0])[: int(np.ceil(share * _SAMPLE_ROWS))]
    return [features[np.sort(rows)]]


def are_unlike(old: Sample, new: Sample) -> bool:
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.metrics import roc_auc_score

    n_old, n_new = (sum(block.shape[0] for block in each) for each in (old, new))
    if min(n_old, n_new) < _FEWEST_ROWS:
        return False
    rows = sparse.vstack([*old, *new], format="csr") if sparse.issparse(old[0]) else np.vstack([*old, *new])
    is_new = np.arange(n_old + n_new) >= n_old
    trees = ExtraTreesClassifier(60, min_samples_leaf=3, bootstrap=True, oob_score=True, random_state=0)
    area = roc_auc_score(is_new, trees.fit(rows, is_new).oob_decision_function_[:, 1])
    return bool(area > max(_TELLING, 0.5 + _LUCK * np.sqrt((1 / n_old + 1 / n_new) / 12)))
