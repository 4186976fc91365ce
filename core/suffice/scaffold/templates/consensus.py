"""A consensus rule for suffice."""

import attrs
import numpy as np

import suffice


@attrs.frozen
class Example:
    """Weigh each voter by how often the others agree with it."""

    steps: int = 3

    def combine(self, state: suffice.State) -> suffice.Beliefs:
        votes = state.votes
        n_voters = len(state.votes.voters)
        settled = np.flatnonzero(state.settled >= 0)
        error_rates = np.full(n_voters, 0.1)
        for _ in range(self.steps):
            odds = np.ones((state.n_rows, state.n_classes))
            weights = (1 - error_rates) / error_rates * (state.n_classes - 1)
            np.multiply.at(odds, (votes.rows, votes.answers), weights[votes.who])
            odds[settled] = np.eye(state.n_classes)[state.settled[settled]]
            probabilities = suffice.normalised(odds)
            wrong = np.bincount(votes.who, 1 - probabilities[votes.rows, votes.answers], n_voters)
            error_rates = (wrong + 1) / (np.bincount(votes.who, minlength=n_voters) + 10)
        return suffice.Beliefs(probabilities, error_rates)


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, consensus={"example": Example})
