"""Losses on probabilities and on raw scores."""

from typing import ClassVar, Literal

import attrs
import numpy as np

from suffice import Floats


@attrs.frozen
class Log:
    """The cross-entropy of the predicted probabilities."""

    compares: ClassVar[Literal["probabilities"]] = "probabilities"

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        return np.asarray(-(reference * np.log(np.maximum(prediction, 1e-12))).sum(axis=-1))


@attrs.frozen
class Absolute:
    """The absolute difference of the scores, averaged over the classes."""

    compares: ClassVar[Literal["scores"]] = "scores"
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        return np.asarray(np.abs(reference - prediction).mean(axis=-1))


@attrs.frozen
class Squared:
    """The squared difference of the scores, averaged over the classes."""

    compares: ClassVar[Literal["scores"]] = "scores"
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        return np.asarray(((reference - prediction) ** 2).mean(axis=-1))
