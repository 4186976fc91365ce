"""The rows that a second look is most likely to mend."""

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Floats, Ints
from suffice.engine.engine import Engine
from suffice.targets.base import Label


@attrs.frozen(eq=False)
class Review:
    """The first `n_disputed` rows have votes that differ. `doubts` are the chances that their labels are wrong."""

    rows: Ints
    n_disputed: int
    suggestions: np.ndarray
    doubts: Floats
    votes: list[list[tuple[str, Label]]]  # who said what


def review_of(engine: Engine, n: int) -> Review:
    """Where a row has guesses or votes, the label in doubt is the likeliest of those, and otherwise the model's."""
    state = engine.state.refitted
    votes, probabilities, is_open = state.votes, state.probabilities(), state.settled == UNKNOWN
    is_bought = ~np.array([voter.is_guess for voter in votes.voters], dtype=bool)[votes.who]
    said, bought = np.zeros((2, *probabilities.shape), dtype=bool)
    said[votes.rows, votes.answers] = bought[votes.rows[is_bought], votes.answers[is_bought]] = True
    said = np.where(bought.any(axis=1, keepdims=True), bought, said | ~said.any(axis=1, keepdims=True))
    doubts, is_disputed = 1 - (probabilities * said).max(axis=1), is_open & (bought.sum(axis=1) > 1)
    order = np.argsort(-doubts, kind="stable")
    rows = np.r_[order[is_disputed[order]], order[(is_open & ~is_disputed)[order]][:n]]

    listed: dict[int, list[tuple[str, Label]]] = {row: [] for row in rows.tolist()}
    for place in np.flatnonzero(is_bought & np.isin(votes.rows, rows)):
        voter = votes.voters[votes.who[place]]
        listed[votes.rows[place]].append((voter.member or voter.labeller, state.classes[votes.answers[place]]))
    suggestions = engine.pool.target.column(state.decisions()[rows], state.classes)
    return Review(rows, int(is_disputed.sum()), suggestions, doubts[rows], list(listed.values()))


def confusions(engine: Engine) -> list[tuple[Label, Label, float]]:
    state, outcome = engine.state.refitted, engine.outcome()
    n_named, rows = len(state.classes), state.unsettled
    if n_named < 2:
        return []
    expected = np.zeros((state.n_classes, state.n_classes))
    np.add.at(expected, outcome.codes[rows], state.probabilities()[rows])
    np.fill_diagonal(expected, 0)
    expected *= outcome.estimated_errors / max(expected.sum(), 1e-12)  # an audit's bound may have cut the estimate
    pairs = ((true, given) for true in range(n_named) for given in range(n_named) if true != given)
    found = [(state.classes[true], state.classes[given], float(expected[given, true])) for true, given in pairs]
    return sorted(found, key=lambda each: -each[2])
