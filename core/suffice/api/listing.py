"""Every row's label and evidence at one moment, for browsing while the model goes on."""

import functools
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import UNKNOWN, Bools, Ints
from suffice.engine.engine import Engine
from suffice.engine.outcome import SOURCES, Outcome
from suffice.engine.votes import Votes
from suffice.targets.base import Label, Target


@attrs.frozen(eq=False, slots=False)
class Listing:
    """While `is_blind`, an audit is under way, and nobody may see a label that is not known."""

    event_id: int
    outcome: Outcome
    is_blind: bool
    _target: Target
    _classes: tuple[Label, ...]
    _votes: Votes

    @staticmethod
    def of(event_id: int, engine: Engine, outcome: Outcome) -> "Listing":
        state = engine.state
        return Listing(event_id, outcome, engine.auditor.is_running, engine.pool.target, state.classes, state.votes)

    def labels(self, rows: Ints) -> NDArray[Any]:
        return self._target.column(self.outcome.codes[rows], self._classes)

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
