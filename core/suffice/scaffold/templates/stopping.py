"""A stopping rule for suffice."""

import attrs

import suffice


@attrs.frozen
class Example:
    """Stop when the model expects few errors among the unlabelled rows."""

    errors: float = 3.0
    min_labels: int = 10  # a model that has seen one class is sure of everything

    def check(self, state: suffice.State, chosen: suffice.Ints) -> suffice.Verdict:
        expected = (1 - state.probabilities()[state.unlabelled].max(axis=1)).sum()
        return suffice.Verdict(
            stop=expected <= self.errors and len(state.labelled) >= self.min_labels,
            reason="example",
            message=f"The model expects {expected:.1f} errors, and the goal is {self.errors:g}.",
            value=expected,
            threshold=self.errors,
        )


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, stopping={"example": Example})
