"""One person is one, however their name is written."""

import unicodedata
from collections.abc import Iterable


def name_key(name: str) -> str:
    """What all spellings share: no case, Unicode form, odd spaces, or apostrophe from a spreadsheet."""
    visible = (letter for letter in unicodedata.normalize("NFKC", name) if unicodedata.category(letter) != "Cf")
    plain = " ".join("".join(visible).casefold().split())
    return plain.lstrip("'") or plain


def spelt_as(name: str, names: Iterable[str]) -> str:
    """The first of the names that is this person's, or else the name itself."""
    key = name_key(name)
    return next((each for each in names if name_key(each) == key), name)
