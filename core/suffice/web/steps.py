"""Whose answers and skips are whose. The log says so, and it outlasts a reload and a restart."""

from suffice.engine.errors import InputError
from suffice.job.log import Log
from suffice.job.store import Event

# The first word of an event's source, and what a person calls that place.
_PLACES = {"page": "in another tab", "sheet": "in a sheet"}


class RowTakenError(InputError):
    """Someone else answered the row first."""


def source_of(tab: str) -> str:
    return f"page {tab}"


def own_steps(log: Log, tab: str) -> list[int]:
    """The events that a tab can undo, the oldest first."""
    source = source_of(tab)
    return [event.id for event, row in log.in_force.values() if event.source == source and row is not None]


def unseen_answer(log: Log, tab: str, row: int, seen: int = 0) -> Event | None:
    """The row's answer, if someone else gave it after the event that the tab has seen."""
    answers = (event for event, at in reversed(log.in_force.values()) if at == row and event.kind == "answer")
    latest = next(answers, None)
    return latest if latest is not None and latest.id > seen and latest.source != source_of(tab) else None


def taken_message(number: int, answer: Event) -> str:
    place = _PLACES.get((answer.source or "").partition(" ")[0], "outside this page")
    return f"Row {number} was answered “{answer.value}” {place} meanwhile. That answer stays; History can change it."
