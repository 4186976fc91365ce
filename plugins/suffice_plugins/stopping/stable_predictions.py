"""A stability-based rule."""

import itertools

import attrs
import numpy as np

from suffice import Floats, Ints, State, Verdict
from suffice_plugins._settings import count, number


@attrs.frozen
class StablePredictions:
    """Stop when successive models agree on the unlabelled rows (Bloodgood and Vijay-Shanker, 2009).

    Args:
        agreement: The mean of Cohen's kappa that counts as stable.
        window: Over how many refits.
    """

    agreement: float = attrs.field(default=0.99, validator=number(0, 1))
    window: int = attrs.field(default=3, validator=count())

    def check(self, state: State, chosen: Ints) -> Verdict:
        pairs = list(itertools.pairwise(state.rounds[-self.window - 1 :]))
        kappa = float(np.mean([_kappa(state, *pair) for pair in pairs] or [0.0]))
        stop = len(pairs) == self.window and kappa >= self.agreement
        figures = f"the last {len(pairs) + 1} models agree with a kappa of {kappa:.3f}"
        return Verdict(
            stop, "stable_predictions", f"{'You can stop' if stop else 'Go on'}: {figures}.", kappa, self.agreement
        )


def _kappa(state: State, before: int, after: int) -> float:
    later = state.earlier(after)

    def compute() -> Floats:
        rows = later.unlabelled
        old = state.earlier(before).decisions()[rows]
        new = later.decisions()[rows]
        shares = [np.bincount(each, minlength=later.n_classes) / len(rows) for each in (old, new)]
        by_chance = shares[0] @ shares[1]
        # Two models that know only one class agree by chance alone.
        return np.array([((old == new).mean() - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0])

    return float(later.kept("kappa", compute)[0])
