"""From the tests of a family of pairs to a word for each."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rocwise.core.results import Estimate, Result
from rocwise.inference.contrasts import Contrast, Yardstick
from rocwise.inference.distributions import critical_value
from rocwise.metrics.kinds import Metric

Verdict = Literal[
    "better", "worse", "inconclusive", "non-inferior", "equivalent", "higher", "lower"
]


@dataclass(frozen=True)
class Pair(Result):
    """The first model against the second."""

    first: str
    second: str
    metric: str
    difference: Estimate
    """First minus second. Its interval is not adjusted for the number of pairs."""
    test: str | None
    statistic: float
    p_value: float
    p_adjusted: float
    """`p_value` after Holm's adjustment."""
    p_verdict: float
    """The Holm-adjusted p value behind the verdict: that of the guarded test, where one is used."""
    verdict: Verdict

    def to_dict(self) -> dict[str, Any]:
        exported = super().to_dict()
        exported["difference"]["adjusted"] = False
        return exported


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment. A NaN is no test, and stays NaN."""
    tested = [index for index, p in enumerate(p_values) if not math.isnan(p)]
    adjusted = [math.nan] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(tested, key=p_values.__getitem__)):
        adjusted[index] = highest = min(max(highest, (len(tested) - rank) * p_values[index]), 1.0)
    return adjusted


def judge(
    contrasts: Mapping[tuple[str, str], Contrast],
    metric: Metric,
    level: float,
    margin: float | None,
) -> list[Pair]:
    family = list(contrasts.values())

    def margin_test(p_value: Callable[[Yardstick, float], float]) -> list[bool]:
        # Doubling a one-sided p value makes it agree with the two-sided interval that is shown.
        p_values = [
            2 * p_value(c.yardstick, margin) if c.yardstick and margin else math.nan for c in family
        ]
        return [p < 1 - level for p in holm(p_values)]

    non_inferior = margin_test(
        lambda stick, margin: (
            stick.p_above(-margin) if metric.higher_is_better else stick.p_below(margin)
        )
    )
    equivalent = margin_test(
        lambda stick, margin: max(stick.p_above(-margin), stick.p_below(margin))
    )
    p_adjusted = holm([contrast.p_value for contrast in family])
    p_verdict = holm([contrast.p_verdict for contrast in family])
    return [
        Pair(
            first,
            second,
            metric.name,
            _difference(contrast, level, metric.bounds[1] - metric.bounds[0]),
            contrast.test,
            contrast.statistic,
            contrast.p_value,
            p_adjusted[i],
            p_verdict[i],
            _verdict(
                metric, contrast.value, p_verdict[i] < 1 - level, non_inferior[i], equivalent[i]
            ),
        )
        for i, ((first, second), contrast) in enumerate(contrasts.items())
    ]


def _verdict(
    metric: Metric, difference: float, differs: bool, non_inferior: bool, equivalent: bool
) -> Verdict:
    if equivalent:
        return "equivalent"
    if metric.higher_is_better is None:
        return "inconclusive" if not differs else "higher" if difference > 0 else "lower"
    if differs and (difference > 0) == metric.higher_is_better:
        return "better"
    if non_inferior:
        return "non-inferior"
    return "worse" if differs else "inconclusive"


def _difference(contrast: Contrast, level: float, widest: float) -> Estimate:
    if contrast.interval is not None:
        return contrast.interval
    stick = contrast.yardstick
    if stick is None:
        return Estimate(contrast.value, note=contrast.note)
    half_width = critical_value(level, stick.df) * stick.se
    low, high = max(stick.centre - half_width, -widest), min(stick.centre + half_width, widest)
    return Estimate(contrast.value, low, high, contrast.se, level, stick.method, contrast.note)
