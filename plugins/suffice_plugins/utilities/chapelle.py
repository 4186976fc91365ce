"""Expected error reduction with a prior."""

import attrs

from suffice import ProbabilityEstimator, State
from suffice_plugins.utilities.mc import Mc


@attrs.frozen
class Chapelle(Mc):
    """`mc` with a Dirichlet prior on the frequencies (Chapelle, 2005).

    Args:
        estimator: The loop's own by default, which for `parzen` has a prior of 0.001.
    """

    def default_estimator(self, state: State) -> ProbabilityEstimator:
        return state.estimator
