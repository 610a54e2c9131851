"""Dates and times from text, in the spellings that people type."""

import polars as pl

from rocwise.core.errors import InputError, quoted

_MONTH = r"\p{L}{3,9}\.?"
_LOOKS_LIKE_ONE = (
    rf"^(\d{{4}}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?\b"
    rf"|\d\d?[- ]{_MONTH}[- ]\d\d(\d\d)?\b|{_MONTH} \d\d?,? \d{{4}})"
)
_YEAR_FIRST = "%Y %m %d"
_OTHER_DAYS = ("%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %I:%M %p", " %I:%M:%S %p")


def as_times(column: pl.Series, name: str) -> pl.Series | None:
    """None unless every cell is a date, with or without a time of day."""
    if column.dtype != pl.String:
        return column if column.dtype.is_temporal() else None
    text = column.str.strip_chars()
    text = text.set((text == "").fill_null(False), None)
    if not text.count() or not all(
        part.str.contains(_LOOKS_LIKE_ONE).all() for part in (text.head(20), text)
    ):
        return None
    text = text.str.replace(r"^(\w+?)[-/.年 ]+(\w+?)[-/.,月 ]+(\d+)日?[T, ]*", "$1 $2 $3 ")
    text = text.str.strip_chars()
    has_short_years = not text.str.contains(r"^(\w+ \w+ )?\d{4}").any()
    days = [day.replace("Y", "y") if has_short_years else day for day in _OTHER_DAYS]
    days = [_YEAR_FIRST] if text.str.contains(r"^\d{4} ").all() else days
    readings = [found for day in days if (found := _read(text, day)).count() == text.count()]
    is_dotted = column.str.contains(r"^\d+\.").all()  # Then the day always comes first.
    if readings[1:] and not is_dotted and len(open_ := column.filter(readings[0] != readings[1])):
        raise InputError(
            f"The dates in column {quoted(name)}, such as {quoted(open_[0])}, could have the day "
            "or the month first. Write them as 2024-12-31, or name the column in --nominal."
        )
    return readings[0].alias(column.name) if readings else None


def _read(text: pl.Series, day: str) -> pl.Series:
    found = pl.Series(dtype=pl.Datetime("us")).clear(len(text))
    for time in _TIMES:
        read = text.str.to_datetime(day + time, time_unit="us", strict=False)
        found = found.fill_null(read.dt.replace_time_zone(None))
        if found.count() == text.count():
            break
    return found
