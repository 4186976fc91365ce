"""A utility for suffice."""

import attrs
import numpy as np

import suffice


@attrs.frozen
class Example:
    """The entropy of each row's class probabilities."""

    floor: float = 1e-12  # a setting: a config can give { name = "example", floor = 0.01 }

    def scores(self, state: suffice.State, candidates: suffice.Ints) -> suffice.Floats:
        p = state.probabilities()[candidates]  # shape (candidates, classes)
        return np.asarray(-(p * np.log(p + self.floor)).sum(axis=1))


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, utilities={"example": Example})
