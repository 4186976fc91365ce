"""The checks that a component for numbers must pass."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.progress import quiet
from suffice.conformance.subject import CROWD, N_ROWS, POINTS, Subject, expect, same
from suffice.job.job import Reply
from suffice.job.probe import Probe
from suffice.targets.numbers.state import NumberState

_VALUES = POINTS @ [3.0, -2.0, 0.0] - 1
_QUICK = {"preset": "emoc", "stop": [], "refit": 1}


def few_numbers(subject: Subject) -> None:
    """Cope with no values, with one, and with values that are all equal, zero or negative."""
    for values in ([], [2.5], [0.0] * 5, [-7.0] * 5):
        expect(np.isfinite(_output(subject, values)).all(), "It returned NaN or infinite values.")


def same_numbers_again(subject: Subject) -> None:
    """Take all random numbers from state.rng("a role"), and keep nothing between calls yourself."""
    first, _, again = (_output(subject, values.tolist()) for values in (_VALUES[:12], -_VALUES[:9], _VALUES[:12]))
    expect(same(first, again), "Two runs gave different results.")


def _output(subject: Subject, values: Sequence[float]) -> Floats:
    component = subject.make()
    kind = subject.kind
    own: dict[str, Any] = (
        {"stop": [component]} if kind == "stopping" else {kind: component, "utility": "suffice:random"}
    )
    own |= {"utility": component} if kind == "utility" else {}
    options: dict[str, Any] = {"guesses": _VALUES + 1, "labellers": CROWD} if kind == "consensus" else {}
    with quiet():
        try:
            job = Probe(POINTS, tolerance=1, config=_QUICK | own, label_cost=1, error_cost=5, **options)
        except InputError:
            if "classes" in component.targets:  # its default settings are for classes
                return np.zeros(N_ROWS)
            raise
        job.record([Reply(row, value, job.roster.available[0].name) for row, value in enumerate(values)])
        state = cast("NumberState", job.state)
        if kind in ("classifier", "estimator", "consensus"):
            return np.concatenate([state.forecast().values, state.forecast().spreads])
        return subject.output(job)
