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
from suffice_plugins._numerics.kernel import Kernel


@attrs.frozen
class Skactiveml:
    """A pool strategy of scikit-activeml (extra `skactiveml`).

    One that needs a classifier gets the loop's, if that is from scikit-learn, and otherwise scikit-activeml's own
    Parzen classifier with the loop's kernel. The row that it selects gets the highest score.

    Args:
        strategy: The name of a class in `skactiveml.pool`, or in Python an instance.
        params: Passed to its `set_params`.
    """

    strategy: Any = "UncertaintySampling"
    params: Mapping[str, Any] = attrs.field(factory=dict, hash=False)
    preset: ClassVar[str] = "paper"

    @classmethod
    def adapt(cls, given: object) -> Skactiveml | None:
        return cls(given) if any(base.__name__ == "PoolQueryStrategy" for base in type(given).__mro__) else None

    def validate(self, state: State) -> None:
        require("skactiveml", "skactiveml")
        if not isinstance(state.features, np.ndarray):
            raise InputError("scikit-activeml needs dense features. For texts, use the features 'embedding'.")
        self._models(self._made(state), state)

    def scores(self, state: State, candidates: Ints) -> Floats:
        return state.cached(id(self), lambda: self._all_scores(state))[candidates]

    def _all_scores(self, state: State) -> Floats:
        strategy, labels = self._made(state), np.where(state.labels < 0, np.nan, state.labels)
        with warnings.catch_warnings(action="ignore"):
            chosen, utilities = strategy.query(
                np.array(state.features), labels, return_utilities=True, **self._models(strategy, state)
            )
        # Some strategies rule rows out with -inf, and some draw their choice at random.
        scores = np.array(utilities[0], dtype=float)
        finite = np.isfinite(scores)
        low, high = (scores[finite].min(), scores[finite].max()) if finite.any() else (0.0, 0.0)
        scores[~finite] = low - 1 - abs(low)
        scores[chosen[0]] = high + 1e-6 * max(abs(high), 1e-6)
        return scores

    def _made(self, state: State) -> Any:
        from skactiveml import pool
        from sklearn.base import clone

        if isinstance(self.strategy, str) and self.strategy not in pool.__all__:
            nearest = difflib.get_close_matches(self.strategy, pool.__all__, n=1, cutoff=0)[0]
            raise InputError(f"scikit-activeml has no pool strategy {self.strategy!r}. Did you mean {nearest!r}?")
        try:
            strategy = getattr(pool, self.strategy)() if isinstance(self.strategy, str) else clone(self.strategy)
            strategy.set_params(**self.params, missing_label=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"Bad params for the utility 'skactiveml': {error}") from error
        if strategy.random_state is None:
            strategy.set_params(random_state=int(state.rng("skactiveml").integers(2**31)))
        return strategy

    def _models(self, strategy: Any, state: State) -> dict[str, Any]:
        from skactiveml.classifier import ParzenWindowClassifier, SklearnClassifier

        parameters = inspect.signature(strategy.query).parameters.values()
        needed = {each.name for each in parameters if each.default is each.empty and each.kind is not each.VAR_KEYWORD}
        if others := needed - {"X", "y", "clf"}:
            raise InputError(
                f"{type(strategy).__name__} needs {', '.join(others)}, and suffice can give only a classifier."
            )
        if "clf" not in needed:
            return {}
        options = {"classes": np.arange(state.n_classes), "random_state": int(state.rng("clf").integers(2**31))}
        model = getattr(state.fit, "model", None)
        if model is not None and not getattr(state.fit, "raw", False):
            from sklearn.base import clone

            return {"clf": SklearnClassifier(clone(model), **options)}
        kernel = getattr(state.fit, "kernel", None) or Kernel.of(state, "mean")
        return {"clf": ParzenWindowClassifier(metric_dict={"gamma": kernel.gamma}, **options)}
