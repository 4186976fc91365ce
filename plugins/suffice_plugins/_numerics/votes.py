"""What several consensus rules share."""

import numpy as np

from suffice import Floats, Votes


def error_rates(votes: Votes, probabilities: Floats, expected: Floats | float, weight: float = 1.0) -> Floats:
    """Each voter's mean chance of being wrong. `expected` counts as `weight` more votes."""
    wrong = np.bincount(votes.who, 1 - probabilities[votes.rows, votes.answers], len(votes.voters))
    rates = (wrong + weight * expected) / (np.bincount(votes.who, minlength=len(votes.voters)) + weight)
    return np.asarray(np.clip(rates, 0, 1))


def is_guess(votes: Votes) -> np.ndarray:
    return np.asarray(np.array([voter.is_guess for voter in votes.voters], dtype=bool)[votes.who])
