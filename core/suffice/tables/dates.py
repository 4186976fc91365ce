"""Dates as people write them."""

import pandas as pd

from suffice.base.errors import InputError

_TIME = r"(?:[ T,]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[AaPp][Mm]|Z|UTC|[+-]\d{2}:?\d{2})?)?"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}" + _TIME
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})" + _TIME
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED_MONTH = rf"(?:\d{{1,2}}[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})" + _TIME
_ZONE = r" (?:GMT[+-][\d:]+|[A-Z]{3,4})"
_OF_GOOGLE_FORMS = r"\d{4}/\d\d/\d\d \d{1,2}:\d\d:\d\d(?: [AaPp][Mm])?" + _ZONE
_OF_MECHANICAL_TURK = rf"[A-Z][a-z]{{2}} {_MONTH} \d\d \d\d:\d\d:\d\d{_ZONE} \d{{4}}"
_WITH_ZONE_NAME = f"(?:{_OF_GOOGLE_FORMS}|{_OF_MECHANICAL_TURK})"
ANY_DATE = f"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}|{_WITH_ZONE_NAME})"
CLOCK = r"(-?)(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*([AaPp])?[Mm]?"


def look_like_dates(texts: pd.Series) -> bool:
    return bool(texts.str.fullmatch(ANY_DATE).mean() >= 0.95)


def look_like_times(texts: pd.Series) -> bool:
    return bool(texts.str.fullmatch(CLOCK).mean() >= 0.95)


def parse_times(texts: pd.Series) -> pd.Series:
    """Times of day and durations in hours, NaN where a text is neither."""
    parts = texts.astype(object).str.extract(f"^{CLOCK}$")
    hours, minutes, seconds = (parts[place].astype(float) for place in (1, 2, 3))
    hours = hours.mask(parts[4].notna(), hours % 12 + 12 * parts[4].isin(["P", "p"]))
    return pd.Series((hours + minutes / 60 + seconds.fillna(0) / 3600) * (1 - 2 * (parts[0] == "-")))


def date_order(name: str, texts: pd.Series, usual: str | None) -> str | None:
    """None if no date needs one. The `usual` order holds where the dates allow both."""
    year_last = texts[texts.str.fullmatch(_YEAR_LAST).astype(bool)]
    return _order(name, year_last, usual) if len(year_last) else None


def parse_dates(texts: pd.Series, order: str | None) -> pd.Series:
    """Times in UTC without a zone, NaT where a text is no date."""
    if (has_zone_name := texts.str.fullmatch(_WITH_ZONE_NAME).astype(bool)).any():
        # Names such as CST stand for several zones, so these stay local times.
        texts = texts.mask(has_zone_name, texts.str.replace(_ZONE, "", regex=True))
    year_last = texts.str.fullmatch(_YEAR_LAST).astype(bool)
    dates = pd.to_datetime(texts.mask(year_last), format="mixed", errors="coerce", utc=True)
    if year_last.any():
        day_first = order == "dmy"
        others = pd.to_datetime(texts.where(year_last), format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        dates = others.where(year_last, dates)
    return dates.dt.tz_localize(None)


def _order(name: str, texts: pd.Series, usual: str | None) -> str:
    parts = texts.str.extract(r"^(\d+)\D(\d+)").astype(int)
    day_first = (parts[0] > 12).any()
    month_first = (parts[1] > 12).any()
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    if usual and not day_first and not texts.str.match(r"\d+\.").all():
        return usual
    # Nobody puts the month first between dots.
    if not day_first and (texts.str.match(r"\d+\.").all() or (parts[0] == parts[1]).all()):
        return "dmy"
    raise InputError(
        f"In the column {name!r}, dates such as {texts[parts[0] != parts[1]].iloc[0]!r} may have the day or the month "
        "first. Set --dates dmy or --dates mdy."
    )
