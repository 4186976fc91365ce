"""Applies a loop's model to rows outside its pool."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self, cast

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.api import inputs
from suffice.api.ranges import least_possible, likely_range
from suffice.base.arrays import Bools, Floats, Ints, Matrix, decide, normalised
from suffice.base.errors import InputError
from suffice.engine.number_state import NumberState
from suffice.engine.pool import Pool
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Encoding
from suffice.fits import Detaching, Predicting, offers
from suffice.targets.base import Target
from suffice.targets.classes import Classes
from suffice.targets.numbers import Numbers

_MOST_GUESSED_ROWS = 5_000  # so that the fit takes seconds
_STAND_INS = 12  # two, three, four or six categories get equal turns
_MOST_DOUBT = 0.9  # the rest keeps the classes in their order


@attrs.frozen(eq=False)
class Predictor:
    """`refusal` says why there is no model."""

    classes: NDArray[Any]
    refusal: str | None
    setup: Setup
    fit: Any
    estimator: Any
    transform: Callable[[Any], Matrix] | None
    cost_matrix: Floats | None
    n_features: int
    n_columns: int | None
    find_unseen: Callable[[Any], Mapping[Any, tuple[Bools, Sequence[Any]]]] | None

    @property
    def target(self) -> Target:
        return Classes()

    def detached(self) -> Self:
        """With only what predicting needs, for a pickle that may be handed on."""
        setup, no_utility = self.setup, cast("Any", None)
        names = {type(part): setup.name(part) for part in (setup.features, setup.classifier)}
        bare = Setup(setup.features, setup.classifier, no_utility, names=names)
        if self.refusal:
            return attrs.evolve(self, setup=bare, fit=None, transform=None, find_unseen=None)
        return attrs.evolve(self, setup=bare, fit=self.fit.detached() if offers(self.fit, Detaching) else self.fit)

    def predict(self, data: Any) -> NDArray[Any]:
        rows = inputs.checked_data(data)
        return self.labelled(self.encoded(rows), rows)["label"]

    def probabilities(self, data: Any) -> Floats:
        """Over the classes that have a name."""
        rows = inputs.checked_data(data)
        return self._decided(self.encoded(rows), rows)[1]

    def labelled(self, features: Matrix, rows: Any) -> dict[str, NDArray[Any]]:
        """The columns of `Result.to_frame` that a prediction has."""
        codes, probabilities = self._decided(features, rows)
        return {"label": self.classes[codes], "confidence": probabilities[np.arange(len(codes)), codes]}

    def encoded(self, rows: Any) -> Matrix:
        if self.refusal or self.transform is None:
            raise InputError(self.refusal)
        features = inputs.checked_matrix(self.setup, self.transform(rows), inputs.n_rows_of(rows))
        is_plain = not hasattr(rows, "columns") and hasattr(rows, "shape") and self.n_columns is not None
        if features.shape[1] != self.n_features or (is_plain and rows.shape[1] != self.n_columns):
            raise InputError("The new rows have other columns than the pool. Give them the same ones.")
        return features

    def unseen(self, rows: Any) -> Mapping[Any, tuple[Bools, Sequence[Any]]]:
        """As `Encoding.unseen` gives it."""
        return self.find_unseen(rows) if self.find_unseen and isinstance(rows, pd.DataFrame) else {}

    def _with_stand_ins(self, rows: Any) -> tuple[Ints, Iterator[Any]]:
        """The rows with an unseen category, and the model's views of them with each known one in its place.

        A new category may be like any other. Left out, it would act as one of them, and the model would be sure.
        """
        unseen = self.unseen(rows)
        places = np.flatnonzero(np.any([are_unseen for are_unseen, _ in unseen.values()], axis=0))

        def views() -> Iterator[Any]:
            rng = np.random.default_rng(0)
            turns = {name: rng.permutation(_STAND_INS) for name in unseen}
            for turn in range(_STAND_INS):
                some = rows.iloc[places].copy()
                for name, (are_unseen, known) in unseen.items():
                    stand_in = known[turns[name][turn] % len(known)]
                    some[name] = some[name].astype(object).mask(are_unseen[places], stand_in)
                yield self._view(self.encoded(some), some)

        return places, views()

    def _view(self, features: Matrix, rows: Any) -> Any:
        return self.setup.call(self.setup.classifier, self.fit.predict, features, rows)

    def _decided(self, features: Matrix, rows: Any) -> tuple[Ints, Floats]:
        view, named = self._view(features, rows), len(self.classes)
        probabilities, scores = self.estimator.probabilities(view), view.scores
        places, views = self._with_stand_ins(rows)
        if len(places):
            probabilities, scores = np.array(probabilities), np.array(scores)
            probabilities[places] = _across_classes([self.estimator.probabilities(each) for each in views], named)
            scores[places] = probabilities[places]
        merit = scores if self.cost_matrix is None else -probabilities @ self.cost_matrix
        return decide(merit[:, :named]), normalised(probabilities[:, :named])


@attrs.frozen(eq=False)
class NumberPredictor(Predictor):
    """Its `estimator` is the function that makes a forecast."""

    numbers: Numbers
    least: float

    @property
    def target(self) -> Target:
        return self.numbers

    def probabilities(self, data: Any) -> Floats:
        raise InputError("Numbers have no class probabilities. Use predict.")

    def labelled(self, features: Matrix, rows: Any) -> dict[str, NDArray[Any]]:
        forecast = self.estimator(self._view(features, rows))
        labels, (low, high) = self.numbers.rounded(forecast.values), likely_range(forecast, self.numbers, self.least)
        confidence = forecast.confidence(*self.numbers.right_for(labels))
        found = {"label": labels, "confidence": confidence, "low": low, "high": high}
        places, views = self._with_stand_ins(rows)
        if len(places):
            found = {name: np.array(values) for name, values in found.items()}
            for name, values in self._across([self.estimator(each) for each in views]).items():
                found[name][places] = values
        return found

    def _across(self, forecasts: list[Any]) -> dict[str, NDArray[Any]]:
        """For rows of which any one of the forecasts may hold."""
        labels = self.numbers.rounded(np.median([each.values for each in forecasts], axis=0))
        ranges = np.array([likely_range(each, self.numbers, self.least) for each in forecasts])
        confidence = np.mean([each.confidence(*self.numbers.right_for(labels)) for each in forecasts], axis=0)
        return {"label": labels, "confidence": confidence, "low": ranges[:, 0].min(0), "high": ranges[:, 1].max(0)}


def _across_classes(tried: list[Floats], n_named: int) -> Floats:
    """Their mean, flattened as far as they differ: a few known categories say little of how a new one behaves."""
    doubt = _MOST_DOUBT * np.ptp(tried, axis=0).max(axis=1, keepdims=True)
    even = (np.arange(tried[0].shape[1]) < n_named) / n_named
    return np.asarray((1 - doubt) * np.mean(tried, axis=0) + doubt * even)


def predictor_of(state: State, pool: Pool, encoding: Encoding) -> Predictor:
    setup, target, refusal = pool.setup, pool.target, None
    state = _with_guesses(state) if pool.guesses.voters and state.classes else state
    if not len(state.labelled):
        refusal = "There is no model yet, since no row has a label. Give some answers first."
    elif encoding.transform is None or not offers(state.fit, Predicting):
        part = setup.features if encoding.transform is None else state.classifier
        refusal = f"The {setup.name(part)} cannot handle rows outside the pool. Choose another."
    start = target.column(np.arange(len(state.classes)), state.classes), refusal, setup, state.fit
    width = state.data.shape[1] if hasattr(state.data, "shape") else None
    rest: dict[str, Any] = {
        "transform": encoding.transform,
        "cost_matrix": state.costs.matrix,
        "n_features": state.features.shape[1],
        "n_columns": width,
        "find_unseen": encoding.unseen,
    }
    if isinstance(state, NumberState) and isinstance(target, Numbers):
        return NumberPredictor(*start, state.forecaster(), **rest, numbers=target, least=least_possible(state))
    return Predictor(*start, state.estimator, **rest)


def _with_guesses(state: State) -> State:
    """New rows come without guesses, so the model must learn what the guesses taught."""
    others = np.setdiff1d(state.votes.rows, state.labelled)
    rows = np.r_[state.labelled, state.rng("guessed rows").permutation(others)[:_MOST_GUESSED_ROWS]]
    targets = np.vstack([state.targets, state.probabilities()[rows[len(state.labelled) :]]])
    return state.imagine(rows, decide(targets), targets)
