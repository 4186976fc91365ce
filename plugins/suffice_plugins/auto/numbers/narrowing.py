"""The errors that a measured value saves."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, NumberState, Unit
from suffice.fits import WithLearnableShare, offers
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.utilities import error_weights
from suffice_plugins._settings import number

_SAMPLE = 3_000
_STEP = 0.2  # the share by which the spreads are narrowed, to see what that saves
_USUAL_SHARE = 0.4  # for a model that does not say what is noise
_LEAST_SHARE = 0.1  # some of what a model takes for noise is detail that it has not learned yet


@attrs.frozen
class Narrowing:
    """The chance that a value corrects its own row, plus what it saves by narrowing the forecasts of all the others.

    Args:
        teaches: A factor on the row's own chance, for its neighbours.
        learning: What is not noise in the spreads is taken to fall as the number of values to the power of minus this.
    """

    teaches: float = attrs.field(default=1.0, validator=number(above=True))
    learning: float = attrs.field(default=0.8, validator=number())
    unit: ClassVar[Unit] = Unit.ERRORS_SAVED
    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def scores(self, state: NumberState, candidates: Ints) -> Floats:
        own = self.teaches * state.risks()[candidates] * error_weights(state)[candidates]
        return own + state.cached(id(self), lambda: self._of_the_others(state))

    def _of_the_others(self, state: NumberState) -> float:
        rows = state.unlabelled[evenly(len(state.unlabelled), _SAMPLE)]
        now = state.forecast().at(rows)
        narrower = attrs.evolve(now, spreads=now.spreads * (1 - _STEP))
        allowed = state.tolerance(now.values)
        # Answers teach the model where the zeros are, but not which of the other guesses are astray.
        if now.astray is not None and not any(voter.is_guess for voter in state.votes.voters):
            narrower = attrs.evolve(narrower, astray=now.astray * (1 - _STEP))
        before, after = (each.chance_between(now.values - allowed, now.values + allowed) for each in (now, narrower))
        saved = float(np.mean((after - before) * error_weights(state)[rows])) * len(state.unlabelled) / _STEP
        share = fit.learnable_share if offers(fit := state.fit, WithLearnableShare) else _USUAL_SHARE
        return saved * self.learning * max(share, _LEAST_SHARE) / max(1, len(state.labelled))
