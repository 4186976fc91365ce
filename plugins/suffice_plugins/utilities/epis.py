"""Epistemic uncertainty."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, State

_HALVINGS = 36


@attrs.frozen
class Epis:
    """The uncertainty that more labels could remove (Nguyen et al., 2019). Two classes, on `parzen`."""

    preset: ClassVar[str] = "paper"

    def scores(self, state: State, candidates: Ints) -> Floats:
        self.validate(state)  # a third class may have appeared since the start
        frequencies = state.fit.scores[candidates]
        # The class with less evidence is the less plausible, so it alone sets the minimum.
        return _plausibility(frequencies[:, :2].min(axis=1), frequencies[:, :2].max(axis=1))

    def validate(self, state: State) -> None:
        if getattr(state.classifier, "outputs", None) != "frequencies":
            raise InputError("The utility 'epis' needs kernel frequencies. Use it with the classifier 'parzen'.")
        if len(state.classes) > 2:
            raise InputError(
                f"The utility 'epis' is defined for two classes, and there are {len(state.classes)}. "
                "Choose another, such as 'xpal_tr'."
            )


def _plausibility(few: Floats, many: Floats) -> Floats:
    """sup over θ of min(R(θ), 2θ − 1), where R(θ) is θ^few · (1 − θ)^many scaled to a maximum of 1.

    Above θ = ½, R falls and 2θ − 1 rises, so the supremum is where they cross.
    """
    total = np.maximum(few + many, 1e-300)
    peak = sum(count * np.log(np.maximum(count / total, 1e-300)) for count in (few, many))
    theta = np.full(len(few), 0.75)
    for halving in range(_HALVINGS):
        above = few * np.log(theta) + many * np.log1p(-theta) - peak > np.log(2 * theta - 1)
        theta += np.where(above, 0.125, -0.125) / 2**halving
    return np.where(many > 0, 2 * theta - 1, 1.0)
