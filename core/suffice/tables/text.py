"""From a file's bytes to its text."""

import codecs
import itertools
import re

import attrs

from suffice.base.errors import InputError
from suffice.tables.foreign import READABLE

_WESTERN = "cp1252"
_FROM_A_HIGH_BYTE = re.compile(rb"[\x80-\xff][^,;\t\r\n]*")
_CELL_END = re.compile(rb"[,;\t\r\n]")
_SAMPLE_CELLS = 2_000
_CONTEXT = 200
_SAMPLE_BYTES = 200_000
_SURE = 0.1  # the library's least score for a text that it recognises
_CLOSE, _CLOSE_WHEN_UNSURE = 1.25, 3  # scores within this factor are a tie
_FIX = "Name its encoding, as in --encoding cp1251, or save it as UTF-8."


@attrs.frozen
class Text:
    text: str
    encoding: str
    byte_order_mark: bool
    notes: tuple[str, ...]


def decoded(content: bytes, encoding: str | None, code_page: str | None = None) -> Text:
    """In the user's `encoding`, or else as detected. A job's `code_page` holds for a file that is not Unicode."""
    used = encoding or _detected(content, code_page)
    try:
        text = content.decode(used)
        used = codecs.lookup(used).name
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Give one such as utf-8, cp1252 or utf-16.") from None
    except UnicodeError as error:
        raise InputError(f"This is no text in {used} ({error}). {_FIX}") from error
    is_marked = text.startswith("\ufeff") or content.startswith(codecs.BOM_UTF8)
    text = text.removeprefix("\ufeff").rstrip("\x00\x1a")
    if "\x00" in text:
        raise InputError(
            "This is no text in a usual encoding, or has NUL bytes. If it is a table, name its encoding, as in "
            f"--encoding utf-16-le, or save it as {READABLE}."
        )
    if encoding or is_unicode(used):
        return Text(text, used.removesuffix("-sig"), is_marked, ())
    example = _telling_cells(content).decode(used, "ignore").strip()[:40]
    note = f"The file is not UTF-8. It was read as {used}, which gives {example!r}. If that is wrong, set --encoding."
    return Text(text, used, is_marked, (note,))


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def _detected(content: bytes, code_page: str | None) -> str:
    import chardet

    sample = _telling_cells(content)
    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    scores = {each["encoding"] or "": each["confidence"] for each in found}
    best = next(iter(scores))
    if is_unicode(best):
        return best
    if code_page:
        return code_page
    if _ties_with_western(sample, scores[best], scores.get(_WESTERN, 0)):
        return _WESTERN
    if not best or scores[best] < _SURE:
        raise InputError(f"The file is not UTF-8, and its encoding cannot be told for sure. {_FIX}")
    return best


def _ties_with_western(sample: bytes, best: float, western: float) -> bool:
    """A few accents fit many encodings, and a single one fits all. Most such files are Western European."""
    n_letters = sum(byte > 127 for byte in set(sample))
    factor = _CLOSE if best >= _SURE else _CLOSE_WHEN_UNSURE
    return n_letters == 1 or 0 < best <= factor * western


def _telling_cells(content: bytes) -> bytes:
    """Those with a byte beyond ASCII. In a table they are few, and the others would drown them."""
    if b"\x00" in content[:_CONTEXT].rstrip(b"\x00"):  # its characters are wider than a byte
        return content[:_SAMPLE_BYTES]
    found = () if content.isascii() else itertools.islice(_FROM_A_HIGH_BYTE.finditer(content), _SAMPLE_CELLS)
    cells = (_CELL_END.split(content[max(0, each.start() - _CONTEXT) : each.start()])[-1] + each[0] for each in found)
    return b"".join(cell + b" " for cell in dict.fromkeys(cells))
