"""Intervals for one AUC. The formulas and the evidence for them are in docs/methods.md."""

import math
from dataclasses import replace

from rocwise.core.compile import kernel
from rocwise.core.results import Estimate
from rocwise.inference.distributions import critical_value
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Spread

NO_VARIANCE = "There is no DeLong variance, which needs two rows of each class (in two groups)."

# The score interval's ratio of DeLong's variance to the model's is shrunk towards a prior.
_PRIOR_RATIO, _PRIOR_WEIGHT = 1.3, 10


def auc_interval(auc: Spread, settings: Settings) -> Estimate:
    level, se = settings.level, math.sqrt(auc.variance)
    if settings.interval != "delong":
        low, high = _score_interval(auc.value, se * se, *auc.sizes, auc.critical_value(level))
        return Estimate(auc.value, low, high, se, level, "score", NO_VARIANCE if se != se else None)
    if math.isnan(se):
        return Estimate(auc.value, note=NO_VARIANCE)
    z = critical_value(level)
    low, high = max(auc.value - z * se, 0.0), min(auc.value + z * se, 1.0)
    note = None if se else "DeLong's interval has no width on this sample; the default one has."
    return Estimate(auc.value, low, high, se, level, "delong", note)


def gini_estimate(auc: Estimate) -> Estimate:
    value, low, high = (2 * number - 1 for number in (auc.value, auc.low, auc.high))
    return replace(auc, value=value, low=low, high=high, se=2 * auc.se)


@kernel
def _model_variance(theta: float, negatives: float, positives: float) -> float:
    tails = (1 - theta) / (2 - theta) + theta / (1 + theta)
    rows = (negatives + positives) / 2
    return theta * (1 - theta) * (1 + (rows - 1) * tails) / (negatives * positives)


@kernel
def _score_interval(
    auc: float, variance: float, negatives: float, positives: float, z: float
) -> tuple[float, float]:
    """Every true AUC from which the observed one is within z of that AUC's own standard errors."""
    evidence = ratio = 0.0
    if 0 < auc < 1 and not math.isnan(variance):
        evidence = 4 * min(negatives, positives) * auc * (1 - auc)
        ratio = variance / _model_variance(auc, negatives, positives)
    limit = z * z * (evidence * ratio + _PRIOR_WEIGHT * _PRIOR_RATIO) / (evidence + _PRIOR_WEIGHT)
    low = high = auc
    below, above = 0.0, 1.0
    for _ in range(60):
        down, up = (low + below) / 2, (high + above) / 2
        if (auc - down) ** 2 <= limit * _model_variance(down, negatives, positives):
            low = down
        else:
            below = down
        if (auc - up) ** 2 <= limit * _model_variance(up, negatives, positives):
            high = up
        else:
            above = up
    return low, high
