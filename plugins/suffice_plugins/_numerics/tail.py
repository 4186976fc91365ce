"""Carries a model's doubts over from the rows that were asked about to the rows that were not.

A stack is calibrated on hard rows. On the many easy ones it goes wrong in two ways: its small doubts add up
to far too many errors, and it misses the errors that hide among rows it is sure of. The constants were fitted
to replays of real and synthetic pools; docs/results.md has the check on pools that played no part in that.
"""

from __future__ import annotations

import attrs
import numpy as np

from suffice import Floats, Ints

# Doubts above this are of the kind that was tested, and stay as they are.
_TESTED = 0.27
# Below it, the log-odds of an error fall faster by this much: with two classes, and more with many.
_STEEPER = (1.15, 4.5)
# Hidden errors for each recent correction: with two classes, and the fall of its logarithm with many.
_HIDDEN = (0.38, 1.0)
_FEWEST_OF_OTHER_CLASSES = 5


@attrs.frozen
class Tail:
    steeper: float = 0.0
    hidden: float = 0.0  # the share of its own doubt that each easy row gets back
    as_tested: float = 1.0  # how far the tests were on rows like the rest, and so need no carrying over
    least: float = 0.0

    @staticmethod
    def fitted(doubts: Floats, test_doubts: Floats, test_errors: int, answers: Ints) -> Tail:
        """From the unlabelled rows' chances of being wrong, and the same and the errors on the recent tests."""
        n_labels, n_seen = len(answers), len(np.unique(answers))
        if n_seen < 2 or not len(doubts) or not len(test_doubts):
            return Tail(least=least_doubt(answers) if n_labels else 0.0)
        many = 1 - 2 / n_seen
        # Corrections thin out about as 1 / rank, so those to come are the recent ones times a logarithm.
        to_come = _HIDDEN[0] * np.exp(-_HIDDEN[1] * many) * (test_errors + 0.5) * np.log1p(len(doubts) / n_labels)
        as_tested = min(1.0, doubts.mean() / max(test_doubts.mean(), 1e-12)) ** 2
        return Tail(
            _STEEPER[0] + _STEEPER[1] * many, to_come / max(_easy(doubts).sum(), 1e-9), as_tested, least_doubt(answers)
        )

    def applied(self, probabilities: Floats) -> Floats:
        """The same decisions with other doubts, as log-probabilities."""
        rows, best = np.arange(len(probabilities)), probabilities.argmax(axis=1)
        others = np.maximum(probabilities, 1e-30)
        others[rows, best] = 0
        doubts = np.minimum(others.sum(axis=1), 1 - 1e-9)
        odds = doubts / (1 - doubts)
        odds *= np.minimum(1, odds / (_TESTED / (1 - _TESTED))) ** self.steeper
        carried = np.minimum(odds / (1 + odds) + self.hidden * _easy(doubts), np.maximum(doubts, _TESTED))
        wrong = np.maximum(self.as_tested * doubts + (1 - self.as_tested) * carried, self.least)
        others *= (wrong / doubts)[:, None]
        others[rows, best] = 1 - wrong
        return np.asarray(np.log(np.maximum(others, 1e-300)))


def least_doubt(answers: Ints) -> float:
    """A model that has hardly met a second class has no real doubts, so Laplace's rule of succession stands in."""
    outside_largest = len(answers) - np.bincount(answers, minlength=1).max()
    return 1 / (len(answers) + 2) if outside_largest < _FEWEST_OF_OTHER_CLASSES else 0.0


def _easy(doubts: Floats) -> Floats:
    return np.asarray(doubts * (1 - doubts) * (doubts < _TESTED))
