"""Has the target look for mistyped labels, as they are given and again later."""

import attrs
import numpy as np

from suffice.base.labels import Label
from suffice.engine.events import Answer
from suffice.engine.target import Slip, SlipFinder, Target
from suffice.job.journal import Journal

_FEWEST_VALUES = 3
_GROWTH = 1.1  # of the answers, before a typed value is judged by fresh ranges


@attrs.frozen(eq=False)
class _Look:
    event_id: int
    n_values: int
    basis: tuple[int, Target]  # which features, and what counts as wrong
    finder: SlipFinder


class Slips:
    """It never uses the job's model, so any thread may ask."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._look: _Look | None = None

    def of(self, row: int, value: Label) -> Slip | None:
        """For a value that is being given."""
        return self._judged([Answer(row, value)], may_lag=True).get(row)

    def among_answers(self) -> dict[int, Slip]:
        """By row. Values that someone has confirmed or overruled are left out."""
        with self._journal.reading():
            if not self._journal.assembly.target.may_slip:
                return {}
            answers = [step for step in self._journal.in_force.values() if isinstance(step, Answer)]
            settled = dict(self._journal.history.labels)
        confirmed = {(each.row, each.label) for each in answers if each.is_confirmed}
        latest = {(each.row, each.labeller, each.turn): each for each in answers}.values()
        standing = [each for each in latest if settled.get(each.row, each.label) == each.label]
        return self._judged([each for each in standing if (each.row, each.label) not in confirmed], may_lag=False)

    def _judged(self, answers: list[Answer], may_lag: bool) -> dict[int, Slip]:
        if not answers or (look := self._present_look(may_lag)) is None:
            return {}
        answers = sorted(answers, key=lambda each: each.row)
        slips = look.finder(np.array([each.row for each in answers]), [each.label for each in answers])
        return {
            each.row: attrs.evolve(slip, by=each.labeller) for each, slip in zip(answers, slips, strict=True) if slip
        }

    def _present_look(self, may_lag: bool) -> _Look | None:
        journal = self._journal
        look = self._look
        with journal.reading():
            pool = journal.assembly.pool
            event_id = journal.last_id
            if not (target := journal.assembly.target).may_slip:
                return None
            n_values = len(journal.history.brought) + journal.history.questions
            basis = id(pool.features), target
            holds = look is not None and look.basis == basis and journal.last_upset <= look.event_id
            if look and holds and n_values <= (_GROWTH if may_lag else 1) * look.n_values:
                return look
            said = {step.row: step.label for step in journal.in_force.values() if isinstance(step, Answer)}
            given = {**journal.history.brought, **said, **journal.history.labels}
        if len(given) < _FEWEST_VALUES:
            return None
        finder = target.slip_finder(pool.features, np.array(list(given)), list(given.values()))
        self._look = look = _Look(event_id, n_values, basis, finder)
        return look
