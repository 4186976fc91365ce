"""Query by committee."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, ProbabilityEstimator, State, component
from suffice_plugins._numerics.utilities import entropy
from suffice_plugins._settings import count
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class Qbc:
    """The mean KL divergence of bootstrap members from their consensus (Seung et al., 1992).

    Args:
        members: The size of the committee.
        estimator: The loop's own, without its prior, by default.
    """

    members: int = attrs.field(default=10, validator=count(2))
    estimator: ProbabilityEstimator | None = component("estimator")
    preset: ClassVar[str] = "paper"

    def scores(self, state: State, candidates: Ints) -> Floats:
        estimator = self.estimator or without_prior(state.estimator)
        n_labels = len(state.labelled)
        consensus = np.zeros((len(candidates), state.n_classes))
        member_entropy = np.zeros(len(candidates))
        for draw in state.rng("qbc").integers(max(1, n_labels), size=(self.members, n_labels)):
            member = state.imagine(state.labelled[draw], state.answers[draw])
            opinion = estimator.probabilities(member.fit)[candidates]
            consensus += opinion / self.members
            member_entropy += entropy(opinion) / self.members
        # The mean divergence from the mean equals this difference, and needs no member to be kept.
        divergence = entropy(consensus) - member_entropy
        return np.where(divergence > 1e-12, divergence, 0.0)
