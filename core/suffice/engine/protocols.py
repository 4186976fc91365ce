"""What each kind of component must provide.

Components are frozen, hashable objects that hold settings only. Whatever changes belongs to the loop
and is reached through `State`. Any component may also have `validate(state)`, which is called before
the first question and raises `InputError` if the component cannot serve this pool.

A component serves classes, unless its class attribute `targets` says `("numbers",)` or `("classes", "numbers")`.
For numbers it gets a `NumberState`. Features and oracles need not say.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from suffice.base.arrays import Floats, Ints, Matrix
    from suffice.engine.asking import Meter, Question
    from suffice.engine.audit import AuditStatus
    from suffice.engine.state import State
    from suffice.engine.values import Encoding, Verdict
    from suffice.engine.votes import Beliefs

Form = Literal["decisions", "probabilities", "scores"]


class View(Protocol):
    """A classifier's outputs, for the present or for a block of futures."""

    @property
    def scores(self) -> Floats:
        """Shape `(..., rows, classes)`. Higher means more likely."""


class Fit(View, Protocol):
    """A classifier fitted to one state. Its `scores` have shape `(state.n_rows, state.n_classes)`.

    It may offer more: each optional member is a protocol in `suffice.fits`.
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
    """Turns a classifier's outputs into class probabilities.

    Optional members:

    - `symmetric_prior`: the number that it adds to every frequency, if that is all it does. Compiled loops then apply.
    - `refined(state, probabilities) -> Floats`: lets the answers on a row's copies speak for it. The config key
      `copies` names such an estimator.
    - `error_factors(state, factors) -> Floats`: adds the doubt about copies to the model's `error_factors`.
    - `forecaster(state) -> Callable[[View], Forecast]`: needed for numbers, in place of `probabilities`.
    """

    def probabilities(self, view: View) -> Floats:
        """The same shape as `view.scores`, summing to 1 along the last axis."""


class Utility(Protocol):
    """Says which rows are worth asking about.

    Optional members:

    - `unit`: a `Unit`. The cost rule can use a utility that has one.
    - `select(state, candidates, n) -> list[int]`: chooses a batch of `n` different candidates itself, best first, with
      the user's prices in mind. Without it the loop takes the highest scores for the price.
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
    """Prices a prediction against a reference.

    Optional member: `decided_by(matrix) -> bool`, true if the decisions under that cost matrix, or under zero-one loss
    for None, minimise it. Compiled loops then apply.
    """

    @property
    def compares(self) -> Form:
        """The form of the prediction: one-hot `"decisions"`, `"probabilities"` or raw `"scores"`."""

    def __call__(self, reference: Floats, prediction: Floats) -> Floats:
        """One loss a row, from two arrays that broadcast to `(..., rows, classes)`."""


class Features(Protocol):
    """Turns the user's data into numbers."""

    def encode(self, data: Any) -> Matrix | Encoding:
        """Encode a DataFrame, a 2-D array, a sparse matrix or a list of texts."""


class AuditPolicy(Protocol):
    """Times the audits that `max_error_rate` calls for. It decides only how many questions a bound takes.

    Optional member: `plan(state, audit) -> AuditPlan`, for the audit that is due. Without it all rows are drawn alike.
    """

    def is_due(self, state: State, audit: AuditStatus) -> bool:
        """Whether to freeze the labels and audit them now."""

    def is_hopeless(self, state: State, audit: AuditStatus) -> bool:
        """Whether to give up the running audit and label on."""


class Consensus(Protocol):
    """Weighs votes and guesses. A job that has neither never calls it.

    Optional member: `refined(state, beliefs, opinion) -> Beliefs`, with what `combine` returned and the probabilities
    of the classifier that learned from it. Without it, a row with votes or guesses keeps its belief, and any other row
    gets the classifier's. For numbers, the beliefs have a `forecast`, and the opinion is one too.
    """

    def combine(self, state: State) -> Beliefs:
        """From `state.votes`, and the trusted labels in `state.settled`.

        The state's `answers`, `labels`, `targets` and `fit` follow from the result, so it cannot read them. For the
        model's opinion, fit it with `state.imagine` on rows other than those that it is to judge.
        """


class Oracle(Protocol):
    """Answers rows by itself, as a language model does.

    Optional members:

    - `workers`: how many threads may call `answer` at a time. Without it, one does.
    - `identity`: the name of its guesses in a job. Without it, any change of a setting makes another labeller.
    - `preview(question) -> str`: what it would send, for `--dry-run`.
    """

    def answer(self, question: Question, meter: Meter) -> Any:
        """One of the classes, a `Vote`, or None for no answer.

        Raise `TryLater` to leave this row for another run, and `InputError` to end the run.
        """
