"""From a file's bytes to its text."""

import codecs
import math

import attrs
import charset_normalizer

from suffice.base.errors import InputError

# In order of preference. More would be told apart by statistics, and so could change when rows are appended.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


@attrs.frozen
class Text:
    text: str
    encoding: str
    byte_order_mark: bool
    notes: tuple[str, ...]


def decoded(content: bytes, encoding: str | None) -> Text:
    """In the user's encoding, or else in that of the byte order mark, UTF-8 or Western European."""
    used, notes = encoding or _found(content), list[str]()
    try:
        text, used = content.decode(used), codecs.lookup(used).name
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Give one such as utf-8, cp1252 or utf-16.") from None
    except UnicodeError as error:
        raise InputError(f"This is no text in {used} ({error}). Name its encoding with --encoding.") from error
    marked, text = text.startswith("\ufeff"), text.removeprefix("\ufeff").rstrip("\x00\x1a")
    if "\x00" in text:
        raise InputError(
            "This is no text in a usual encoding, or has NUL bytes. If it is a table, name its encoding, as in "
            "--encoding utf-16-le, or save it as CSV, Excel, Parquet, JSON lines or ARFF."
        )
    if encoding is None and not used.startswith("utf"):
        notes.append("The file is not UTF-8 and was read as Western European. If letters look wrong, set --encoding.")
    return Text(text, used, marked, tuple(notes))


def _found(content: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
