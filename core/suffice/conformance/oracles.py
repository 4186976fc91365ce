"""The checks that only an oracle must pass. Their meter allows no call, so they send nothing."""

import contextlib
import types

from suffice.conformance.subject import Subject, expect
from suffice.engine.asking import Meter, NoMoreCalls, Question
from suffice.job.labellers import Vote

_CLASSES = ("red", "blue")


def valid_replies(subject: Subject) -> None:
    """Return one of question.classes, a suffice.Vote with one, or None. Call meter.call() before any request."""
    for cells in ({"text": "a red door"}, {"colour": "blue", "size": "3"}, {"text": "neither"}):
        _expect_valid(subject, cells)


def odd_rows(subject: Subject) -> None:
    """Cope with a row that has no cells, and with any text in one."""
    for cells in ({}, {"{0} %s": "\"'{}\\\n\x00 日本 " * 20_000}):
        _expect_valid(subject, cells)


def _expect_valid(subject: Subject, cells: dict[str, str]) -> None:
    with contextlib.suppress(NoMoreCalls):
        reply = subject.make().answer(Question(types.MappingProxyType(cells), {}, _CLASSES), Meter(0))
        label = reply.label if isinstance(reply, Vote) else reply
        expect(label is None or label in _CLASSES, f"It replied {label!r:.60}, which is none of the classes.")
