"""Rules such as `recall>=0.99`. They are parsed, and never run as code."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from rocwise.core.errors import InputError, quoted

Found = TypeVar("Found")

_ROUNDING = 1e-12  # Nine of ten meets 0.9, however the floats fall.
_OPERATOR = re.compile(r"[<>=!≥≤]+")
_OPERATORS = {">=": ">=", "≥": ">=", "<=": "<=", "≤": "<=", ">": ">", "<": "<"}
_LIMIT = re.compile(r"\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)\s*(%?)", re.ASCII)
_SCOPE = re.compile(r"\s*(?:(overall)|by\s+(\S.*?))?\s*", re.IGNORECASE)
_LONGEST = 1000


class Rule(NamedTuple):
    text: str
    metric: str
    operator: str
    limit: float
    subject: str | None = None
    """A model, or one minus another. Without it, every model."""
    by: str | None = None
    """The one column for whose groups it must hold, instead of all the rows and all groups."""
    overall_only: bool = False

    @property
    def is_floor(self) -> bool:
        return self.operator[0] == ">"

    def is_met(self, values: Any) -> Any:
        """NaN meets no rule."""
        room = values - self.limit if self.is_floor else self.limit - values
        slack = _ROUNDING * abs(self.limit)
        return room >= -slack if self.operator[1:] else room > slack

    def resolved(self, part: str, find: Callable[[str], Found]) -> Found:
        """`find(part)`, with any error pointing at that part of the rule."""
        try:
            return find(part)
        except InputError as error:
            raise _pointed(self.text, self.text.find(part), len(part), str(error)) from None


def parse_rules(texts: str | Iterable[str] | None) -> list[Rule]:
    listed = [] if texts is None else [texts] if isinstance(texts, str) else texts
    if not isinstance(listed, Iterable):
        raise InputError(f"A rule is text such as 'auc>=0.8', not {quoted(texts)}.")
    return list(dict.fromkeys(map(parse_rule, listed)))


def parse_rule(text: str) -> Rule:
    if not isinstance(text, str) or len(text) > _LONGEST or not text.isprintable():
        raise InputError(f"A rule is one line of text such as 'auc>=0.8', not {quoted(text)}.")
    text = text.strip()
    # A class's name in brackets may hold anything, as recall[<=50K] does.
    masked = re.sub(r"\[.*\]", lambda found: "_" * len(found[0]), text)
    sign = _OPERATOR.search(masked)
    if sign is None:
        problem = "It needs >= or <= and a limit, as in 'auc>=0.8'. In a shell, put it in quotes."
        raise _pointed(text, len(text), 1, problem)
    if sign[0] not in _OPERATORS:
        raise _pointed(text, sign.start(), len(sign[0]), "Compare with >=, <=, > or <.")
    start = masked.rfind(":", 0, sign.start()) + 1
    if not (metric := text[start : sign.start()].strip()):
        raise _pointed(text, start, 1, "A metric's name must come first.")
    limit = _LIMIT.match(text, sign.end())
    if limit is None:
        raise _pointed(text, sign.end(), 1, "The limit must be a number, such as 0.8 or 80%.")
    scope = _SCOPE.fullmatch(text, limit.end())
    if scope is None:
        problem = (
            "Only 'overall' or 'by COLUMN' may follow the limit. Write decimals with a point, and "
            "give each rule by itself."
        )
        raise _pointed(text, limit.end(), len(text) - limit.end(), problem)
    number = float(limit[1]) / (100 if limit[2] else 1)
    subject = text[: max(start - 1, 0)].strip() or None
    return Rule(text, metric, _OPERATORS[sign[0]], number, subject, scope[2], bool(scope[1]))


def check_limit(rule: Rule, bounds: tuple[float, float]) -> None:
    """A limit outside the metric's range would make a rule that cannot fail, or cannot pass."""
    if not bounds[0] <= rule.limit <= bounds[1]:
        problem = f"{rule.metric} runs from {bounds[0]:g} to {bounds[1]:g}. For a percentage add %."
        start = rule.text.rfind(rule.metric) + len(rule.metric)
        raise _pointed(rule.text, start, len(rule.text) - start, problem)


def _pointed(text: str, start: int, length: int, problem: str) -> InputError:
    return InputError(f"This rule has a fault:\n  {text}\n  {' ' * start}{'^' * length}\n{problem}")
