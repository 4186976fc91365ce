"""A comparison as a table, for the page and for LaTeX."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from suffice.bench.across import Across
from suffice.bench.measures import MEASURES
from suffice.bench.statistics import Analysis

_MARKS = {"win": " ↑", "loss": " ↓"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}
_LATEX |= {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "×": r"$\times$", "–": "--", "±": r"$\pm$"}
_BEST = "\N{WORD JOINER}"  # an invisible mark on the cells that LaTeX sets in bold


def shown(analysis: Analysis, labels: Mapping[str, str]) -> pd.DataFrame:
    """Best first. The cells are ranks, or AUC values with their p-values."""
    comparison = analysis.comparison
    rows = []
    by_end = MEASURES[comparison.measure].by_end
    for name, rank in analysis.mean_ranks.sort_values(kind="stable").items():
        own = analysis.table[analysis.table["strategy"] == name].set_index("data")
        row = {"strategy": labels[str(name)]}
        for data in analysis.curves:
            cell = own.loc[data].to_dict() if data in own.index else None
            number = "–" if cell is None else f"{cell['value']:.2f}" if by_end else f"{cell['rank']:.1f}"
            row[data] = number + ("" if cell is None else _MARKS.get(cell["outcome"], ""))
            if by_end:
                row[f"p ({data})"] = "" if cell is None or pd.isna(cell["p"]) else f"{cell['p']:.2g}"
        row["mean rank in a split"] = f"{rank:.2f}"
        if comparison.published:
            row["paper"] = f"{comparison.published[str(name)]:.2f}" if name in comparison.published else "–"
        counts = "/".join(str((own["outcome"] == outcome).sum()) for outcome in ("win", "tie", "loss"))
        rows.append(row | {"baseline's win/tie/loss": "baseline" if name == comparison.baseline else counts})
    return pd.DataFrame(rows)


def values(analysis: Analysis, labels: Mapping[str, str], overall: Across | None) -> pd.DataFrame:
    """Each strategy's mean and standard deviation, and the rank that the critical-difference diagram shows."""
    measure = MEASURES[analysis.comparison.measure]
    columns = {}
    for data, by_strategy in analysis.curves.items():
        trials = pd.DataFrame(
            {name: each[:, -1] if measure.by_end else each.mean(axis=1) for name, each in by_strategy.items()}
        )
        means = trials.mean()
        spreads = trials.std().fillna(0)
        best = means.max() if measure.rises else means.min()
        digits = 3 if means.max() < 10 else 1
        columns[data] = {
            name: f"{_BEST * bool(np.isclose(mean, best))}{mean:.{digits}f} ± {spreads[str(name)]:.{digits}f}"
            for name, mean in means.to_dict().items()
        }
    table = pd.DataFrame(columns)
    if overall is not None:
        table = table.loc[overall.ranks.reindex(table.index).sort_values(kind="stable").index]
        table["mean rank"] = overall.ranks.map("{:.2f}".format)
    return table.fillna("–").rename(index=dict(labels)).rename_axis("strategy").reset_index()


def latex(table: pd.DataFrame, caption: str) -> str:
    def cell(text: str) -> str:
        return rf"\textbf{{{_escaped(text[1:])}}}" if text.startswith(_BEST) else _escaped(text)

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(cell, cells)) + r" \\"

    head = [r"\begin{tabular}{l" + "r" * (table.shape[1] - 1) + "}", r"\hline", line(table.columns), r"\hline"]
    return "\n".join(
        [f"% {' '.join(caption.split())}", *head, *map(line, table.to_numpy()), r"\hline", r"\end{tabular}", ""]
    )


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^<>↑↓×–±&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
