"""The language of whatever is being written, and the catalogue that supplies its words.

A catalogue's `messages` are keyed by the English that `say` is given. Notes and the titles of
metrics are worded far from here, so its `notes` and `titles` are patterns to match them by: `{}`
stands for text to keep as it is, `{#}` for a number and `{*}` for a part to translate in turn.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from rocwise.core.errors import check_choice, counted

LANGUAGES = ("en", "zh")

_LANGUAGE = ContextVar("language", default="en")
_SLOT = re.compile(r"\{([#*]?)\}")
_SENTENCE_END = re.compile(r"(?<=[\w)\]']\.) ")
_LONGEST_MATCHED = 1500


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    check_choice("language", lang, LANGUAGES)
    before = _LANGUAGE.set(lang)
    try:
        yield
    finally:
        _LANGUAGE.reset(before)


def language() -> str:
    return _LANGUAGE.get()


def say(message: str, *values: object) -> str:
    """Users' text goes in `values`, never in the message."""
    template = catalogue(language()).get("messages", {}).get(message, message)
    return template.format(*values) if values else template


def prose(sentences: Iterable[str]) -> str:
    return say(" ").join(filter(None, sentences))


def how_many(count: int, noun: str) -> str:
    return _matched(counted(count, noun), "notes")


def note_text(note: str) -> str:
    if language() == "en":
        return note
    return prose(_matched(sentence, "notes") for sentence in _SENTENCE_END.split(note))


def title_text(title: str) -> str:
    return _matched(title, "titles")


@cache
def catalogue(lang: str) -> dict[str, dict[str, str]]:
    if lang == "en":
        return {}
    return tomllib.loads((files("rocwise.report") / f"languages/{lang}.toml").read_text("utf-8"))


def _matched(text: str, section: str) -> str:
    """The text as it is, if no pattern fits."""
    for pattern, slots, template in _patterns(language(), section):
        if len(text) <= _LONGEST_MATCHED and (found := pattern.fullmatch(text)):
            parts = zip(found.groups(), slots, strict=True)
            return template.format(
                *(_matched(p, section) if s == "*" else _kept(p) for p, s in parts)
            )
    return text


def _kept(names: str) -> str:
    return re.sub(r" and ([\d,]+) more$", lambda more: say(" and {} more", more[1]), names)


@cache
def _patterns(lang: str, section: str) -> list[tuple[re.Pattern[str], list[str], str]]:
    """The most particular first."""

    def compiled(key: str) -> re.Pattern[str]:
        parts = _SLOT.split(key)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = (r"([-+\d][\d,.e+%-]*)" if one == "#" else "(.+?)" for one in parts[1::2])
        return re.compile("".join(parts), re.DOTALL)

    entries = sorted(
        catalogue(lang).get(section, {}).items(), key=lambda e: -len(_SLOT.sub("", e[0]))
    )
    return [(compiled(key), _SLOT.findall(key), template) for key, template in entries]
