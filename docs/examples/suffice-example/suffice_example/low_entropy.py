"""A stopping rule."""

import attrs

import suffice
from suffice_example.log_loss import entropy


@attrs.frozen
class LowEntropy:
    """Stop when no unlabelled row is uncertain any more."""

    bits: float = 0.8

    def check(self, state: suffice.State, chosen: suffice.Ints) -> suffice.Verdict:
        highest = entropy(state.probabilities()[state.unlabelled]).max()
        message = f"The most uncertain row has {highest:.2f} bits, and the goal is {self.bits:g}."
        return suffice.Verdict(highest < self.bits, "low_entropy", message, highest, self.bits)
