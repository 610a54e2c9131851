"""Numbers and users' names as text."""

import math
from collections.abc import Sequence

from rocwise.core.results import Estimate
from rocwise.report.language import say


def number(value: float, signed: bool = False) -> str:
    """Four decimals, or more where four would pass it off as 0 or 1."""
    if math.isnan(value):
        return say("undefined")
    sign = "+" if signed and value else ""
    if abs(value) >= 1000:
        return f"{value:{sign},.0f}"
    if 0 < abs(value) < 5e-5:
        return f"{value:{sign}.1e}"
    decimals = 2 if abs(value) >= 10 else 4
    while abs(value) < 1 == abs(round(value, decimals)) and decimals < 10:
        decimals += 1
    return f"{value + 0.0:{sign}.{decimals}f}"


def interval(estimate: Estimate, signed: bool = False) -> str:
    if math.isnan(estimate.low):
        return ""
    return f"[{number(estimate.low, signed)}, {number(estimate.high, signed)}]"


def measured(estimate: Estimate) -> str:
    if estimate.level is None:
        return number(estimate.value)
    value, low, high = map(number, (estimate.value, estimate.low, estimate.high))
    return say("{} ({} interval {} to {})", value, percent(estimate.level), low, high)


def p_value(value: float) -> str:
    if math.isnan(value):
        return "-"
    return "<0.0001" if value < 1e-4 else f"{value:.4f}"


def amount(value: float) -> str:
    """A count of rows, or a sum of weights."""
    return (
        f"{value:,.0f}" if isinstance(value, int) or 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"
    )


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def span(ends: Sequence[float]) -> str:
    return say("{} to {}", *map(number, ends))


def joined(names: Sequence[str], limit: int = 5) -> str:
    if len(names) > limit:
        names = [*names[: limit - 1], say("{} others", len(names) - limit + 1)]
    return say(" and ").join(filter(None, [say("{}, {}", "", "").join(names[:-1]), names[-1]]))
