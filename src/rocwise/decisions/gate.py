"""Judging a rule by an estimate's one-sided bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from rocwise.core.results import Estimate, Result
from rocwise.core.types import Label
from rocwise.decisions.rules import Rule
from rocwise.decisions.sizing import cases_to_show

Status = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Ruling(Result):
    rule: str
    model: str
    """Or one minus another."""
    status: Status
    metric: str
    by: str | None
    group: Label
    value: float
    low: float
    high: float
    """Each is a one-sided bound, with the gate's confidence."""
    method: str | None
    rows_needed: int | None = None
    """If it is inconclusive, about how many rows like these would settle it."""
    cases_needed: int | None = None
    """The same in independent cases of the kind that a proportion is a share of."""
    reason: str | None = None


def overall(rulings: Iterable[Ruling]) -> Status:
    found = {ruling.status for ruling in rulings}
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"


def status(rule: Rule, found: Estimate, confidence: float | None) -> Status:
    bounds = (found.value,) * 2 if confidence is None else (found.low, found.high)
    if any(map(math.isnan, (found.value, *bounds))):
        return "inconclusive"
    worse, better = bounds if rule.is_floor else bounds[::-1]
    return "pass" if rule.is_met(worse) else "inconclusive" if rule.is_met(better) else "fail"


def needed(
    rule: Rule, found: Estimate, rows: int, confidence: float
) -> tuple[int | None, int | None]:
    """The rows, and the cases, that would settle it if the value stayed as it is."""
    value, limit, is_above = found.value, rule.limit, found.value > rule.limit
    bound, cases = found.low if is_above else found.high, math.inf
    if math.isnan(bound) or math.isclose(value, limit):
        return None, None
    if found.method == "clopper-pearson":
        share, least, reached = (x if is_above else 1 - x for x in (value, limit, bound))
        cases = cases_to_show(share, least, confidence)
        have = share * (1 - share) / found.se**2 if share < 1 else math.log(1 - confidence, reached)
        factor = cases / have
    else:  # The width of a flawless sample's interval falls with its size, not with the root.
        factor = ((value - bound) / (value - limit)) ** (2 if found.se else 1)
    if not factor < 1e12:
        return None, None
    return max(math.ceil(rows * factor - 1e-6), rows + 1), int(cases) if cases < math.inf else None
