"""Finds the numbers whose decimal point may have slipped, as they are typed and again later."""

import attrs
import numpy as np

from suffice.api.journal import Journal
from suffice.api.own_ranges import OwnRanges
from suffice.base.arrays import Floats, Ints
from suffice.engine.events import Answer
from suffice.engine.forecast import Forecast
from suffice.targets.base import Label, Target
from suffice.targets.numbers import Numbers

_FEWEST_VALUES, _FEWEST_FOR_WILD = 3, 5
_PLACES = np.array([-1, 1, -2, 2, -3, 3])  # by which a point may slip
_ODDS = 10.0  # how much likelier the value must be with its point moved
_LIKELY, _POSSIBLE = 0.9, 0.995  # ranges of a row
_WILD = 2.0  # times the span of the usual values, beyond either end of it
_GROWTH = 1.1  # of the answers, before a typed value is judged by fresh ranges


@attrs.frozen
class Slip:
    """`meant` is the value with its point moved. It is None where that would not help."""

    value: float
    meant: float | None
    by: str = ""

    def in_words(self, target: Target) -> str:
        """Without the range, which would steer the answers to an audit."""
        doubt = f"{target.show(self.value)} lies far outside what is likely for this row."
        if self.meant is None:
            return doubt
        return f"{doubt} If the decimal point has slipped, it may be {target.show(self.meant)}."


@attrs.frozen(eq=False)
class _Look:
    event_id: int
    n_values: int
    basis: tuple[int, Numbers]  # which features, and which tolerance
    ranges: OwnRanges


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
            if not isinstance(self._journal.assembly.pool.target, Numbers):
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
        rows = np.array([each.row for each in answers])
        values = np.array([each.label for each in answers], dtype=np.float64)
        is_doubted, meant = _doubts(look.ranges, look.basis[1], rows, values)
        return {
            int(rows[place]): Slip(
                float(values[place]),
                None if np.isnan(meant[place]) else float(f"{meant[place]:.15g}"),
                answers[place].labeller,
            )
            for place in sorted(np.flatnonzero(is_doubted).tolist(), key=rows.__getitem__)
        }

    def _present_look(self, may_lag: bool) -> _Look | None:
        journal, look = self._journal, self._look
        with journal.reading():
            pool, event_id = journal.assembly.pool, journal.last_id
            if not isinstance(target := pool.target, Numbers):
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
        ranges = OwnRanges.of(pool.features, np.array(list(given)), np.array(list(given.values()), np.float64), target)
        self._look = look = _Look(event_id, n_values, basis, ranges)
        return look


def _doubts(ranges: OwnRanges, target: Numbers, rows: Ints, values: Floats) -> tuple[np.ndarray, Floats]:
    """Which values are in doubt, and what each may have meant, or NaN."""
    forecast = ranges.forecast(rows)

    def is_within(numbers: Floats, level: float) -> np.ndarray:
        low, high = forecast.range(level)
        return np.asarray((low <= ranges.onto(numbers)) & (ranges.onto(numbers) <= high))

    moved = values * 10.0 ** _PLACES[:, None]
    support = _likelihood(ranges, forecast, moved) / _PLACES[:, None] ** 2  # longer slips are rarer
    meant = moved[support.argmax(axis=0), np.arange(len(values))]
    is_slip = support.max(axis=0) > _ODDS * _likelihood(ranges, forecast, values)
    is_slip &= ~is_within(values, _LIKELY) & is_within(meant, _POSSIBLE) & target.differ(meant, values)
    is_wild = _is_wild(ranges.usual, target, values) & ~is_within(values, _POSSIBLE)
    return is_slip | is_wild, np.where(is_slip, meant, np.nan)


def _likelihood(ranges: OwnRanges, forecast: Forecast, values: Floats) -> Floats:
    """The density of their logarithms, on which a slip is a plain shift, but for a constant factor."""
    distances = (ranges.onto(values) - forecast.values) / forecast.spreads
    on_the_scale = (1 + distances**2 / forecast.freedom) ** (-(forecast.freedom + 1) / 2)
    return np.asarray(on_the_scale * np.abs(values) / np.hypot(values, ranges.unit))


def _is_wild(usual: Floats, target: Numbers, values: Floats) -> np.ndarray:
    low, high = usual.min(), usual.max()
    margin = _WILD * max(high - low, float(target.tolerance(np.array(high))))
    return np.asarray((len(usual) >= _FEWEST_FOR_WILD) & ((values < low - margin) | (values > high + margin)))
