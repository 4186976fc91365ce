"""Numbers as people write them."""

import re

import pandas as pd

GAPS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n", "k.a."}
    | {"#n/a", "#nv", "#value!", "#div/0!", "#ref!", "#num!", "#name?"}
)

_UNIT = r"[$€£¥%]|\b(?:USD|EUR|GBP|CHF)\b"
_GROUPING = "[ '’\u00a0\u202f]"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{2,3}})*{thousands}\d{{3}})"
    # pandas 2 anchors a pattern without grouping it, so no "|" may stand at the top level of one.
    return rf"[+-]?(?:(?:{whole}(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][+-]?\d+)?|inf|Inf|INF|[iI]nfinity)"


_PATTERNS = {".": _pattern(r"\.", ","), ",": _pattern(",", r"\.")}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()), re.ASCII)
_DECORATIONS = (
    (_UNIT, ""),
    ("−", "-"),
    (rf"(\d){_GROUPING}(\d{{3}})", r"\1\2"),
    (rf"(\d){_GROUPING}(\d{{3}})", r"\1\2"),  # groups overlap, so one pass joins every other
    (r"^[\s']+|\s+$|^=\"|\"$|\xa0", ""),
    (r"^\(\s*([\d.,]+)\s*\)$|^([\d.,]+)-$", r"-\1\2"),  # accountants' minus signs
    (r"^([+-])\s+", r"\1"),
)


def looks_like_number(text: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(text) or (len(text) < 40 and _ANY_NUMBER.fullmatch(_bare(text))))


def parse_numbers(texts: pd.Series) -> dict[str, pd.Series]:
    """The values under a decimal point and under a decimal comma, NaN where a text is no such number."""
    plain = texts.str.fullmatch(r"[-\d.,]*\d").astype(bool)
    bare = texts.mask(~plain, texts[~plain].map(_bare))
    values = {}
    for decimal, pattern in _PATTERNS.items():
        valid = bare[bare.str.fullmatch(pattern).astype(bool)]
        digits = valid.str.replace("," if decimal == "." else ".", "", regex=False).str.replace(",", ".", regex=False)
        values[decimal] = digits.astype(float).reindex(texts.index)
    is_percent = texts.str.contains("%", regex=False).astype(bool)
    return {decimal: numbers.mask(is_percent, numbers / 100) for decimal, numbers in values.items()}


def parse_number(text: str, decimal: str) -> float | None:
    """`decimal` settles only what could be read in both ways, such as 1,500."""
    bare = _bare(text.strip())
    for sign in (decimal, "," if decimal == "." else "."):
        if re.fullmatch(_PATTERNS[sign], bare, re.ASCII):
            return float(bare.replace("," if sign == "." else ".", "").replace(",", ".")) / (100 if "%" in text else 1)
    return None


def units_of(texts: pd.Series) -> pd.Series:
    """The mm of 39.1 mm, and a gap for a text that has none."""
    return texts.str.extract(r"^[-+]?\d[\d.,]* ?([^\W\d_]{1,3}|°[CF]?)$")[0]


def shared_unit(texts: pd.Series) -> str | None:
    """If nearly every text has a unit, and all have the same."""
    units = units_of(texts.iloc[:300])
    if units.notna().sum() < 3 or units.notna().mean() < 0.9 or units.nunique() != 1:
        return None
    return str(units.dropna().iloc[0])


def without_unit(texts: pd.Series, unit: str) -> pd.Series:
    return texts.str.replace(rf"(\d) ?{unit}$", r"\1", regex=True)


def _bare(text: str) -> str:
    if len(text) > 60:
        return text
    for pattern, replacement in _DECORATIONS:
        text = re.sub(pattern, replacement, text)
    return text
