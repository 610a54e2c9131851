"""Find a metric by its name, an alias, or a name with parameters such as `partial_auc(0,0.1)`."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rocwise.core.errors import InputError, quoted, suggestion
from rocwise.metrics.at_cut import CUT_METRICS, ONE_POINT_AUC, fbeta
from rocwise.metrics.kinds import AnyMetric
from rocwise.metrics.of_probabilities import PROBABILITY_METRICS
from rocwise.metrics.of_scores import RANKING_METRICS, partial_auc, rate_at


class Family(NamedTuple):
    """Metrics that differ only in their parameters."""

    make: Callable[..., AnyMetric]
    example: dict[str, float]


METRICS: tuple[AnyMetric, ...] = (
    *RANKING_METRICS,
    *PROBABILITY_METRICS,
    ONE_POINT_AUC,
    *CUT_METRICS,
)

_LOW_FPR, _HIGH_TPR = {"low": 0, "high": 0.1}, {"low": 0.9, "high": 1}
FAMILIES = {
    "partial_auc": Family(partial_auc, _LOW_FPR),
    "partial_auc_mcclish": Family(partial(partial_auc, standardized=True), _LOW_FPR),
    "partial_auc_tpr": Family(partial(partial_auc, along_tpr=True), _HIGH_TPR),
    "partial_auc_tpr_mcclish": Family(
        partial(partial_auc, along_tpr=True, standardized=True), _HIGH_TPR
    ),
    "sensitivity_at": Family(partial(rate_at, keep_sensitivity=False), {"specificity": 0.9}),
    "specificity_at": Family(partial(rate_at, keep_sensitivity=True), {"sensitivity": 0.9}),
    "fbeta": Family(fbeta, {"beta": 2}),
}

_BY_NAME = {name: metric for metric in METRICS for name in (metric.name, *metric.aliases)}


def find_metric(text: str, **parameters: float) -> AnyMetric:
    head, _, arguments = str(text).strip().lower().removesuffix(")").partition("(")
    name = re.sub(r"[ -]", "_", head.strip())
    if name in _BY_NAME:
        if arguments or parameters:
            raise InputError(f"The metric {name} takes no parameters.")
        return _BY_NAME[name]
    if re.fullmatch(r"f\d+(\.\d+)?", name):
        name, arguments = "fbeta", name[1:]
    if name not in FAMILIES:
        raise InputError(
            f"Unknown metric {quoted(text)}. {suggestion(name, [*_BY_NAME, *FAMILIES])}"
        )
    family = FAMILIES[name]
    try:
        if arguments:
            parameters = dict(zip(family.example, map(float, arguments.split(",")), strict=True))
        values = [float(parameters[parameter]) for parameter in family.example]
    except (KeyError, TypeError, ValueError):
        example = ",".join(map(str, family.example.values()))
        raise InputError(
            f"The metric {name} needs {' and '.join(family.example)}, as in {name}({example}). "
            f"It was given as {quoted(text)}."
        ) from None
    return family.make(*values)
