"""From the user's data and options to what the engine runs on."""

from typing import Any

import attrs
import pandas as pd

from suffice.api import inputs
from suffice.api.costs import checked_cost_matrix, checked_prices
from suffice.api.guesses import checked_guesses
from suffice.base.options import Options
from suffice.engine.auditor import Promise
from suffice.engine.engine import Engine
from suffice.engine.goals import goals_for
from suffice.engine.history import History
from suffice.engine.pool import Pool
from suffice.engine.roster import require_trust
from suffice.engine.values import Encoding
from suffice.registry.config import resolve
from suffice.registry.discovery import Registry
from suffice.targets import target_for
from suffice.targets.base import Label


@attrs.frozen(eq=False)
class Assembly:
    """`start` is the engine before any event. `config` has every default spelt out, ready to be stored."""

    start: Engine
    brought: dict[int, Label]
    guessed: tuple[Label, ...]
    config: dict[str, Any]
    encoding: Encoding
    index: pd.Index | None

    @property
    def pool(self) -> Pool:
        return self.start.pool

    def history(self) -> History:
        return History(self.pool.target.declared, self.guessed, self.brought, self.pool.setup.refit, self.pool.roster)


def assemble(data: Any, options: Options) -> Assembly:
    rows, target, cost_table = inputs.checked_data(data), target_for(options), None
    brought = inputs.brought_labels(options.labels, data, target)
    costs, roster = checked_prices(options, rows, inputs.n_rows_of(rows))
    if options.cost_matrix is not None:
        cost_table, classes = checked_cost_matrix(options.cost_matrix, target.declared, set(brought.values()))
        target = target_for(attrs.evolve(options, classes=classes))
    seed = inputs.whole_number("seed", options.seed, 0)
    if options.max_questions is not None:
        inputs.whole_number("max_questions", options.max_questions, 0)
    rate = None if options.max_error_rate is None else inputs.share("max_error_rate", options.max_error_rate)
    promise = Promise(rate, inputs.share("confidence_level", options.confidence_level))
    if rate is not None:
        require_trust(roster, "A guaranteed error rate")
    guesses = checked_guesses(options.guesses, options.guess_confidence, data, target, brought.values())

    config = resolve(options.config, Registry())
    encoding = inputs.encode(config.setup, rows)
    pool = Pool(encoding.matrix, rows, target, config.setup, seed, costs, cost_table, roster, guesses.votes)
    pool.notes.add(*encoding.notes, *guesses.notes)
    standing = History(target.declared, guesses.classes, brought, config.setup.refit, roster).standing()
    start = Engine(pool, goals_for(options, config.setup), promise, standing)
    start.validate()
    return Assembly(
        start,
        brought,
        guesses.classes,
        config.table,
        encoding,
        data.index if isinstance(data, pd.DataFrame | pd.Series) else None,
    )
