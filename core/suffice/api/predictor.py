"""Applies a loop's model to rows outside its pool."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.api import inputs
from suffice.base.arrays import Floats, Ints, Matrix, decide, normalised
from suffice.base.errors import InputError
from suffice.engine.pool import Pool
from suffice.engine.protocols import ProbabilityEstimator
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Encoding
from suffice.fits import Predicting, offers

_MOST_GUESSED_ROWS = 5_000  # so that the fit takes seconds


@attrs.frozen(eq=False)
class Predictor:
    """All that predicting needs and no more, so that it can be pickled. `refusal` says why there is no model."""

    classes: NDArray[Any]
    refusal: str | None
    setup: Setup
    fit: Any
    estimator: ProbabilityEstimator
    transform: Callable[[Any], Matrix] | None
    cost_matrix: Floats | None
    n_features: int
    n_columns: int | None

    @staticmethod
    def of(state: State, pool: Pool, encoding: Encoding) -> "Predictor":
        setup, refusal, state = pool.setup, None, _with_guesses(state) if pool.guesses.voters else state
        if not len(state.labelled):
            refusal = "There is no model yet, since no row has a label. Give some answers first."
        elif encoding.transform is None or not offers(state.fit, Predicting):
            part = setup.features if encoding.transform is None else state.classifier
            refusal = f"The {setup.name(part)} cannot handle rows outside the pool. Choose another."
        widths = state.features.shape[1], state.data.shape[1] if hasattr(state.data, "shape") else None
        model = state.fit, state.estimator, encoding.transform, state.costs.matrix
        return Predictor(
            pool.target.column(np.arange(len(state.classes)), state.classes), refusal, setup, *model, *widths
        )

    def predict(self, data: Any) -> tuple[Ints, Floats]:
        """Decisions and probabilities, over the classes that have a name."""
        rows = inputs.checked_data(data)
        return self._decided(self.encoded(rows), rows)

    def labelled(self, features: Matrix, rows: Any) -> pd.DataFrame:
        """The columns `label` and `confidence`."""
        codes, probabilities = self._decided(features, rows)
        return pd.DataFrame({"label": self.classes[codes], "confidence": probabilities[np.arange(len(codes)), codes]})

    def encoded(self, rows: Any) -> Matrix:
        if self.refusal or self.transform is None:
            raise InputError(self.refusal)
        features = inputs.checked_matrix(self.setup, self.transform(rows), inputs.n_rows_of(rows))
        is_plain = not hasattr(rows, "columns") and hasattr(rows, "shape") and self.n_columns is not None
        if features.shape[1] != self.n_features or (is_plain and rows.shape[1] != self.n_columns):
            raise InputError("The new rows have other columns than the pool. Give them the same ones.")
        return features

    def _decided(self, features: Matrix, rows: Any) -> tuple[Ints, Floats]:
        named = len(self.classes)
        view = self.setup.call(self.setup.classifier, self.fit.predict, features, rows)
        probabilities = self.estimator.probabilities(view)
        merit = view.scores if self.cost_matrix is None else -probabilities @ self.cost_matrix
        return decide(merit[:, :named]), normalised(probabilities[:, :named])


def _with_guesses(state: State) -> State:
    """New rows come without guesses, so the model must learn what the guesses taught."""
    others = np.setdiff1d(state.votes.rows, state.labelled)
    rows = np.r_[state.labelled, state.rng("guessed rows").permutation(others)[:_MOST_GUESSED_ROWS]]
    targets = np.vstack([state.targets, state.probabilities()[rows[len(state.labelled) :]]])
    return state.imagine(rows, decide(targets), targets)
