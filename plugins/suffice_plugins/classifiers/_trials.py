"""What a stack's members predicted for rows that they had not seen."""

import numpy as np

from suffice import Classifier, Floats, Ints, State
from suffice_plugins.classifiers._panel import Panel

_FOLDS = 4  # for the labels that the user brought, which came in no order
_ABSENT = -50.0  # the log-score of a class that was not known yet


def trials(state: State, members: tuple[Classifier, ...]) -> tuple[Floats, Ints]:
    """The members' log-scores, of shape (trials, classes, members), and the answers that followed."""

    def tried(before: State, rows: Ints, answers: Ints) -> Floats:
        """Log-scores, with the answers in front as one more class."""
        if len(np.unique(before.answers)) < 2:  # a model of one class is no test of anything
            return np.empty((0, before.n_classes + 1, len(members)))
        is_fair = np.isin(answers, before.answers)  # nor could any member foresee a class that it had not met
        return np.insert(Panel.of(before, members).at(rows), 0, answers[:, None], axis=1)[is_fair]

    def cross_validated() -> Floats:
        rows, answers = start.labelled, start.answers
        fold = start.rng("folds").permutation(len(rows)) % _FOLDS
        parts = (fold == number for number in range(_FOLDS))
        return np.concatenate(
            [tried(start.imagine(rows[~out], answers[~out]), rows[out], answers[out]) for out in parts]
        )

    key, start = f"stack {members!r}", state.start
    blocks = state.foreseen(key, tried)
    if len(start.labelled) >= 2 * _FOLDS:
        blocks.insert(0, start.kept(f"{key} folds", cross_validated))
    scores = np.full((sum(map(len, blocks)), state.n_classes, len(members)), _ABSENT)
    answers, place = np.empty(len(scores), dtype=np.intp), 0
    for block in blocks:  # early blocks may know fewer classes
        scores[place : place + len(block), : block.shape[1] - 1] = block[:, 1:]
        answers[place : place + len(block)] = block[:, 0, 0]
        place += len(block)
    return scores, answers
