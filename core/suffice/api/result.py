"""What a loop hands back."""

import pickle
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.api.predictor import Predictor
from suffice.base.arrays import Bools, Floats
from suffice.base.errors import InputError
from suffice.engine.engine import Engine
from suffice.engine.values import Encoding


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Result:
    """A label for every row, and what is known about the errors among them.

    Attributes:
        labels: Each row's label, in the user's own values. None while no class is known at all.
        known: True where the label was given, at the start or as an answer.
        confidence: The estimated probability that each label is right; 1 where it is known.
        source: For each row `"given"`, `"copy"` (the answer on an identical row) or `"model"`.
        questions: How many answers were bought.
        estimated_errors: The model's own estimate of the wrong labels. It is no guarantee.
        error_interval: `(low, high)`: a 90% range around `estimated_errors`. It is an estimate too.
        error_bound: At most this many labels differ from the answers that would be given, at the chosen confidence
            level. None without an audit.
        stop_reason: The code of the rule that advises stopping, or None if none does.
        pending: The rows that were skipped and still have no answer.
        notes: What the user should know, such as columns left out or approximations made.
    """

    labels: NDArray[Any] = attrs.field(repr=False)
    known: Bools = attrs.field(repr=False)
    confidence: Floats = attrs.field(repr=False)
    source: NDArray[Any] = attrs.field(repr=False)
    questions: int
    estimated_errors: float
    error_interval: tuple[int, int]
    error_bound: int | None
    stop_reason: str | None
    pending: list[int] = attrs.field(repr=False)
    notes: tuple[str, ...] = attrs.field(repr=False)
    _index: pd.Index | None = attrs.field(repr=False)
    _model: Predictor | bytes | str = attrs.field(repr=False)

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, in the order of the columns of `predict_proba`."""
        return self._predictor.classes

    def predict(self, data: Any) -> NDArray[Any]:
        """Labels for new rows, which have the form of the pool's."""
        return self.classes_[self._predictor.predict(data)[0]]

    def predict_proba(self, data: Any) -> Floats:
        """Class probabilities for new rows."""
        return self._predictor.predict(data)[1]

    def score(self, data: Any, labels: Any) -> float:
        """The share of new rows that `predict` gets right."""
        return float(np.mean([ours == true for ours, true in zip(self.predict(data), labels, strict=True)]))

    def __getstate__(self) -> dict[str, Any]:
        # The model is packed apart, so that the labels arrive also where it cannot be packed or unpacked.
        import cloudpickle

        try:
            model = cloudpickle.dumps(self._model) if isinstance(self._model, Predictor) else self._model
        except (pickle.PicklingError, TypeError, RecursionError) as error:
            model = f"its model could not be pickled ({error})"
        return {**vars(self), "_model": model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases gave no range, so a result of theirs gets the widest.
        vars(self).update({"error_interval": (0, int((~state["known"]).sum())), **state})

    def to_frame(self) -> pd.DataFrame:
        """The columns `label`, `known`, `confidence` and `source`, with the data's index."""
        columns = {
            "label": self.labels,
            "known": self.known,
            "confidence": self.confidence,
            "source": self.source,
        }
        return pd.DataFrame(columns, index=self._index)

    @property
    def _predictor(self) -> Predictor:
        if isinstance(self._model, bytes):
            try:
                vars(self)["_model"] = pickle.loads(self._model)
            except Exception as error:  # whatever the model's own classes raise
                vars(self)["_model"] = f"its model does not load with these versions ({error!r})"
        if not isinstance(self._model, Predictor):
            raise InputError(f"This result was unpickled, and {self._model or 'has no model'!s}. Run the loop again.")
        return self._model


def result_of(engine: Engine, encoding: Encoding, index: pd.Index | None) -> Result:
    verdict, outcome, state, pool = engine.ask().verdict, engine.outcome(), engine.state, engine.pool
    return Result(
        labels=pool.target.column(outcome.codes, state.classes),
        known=outcome.known,
        confidence=outcome.confidence,
        source=np.array(["model", "copy", "given"], dtype=object)[2 * outcome.known + outcome.copied],
        questions=state.questions,
        estimated_errors=outcome.estimated_errors,
        error_interval=outcome.error_interval,
        error_bound=outcome.error_bound,
        stop_reason=verdict.reason if verdict.stop else None,
        pending=list(engine.standing.skipped),
        notes=tuple(pool.notes),
        index=index,
        model=Predictor.of(state.earlier(len(state.labelled)), pool, encoding),
    )
