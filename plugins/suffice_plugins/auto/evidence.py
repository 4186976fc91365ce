"""What a job has shown of its errors: the doubts about the rows that are left, and how earlier doubts turned out."""

from collections.abc import Callable
from typing import Literal, get_args

import attrs
import numpy as np
from scipy import special

from suffice import Floats, Ints, State
from suffice_plugins._numerics.groups import first_answers, is_copy_of
from suffice_plugins._numerics.parallel import in_blocks

# What the labels of the rows rest on. With "votes" a model has learned from votes, and "voted" rows have their own.
Kind = Literal["answers", "votes", "guesses", "numbers", "guesses of numbers", "voted"]
KINDS = get_args(Kind)
LEVELS = np.linspace(-14, 6, 41)  # of doubt, as log-odds
_AGES = (0.15, 0.4, 1.0)  # the latest shares of the trials, which are summed up apart, since the model has changed
_FEWEST_RECENT = 8
_BANDS = (0.5, 0.85, 0.97)  # the shares of the rows left that have less doubt
_SURE = -4.5
_DOUBTFUL = -2.0


@attrs.frozen(eq=False)
class Trials:
    """Labelled rows, oldest first, with the doubt about each before its answer came, and whether it was wrong."""

    rows: Ints
    doubts: Floats
    were_wrong: Floats


@attrs.frozen(eq=False)
class Evidence:
    """It leaves out the copies of labelled rows, whose labels do not rest on the model."""

    kind: Kind
    rows: Ints
    doubts: Floats
    trials: Trials
    class_counts: Ints  # of the labels, for each class that is named
    lump: float = 1.0  # how many rows share the fate of a wrong one, being its copies
    of_voters: tuple[float, ...] = (1.0,) * 5  # positive numbers that tell how far people err together

    @staticmethod
    def of(state: State, doubt: Callable[[Ints], Floats], trials: Trials, labels: Ints, kind: Kind) -> "Evidence":
        """`labels` are the classes that the model has learned from."""
        rows = state.unlabelled
        groups = state.copy_groups
        has_copies = groups.max() + 1 < state.n_rows
        if has_copies:
            rows = rows[~is_copy_of(state, state.labelled)[rows]]
            is_first = np.isin(trials.rows, state.labelled[first_answers(state)])
            trials = Trials(trials.rows[is_first], trials.doubts[is_first], trials.were_wrong[is_first])
        doubts = in_blocks(doubt, rows)
        lump = np.average(np.bincount(groups)[groups[rows]], weights=doubts + 0.01) if has_copies and len(rows) else 1
        return Evidence(kind, rows, doubts, trials, np.bincount(labels, minlength=len(state.classes)), float(lump))

    def tally(self) -> "Tally":
        rows = np.bincount(level_of(self.doubts), minlength=len(LEVELS))
        trials = level_of(self.trials.doubts), self.trials.were_wrong
        return Tally(self.kind, rows, *trials, self.class_counts, self.lump, self.of_voters)


@attrs.frozen(eq=False)
class Tally:
    """Evidence by level of doubt, which is how replays store it."""

    kind: Kind
    rows: Ints  # at each level
    tried: Ints  # the level of each trial
    were_wrong: Floats
    class_counts: Ints
    lump: float
    of_voters: tuple[float, ...]

    def facts(self) -> Floats:
        """What the belief goes by."""
        kinds = [float(each in self.kind) for each in ("answers", "votes", "guesses", "numbers", "voted")]
        trials = [fact for share in _AGES for fact in self._of_trials(share)]
        pool = [*np.log([self.lump, *self.of_voters]), *self._of_labels(), *self._of_rows()]
        return np.array([*kinds, *pool, *trials, *self._of_streaks()])

    def _of_labels(self) -> Floats:
        """A class that was met only once hints at others that were not met at all."""
        counts = self.class_counts
        n_labels = counts.sum()
        n_rare = np.isin(counts, (1, 2)).sum()
        others = [len(self.tried), n_labels - counts.max(initial=0), np.count_nonzero(counts), (counts == 0).sum()]
        return np.array(np.log1p(np.r_[n_labels, others, 100 * n_rare / (n_labels + 1)]))

    def _of_rows(self) -> Floats:
        n_rows = self.rows.sum()
        doubts = special.expit(LEVELS)
        quantiles = LEVELS[np.searchsorted(self._ranks, [0.1, *_BANDS, 0.995]).clip(max=len(LEVELS) - 1)]
        shares = [(self.rows @ doubts**power + 0.1) / (n_rows + 1) for power in (0.25, 0.5, 1, 2)]
        return np.array([*quantiles, *np.log(shares), np.log1p(n_rows)])

    def _of_trials(self, share: float) -> list[float]:
        """How many there were, and how they went: by their own doubt, and by its rank among the rows left."""
        latest = slice(-max(_FEWEST_RECENT, int(share * len(self.tried))), None)
        tried = self.tried[latest]
        wrong = self.were_wrong[latest].astype(float)
        doubts = special.expit(LEVELS[tried])
        facts = []
        by_doubt = np.digitize(LEVELS[tried], (_SURE, _DOUBTFUL))
        for band in (by_doubt == 0, by_doubt == 1, by_doubt == 2, by_doubt >= 0):
            facts += [np.log1p(band.sum()), np.log((wrong[band].sum() + 0.5) / (doubts[band].sum() + 0.5))]
        by_rank = np.digitize(self._ranks - self.rows / (2 * self.rows.sum() + 1), _BANDS)[tried]
        for band in (by_rank == 0, by_rank <= 1, by_rank <= 2, by_rank == 3):
            facts += [np.log((wrong[band].sum() + 0.3) / (band.sum() + 1)), np.log1p(band.sum())]
        return facts

    def _of_streaks(self) -> list[float]:
        """A long run of right predictions, on doubtful rows too, is the sign of a clean pool."""
        mistakes = np.flatnonzero(self.were_wrong)
        facts = []
        for back in (1, 3):
            since = self.tried[mistakes[-back] + 1 :] if len(mistakes) >= back else self.tried
            doubt = special.expit(LEVELS[since]).sum()
            facts += [np.log1p(len(since)), np.log1p(doubt), len(since) / (len(self.tried) + 1)]
        return [*facts, np.log1p(len(mistakes))]

    @property
    def _ranks(self) -> Floats:
        return np.asarray(self.rows.cumsum() / max(1, self.rows.sum()))


def log_odds(doubts: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(doubts, 1e-12, 1 - 1e-12)))


def level_of(doubts: Floats) -> Ints:
    return np.asarray(np.interp(log_odds(doubts), LEVELS, np.arange(len(LEVELS))).round().astype(np.intp))
