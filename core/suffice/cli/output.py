"""Writing to a terminal, where users' text must stay text."""

import re
import sys

# Control characters, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", harmless(text))


def say(text: str) -> None:
    """Progress and remarks, which are no part of a command's result."""
    print(text, file=sys.stderr, flush=True)


def report_guarded(count: int) -> None:
    if count:
        print(f"Put ' before {count:,} cell(s) that a spreadsheet would run as a formula. --verbatim turns that off.")
