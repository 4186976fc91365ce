"""Puts a loop's questions to a function, and sees to it that no stray reply becomes a class unnoticed."""

import collections
import contextlib
import warnings
from collections.abc import Callable
from typing import Any

import attrs

from suffice.api.job import Job
from suffice.api.result import Result
from suffice.base.errors import SufficeError, listing
from suffice.targets.base import Fate, Label, as_label

# So many rows in a row without an answer mean that the oracle is down, not that the rows are hard.
OUTAGE = 50
_FATES = {
    "matched": "differed from a class only in spelling, and count as that class",
    "set aside": "named no class, so their rows were skipped",
    "new": "were outside the declared classes, and became new classes",
}


def run(job: Job, oracle: Callable[[int], Any], after_each: Callable[[], object] = lambda: None) -> Result:
    """Ask and tell until the advice is to stop."""
    odd_replies: dict[Fate, collections.Counter[Label]] = collections.defaultdict(collections.Counter)
    put, unanswered, paid_for = set[int](), list[int](), dict[int, Any]()
    try:
        while len(unanswered) < OUTAGE:
            step = job.ask()
            if step.verdict.reason == "skipped" and (earlier := set(job.skipped) - put):
                job.ask_again(earlier)
                continue
            if step.verdict.stop:
                break
            put.add(row := step.rows[0])
            paid_for = {row: oracle(row)}
            reply = as_label(paid_for[row])
            label, fate = (None, "taken") if reply is None else job.target.reply(reply, job.classes)
            if fate != "taken":
                odd_replies[fate][reply] += 1
            job.skip(row) if label is None else job.tell(row, label)
            paid_for, unanswered = {}, [*unanswered, row] if label is None else []
            after_each()
        _report(job, odd_replies)
        return job.result() if len(unanswered) < OUTAGE else _after_outage(job, unanswered)
    except BaseException as error:
        with contextlib.suppress(SufficeError):  # the job file may be what failed
            paid_for = job.answered() | paid_for
        vars(error)["answers"] = paid_for
        error.add_note(f"suffice: this exception's .answers has what was answered ({len(paid_for):,}).")
        raise


def _after_outage(job: Job, unanswered: list[int]) -> Result:
    job.notes.add(
        f"The oracle gave no answer {OUTAGE} times in a row, so the call ended. With a job, the same call goes on "
        "and asks about those rows again."
    )
    result = attrs.evolve(job.result(), stop_reason="skipped")
    job.ask_again(unanswered)
    return result


def _report(job: Job, odd_replies: dict[Fate, collections.Counter[Label]]) -> None:
    for fate, replies in odd_replies.items():
        examples = listing((f"{each!r:.80}" for each in replies), 5)
        job.notes.add(note := f"{replies.total():,} of the oracle's replies {_FATES[fate]}: {examples}.")
        if fate != "matched":
            warnings.warn(note, UserWarning, stacklevel=5)
