"""Classes for rows outside the pool."""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import Floats, decide, normalised
from suffice.engine.protocols import ProbabilityEstimator, View
from suffice.engine.target import Columns

_MOST_DOUBT = 0.9  # the rest keeps the classes in their order


@attrs.frozen(eq=False)
class ClassDecoder:
    classes: NDArray[Any]
    estimator: ProbabilityEstimator
    cost_matrix: Floats | None

    def columns(self, view: View) -> Columns:
        return self._decided(self.estimator.probabilities(view), view.scores)

    def across(self, views: Iterable[View]) -> Columns:
        """Their mean, flattened as far as they differ: a few known categories say little of how a new one behaves."""
        tried = [self.estimator.probabilities(view) for view in views]
        doubt = _MOST_DOUBT * np.ptp(tried, axis=0).max(axis=1, keepdims=True)
        even = (np.arange(tried[0].shape[1]) < len(self.classes)) / len(self.classes)
        probabilities = (1 - doubt) * np.mean(tried, axis=0) + doubt * even
        return self._decided(probabilities, probabilities)

    def _decided(self, probabilities: Floats, scores: Floats) -> Columns:
        merit = scores if self.cost_matrix is None else -probabilities @ self.cost_matrix
        codes = decide(merit[:, : len(self.classes)])
        named = normalised(probabilities[:, : len(self.classes)])
        return {"label": self.classes[codes], "confidence": named[np.arange(len(codes)), codes], "probabilities": named}
