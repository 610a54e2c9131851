"""The attribute declarations of an ARFF file, and the words that ARFF is made of."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from rocwise.core.errors import InputError, quoted
from rocwise.tables.limits import check_columns

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
TOKEN = rf"""{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+"""
"""A quoted value, a comment, a brace or a bare value. Commas and spaces only separate."""

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"
# Java's date fields, by letter or by whole run, as Polars spells them.
_DATE_FIELDS = {
    "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j",
    "H": "%H", "h": "%I", "m": "%M", "s": "%S", "SSS": "%3f", "a": "%p",
    "EEEE": "%A", "E": "%a", "Z": "%z", "X": "%#z",
}  # fmt: skip


class Attribute(NamedTuple):
    name: str
    kind: Literal["numeric", "nominal", "string", "date"]
    values: tuple[str, ...] = ()
    date_format: str = ""


def read_attributes(lines: Iterable[str], source: str) -> tuple[list[Attribute], int]:
    """The attributes, and the line number of @data."""
    attributes: list[Attribute] = []
    pending: list[str] = []
    for number, line in enumerate(lines, 1):
        place = f"Line {number:,} of {source}"
        words = [word for word in re.findall(TOKEN, line) if not word.startswith("%")]
        keyword = words[0].lower() if words else ""
        if pending and keyword in ("@attribute", "@data"):
            raise InputError(f"{place} follows a list of values that lacks its closing brace.")
        if keyword == "@data":
            if not attributes or words[1:]:
                raise InputError(f"{place}: @data must follow the attributes, alone on its line.")
            return attributes, number
        if pending or keyword == "@attribute":
            pending += words
            if "{" not in pending[:3] or "}" in words:  # A list of values may run over lines.
                attributes.append(_attribute(pending[1:], place))
                check_columns(len(attributes), source)
                pending = []
        elif keyword not in ("", "@relation"):
            raise InputError(
                f"{place} starts with {quoted(words[0])}, where @attribute or @data should be."
            )
    raise InputError(f"{source} has no @data line. It seems to be truncated.")


def unquote(token: str) -> str | None:
    """The value of a token, or None if it opens a quote and does not close it."""
    if token[:1] not in ("'", '"'):
        return token
    if not re.fullmatch(QUOTED, token):
        return None
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _attribute(words: list[str], place: str) -> Attribute:
    values = [value for value in map(unquote, words) if value is not None]
    if len(values) < max(len(words), 2):
        raise InputError(f"{place} needs a name and a type, with every quote closed.")
    name, kind, *details = values
    if words[1] == "{":
        declared = tuple(details[:-1])
        if words[-1] != "}" or len(set(declared)) < len(declared):
            raise InputError(
                f"{place} must list each value of {quoted(name)} once, in one pair of braces."
            )
        return Attribute(name, "nominal", declared)
    match kind.lower():
        case "numeric" | "real" | "integer":
            return Attribute(name, "numeric")
        case "string":
            return Attribute(name, "string")
        case "date":
            return Attribute(name, "date", (), _date_format(" ".join(details) or _ISO_DATE, place))
    raise InputError(
        f"{place} gives {quoted(name)} the type {quoted(kind)}. The types that can be read are "
        "numeric, string, date and {a, list, of, values}; a name with spaces needs quotes."
    )


def _date_format(pattern: str, place: str) -> str:
    def translate(part: re.Match[str]) -> str:
        text, letter = part[0], part[1]
        if letter is None:
            return (text[1:-1] or "'" if text.startswith("'") and text[1:] else text).replace(
                "%", "%%"
            )
        field = _DATE_FIELDS.get(text) or _DATE_FIELDS.get(letter)
        if field is None:
            raise InputError(f"{place} has a date field that cannot be read: {quoted(text)}.")
        return field

    form = re.sub(r"'[^']*'|([A-Za-z])\1*|.", translate, pattern)
    return form if "%p" in form else form.replace("%I", "%H")
