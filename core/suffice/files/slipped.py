"""What the terminal says of numbers that look slipped."""

from suffice.files.job import FileJob

_MOST_LISTED = 10


def slips_in_words(job: FileJob) -> list[str]:
    if not (slipped := job.slipped()):
        return []
    heading = f"{len(slipped):,} answer(s) need a second look. suffice review writes a sheet to mend or confirm them."
    lines = [f"Row {job.pile.number(row)}: {doubt}" for row, doubt in slipped.items()]
    return [heading, *lines[:_MOST_LISTED]]
