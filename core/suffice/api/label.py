"""The main job in one call."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from suffice.api import inputs
from suffice.api.job import Identity, Job, storable
from suffice.api.loop import Loop
from suffice.api.result import Result
from suffice.engine.errors import InputError
from suffice.engine.labels import as_label
from suffice.job.row_ids import RowIds, content_hashes
from suffice.job.store import Store
from suffice.registry.config import Config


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
        job: A file that receives every answer at once. The same call again resumes from it.
    """
    if not callable(oracle):
        raise InputError("oracle must be a function from a row's position to its label, such as truth.__getitem__.")
    options: dict[str, Any] = {
        "labels": labels,
        "classes": classes,
        "config": config,
        "seed": seed,
        "label_cost": label_cost,
        "error_cost": error_cost,
        "cost_matrix": cost_matrix,
        "max_questions": max_questions,
        "max_error_rate": max_error_rate,
        "confidence_level": confidence_level,
    }
    if job is None:
        return run(_stoppable(Loop(data, **options)), oracle)
    with _job(Path(job), data, options) as opened:
        return run(opened, oracle)


def run(asker: Loop | Job, oracle: Callable[[int], Any], after_each: Callable[[], object] = lambda: None) -> Result:
    """Ask and tell until the advice is to stop."""
    loop = asker if isinstance(asker, Loop) else asker.loop
    paid_for: dict[int, Any] = {}
    try:
        while not (step := asker.ask()).verdict.stop:
            row = step.rows[0]
            paid_for[row] = oracle(row)
            if as_label(paid_for[row]) is None:
                del paid_for[row]
                asker.skip(row)
            else:
                asker.tell(row, paid_for[row])
            after_each()
        return asker.result()
    except BaseException as error:
        earlier = {entry.row: entry.label for entry in loop._engine.history.entries if entry.label is not None}
        vars(error).update(answers=earlier | paid_for, loop=loop)
        error.add_note(f"suffice: this exception's .answers has what was answered ({len(earlier | paid_for):,}).")
        raise


def _stoppable(loop: Loop) -> Loop:
    if not loop._engine.can_stop:
        raise InputError("Nothing says when to stop. Give label_cost and error_cost, max_questions or max_error_rate.")
    return loop


@contextlib.contextmanager
def _job(path: Path, data: Any, options: dict[str, Any]) -> Iterator[Job]:
    if path.exists() and options["config"] is None:
        with contextlib.closing(Store(path)) as store:
            options = options | {"config": store.settings().get("config")}
    loop = _stoppable(Loop(data, **options))
    history, rows = loop._engine.history, loop._engine.pool.data
    contents = content_hashes(rows)
    labelled = np.isin(np.arange(inputs.n_rows_of(rows)), list(history.given))
    numbers = {key: value for key, value in options.items() if isinstance(value, int | float)}
    with contextlib.closing(Store(path)) as store:
        classes = [storable(each) for each in history.declared] or None
        store.save_settings({**numbers, "config": loop._config.table, "classes": classes})
        yield Job(store, loop, Identity(RowIds(contents, labelled), contents))
