"""Puts a loop's questions to a function, and sees to it that no stray reply becomes a class unnoticed."""

import collections
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import attrs

from suffice.api.loop import Loop
from suffice.api.result import Result
from suffice.engine.errors import listing
from suffice.engine.labels import Label, as_label
from suffice.engine.spelling import class_meant, is_chatter

# So many rows in a row without an answer mean that the oracle is down, not that the rows are hard.
OUTAGE = 50
_FATES = {
    "matched": "differed from a class only in spelling, and count as that class",
    "set aside": "named no class, so their rows were skipped",
    "new": "were outside the declared classes, and became new classes",
}


def run(loop: Loop, oracle: Callable[[int], Any], after_each: Callable[[], object] = lambda: None) -> Result:
    """Ask and tell until the advice is to stop."""
    replies, paid_for = _Replies(loop), dict[int, Any]()
    put, unanswered = set[int](), list[int]()
    try:
        while len(unanswered) < OUTAGE:
            step = loop.ask()
            if step.verdict.reason == "skipped" and (earlier := set(loop._engine.history.skipped) - put):
                loop._ask_again(earlier)
                continue
            if step.verdict.stop:
                break
            put.add(row := step.rows[0])
            paid_for[row] = oracle(row)
            if (label := replies.label(paid_for[row])) is None:
                del paid_for[row]
                loop.skip(row)
            else:
                paid_for[row] = label
                loop.tell(row, label)
            unanswered = [*unanswered, row] if label is None else []
            after_each()
        replies.report()
        return loop.result() if len(unanswered) < OUTAGE else _after_outage(loop, unanswered)
    except BaseException as error:
        earlier_answers = {each.row: each.label for each in loop._engine.history.entries if each.label is not None}
        vars(error).update(answers=earlier_answers | paid_for, loop=loop)
        error.add_note(
            f"suffice: this exception's .answers has what was answered ({len(earlier_answers | paid_for):,})."
        )
        raise


def _after_outage(loop: Loop, unanswered: list[int]) -> Result:
    loop._engine.pool.note(
        f"The oracle gave no answer {OUTAGE} times in a row, so the call ended. With a job, the same call goes on "
        "and asks about those rows again."
    )
    result = attrs.evolve(loop.result(), stop_reason="skipped")
    loop._ask_again(unanswered)
    return result


class _Replies:
    def __init__(self, loop: Loop) -> None:
        self._loop, self._declared = loop, loop._engine.history.declared
        self._odd: dict[str, collections.Counter[Any]] = collections.defaultdict(collections.Counter)

    def label(self, reply: object) -> Label | None:
        label, classes = as_label(reply), self._loop.classes
        if label is None or label in (self._declared or classes):
            return label
        if self._declared and (meant := class_meant(label, self._declared)) is not None:
            self._count("matched", label)
            return meant
        is_stray = isinstance(label, str) and (not label.strip() or (self._declared and is_chatter(label, classes)))
        if is_stray or self._declared:
            self._count("set aside" if is_stray else "new", label)
        return None if is_stray else label

    def report(self) -> None:
        for fate, replies in self._odd.items():
            note = _sentence(replies.total(), fate, replies)
            self._loop._engine.pool.note(note)
            if fate != "matched":
                warnings.warn(note, UserWarning, stacklevel=5)

    def _count(self, fate: str, reply: Label) -> None:
        self._odd[fate][reply] += 1


def _sentence(count: int, fate: str, replies: Iterable[Any]) -> str:
    return f"{count:,} of the oracle's replies {_FATES[fate]}: {listing((f'{each!r:.80}' for each in replies), 5)}."
