"""What a loop hands back."""

import functools
import pickle
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.api.in_notebooks import result_html
from suffice.api.ledger import ledger, notes_on_chance
from suffice.api.predictor import Predictor, predictor_of
from suffice.api.ranges import ranges
from suffice.api.shares import shares
from suffice.base.arrays import Bools, Floats
from suffice.base.errors import InputError
from suffice.base.progress import remark
from suffice.engine.engine import Engine
from suffice.engine.outcome import SOURCES
from suffice.engine.values import Encoding


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Result:
    """A label for every row, and what is known about the errors among them.

    Attributes:
        labels: Each row's label, in the user's own values. None while no class is known at all.
        known: True where the label was given, at the start or as a trusted answer.
        confidence: The estimated probability that each label is right; 1 where it is known.
        low: For numbers, the low end of each row's 90% range. Otherwise None.
        high: Its high end.
        source: For each row `"given"`, `"votes"` (answers that may be wrong), `"copy"` (the answer on an identical
            row) or `"model"` (which weighs any guesses too).
        questions: How many answers were bought, repeats and votes included. Guesses are not counted.
        spent: What they cost. None without prices.
        labellers: A DataFrame with a line for each labeller, member of a crowd and column of guesses, indexed by name.
            It has `answers`, `spent` and the estimated `error_rate`.
        estimated_errors: The model's own estimate of the wrong labels. It is no guarantee.
        error_interval: `(low, high)`: a 90% range around `estimated_errors`. It is an estimate too.
        error_bound: At most this many labels differ from the answers that would be given, at the chosen confidence
            level. None without an audit.
        shares: A DataFrame indexed by class, with each one's `share` of all rows and an interval from `low` to `high`.
            After an audit each interval holds at the confidence level, whatever the model. Before, it is an estimate.
        stop_reason: The code of the rule that advises stopping, or None if none does.
        pending: The rows that were skipped and still have no answer.
        notes: What the user should know, such as columns left out or approximations made.
    """

    labels: NDArray[Any] = attrs.field(repr=False)
    known: Bools = attrs.field(repr=False)
    confidence: Floats = attrs.field(repr=False)
    low: Floats | None = attrs.field(repr=False)
    high: Floats | None = attrs.field(repr=False)
    source: NDArray[Any] = attrs.field(repr=False)
    questions: int
    spent: float | None
    labellers: pd.DataFrame = attrs.field(repr=False)
    estimated_errors: float
    error_interval: tuple[int, int]
    error_bound: int | None
    shares: pd.DataFrame = attrs.field(repr=False)
    stop_reason: str | None
    pending: list[int] = attrs.field(repr=False)
    notes: tuple[str, ...] = attrs.field(repr=False)
    _index: pd.Index | None = attrs.field(repr=False)
    _model: Callable[[], Predictor] | Predictor | bytes | str = attrs.field(repr=False)

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, in the order of the columns of `predict_proba`."""
        return self._predictor.classes

    def predict(self, data: Any) -> NDArray[Any]:
        """Labels for new rows, which have the form of the pool's."""
        return self._predictor.predict(data)

    def predict_proba(self, data: Any) -> Floats:
        """Class probabilities for new rows."""
        return self._predictor.probabilities(data)

    def score(self, data: Any, labels: Any) -> float:
        """The share of new rows that `predict` gets right."""
        pairs = np.array(list(zip(labels, self.predict(data), strict=True)), dtype=object)
        return float(1 - self._predictor.target.differ(pairs[:, 0], pairs[:, 1]).mean())

    def __getstate__(self) -> dict[str, Any]:
        # The model is packed apart, so that the labels arrive also where it cannot be packed or unpacked.
        import cloudpickle

        try:
            model = (
                self._model if isinstance(self._model, bytes | str) else cloudpickle.dumps(self._predictor.detached())
            )
        except (pickle.PicklingError, TypeError, RecursionError) as error:
            model = f"its model could not be pickled ({error})"
        return {**vars(self), "_model": model}

    def _repr_html_(self) -> str:
        return result_html(self)

    def to_frame(self) -> pd.DataFrame:
        """The columns `label`, `known`, `confidence` and `source`, and for numbers `low` and `high`."""
        columns = {
            "label": self.labels,
            "known": self.known,
            "confidence": self.confidence,
            "source": self.source,
        }
        ranges = {} if self.low is None else {"low": self.low, "high": self.high}
        return pd.DataFrame({**columns, **ranges}, index=self._index)

    @property
    def _predictor(self) -> Predictor:
        if callable(self._model):  # with guesses it takes another fit, which few results need
            vars(self)["_model"] = self._model()
        if isinstance(self._model, bytes):
            try:
                vars(self)["_model"] = pickle.loads(self._model)
            except Exception as error:  # whatever the model's own classes raise
                vars(self)["_model"] = f"its model does not load with these versions ({error!r})"
        if not isinstance(self._model, Predictor):
            raise InputError(f"This result was unpickled, and {self._model!s}. Run the loop again.")
        return self._model


def result_of(engine: Engine, encoding: Encoding, index: pd.Index | None) -> Result:
    verdict, outcome, state, pool = engine.ask().verdict, engine.outcome(), engine.state, engine.pool
    labellers, model = ledger(engine), functools.partial(predictor_of, state.refitted, pool, encoding)
    doubts = notes_on_chance(labellers, len(state.classes)) if state.classes else []
    low, high = ranges(engine, outcome)
    remark(*doubts)
    return Result(
        labels=pool.target.column(outcome.codes, state.classes),
        known=outcome.known,
        confidence=outcome.confidence,
        low=low,
        high=high,
        source=np.array(SOURCES, dtype=object)[outcome.sources],
        shares=shares(engine, outcome),
        questions=state.questions,
        spent=round(engine.market.spent, 9) if pool.roster.has_prices else None,
        labellers=labellers,
        estimated_errors=outcome.estimated_errors,
        error_interval=outcome.error_interval,
        error_bound=outcome.error_bound,
        stop_reason=verdict.reason if verdict.stop else None,
        pending=list(engine.standing.skipped),
        notes=(*pool.notes, *doubts),
        index=index,
        model=model if pool.guesses.voters else model(),
    )
