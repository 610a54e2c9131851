"""The cases that a study of an AUC, or of a difference of AUCs, needs; or the power that it has."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from statistics import NormalDist

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, quoted
from rocwise.core.options import check_level
from rocwise.core.results import NOT_EXPORTED, Versioned
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.inference.distributions import critical_value
from rocwise.inference.evidence import Evidence
from rocwise.inference.spread import Rows
from rocwise.metrics.of_scores import AUC

_USUAL_POWER = 0.8


@dataclass(frozen=True)
class Plan(Versioned):
    """For a two-sided test. Sizes are not rounded up."""

    auc: float
    against: float | None
    """The other model's AUC, or None for a test against chance."""
    positives: float
    negatives: float
    power: float
    level: float
    solved_for: str
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED, repr=False)


def plan(
    auc: float,
    against: float | None = None,
    *,
    correlation: float = 0.0,
    power: float | None = None,
    positives: float | None = None,
    negatives: float | None = None,
    ratio: float | None = None,
    level: float = 0.95,
) -> Plan:
    """The sizes for a `power` (by default 0.8), or the power of `positives` and `negatives`.

    The AUC is tested against chance, or `against` another. `correlation` is that between the two
    estimates, and 0 is right for separate samples. `ratio` is the negatives for each positive.

    >>> import rocwise as rw
    >>> round(rw.plan(0.6).positives, 1), round(rw.plan(0.6, positives=30, negatives=90).power, 2)
    (123.7, 0.39)
    """
    for name, value in (("AUC", auc), ("other AUC", 0.5 if against is None else against)):
        _check_between(name, value, 0, 1)
    _check_between("correlation", correlation, -1, 1)
    ratio = _ratio(positives, negatives, ratio)
    own = _binormal_variance(auc, ratio)
    if against is None:
        variances = _binormal_variance(0.5, ratio), own
    else:
        other = _binormal_variance(against, ratio)
        variances = (
            (own + other) * (1 - correlation),
            own + other - 2 * correlation * math.sqrt(own * other),
        )
    return _solve(auc, against, variances, ratio, power, positives, level)


def plan_from_pilot(
    y_true: ArrayLike,
    models: Mapping[str, ArrayLike],
    pos_label: Label = None,
    *,
    power: float | None = None,
    positives: float | None = None,
    level: float = 0.95,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
) -> Plan:
    """As `plan`, with the AUCs, their covariance and the ratio of the classes taken from a pilot.

    With neither `power` nor `positives`, it gives the power of a study of the pilot's own size.
    """
    sample = read_sample(
        y_true,
        models,
        pos_label=pos_label,
        lower_is_positive=lower_is_positive,
        sampling=Sampling(drop_missing=drop_missing),
    )
    return plan_from_sample(sample, power, positives, level)


def plan_from_sample(
    sample: Sample, power: float | None, positives: float | None, level: float
) -> Plan:
    negatives, own_positives = sample.class_counts()
    if len(sample.scores) not in (1, 2) or min(negatives, own_positives) < 2:
        raise InputError("A pilot needs one or two models, and two or more rows of each class.")
    positives = own_positives if power is None and positives is None else positives
    ratio, rows = negatives / own_positives, Rows.of(sample)
    first, *others = (Evidence.of_scores(sample, scores, rows) for scores in sample.scores.values())
    auc = first.auc_spread
    if not others:
        return plan(auc.value, power=power, positives=positives, ratio=ratio, level=level)
    other = others[0].auc_spread
    difference = rows.spread(math.nan, first.influence(AUC) - others[0].influence(AUC)).variance
    # Under the null hypothesis both models have the first one's variance.
    variances = (
        (difference + auc.variance - other.variance) * own_positives,
        difference * own_positives,
    )
    variances = variances if variances[0] > 0 else (variances[1], variances[1])
    return _solve(auc.value, other.value, variances, ratio, power, positives, level)


def _binormal_variance(auc: float, ratio: float) -> float:
    """Obuchowski's variance of an AUC, times the number of positives."""
    a = 1.414 * NormalDist().inv_cdf(auc)
    return 0.0099 * math.exp(-a * a / 2) * (5 * a * a + 8 + (a * a + 8) / ratio)


def _ratio(positives: float | None, negatives: float | None, ratio: float | None) -> float:
    if negatives is not None:
        if positives is None or ratio is not None:
            raise InputError("Give the negatives together with the positives, or else the ratio.")
        _check_between("number of negatives", negatives, 0, math.inf)
        _check_between("number of positives", positives, 0, math.inf)
        return negatives / positives
    _check_between("ratio", 1.0 if ratio is None else ratio, 0, math.inf)
    return ratio or 1.0


def _solve(
    auc: float,
    against: float | None,
    variances: tuple[float, float],
    ratio: float,
    power: float | None,
    positives: float | None,
    level: float,
) -> Plan:
    """`variances` are for one positive, under the null hypothesis and under the alternative."""
    check_level(level)
    gap = abs(auc - (0.5 if against is None else against))
    if not gap or not variances[1]:
        raise InputError("There is nothing to plan for: the difference, or its variance, is zero.")
    hurdle, noise = critical_value(level) * math.sqrt(variances[0]), math.sqrt(variances[1])
    if positives is None:
        power, solved_for = _USUAL_POWER if power is None else power, "size"
        _check_between("power", power, 1 - level, 1)
        positives = (max(hurdle + NormalDist().inv_cdf(power) * noise, 0) / gap) ** 2
    elif power is None:
        _check_between("number of positives", positives, 0, math.inf)
        power, solved_for = NormalDist().cdf((gap * math.sqrt(positives) - hurdle) / noise), "power"
    else:
        raise InputError(
            "Give the power to get the sizes, or the sizes to get the power; not both."
        )
    return Plan(auc, against, positives, positives * ratio, power, level, solved_for)


def _check_between(name: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low < float(value) < high):
        limits = f"above {low:g}" + f" and below {high:g}" * (high < math.inf)
        raise InputError(f"The {name} is {quoted(value)}. It must be {limits}.")
