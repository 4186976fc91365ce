"""scikit-activeml's pool strategies as utilities."""

from __future__ import annotations

import difflib
import inspect
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, State
from suffice_plugins._extras import require
from suffice_plugins.utilities._skactiveml_models import MAKERS

_DEFAULT = "UncertaintySampling"
# The parameter in which a wrapper holds the strategy that it wraps.
_WRAPPED = "query_strategy"


@attrs.frozen
class Skactiveml:
    """A pool strategy of scikit-activeml (extra `skactiveml`).

    One that needs a classifier gets the loop's, if that is from scikit-learn, and otherwise scikit-activeml's own
    Parzen classifier with the loop's kernel. A committee is ten of these, fitted to bootstrap samples. The row that
    it selects gets the highest score. A batch is the strategy's own, unless the prices differ by row.

    Args:
        strategy: The name of a class in `skactiveml.pool`, or in Python an instance.
        params: Passed to its `set_params`. A wrapper's `query_strategy` may be a name too.
    """

    strategy: Any = _DEFAULT
    params: Mapping[str, Any] = attrs.field(factory=dict, hash=False)
    preset: ClassVar[str] = "paper"

    @classmethod
    def adapt(cls, given: object) -> Skactiveml | None:
        return cls(given) if any(base.__name__ == "PoolQueryStrategy" for base in type(given).__mro__) else None

    def validate(self, state: State) -> None:
        require("skactiveml", "skactiveml")
        if not isinstance(state.features, np.ndarray):
            raise InputError("scikit-activeml needs dense features. For texts, use the features 'embedding'.")
        with warnings.catch_warnings(action="ignore"):
            _models(self._made(state), state)

    def scores(self, state: State, candidates: Ints) -> Floats:
        return state.cached(id(self), lambda: self._all_scores(state))[candidates]

    def select(self, state: State, candidates: Ints, n: int) -> list[int]:
        costs = state.costs
        scores = self.scores(state, candidates)
        if costs.label_weights is not None or costs.error_weights is not None:  # its own batch knows no prices
            worth = (scores - min(scores.min(), 0)) * (
                1 if costs.error_weights is None else costs.error_weights[candidates]
            )
            return state.best(
                candidates, worth / (1 if costs.label_weights is None else costs.label_weights[candidates]), n
            )
        ranked = state.best(candidates, scores, n)
        if n == 1:
            return ranked
        some = {} if len(candidates) == len(state.unlabelled) else {"candidates": np.array(candidates)}
        try:
            batch = self._query(state, batch_size=n, **some)[0].tolist()
        except Exception as error:  # some strategies know no batches, or none so large
            state.note(f"The strategy chose no batch of its own ({error}), so its best rows were taken.")
            batch = []
        allowed = set(candidates.tolist())
        return [row for row in dict.fromkeys([*batch, *ranked]) if row in allowed][:n]

    def _query(self, state: State, **options: Any) -> Any:
        strategy = self._made(state)
        labels = np.where(state.labels < 0, np.nan, state.labels)
        with warnings.catch_warnings(action="ignore"):
            return strategy.query(
                np.array(state.features), labels, return_utilities=True, **options, **_models(strategy, state)
            )

    def _all_scores(self, state: State) -> Floats:
        try:
            chosen, utilities = self._query(state)
        except UnboundLocalError:
            if type(_layers(self._made(state))[-1]).__name__ != "TypiClust":
                raise
            return np.zeros(state.n_rows)  # it finds no cluster without a label once only copies are left
        # Some strategies rule rows out with -inf, and some draw their choice at random.
        scores = np.array(utilities[0], dtype=float)
        finite = np.isfinite(scores)
        low, high = (scores[finite].min(), scores[finite].max()) if finite.any() else (0.0, 0.0)
        scores[~finite] = low - 1 - abs(low)
        scores[chosen[0]] = high + 1e-6 * max(abs(high), 1e-6)
        return scores

    def _made(self, state: State) -> Any:
        from joblib import effective_n_jobs  # type: ignore[import-untyped, unused-ignore]

        try:
            strategy = _instance(self.strategy, state)
            params = dict(self.params)
            if hasattr(strategy, _WRAPPED):
                inner = params.pop(_WRAPPED, strategy.query_strategy) or _DEFAULT
                strategy.set_params(query_strategy=_instance(inner, state))
            strategy.set_params(**params)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"Bad params for the utility 'skactiveml': {error}") from error
        for each in _layers(strategy):
            each.set_params(missing_label=np.nan)
            if "classes" in each.get_params(deep=False):  # it sees class codes, never the user's values
                each.set_params(classes=np.arange(state.n_classes))
            if type(each).__name__ == "ParallelUtilityEstimationWrapper":  # it fails if a process gets no row
                each.set_params(n_jobs=max(1, min(effective_n_jobs(each.n_jobs), len(state.unlabelled))))
            if each.random_state is None:
                each.set_params(random_state=int(state.rng("skactiveml").integers(2**31)))
        return strategy


def _instance(given: Any, state: State) -> Any:
    from skactiveml import base, pool
    from sklearn.base import clone

    if not isinstance(given, str):
        return clone(given)
    named = {name: getattr(pool, name) for name in pool.__all__}
    classes = {name: each for name, each in named.items() if inspect.isclass(each)}
    if given not in classes or not issubclass(classes[given], base.PoolQueryStrategy):
        nearest = difflib.get_close_matches(given, classes, n=1, cutoff=0)[0]
        raise InputError(f"scikit-activeml has no pool strategy {given!r}. Did you mean {nearest!r}?")
    if given == "ExpectedErrorReduction":
        raise InputError(f"{given} is only a base class. Choose MonteCarloEER or ValueOfInformationEER.")
    takes_classes = "classes" in inspect.signature(classes[given]).parameters
    return classes[given](**{"classes": np.arange(state.n_classes)} if takes_classes else {})


def _layers(strategy: Any) -> list[Any]:
    """The wrappers, if any, and last the strategy that does the work."""
    inner = getattr(strategy, _WRAPPED, None)
    return [strategy, *([] if inner is None else _layers(inner))]


def _models(strategy: Any, state: State) -> dict[str, Any]:
    """What its `query` needs beside the rows and the labels."""
    strategy = _layers(strategy)[-1]
    name = type(strategy).__name__
    n_classes = state.n_classes
    parameters = inspect.signature(strategy.query).parameters.values()
    needed = {each.name for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD}
    needed -= {"X", "y"}
    if "reg" in needed:
        raise InputError(f"{name} needs a regressor, and these labels are classes. Choose a strategy for classes.")
    if others := needed - MAKERS.keys():
        raise InputError(f"{name} needs {', '.join(sorted(others))}, which suffice cannot give. Choose another.")
    if name == "EpistemicUncertaintySampling":
        if len(state.classes) > 2:
            raise InputError(f"{name} is defined for two classes, and there are {len(state.classes)}. Choose another.")
        n_classes = 2  # without the code for a class not yet seen
    return {key: value for each in needed for key, value in MAKERS[each](state, n_classes, strategy).items()}
