"""How many cases it takes to show that a rule holds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

from rocwise.core.errors import InputError
from rocwise.core.options import check_confidence
from rocwise.core.results import Versioned
from rocwise.decisions.rules import Rule, check_limit, parse_rule
from rocwise.inference.exact import flawless_rows, p_at_least
from rocwise.metrics.registry import find_metric
from rocwise.tasks.registry import any_metric, base_name

CASES = {
    **dict.fromkeys(["recall", "fnr"], "positives"),
    **dict.fromkeys(["specificity", "fpr"], "negatives"),
    "precision": "flagged rows",
    "npv": "unflagged rows",
    "jaccard": "positive or flagged rows",
}
"""What a proportion is a share of, if not of all the rows."""

_MISSES = (0, 1, 2, 5, 10)
_MOST = 1e13


@dataclass(frozen=True)
class RulePlan(Versioned):
    rule: str
    confidence: float
    cases: str
    """What the sizes count, such as "positives"."""
    needed: int
    """With `expected`, for the `power`. Otherwise the fewest, if none is a miss."""
    by_misses: dict[int, int]
    """The cases that show the rule despite so many misses."""
    expected: float | None
    power: float | None


def smallest(is_enough: Callable[[float], bool], start: float = 1, rough: float = 0) -> float:
    """The least whole size that is enough, or one within the part `rough` of it. Else infinity."""
    low, high = 0.0, float(math.ceil(start))
    while not is_enough(high):
        low, high = high, 2 * high
        if high > _MOST:
            return math.inf
    while high - low > max(1, rough * high):
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def cases_to_show(share: float, least: float, confidence: float) -> float:
    """For a proportion that goes on being observed at `share` to be shown above `least`."""
    return smallest(lambda rows: bool(p_at_least(share * rows, rows, least) <= 1 - confidence))


def plan_rule(
    rule: str, *, confidence: float = 0.95, expected: float | None = None, power: float = 0.8
) -> RulePlan:
    """The cases that a rule on a proportion needs, before any are collected.

    With the `expected` true value, it is the size that passes with the chance `power`.

    >>> import rocwise as rw
    >>> rw.plan_rule("recall>=0.99").needed
    299
    """
    parsed = parse_rule(rule)
    check_confidence(confidence)
    name = _proportion(parsed)
    least = parsed.limit if parsed.is_floor else 1 - parsed.limit
    if not 0 < least < 1:
        raise InputError(f"No sample can show {parsed.text}. Choose a limit between 0 and 1.")

    def despite(misses: int) -> int:
        return int(smallest(lambda n: bool(p_at_least(n - misses, n, least) <= 1 - confidence)))

    needed = flawless_rows(least, confidence)
    if expected is not None:
        share = expected if parsed.is_floor else 1 - expected
        if not (least < share <= 1 and 0 < power < 1):
            raise InputError("The expected value must beat the limit, and the power lie under 1.")
        needed = _for_power(share, least, confidence, power, despite)
    by_misses = {misses: despite(misses) for misses in _MISSES}
    cases, power_ = CASES.get(name, "rows"), None if expected is None else power
    return RulePlan(parsed.text, confidence, cases, int(needed), by_misses, expected, power_)


def _proportion(rule: Rule) -> str:
    name = base_name(rule.metric) if "[" in rule.metric else rule.metric
    if name.lower().startswith(("within", "top", "subset_accuracy")):
        return rule.resolved(name, any_metric).name
    metric = rule.resolved(name, find_metric)
    if not getattr(metric, "is_proportion", False):
        raise InputError(
            f"Only a proportion, such as recall, can be planned without data, and {metric.name} is "
            "not one. Run rocwise check on a pilot: it estimates the rows that would settle a rule."
        )
    check_limit(rule, metric.bounds)
    return metric.name


def _for_power(
    share: float, least: float, confidence: float, power: float, despite: Callable[[int], int]
) -> int:
    """The chance of passing is highest where one more miss has just become bearable."""

    def is_enough(misses_and_one: float) -> bool:
        misses = int(misses_and_one) - 1
        rows = despite(misses)
        return bool(p_at_least(rows - misses, rows, share) >= power)

    z = NormalDist().inv_cdf(confidence) + NormalDist().inv_cdf(power)
    if (z / (share - least)) ** 2 > _MOST / 10:
        raise InputError("The expected value is too near the limit for any sample to tell.")
    return despite(int(smallest(is_enough)) - 1)
