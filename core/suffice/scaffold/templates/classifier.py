"""A classifier for suffice."""

import attrs
import numpy as np
from sklearn.metrics import euclidean_distances

import suffice


@attrs.frozen
class Example:
    """The nearer a class's nearest answer, the likelier that class."""

    power: float = 4.0

    def fit(self, state: suffice.State) -> suffice.Fit:
        nearness = np.zeros((state.n_rows, state.n_classes))  # a class without answers stays at 0
        for code in np.unique(state.answers):
            examples = state.features[state.labelled[state.answers == code]]
            nearness[:, code] = (euclidean_distances(state.features, examples).min(axis=1) + 1e-3) ** -self.power
        return suffice.Outputs(suffice.normalised(nearness))


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, classifiers={"example": Example})
