"""The components and settings that one loop runs with."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

import attrs
import numpy as np

from suffice.engine.arrays import Floats
from suffice.engine.errors import PluginError, SufficeError
from suffice.engine.protocols import Classifier, Features, ProbabilityEstimator, StoppingCriterion, Utility

_Value = TypeVar("_Value")


@attrs.frozen
class Schedule:
    """When the model refits: after `max(every, share × labels)` more answers, and when a class is new."""

    every: int = 1
    share: float = 0.0

    def next_refit(self, n_labels: int) -> int:
        return n_labels + max(self.every, int(self.share * n_labels))


@attrs.frozen(eq=False)
class Setup:
    features: Features
    classifier: Classifier
    utility: Utility
    stop: tuple[StoppingCriterion, ...] = ()
    estimator: ProbabilityEstimator | None = None
    copies: Literal["separate", "share"] = "separate"
    refit: Schedule = Schedule()
    candidates: int | None = None
    names: Mapping[type, str] = attrs.field(factory=dict)

    def name(self, component: object) -> str:
        kind = type(component)
        return self.names.get(kind, f"component {kind.__module__}.{kind.__qualname__}")

    def call(self, component: object, method: Callable[..., _Value], *arguments: Any) -> _Value:
        """Call a component, so that a failure names it."""
        try:
            return method(*arguments)
        except (SufficeError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self.fault(component, f"raised {type(error).__name__}{_place(component, error)}: {error}") from error

    def checked(self, component: object, returned: object, shape: tuple[int, ...]) -> Floats:
        """What a component returned, as finite numbers of the right shape."""
        try:
            array = np.asarray(returned, dtype=np.float64)
        except (TypeError, ValueError):
            raise self.fault(component, f"returned a {type(returned).__name__}, not numbers") from None
        if array.shape != shape:
            raise self.fault(component, f"returned shape {array.shape} where {shape} is needed")
        if not np.isfinite(array).all():
            raise self.fault(component, "returned NaN or infinite values")
        return array

    def fault(self, component: object, what: str) -> PluginError:
        return PluginError(f"The {self.name(component)} {what.rstrip('.')}. Fix it, or choose another.")


def _place(component: object, error: BaseException) -> str:
    """The last line of the component's own package on the way to the error."""
    package, place = type(component).__module__.partition(".")[0], ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").partition(".")[0] == package:
            place = f" at {frame.f_code.co_filename}:{line}"
    return place
