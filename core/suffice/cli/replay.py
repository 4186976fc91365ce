"""Replays known labels as if a person gave them, and reports the bill."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from suffice.api.loop import Loop
from suffice.api.oracle import run
from suffice.engine.errors import InputError
from suffice.engine.telling import counter


def replay(loop: Loop, truth: Sequence[Any]) -> dict[str, Any]:
    if not loop._engine.can_stop:
        raise InputError(
            "Nothing says when to stop. Give --label-cost and --error-cost, --max-questions or --max-error-rate."
        )
    with counter("Rows asked about", len(truth), "row") as bar:
        result = run(loop, truth.__getitem__, bar.update)

    engine, n_rows = loop._engine, len(truth)
    costs, table = engine.pool.costs, engine.pool.cost_table
    pairs = list(zip(truth, result.labels, strict=True))
    wrong = np.array([true != given for true, given in pairs])
    total = None
    if costs.label is not None and costs.error is not None:
        harm = wrong if table is None else np.array([table[true][given] for true, given in pairs])
        label_prices, error_prices = (
            price * (np.ones(n_rows) if weights is None else weights)
            for price, weights in ((costs.label, costs.label_weights), (costs.error, costs.error_weights))
        )
        total = round(float(label_prices[result.known].sum() + error_prices @ harm), 9)
    return {
        "rows": n_rows,
        "questions": result.questions,
        "errors": int(wrong.sum()),
        "estimated_errors": result.estimated_errors,
        "error_bound": result.error_bound,
        "total_cost": total,
        "cost_of_labelling_everything": None if costs.label is None else costs.label * n_rows,
        "stop_reason": result.stop_reason,
        "message": loop.ask().verdict.message,
    }


def in_words(bill: dict[str, Any]) -> str:
    rows, questions, errors = bill["rows"], bill["questions"], bill["errors"]
    lines = [
        f"Questions asked: {questions:,} of {rows:,} rows ({questions / rows:.1%}).",
        f"Errors left:     {errors:,} ({errors / rows:.1%}). The estimate was {bill['estimated_errors']:,.0f}.",
    ]
    if (total := bill["total_cost"]) is not None:
        everything = bill["cost_of_labelling_everything"]
        change = (
            f"a saving of {1 - total / everything:.0%}" if total <= everything else f"{total / everything - 1:.0%} more"
        )
        lines.append(f"Total cost:      {total:,.10g}, against {everything:,.10g} for labelling everything: {change}.")
    return "\n".join([*lines, f"Why it stopped:  {bill['message']}"])
