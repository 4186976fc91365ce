"""A comparison as a table, for the page and for LaTeX."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from suffice.bench.measures import MEASURES
from suffice.bench.statistics import Analysis

_MARKS = {"win": " ↑", "loss": " ↓"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$"}
_LATEX |= {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "×": r"$\times$", "–": "--"}


def shown(analysis: Analysis, labels: Mapping[str, str]) -> pd.DataFrame:
    """Best first. The cells are ranks, or AUC values with their p-values."""
    comparison, rows = analysis.comparison, []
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
        row["mean rank"] = f"{rank:.2f}"
        if comparison.published:
            row["paper"] = f"{comparison.published[str(name)]:.2f}" if name in comparison.published else "–"
        counts = "/".join(str((own["outcome"] == outcome).sum()) for outcome in ("win", "tie", "loss"))
        rows.append(row | {"win/tie/loss": "baseline" if name == comparison.baseline else counts})
    return pd.DataFrame(rows)


def latex(table: pd.DataFrame) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    head = [r"\begin{tabular}{l" + "r" * (table.shape[1] - 1) + "}", r"\hline", line(table.columns), r"\hline"]
    return "\n".join([*head, *map(line, table.to_numpy()), r"\hline", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^<>↑↓×–&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
