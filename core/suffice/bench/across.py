"""Compares strategies across data sets, after Demšar (2006) and García and Herrera (2008)."""

import itertools

import attrs
import numpy as np
import pandas as pd
from scipy import stats

from suffice.bench.measures import MEASURES
from suffice.bench.statistics import SIGNIFICANCE, Analysis, holm


@attrs.frozen(eq=False)
class Across:
    """Each data set counts once, with each strategy's mean over its trials. `ranks` has the best first."""

    n_data: int
    ranks: pd.Series
    statistic: float
    p: float
    pairs: pd.DataFrame

    @property
    def cliques(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of strategies among which no pair differs."""
        names = list(self.ranks.index)
        differing = {
            (names.index(each.first), names.index(each.second)) for each in self.pairs.itertuples() if each.differ
        }
        spans = [
            (a, b)
            for a, b in itertools.combinations(range(len(names)), 2)
            if not any(a <= x and y <= b for x, y in differing)
        ]
        return [(a, b) for a, b in spans if not any(x <= a and b <= y and (x, y) != (a, b) for x, y in spans)]

    @property
    def wins(self) -> pd.DataFrame:
        """On how many data sets the strategy of each row beat that of each column."""
        table = pd.DataFrame("–", self.ranks.index, self.ranks.index)
        for each in self.pairs.to_dict("records"):
            mark = "*" if each["differ"] else ""
            table.loc[each["first"], each["second"]] = f"{each['wins']}{mark}"
            table.loc[each["second"], each["first"]] = str(each["losses"])
        return table


def across(analysis: Analysis) -> Across | None:
    """Of the strategies that ran on every data set. None without two of each."""
    values = analysis.table.pivot_table("value", "data", "strategy", sort=False).dropna(axis=1).round(10)
    if min(values.shape) < 2:
        return None
    by_data = values.rank(axis=1, ascending=not MEASURES[analysis.comparison.measure].rises)
    ranks = by_data.mean().sort_values(kind="stable")
    n_data, n_strategies = values.shape
    pairs = pd.DataFrame(list(itertools.combinations(ranks.index, 2)), columns=["first", "second"])
    leads = by_data[pairs["second"]].to_numpy() - by_data[pairs["first"]].to_numpy()
    p = 2 * stats.norm.sf(np.abs(leads.mean(axis=0)) / np.sqrt(n_strategies * (n_strategies + 1) / (6 * n_data)))
    if n_strategies > 2 and leads.any():
        statistic, overall = stats.friedmanchisquare(*by_data.to_numpy().T)
    else:  # with two strategies it is the test of their pair
        statistic = stats.norm.isf(p[0] / 2) ** 2
        overall = p[0]
    counts = {"wins": (leads > 0).sum(axis=0), "ties": (leads == 0).sum(axis=0), "losses": (leads < 0).sum(axis=0)}
    pairs = pairs.assign(**counts, p=p, p_holm=holm(p), differ=(holm(p) < SIGNIFICANCE) & (overall < SIGNIFICANCE))
    return Across(n_data, ranks, float(statistic), float(overall), pairs)
