"""Writing to a terminal, where users' text must stay text."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from suffice.api.job import Job
    from suffice.api.result import Result

# Control characters, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", harmless(text))


def say(text: str) -> None:
    """Progress and remarks, which are no part of a command's result."""
    print(text, file=sys.stderr, flush=True)


def with_range(estimate: float, interval: tuple[int, int]) -> str:
    return f"{estimate:,.0f} (likely {interval[0]:,} to {interval[1]:,})"


def errors_left(job: "Job", result: "Result") -> str:
    if not job.has_evidence:
        return "No row has a label yet, so there is no estimate."
    if result.known.all():
        return "Every row has a label that was given. suffice takes those to be right, and does not check them."
    estimate = f"An estimated {with_range(result.estimated_errors, result.error_interval)} labels are wrong."
    if result.error_bound is None:
        return f"{estimate} That is no guarantee; suffice audit gives one."
    return f"{estimate} Guaranteed: {one_line(job.in_words(result.error_bound))}."
