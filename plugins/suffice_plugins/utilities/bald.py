"""Bayesian active learning by disagreement."""

import attrs
import numpy as np
from scipy.special import digamma

from suffice import Floats, Ints, State
from suffice_plugins._numerics.utilities import entropy
from suffice_plugins._settings import count
from suffice_plugins.utilities.qbc import Qbc


@attrs.frozen
class Bald:
    """H[y] − E H[y | θ]: what an answer tells about the model's parameters (Houlsby et al., 2011, Eq. 2).

    On kernel frequencies with a prior, θ has a Dirichlet posterior and this is exact.

    Args:
        members: For any other classifier, so many bootstrap fits stand for the posterior.
    """

    members: int = attrs.field(default=10, validator=count(2))

    def scores(self, state: State, candidates: Ints) -> Floats:
        if not (prior := getattr(state.estimator, "symmetric_prior", None)):
            return Qbc(self.members).scores(state, candidates)
        alpha = state.fit.scores[candidates] + prior
        total = alpha.sum(axis=1, keepdims=True)
        expected_entropy = (alpha / total * (digamma(total + 1) - digamma(alpha + 1))).sum(axis=1)
        return np.asarray(entropy(alpha / total) - expected_entropy)
