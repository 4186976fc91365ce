"""The main job in one call."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from suffice.api.keywords import explaining_keywords
from suffice.api.loop import Loop
from suffice.api.oracle import run
from suffice.api.result import Result
from suffice.base.errors import InputError
from suffice.registry.config import Config


@explaining_keywords
def label(
    data: Any,
    oracle: Callable[[int], Any],
    *,
    labels: Any = None,
    classes: Iterable[Any] | None = None,
    config: Config = None,
    seed: int = 0,
    label_cost: Any = None,
    error_cost: Any = None,
    cost_matrix: Any = None,
    max_questions: int | None = None,
    max_error_rate: float | None = None,
    confidence_level: float = 0.95,
    job: str | os.PathLike[str] | None = None,
) -> Result:
    """Ask `oracle` about the rows worth asking about, stop when advised, and predict the rest.

    The arguments not listed here are those of `Loop`. Give both costs, `max_questions` or `max_error_rate`.

    If the oracle raises, or on Ctrl-C, that exception comes out with two more attributes: `answers`,
    which maps each position answered so far to its label, and `loop`, to go on with.

    Args:
        oracle: Takes a row's position and returns its label, or None to skip the row.
    """
    options = {name: value for name, value in locals().items() if name not in ("data", "oracle")}
    if not callable(oracle):
        raise InputError("oracle must be a function from a row's position to its label, such as truth.__getitem__.")
    loop = Loop(data, **options)
    if not loop._job.can_stop:
        raise InputError("Nothing says when to stop. Give label_cost and error_cost, max_questions or max_error_rate.")
    with loop._job as opened:
        try:
            return run(opened, oracle)
        except BaseException as error:
            vars(error)["loop"] = loop
            raise
