"""Probabilities from kernel frequencies."""

import attrs

from suffice import Floats, InputError, ProbabilityEstimator, State, View, normalised
from suffice_plugins._settings import number


@attrs.frozen
class Dirichlet:
    """Kernel frequencies with a symmetric Dirichlet prior (Kottke, Eq. 7).

    Args:
        prior: Added to every class's frequency. With 0, p is uniform where there is no evidence.
    """

    prior: float = attrs.field(default=0.001, validator=number())

    @property
    def symmetric_prior(self) -> float:
        return self.prior

    def probabilities(self, view: View) -> Floats:
        return normalised(view.scores + self.prior)

    def validate(self, state: State) -> None:
        if getattr(state.classifier, "outputs", None) == "scores":
            raise InputError(
                "The estimator 'dirichlet' needs frequencies, and this classifier's scores can be negative. "
                "Leave the estimator out, or use the classifier 'parzen'."
            )


_NO_PRIOR = Dirichlet(0.0)


def without_prior(estimator: ProbabilityEstimator) -> ProbabilityEstimator:
    """For the strategies that were published on plain frequencies."""
    return _NO_PRIOR if hasattr(estimator, "symmetric_prior") else estimator
