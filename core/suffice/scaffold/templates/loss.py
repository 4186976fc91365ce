"""A loss for suffice."""

from typing import ClassVar, Literal

import attrs
import numpy as np

import suffice


@attrs.frozen
class Example:
    """The squared distance between two sets of class probabilities."""

    compares: ClassVar[Literal["probabilities"]] = "probabilities"

    def __call__(self, reference: suffice.Floats, prediction: suffice.Floats) -> suffice.Floats:
        return np.asarray(((reference - prediction) ** 2).sum(axis=-1))


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, losses={"example": Example})
