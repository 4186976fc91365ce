"""Curves with uncertainty bands. Lines differ in dashes and markers too, so they survive print and colour blindness."""

import io
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from suffice.base.arrays import Floats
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

    measure, n_panels = MEASURES[analysis.comparison.measure], len(analysis.curves)
    looks = zip(itertools.cycle(COLOURS), itertools.cycle(_DASHES), itertools.cycle(MARKERS), strict=False)
    look_of = dict(zip(labels, looks, strict=False))
    columns = min(n_panels, 4 if n_panels > 6 else 3)
    rows = -(-n_panels // columns)
    with matplotlib.rc_context(_STYLE):
        width = max(6.5, 2.7 * columns)
        figure = Figure(figsize=(width, (3.6 if n_panels == 1 else 2.5) * rows + 0.7), layout="constrained")
        legend = {}
        for place, (data, by_strategy) in enumerate(analysis.curves.items(), 1):
            axes = figure.add_subplot(rows, columns, place, title=data)
            for order, (name, lines) in enumerate(by_strategy.items()):
                x = np.array(ratios) if measure.by_ratio else np.arange(lines.shape[1])
                colour, dashes, marker = look_of[name]
                mean, every = lines.mean(axis=0), (0.02 * order, 0.22)
                [legend[labels[name]]] = axes.plot(
                    x, mean, color=colour, ls=dashes, marker=marker, markevery=every, ms=3.5, lw=1.2
                )
                if len(lines) > 1:
                    half = stats.t.ppf(0.975, len(lines) - 1) * lines.std(axis=0, ddof=1) / len(lines) ** 0.5
                    axes.fill_between(x, np.maximum(mean - half, 0), mean + half, color=colour, alpha=0.14, lw=0)
            if measure.by_ratio:
                [legend["naive"]] = axes.plot(ratios, analysis.naive[data], color="0.6", lw=3, alpha=0.6, zorder=0)
                _scale_costs(axes, [lines.mean(axis=0) for lines in by_strategy.values()], analysis.naive[data])
            axes.set_xlabel("error cost ÷ label cost" if measure.by_ratio else "questions")
            if (place - 1) % columns == 0:
                axes.set_ylabel(measure.axis)
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=max(3, columns + 1), frameon=False)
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
