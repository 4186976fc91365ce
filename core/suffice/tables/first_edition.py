"""How the reader's first edition decoded a file. Its jobs know their rows by those letters, so this never changes."""

import codecs
import contextlib

import attrs

from suffice.tables.text import Text, decoded, is_unicode

_WIDE = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
_NOTE = "The file is not UTF-8, and this job reads it as Western European. If letters look wrong, start another job."


def decoded_as_then(content: bytes) -> Text:
    text = decoded(content, _encoding(content))
    return text if is_unicode(text.encoding) else attrs.evolve(text, notes=(_NOTE,))


def _encoding(content: bytes) -> str:
    marked = [name for mark, name in _WIDE.items() if content.startswith(mark)]
    for name in ("utf-8", *marked, "cp1252"):
        with contextlib.suppress(UnicodeError):
            content.decode(name)
            return name
    return "latin-1"
