"""Curves with uncertainty bands. Lines differ in dashes and markers too, so they survive print and colour blindness."""

import io
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from suffice.base.arrays import Floats
from suffice.bench.across import Across
from suffice.bench.measures import MEASURES
from suffice.bench.statistics import Analysis

# Okabe and Ito's palette, without its pale yellow, and two dark ones from Paul Tol's.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933")
_DASHES = ("-", "--", "-.", ":")
MARKERS = "osD^vPX<>*"
# Past so many times the naive cost, a linear axis would press the useful strategies flat.
_LINEAR_UP_TO = 3
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # names are the user's text
    "svg.hashsalt": "suffice",
    "pdf.fonttype": 42,
}


def curves(analysis: Analysis, ratios: Sequence[float], labels: Mapping[str, str]) -> dict[str, bytes]:
    """One panel for each data set, as SVG and as PDF."""
    import matplotlib
    from matplotlib.figure import Figure

    measure = MEASURES[analysis.comparison.measure]
    n_panels = len(analysis.curves)
    looks = zip(itertools.cycle(COLOURS), itertools.cycle(_DASHES), itertools.cycle(MARKERS), strict=False)
    look_of = dict(zip(labels, looks, strict=False))
    highest = np.inf if not measure.rises else 100 if measure.by_end else 1  # the AUC is in percent
    columns = min(n_panels, 4 if n_panels > 6 else 3)
    rows = -(-n_panels // columns)
    with matplotlib.rc_context(_STYLE):
        width = max(6.5, 2.7 * columns)
        figure = Figure(figsize=(width, (3.6 if n_panels == 1 else 2.5) * rows + 0.7), layout="constrained")
        legend = {}
        for place, (data, by_strategy) in enumerate(analysis.curves.items(), 1):
            axes = figure.add_subplot(rows, columns, place, title=data)
            for order, (name, lines) in enumerate(by_strategy.items()):
                x = np.array(ratios) if measure.by_ratio else analysis.batches[data] * np.arange(lines.shape[1])
                colour, dashes, marker = look_of[name]
                mean = lines.mean(axis=0)
                every = (0.02 * order, 0.22)
                [legend[labels[name]]] = axes.plot(
                    x, mean, color=colour, ls=dashes, marker=marker, markevery=every, ms=3.5, lw=1.2
                )
                if len(lines) > 1:
                    half = stats.t.ppf(0.975, len(lines) - 1) * lines.std(axis=0, ddof=1) / len(lines) ** 0.5
                    axes.fill_between(
                        x, np.maximum(mean - half, 0), np.minimum(mean + half, highest), color=colour, alpha=0.14, lw=0
                    )
            if measure.by_ratio:
                [legend["naive"]] = axes.plot(ratios, analysis.naive[data], color="0.6", lw=3, alpha=0.6, zorder=0)
                _scale_costs(axes, [lines.mean(axis=0) for lines in by_strategy.values()], analysis.naive[data])
            axes.set_xlabel("error cost ÷ label cost" if measure.by_ratio else "questions")
            if (place - 1) % columns == 0:
                axes.set_ylabel(measure.axis)
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=max(3, columns + 1), frameon=False)
        return _saved(figure)


def critical_differences(across: Across, labels: Mapping[str, str]) -> dict[str, bytes]:
    """Each strategy at its mean rank. A thick line joins those that do not differ."""
    import matplotlib
    from matplotlib.figure import Figure

    ranks = across.ranks
    cliques = across.cliques
    size = len(across.ranks)
    half = -(-size // 2)
    top = 0.5 * len(cliques) + 1
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(6.5, 0.75 + 0.2 * (half + top)), layout="constrained")
        axes = figure.add_subplot(xlim=(1, size), ylim=(half + top - 0.4, 0), yticks=[])
        axes.set(xticks=range(1, size + 1, 1 + size // 20), xlabel="mean rank over the data sets")
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        for place, (name, rank) in enumerate(ranks.items()):
            is_left = place < half
            depth = top + (place if is_left else size - 1 - place)
            edge = 1 - 0.02 * size if is_left else 1.02 * size
            axes.plot([rank, rank, edge], [0, depth, depth], color="0.3", lw=0.8, clip_on=False)
            axes.text(
                edge, depth, f" {labels[str(name)]} ({rank:.2f}) ", va="center", ha="right" if is_left else "left"
            )
        for place, (first, last) in enumerate(cliques, 1):
            span = [ranks.iloc[first] - 0.005 * size, ranks.iloc[last] + 0.005 * size]
            axes.plot(span, [0.5 * place] * 2, color="black", lw=3, solid_capstyle="butt", clip_on=False)
        return _saved(figure)


def _saved(figure: Any) -> dict[str, bytes]:
    files = {"svg": io.BytesIO(), "pdf": io.BytesIO()}
    for suffix, file in files.items():
        figure.savefig(file, format=suffix, metadata={"Date" if suffix == "svg" else "CreationDate": None})
    return {suffix: file.getvalue() for suffix, file in files.items()}


def _scale_costs(axes: Any, means: Sequence[Floats], naive: Floats) -> None:
    """No curve is cut off: a panel with a very dear strategy turns logarithmic, and says so."""
    costs = np.concatenate([*means, naive])
    axes.set_xscale("log")
    if costs.max() > _LINEAR_UP_TO * naive.max():
        axes.set(yscale="log", title=f"{axes.get_title()} (log scale)")
        # A band may reach down to 0, which such an axis lacks.
        axes.set_ylim(0.8 * costs[costs > 0].min(), 1.1 * axes.dataLim.ymax)
        axes.yaxis.get_major_locator().set_params(subs=(1, 3))
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.yaxis.set_minor_formatter("")
    else:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
