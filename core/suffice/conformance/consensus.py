"""The checks that only a consensus rule must pass."""

import numpy as np

from suffice.conformance.subject import CROWD, N_ROWS, TRUTH, Subject, expect
from suffice.job.labellers import Vote


def agreeing_votes(subject: Subject) -> None:
    """Give a row the class that all its votes name, with more belief than any other."""
    job = subject.job(subject.make(), known=[], classes=[0, 1], guesses=None)
    for row in range(N_ROWS // 2):
        for member in "abc":
            job.tell(row, Vote(int(TRUTH[row]), member), CROWD.name)
    expect(np.array_equal(job.state.refitted.answers, TRUTH[: N_ROWS // 2]), "It overruled three votes that agree.")


def a_voter_who_errs(subject: Subject) -> None:
    """Give the error rates in the order of state.votes.voters, and a higher one to a voter whom the others refute."""
    job = subject.job(subject.make(), known=[], classes=[0, 1], guesses=None)
    for row in range(N_ROWS):
        for member in "abcd":
            job.tell(row, Vote(int(TRUTH[row]) ^ (member == "b" and row % 4 < 2), member), CROWD.name)
    beliefs = job.state.refitted.beliefs
    expect(beliefs and beliefs.error_rates.argmax() == 1, "A voter who is wrong half the time was not rated worst.")
