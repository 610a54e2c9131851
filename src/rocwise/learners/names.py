"""Reading a learner's name, such as knn:n_neighbors=3 or calibrated(svm:C=2):method=isotonic."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rocwise.core.errors import InputError, quoted

_WORDS = {"true": True, "false": False, "none": None}
_LONGEST = 1000


class Named(NamedTuple):
    name: str
    parameters: dict[str, Any]
    inner: "Named | None" = None
    """What a wrapper wraps."""


def titled(text: str) -> tuple[str, Named]:
    """Its title in results, which is the text itself unless that starts with TITLE=."""
    given = re.fullmatch(r"([^:(=]+)=(.*)", text.strip(), re.DOTALL)
    return (given[1].strip(), parse(given[2])) if given else (text.strip(), parse(text))


def parse(text: str) -> Named:
    head, *settings = _outside_brackets(text, ":")
    found = re.fullmatch(r"\s*([\w. -]+?)\s*(?:\((.+)\))?\s*", head, re.DOTALL)
    if found is None or len(text) > _LONGEST:
        raise InputError(
            f"Cannot read the learner {quoted(text)}. Write it as knn, knn:n_neighbors=3 or "
            "calibrated(svm:C=2)."
        )
    name = re.sub(r"[_ ]", "-", found[1].lower())
    return Named(name, parameters(",".join(settings)), parse(found[2]) if found[2] else None)


def parameters(text: str) -> dict[str, Any]:
    found = {}
    for setting in filter(str.strip, _outside_brackets(text, ",")):
        name, is_set, value = setting.partition("=")
        if not is_set:
            raise InputError(f"The parameter {quoted(setting)} needs a value, as in max_depth=3.")
        found[name.strip().replace("-", "_")] = _value(value.strip())
    return found


def _value(text: str) -> Any:
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return text


def _outside_brackets(text: str, separator: str) -> Iterator[str]:
    depth = start = 0
    for place, char in enumerate(text):
        depth += (char in "([{") - (char in ")]}")
        if char == separator and not depth:
            yield text[start:place]
            start = place + 1
    yield text[start:]
