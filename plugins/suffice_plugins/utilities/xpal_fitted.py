"""Transductive gain with a prior that is fitted to the answers."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, State, Unit
from suffice_plugins.estimators.dirichlet import Dirichlet
from suffice_plugins.utilities.xpal_tr import XpalTr

_PRIORS = 10.0 ** np.arange(-12, 0.1, 0.5)
_PAPERS, _DOUBT = -3.0, 1.5  # before any answer, the prior's power of ten is the paper's, give or take this


@attrs.frozen
class XpalFitted:
    """`xpal_tr` with the Dirichlet prior under which each answer is likeliest, given all the others."""

    unit: ClassVar[Unit] = Unit.ERRORS_SAVED
    preset: ClassVar[str] = "paper"

    def scores(self, state: State, candidates: Ints) -> Floats:
        return XpalTr(estimator=Dirichlet(fitted_prior(state))).scores(state, candidates)

    def validate(self, state: State) -> None:
        if getattr(state.classifier, "outputs", None) != "frequencies":
            raise InputError("The utility 'xpal_fitted' needs kernel frequencies. Use it with the classifier 'parzen'.")


def fitted_prior(state: State) -> float:
    # An answer adds 1 to its own class on its own row, which is taken off again.
    others = np.maximum(state.fit.scores[state.labelled] - np.eye(state.n_classes)[state.answers], 0)
    own, totals = others[np.arange(len(others)), state.answers], others.sum(axis=1)
    chances = (own + _PRIORS[:, None]) / (totals + state.n_classes * _PRIORS[:, None])
    return float(_PRIORS[(np.log(chances).sum(axis=1) - ((np.log10(_PRIORS) - _PAPERS) / _DOUBT) ** 2 / 2).argmax()])
