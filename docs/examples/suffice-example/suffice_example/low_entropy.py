"""A stopping rule."""

import attrs

import suffice
from suffice_example.log_loss import entropy


@attrs.frozen
class LowEntropy:
    """Stop when the unlabelled rows have little entropy left, on average."""

    bits: float = 0.5
    min_labels: int = 20  # a model that has missed a class can be sure and wrong

    def check(self, state: suffice.State, chosen: suffice.Ints) -> suffice.Verdict:
        mean = entropy(state.probabilities()[state.unlabelled]).mean()
        message = f"The unlabelled rows have {mean:.2f} bits, and the goal is {self.bits:g}."
        stop = mean < self.bits and len(state.labelled) >= self.min_labels
        return suffice.Verdict(stop, "low_entropy", message, mean, self.bits)
