"""Intervals for one AUC. The formulas and the evidence for them are in docs/methods.md."""

import math
from dataclasses import replace

from rocwise.core.errors import check_choice
from rocwise.core.results import Estimate
from rocwise.inference.delong import Spread
from rocwise.inference.distributions import critical_value

ONE_CLASS = "It is undefined: only one class is present."
MAYBE_INVERTED = (
    "The AUC is below 0.5, so the score may be inverted. Check the positive class, or use "
    "--lower-is-positive (in Python, lower_is_positive=True)."
)

# The score interval's ratio of DeLong's variance to the model's is shrunk towards a prior.
_PRIOR_RATIO, _PRIOR_WEIGHT = 1.3, 10


def auc_estimate(auc: Spread, interval: str | None, level: float, weighted: bool) -> Estimate:
    check_auc_interval(interval)
    if math.isnan(auc.value):
        return Estimate(auc.value, note=ONE_CLASS)
    if interval is None or weighted:
        estimate = Estimate(auc.value)
    else:
        estimate = (_delong_interval if interval == "delong" else _score_interval)(auc, level)
    if auc.value >= 0.5:
        return estimate
    return replace(estimate, note=" ".join(filter(None, [MAYBE_INVERTED, estimate.note])))


def gini_estimate(auc: Estimate) -> Estimate:
    value, low, high = (2 * number - 1 for number in (auc.value, auc.low, auc.high))
    return replace(auc, value=value, low=low, high=high, se=2 * auc.se)


def check_auc_interval(interval: str | None) -> None:
    if interval not in (None, "auto"):
        check_choice("interval for the AUC", interval, ("score", "delong"))


def _score_interval(auc: Spread, level: float) -> Estimate:
    """Every true AUC from which the observed one is within z of that AUC's own standard errors."""
    negatives, positives = auc.sizes

    def model_variance(theta: float) -> float:
        tails = (1 - theta) / (2 - theta) + theta / (1 + theta)
        rows = (negatives + positives) / 2
        return theta * (1 - theta) * (1 + (rows - 1) * tails) / (negatives * positives)

    evidence = ratio = 0.0
    if 0 < auc.value < 1 and not math.isnan(auc.variance):
        evidence = 4 * min(auc.sizes) * auc.value * (1 - auc.value)
        ratio = auc.variance / model_variance(auc.value)
    scale = (evidence * ratio + _PRIOR_WEIGHT * _PRIOR_RATIO) / (evidence + _PRIOR_WEIGHT)
    limit = critical_value(level) ** 2 * scale

    def end(outside: float) -> float:
        inside = auc.value
        while (middle := (inside + outside) / 2) not in (inside, outside):
            if (auc.value - middle) ** 2 <= limit * model_variance(middle):
                inside = middle
            else:
                outside = middle
        return inside

    se = math.sqrt(auc.variance)
    return Estimate(auc.value, end(0.0), end(1.0), se, level, "score", _missing_variance(auc))


def _delong_interval(auc: Spread, level: float) -> Estimate:
    """The AUC plus and minus z standard errors, cut to 0 and 1, as in pROC."""
    if math.isnan(auc.variance):
        return Estimate(auc.value, note=_missing_variance(auc))
    se = math.sqrt(auc.variance)
    half_width = critical_value(level) * se
    low, high = max(auc.value - half_width, 0.0), min(auc.value + half_width, 1.0)
    note = None if se else "DeLong's interval has no width on this sample; the default one has."
    return Estimate(auc.value, low, high, se, level, "delong", note)


def _missing_variance(auc: Spread) -> str | None:
    if math.isnan(auc.variance):
        return "There is no DeLong variance, which needs at least two rows of each class."
    return None
