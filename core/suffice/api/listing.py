"""Every row's label and evidence at one moment, for browsing while the model goes on."""

import collections
import functools
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.api.ranges import least_possible, likely_range
from suffice.base.arrays import UNKNOWN, Bools, Floats, Ints
from suffice.engine.engine import Engine
from suffice.engine.forecast import Forecast
from suffice.engine.number_state import NumberState
from suffice.engine.outcome import SOURCES, Outcome
from suffice.engine.votes import Votes
from suffice.targets.base import Label, Target
from suffice.targets.numbers import Numbers


@attrs.frozen(eq=False, slots=False)
class Listing:
    """While `is_blind`, an audit is under way, and nobody may see a label that is not known."""

    event_id: int
    outcome: Outcome
    is_blind: bool
    _target: Target
    _classes: tuple[Label, ...]
    _votes: Votes
    _guesses: Votes
    _is_overruled: Bools  # for each guess
    _forecast: Forecast | None
    _least: float

    @staticmethod
    def of(event_id: int, engine: Engine, refit: bool) -> "Listing":
        state = engine.state.refitted if refit else engine.state
        outcome, guesses = engine.outcome(refit), engine.pool.guesses
        return Listing(
            event_id=event_id,
            outcome=outcome,
            is_blind=engine.auditor.is_running,
            target=engine.pool.target,
            classes=state.classes,
            votes=state.votes,
            guesses=guesses,
            is_overruled=state.differ(outcome.codes[guesses.rows], guesses.answers),
            forecast=state.forecast() if isinstance(state, NumberState) else None,
            least=least_possible(state) if isinstance(state, NumberState) else 0.0,
        )

    def labels(self, rows: Ints) -> NDArray[Any]:
        return self._target.column(self.outcome.codes[rows], self._classes)

    @functools.cached_property
    def values(self) -> Floats:
        """Of a job of numbers."""
        return np.asarray(self._target.column(self.outcome.codes, self._classes), dtype=float)

    def ranges(self, rows: Ints) -> dict[int, tuple[float, float]]:
        """The likely range of each number that is not known."""
        if self._forecast is None or not isinstance(self._target, Numbers):
            return {}
        rows = rows[~self.outcome.known[rows] & (self.outcome.codes[rows] != UNKNOWN)]
        low, high = likely_range(self._forecast.at(rows), self._target, self._least)
        values = self.values[rows]  # an audit's labels are from an earlier model
        ends = zip(np.minimum(low, values).tolist(), np.maximum(high, values).tolist(), strict=True)
        return dict(zip(rows.tolist(), ends, strict=True))

    def source(self, row: int) -> str:
        return SOURCES[int(self.outcome.sources[row])]

    def has_source(self, name: str) -> Bools:
        return np.asarray(self.outcome.sources == (*SOURCES, name).index(name))

    def has_class(self, name: str) -> Bools:
        shown = self._target.choices(self._classes)
        return np.asarray(self.outcome.codes == (shown.index(name) if name in shown else len(shown)))

    @functools.cached_property
    def is_disputed(self) -> Bools:
        """Open rows on which two votes differ."""
        votes, some = self._votes, np.full(len(self.outcome.codes), UNKNOWN)
        is_bought = ~np.array([voter.is_guess for voter in votes.voters], dtype=bool)[votes.who]
        rows, answers, differs = votes.rows[is_bought], votes.answers[is_bought], np.zeros(len(some), dtype=bool)
        some[rows] = answers
        pairs = (self._target.column(codes, self._classes) for codes in (some[rows], answers))
        differs[rows[self._target.differ(*pairs)]] = True
        return differs & ~self.outcome.known

    @functools.cached_property
    def is_changed(self) -> Bools:
        """Rows whose label differs from a guess."""
        is_changed = np.zeros(len(self.outcome.codes), dtype=bool)
        is_changed[self._guesses.rows[self._is_overruled]] = True
        return is_changed

    def changes(self) -> list[tuple[str, int, int]]:
        """Each source of guesses, how many it made, and how many of them differ from the label."""
        voters, who = self._guesses.voters, self._guesses.who
        n_guessed = np.bincount(who, minlength=len(voters)).tolist()
        n_changed = np.bincount(who[self._is_overruled], minlength=len(voters)).tolist()
        return [(voter.labeller, n_guessed[place], n_changed[place]) for place, voter in enumerate(voters)]

    def changed_classes(self, source: str) -> list[tuple[Label, Label, int]]:
        """The guess, the label that replaced it, and on how many rows. The commonest come first."""
        guesses = self._guesses
        is_own = np.array([voter.labeller == source for voter in guesses.voters], dtype=bool)[guesses.who]
        places = np.flatnonzero(is_own & self._is_overruled)
        old = self._target.column(guesses.answers[places], self._classes)
        pairs = collections.Counter(zip(old, self.labels(guesses.rows[places]), strict=True))
        return [(old, new, count) for (old, new), count in pairs.most_common()]

    @property
    def voters(self) -> list[str]:
        return list(dict.fromkeys(voter.labeller for voter in self._votes.voters))

    def rows_voted_on_by(self, name: str) -> Ints:
        is_own = np.array([voter.labeller == name for voter in self._votes.voters], dtype=bool)
        return np.asarray(self._votes.rows[is_own[self._votes.who]])

    def votes_on(self, rows: Ints, with_guesses: bool = True) -> dict[int, list[tuple[str, Label]]]:
        """Who said what."""
        votes, found = self._votes, {row: list[tuple[str, Label]]() for row in rows.tolist()}
        places = np.flatnonzero(np.isin(votes.rows, rows))
        for place, label in zip(places, self._target.column(votes.answers[places], self._classes), strict=True):
            if not (voter := votes.voters[votes.who[place]]).is_guess or with_guesses:
                found[int(votes.rows[place])].append((voter.member or voter.labeller, label))
        return found
