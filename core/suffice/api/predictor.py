"""Applies a loop's model to rows outside its pool."""

from typing import Any

import attrs

from suffice.api import inputs
from suffice.engine.arrays import Floats, Ints, decide, normalised
from suffice.engine.errors import InputError
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Encoding


@attrs.frozen(eq=False)
class Predictor:
    state: State
    setup: Setup
    encoding: Encoding

    def predict(self, data: Any) -> tuple[Ints, Floats]:
        """Decisions and probabilities, over the classes that have a name."""
        state, rows, named = self.state, inputs.checked_data(data), len(self.state.classes)
        if not len(state.labelled):
            raise InputError("There is no model yet, since no row has a label. Give some answers first.")
        if self.encoding.transform is None or not hasattr(state.fit, "predict"):
            part = self.setup.features if self.encoding.transform is None else state.classifier
            raise InputError(f"The {self.setup.name(part)} cannot handle rows outside the pool. Choose another.")
        features = inputs.checked_matrix(self.setup, self.encoding.transform(rows), inputs.n_rows_of(rows))
        is_plain = not hasattr(rows, "columns") and hasattr(rows, "shape") and hasattr(state.data, "shape")
        if features.shape[1] != state.features.shape[1] or (is_plain and rows.shape[1] != state.data.shape[1]):
            raise InputError("The new rows have other columns than the pool. Give them the same ones.")
        view = self.setup.call(state.classifier, state.fit.predict, features, rows)
        probabilities, matrix = state.estimator.probabilities(view), state.costs.matrix
        merit = view.scores if matrix is None else -probabilities @ matrix
        return decide(merit[:, :named]), normalised(probabilities[:, :named])
