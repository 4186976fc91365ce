"""A classifier's own probabilities."""

import attrs

from suffice import Floats, InputError, State, View, normalised


@attrs.frozen
class Own:
    """The classifier's scores as they are, scaled to sum to 1."""

    def probabilities(self, view: View) -> Floats:
        return normalised(view.scores)

    def validate(self, state: State) -> None:
        if getattr(state.classifier, "outputs", None) == "scores":
            raise InputError(
                "The estimator 'own' needs probabilities, and this classifier's scores can be negative. "
                "Leave the estimator out."
            )
