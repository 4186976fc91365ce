"""What each kind of component must provide.

Components are frozen, hashable objects that hold settings only. Whatever changes belongs to the loop
and is reached through `State`. Any component may also have `validate(state)`, which is called before
the first question and raises `InputError` if the component cannot serve this pool.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from suffice.engine.arrays import Floats, Ints, Matrix
    from suffice.engine.state import State
    from suffice.engine.values import Encoding, Verdict

Form = Literal["decisions", "probabilities", "scores"]


class View(Protocol):
    """A classifier's outputs, for the present or for a block of futures."""

    @property
    def scores(self) -> Floats:
        """Shape `(..., rows, classes)`. Higher means more likely."""


class Fit(View, Protocol):
    """A classifier fitted to one state. Its `scores` have shape `(state.n_rows, state.n_classes)`.

    Optional members:

    - `predict(features, data) -> View`: the outputs for rows outside the pool.
    - `what_if(rows) -> Sequence[View]`: for each class, the block of futures in which one of `rows` gets
      that class. Without it a look-ahead refits.
    - `extended(state) -> Fit`: the fit for a state that adds answers to this one, in place of refitting.
    - `variance`: one number a row, for estimators and utilities that need it.
    """


class Classifier(Protocol):
    """Learns from the answers.

    Optional members:

    - `estimator`: the `ProbabilityEstimator` that suits its scores. Without it, scores are probabilities.
    - `outputs`: `"probabilities"` (the default), `"frequencies"` or `"scores"` (which may be negative).
    """

    def fit(self, state: State) -> Fit:
        """Fit to `state.labelled` and `state.answers`, which may be empty or lack some classes."""


class ProbabilityEstimator(Protocol):
    """Turns a classifier's outputs into class probabilities."""

    def probabilities(self, view: View) -> Floats:
        """The same shape as `view.scores`, summing to 1 along the last axis."""


class Utility(Protocol):
    """Says which rows are worth asking about.

    Optional members:

    - `unit`: a `Unit`. The cost rule can use a utility that has one.
    - `parts(state, candidates) -> Mapping[str, Floats]`: the terms of its score, for utility maps.
    - `preset`: the preset to start from when a config names this utility but no preset or classifier.
    """

    def scores(self, state: State, candidates: Ints) -> Floats:
        """One finite number for each candidate. Higher is better."""


class StoppingCriterion(Protocol):
    """Says when to stop asking.

    Optional members:

    - `needs_costs`: true if the rule is off unless the user gave costs.
    - `monotone`: true if it never stops sooner when errors cost more, which saves work in experiments.
    - `remaining(state) -> int`: how many more questions it allows, so that a batch does not overshoot.
    """

    def check(self, state: State, chosen: Ints) -> Verdict:
        """Advise on asking about `chosen[0]`. The rest of `chosen` would follow before the model refits."""


class Loss(Protocol):
    """Prices a prediction against a reference."""

    @property
    def compares(self) -> Form:
        """The form of the prediction: one-hot `"decisions"`, `"probabilities"` or raw `"scores"`."""

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        """One loss a row, from two arrays that broadcast to `(..., rows, classes)`."""


class Features(Protocol):
    """Turns the user's data into numbers."""

    def encode(self, data: Any) -> Matrix | Encoding:
        """Encode a DataFrame, a 2-D array, a sparse matrix or a list of texts."""
