"""Expected log-loss reduction."""

import attrs
import numpy as np

import suffice


@attrs.frozen
class LogLossReduction:
    """The expected fall in entropy, summed over the unlabelled rows (Roy and McCallum, 2001)."""

    preset = "paper"  # its classifier has a quick look-ahead

    def scores(self, state: suffice.State, candidates: suffice.Ints) -> suffice.Floats:
        def total_entropy(view: suffice.View) -> suffice.Floats:
            return entropy(state.estimator.probabilities(view))[..., state.unlabelled].sum(axis=-1)

        after = suffice.look_ahead(state, candidates, lambda future: total_entropy(future.view))
        return total_entropy(state.fit) - after


def entropy(p: suffice.Floats) -> suffice.Floats:
    return -(p * np.log2(np.maximum(p, 1e-12))).sum(axis=-1)
