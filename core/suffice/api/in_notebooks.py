"""A result as a notebook shows it."""

import html
from typing import Any


def result_html(result: Any) -> str:
    low, high = result.error_interval
    facts = {
        "Rows": f"{len(result.labels):,}, of which {result.known.sum():,} are known",
        "Questions": f"{result.questions:,}",
        "Spent": None if result.spent is None else f"{result.spent:,.10g}",
        "Wrong labels, estimated": f"{result.estimated_errors:,.0f} (likely {low:,} to {high:,})",
        "Wrong labels, guaranteed": None if result.error_bound is None else f"at most {result.error_bound:,}",
        "Reason to stop": result.stop_reason,
    }
    lines = "".join(f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>" for name, text in facts.items() if text)
    tables = [result.shares.to_html(float_format="{:.1%}".format)] if len(result.shares) else []
    tables += [result.labellers.round(3).to_html(na_rep="")] if len(result.labellers) > 1 else []
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in result.notes)
    return f"<div><table>{lines}</table>{''.join(tables)}{notes}</div>"
