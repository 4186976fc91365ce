"""Where a strategy would like to ask, drawn over two-dimensional data."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.extras import require
from suffice.bench.figures import COLOURS, MARKERS
from suffice.job.probe import Probe
from suffice.registry.config import Config


def utility_map(
    points: Any, labels: Any, *, config: Config = "paper", classes: Iterable[Any] | None = None, resolution: int = 40
) -> Any:
    """Draw the score that a new row would get at each place in the plane, and return the matplotlib figure.

    A utility with a method `parts(state, candidates)`, which returns a mapping from names to scores, gets
    a panel for each part too. `xpal_tr` shows its inductive and its candidate gain apart in this way.

    Args:
        points: The pool, with two columns of numbers.
        labels: One entry for each row; None where unknown.
        config: The strategy, as for `Loop`.
        classes: The class values, as for `Loop`.
        resolution: The number of places along each axis. The model is fitted anew for each place.
    """
    require("matplotlib")
    from matplotlib.figure import Figure

    plane = np.asarray(points, dtype=float)
    if plane.ndim != 2 or plane.shape[1] != 2:
        raise InputError(
            f"A utility map needs two columns, and the points have shape {plane.shape}. Project them first."
        )
    job = Probe(plane, labels=labels, classes=classes, config=config)
    if job.transform is None:
        raise InputError('These features cannot encode new rows. Use features = "auto" or "none".')
    margin = 0.08 * np.ptp(plane, axis=0)
    xs, ys = np.linspace(plane.min(axis=0) - margin, plane.max(axis=0) + margin, resolution).T
    places = np.array([(x, y) for y in ys for x in xs])
    scores = [_scores_of_one_more(job, *pair) for pair in zip(places, job.transform(places), strict=True)]

    state = job.state
    figure = Figure(figsize=(3.9 * len(scores[0]), 3.4), layout="constrained")
    for place, name in enumerate(scores[0], 1):
        axes = figure.add_subplot(1, len(scores[0]), place, title=name, xticks=[], yticks=[])
        heights = np.reshape([each[name] for each in scores], (resolution, resolution))
        figure.colorbar(axes.contourf(xs, ys, heights, 12, cmap="cividis"), format="{x:.2g}")
        axes.scatter(
            plane[state.unlabelled, 0], plane[state.unlabelled, 1], s=9, c="white", edgecolors="0.25", linewidths=0.4
        )
        for code, label in enumerate(state.classes):
            look: Any = {"c": COLOURS[code % len(COLOURS)], "marker": MARKERS[code % len(MARKERS)]}
            own = plane[state.labels == code]
            axes.scatter(own[:, 0], own[:, 1], s=60, edgecolors="white", label=str(label), **look)
    if state.classes:
        figure.axes[0].legend(loc="upper left", fontsize=8)
    return figure


def _scores_of_one_more(job: Probe, point: Floats, features: Floats) -> dict[str, float]:
    state = job.state_with(point, features)
    row = np.array([job.n_rows])
    utility = job.state.utility
    parts = utility.parts(state, row) if hasattr(utility, "parts") else {}
    total = {job.config["utility"].get("name", "utility").rpartition(":")[2]: state.scores(utility, row)}
    return {name: float(values[0]) for name, values in {**parts, **total}.items()}
