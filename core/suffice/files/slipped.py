"""What the terminal says of numbers that look slipped."""

from suffice.base import wording
from suffice.files.job import FileJob

_MOST_LISTED = 10


def slips_in_words(job: FileJob) -> list[str]:
    if not (slipped := job.slipped()):
        return []
    heading = f"{wording.slips(len(slipped))} suffice review writes a sheet to mend or confirm such values."
    lines = [f"Row {job.pile.number(row)}: {doubt}" for row, doubt in slipped.items()]
    return [heading, *lines[:_MOST_LISTED]]
