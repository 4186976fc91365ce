"""A column of guessed numbers, each of which is exactly right, noisy or wild. The answers show how many are which."""

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Forecast, Ints, NumberState
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space
from suffice_plugins._values.chances import Curve
from suffice_plugins.consensus._odd_guesses import Oddness

_FEWEST_FOR_A_LINE = 4
_MOST_FOR_A_LINE = 400  # Siegel's slope looks at every pair
_SUSPECT = -1.0  # a guess with higher log odds of being wild is left out of the line
_FAR = 3.0  # a guess that is fewer spreads from its opinion is at worst noisy
_WILD_SLOPES, _WILD_DOUBT = np.array([0.001, 0.02, 0.1, 0.6, 0.2, 0.08]), 1.5
# A sensor is never exactly right and old records nearly always are, so the doubt about that share is wide.
_EXACT_SLOPES, _EXACT_DOUBT = np.array([0.4, 0.2, 0.15, 0.12, 0.08, 0.05]), 4.0
_IDLE_TRIES = 2  # after so many answers and no exact guess, a column is as likely as not to have none
_SAME = 1e-6  # in tolerances, since a value may have passed through single precision


@attrs.frozen(eq=False)
class Column:
    """`guesses` are NaN where there is none."""

    guesses: Floats
    oddness: Oddness

    def teachers(self, state: NumberState) -> NDArray[np.bool_]:
        """The labelled rows that show the bias. Wild guesses are asked first, and would bend the line."""
        return np.asarray(~np.isnan(self.guesses[state.labelled]) & (self.oddness.signs[state.labelled] < _SUSPECT))

    def line(self, state: NumberState) -> np.poly1d:
        teaches = self.teachers(state)
        return state.cached(self, lambda: _line(self.guesses[state.labelled[teaches]], state.values[teaches]))

    def were_exact(self, state: NumberState) -> NDArray[np.bool_]:
        """For each labelled row."""
        allowed = _SAME * np.maximum(state.tolerance(state.values), np.abs(state.values) / 10)
        return np.asarray(np.abs(self.guesses[state.labelled] - state.values) <= allowed)

    def were_wild(self, state: NumberState) -> NDArray[np.bool_]:
        """For each labelled row, whether its guess was odd and the other rows knew better."""
        rows, line = state.labelled, self.line(state)
        own, others = (np.abs(line(each[rows]) - state.values) for each in (self.guesses, self.oddness.opinions))
        is_odd = (self.oddness.surprises[rows] > _FAR) | (self.oddness.signs[rows] >= _SUSPECT)
        return np.asarray(is_odd & (own > others) & ~self.were_exact(state))

    def chances_wild(self, state: NumberState, rows: Ints) -> Floats:
        signs = self.oddness.signs
        is_judged = np.isfinite(signs[state.labelled])
        were_wild = self.were_wild(state)[is_judged]
        curve = Curve.fitted(signs[state.labelled[is_judged]], were_wild, 0.0, _WILD_DOUBT, _WILD_SLOPES)
        return np.where(np.isfinite(signs[rows]), curve(signs[rows]), 0.0)

    def chances_exact(self, state: NumberState, rows: Ints) -> Floats:
        """Of a guess that is not wild. Zeros have a share of their own, as even a noisy sensor may get them right."""
        chances, asked = np.zeros(len(rows)), state.labelled
        signs = -2 * np.log1p(self.oddness.surprises**2 / 4)
        is_tame, were_exact = ~self.were_wild(state), self.were_exact(state)
        for is_of_kind in (self.guesses == 0, np.abs(self.guesses) > 0):
            counts = is_tame & is_of_kind[asked]
            curve = Curve.fitted(signs[asked[counts]], were_exact[counts], 0.0, _EXACT_DOUBT, _EXACT_SLOPES)
            is_possible = 1.0 if were_exact[counts].any() else _IDLE_TRIES / (_IDLE_TRIES + int(counts.sum()))
            chances[is_of_kind[rows]] = is_possible * curve(signs[rows[is_of_kind[rows]]])
        return chances

    def if_wild(self, state: NumberState, rows: Ints) -> Forecast:
        line = self.line(state)
        return Forecast(line(self.oddness.opinions[rows]), abs(line[1]) * self.oddness.spreads[rows])


def columns_of(state: NumberState) -> list[Column]:
    def made() -> list[Column]:
        votes = state.votes
        codes = [code for code, voter in enumerate(votes.voters) if voter.is_guess]
        columns, own = np.full((len(codes), state.n_rows), np.nan), votes.who < len(codes)
        columns[votes.who[own], votes.rows[own]] = state.numbers(votes.answers[own])
        return [Column(each, Oddness.of(Space.of(state, "plain").points, each)) for each in columns]

    return state.shared("columns of guesses", made)


def _line(guesses: Floats, truths: Floats) -> np.poly1d:
    from scipy import stats

    some = evenly(len(guesses), _MOST_FOR_A_LINE)
    if len(np.unique(guesses[some])) < _FEWEST_FOR_A_LINE:
        return np.poly1d([1.0, np.median(truths - guesses) if len(guesses) else 0.0])
    return np.poly1d(list(stats.siegelslopes(truths[some], guesses[some])))
