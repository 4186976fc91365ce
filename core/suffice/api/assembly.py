"""From the user's data and options to what the engine runs on."""

import functools
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.api import inputs
from suffice.api.costs import checked_cost_matrix, checked_prices
from suffice.api.guesses import checked_guesses, checked_votes
from suffice.base.options import Options
from suffice.base.progress import Notes
from suffice.engine.auditor import Promise
from suffice.engine.costs import CostTable
from suffice.engine.engine import Engine
from suffice.engine.events import Answer
from suffice.engine.goals import goals_for
from suffice.engine.history import History
from suffice.engine.pool import Pool
from suffice.engine.roster import Roster, require_trust
from suffice.engine.values import Encoding
from suffice.registry.config import resolve
from suffice.registry.discovery import Registry
from suffice.targets import target_for
from suffice.targets.base import Label, Target
from suffice.targets.numbers import tolerance_meant
from suffice.targets.renames import Renames


@attrs.frozen(eq=False)
class Assembly:
    """`start` is the engine before any event. `config` has every default spelt out, ready to be stored."""

    start: Engine
    brought: dict[int, Label]
    guessed: tuple[Label, ...]
    config: dict[str, Any]
    encoding: Encoding
    index: pd.Index | None
    renames: Renames
    tolerance: float | str | None
    guess_runs: int
    brought_votes: tuple[Answer, ...] = ()

    @property
    def pool(self) -> Pool:
        return self.start.pool

    def history(self) -> History:
        pool = self.pool
        return History(pool.target, self.guessed, self.brought, pool.setup.refit, pool.roster, self.brought_votes)


def assemble(
    data: Any,
    options: Options,
    renames: Renames = Renames(),  # noqa: B008
    earlier: Assembly | None = None,
    is_same_data: bool = False,
    with_tips: bool = True,
) -> Assembly:
    """`earlier` is the same job under other settings. Its notes go on, and work that still holds is not done again."""
    rows = inputs.checked_data(data)
    costs, roster = checked_prices(options, rows, inputs.n_rows_of(rows))
    seed, promise = inputs.whole_number("seed", options.seed, 0), _promise(options, roster)
    if options.max_questions is not None:
        inputs.whole_number("max_questions", options.max_questions, 0)
    config = resolve(options.config, Registry(), target_for(options).name)
    setup = config.setup
    target, brought, cost_table = _labels_and_costs(data, options, renames)
    guesses = checked_guesses(options.guesses, options.guess_confidence, data, target, brought.values(), renames)

    notes = Notes() if earlier is None else earlier.pool.notes
    if earlier is not None and is_same_data and earlier.config["features"] == config.table["features"]:
        encoding = earlier.encoding
    else:
        encoding = inputs.encode(setup, rows)  # last, since it takes longest
    pool = Pool(encoding.matrix, rows, target, setup, seed, costs, cost_table, roster, guesses.votes, notes)
    notes.add(*encoding.notes, *(encoding.tips if with_tips else ()), *guesses.notes)

    votes = checked_votes(options.votes, target, [*guesses.classes, *brought.values()], renames, notes)
    standing = History(target, guesses.classes, brought, setup.refit, roster, votes).standing()
    assembly = Assembly(
        start=Engine(pool, goals_for(options, setup), promise, standing),
        brought=brought,
        guessed=guesses.classes,
        config=config.table,
        encoding=encoding,
        index=data.index if isinstance(data, pd.DataFrame | pd.Series) else None,
        renames=renames,
        tolerance=None if options.tolerance is None else tolerance_meant(options.tolerance, options.decimal),
        guess_runs=options.guess_runs,
        brought_votes=votes,
    )
    if earlier is not None and encoding is earlier.encoding and _shared_facts(earlier) == _shared_facts(assembly):
        pool.memory.shared = earlier.pool.memory.shared
    assembly.start.validate()
    return assembly


def _shared_facts(assembly: Assembly) -> list[Any]:
    """All that the arrays which last for a whole job depend on, beside the features."""
    guesses = assembly.pool.guesses
    of_guesses = np.r_[guesses.rows, guesses.answers, guesses.who, guesses.confidence].tobytes()
    return [
        assembly.config,
        assembly.pool.seed,
        assembly.tolerance,
        assembly.guess_runs,
        of_guesses,
        assembly.brought_votes,
    ]


def _promise(options: Options, roster: Roster) -> Promise:
    rate = None if options.max_error_rate is None else inputs.share("max_error_rate", options.max_error_rate)
    if rate is not None:
        require_trust(roster, "A guaranteed error rate")
    return Promise(rate, inputs.share("confidence_level", options.confidence_level))


def _labels_and_costs(
    data: Any, options: Options, renames: Renames
) -> tuple[Target, dict[int, Label], CostTable | None]:
    target, cost_table = target_for(options), None
    brought, classes = inputs.brought_labels(options.labels, data, target), target.declared
    if renames.in_force:
        now = functools.cache(renames.now)
        brought = {row: now(label) for row, label in brought.items()}
    if options.cost_matrix is not None:
        cost_table, classes = checked_cost_matrix(options.cost_matrix, classes, set(brought.values()))
    return target_for(attrs.evolve(options, classes=classes or None)), brought, cost_table
