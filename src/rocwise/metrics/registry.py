"""Find a metric by its name, an alias, or a name with parameters such as `partial_auc(0,0.1)`."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from rocwise.core.errors import InputError, quoted, suggestion
from rocwise.metrics.at_cut import CUT_METRICS, DISTANCE_TO_CORNER, ONE_POINT_AUC, fbeta
from rocwise.metrics.kinds import AnyMetric, Metric
from rocwise.metrics.of_costs import COST_METRICS, h_measure, net_benefit
from rocwise.metrics.of_probabilities import PROBABILITY_METRICS
from rocwise.metrics.of_scores import RANKING_METRICS, partial_auc, rate_at

Kind = TypeVar("Kind", bound=Metric)


class Family(NamedTuple, Generic[Kind]):
    """Metrics that differ only in their parameters."""

    make: Callable[..., Kind]
    example: dict[str, float]


class Registry(Generic[Kind]):
    def __init__(self, metrics: Iterable[Kind], families: Mapping[str, Family[Kind]]) -> None:
        self.metrics, self.families = tuple(metrics), families
        self._by_name = {name: one for one in self.metrics for name in (one.name, *one.aliases)}

    @property
    def names(self) -> list[str]:
        return [*self._by_name, *self.families]

    def add(self, metric: Kind) -> None:
        self._by_name[metric.name] = metric

    def get(self, text: str, **parameters: float) -> Kind | None:
        head, _, arguments = str(text).strip().lower().removesuffix(")").partition("(")
        name = re.sub(r"[ -]", "_", head.strip())
        if name in self._by_name and not (name in self.families and (arguments or parameters)):
            if arguments or parameters:
                raise InputError(f"The metric {name} takes no parameters.")
            return self._by_name[name]
        for pattern, family_name in _SHORTHANDS.items():
            if short := re.fullmatch(pattern, name):
                name, arguments = family_name, short[1]
        if name not in self.families:
            return None
        family = self.families[name]
        try:
            if arguments:
                given = map(float, arguments.split(","))
                parameters = dict(zip(family.example, given, strict=True))
            values = [float(parameters[parameter]) for parameter in family.example]
        except (KeyError, TypeError, ValueError):
            example = ",".join(map(str, family.example.values()))
            raise InputError(
                f"The metric {name} needs {' and '.join(family.example)}, as in {name}({example}). "
                f"It was given as {quoted(text)}."
            ) from None
        return family.make(*values)


_SHORTHANDS = {r"f(\d+(?:\.\d+)?)": "fbeta", r"top_?(\d+)(?:_accuracy)?": "top_k_accuracy"}

METRICS: tuple[AnyMetric, ...] = (
    *RANKING_METRICS,
    *COST_METRICS,
    *PROBABILITY_METRICS,
    ONE_POINT_AUC,
    *CUT_METRICS,
    DISTANCE_TO_CORNER,
)

_LOW_FPR, _HIGH_TPR = {"low": 0, "high": 0.1}, {"low": 0.9, "high": 1}
FAMILIES: dict[str, Family[AnyMetric]] = {
    "partial_auc": Family(partial_auc, _LOW_FPR),
    "partial_auc_mcclish": Family(partial(partial_auc, standardized=True), _LOW_FPR),
    "partial_auc_tpr": Family(partial(partial_auc, along_tpr=True), _HIGH_TPR),
    "partial_auc_tpr_mcclish": Family(
        partial(partial_auc, along_tpr=True, standardized=True), _HIGH_TPR
    ),
    "sensitivity_at": Family(partial(rate_at, keep_sensitivity=False), {"specificity": 0.9}),
    "specificity_at": Family(partial(rate_at, keep_sensitivity=True), {"sensitivity": 0.9}),
    "h_measure": Family(h_measure, {"severity_ratio": 1}),
    "net_benefit": Family(net_benefit, {"risk": 0.2}),
    "fbeta": Family(fbeta, {"beta": 2}),
}

BINARY = Registry(METRICS, FAMILIES)


def find_metric(text: str, **parameters: float) -> AnyMetric:
    """A metric of two classes."""
    found = BINARY.get(text, **parameters)
    if found is None:
        name = str(text).partition("(")[0]
        raise InputError(f"Unknown metric {quoted(text)}. {suggestion(name, BINARY.names)}")
    return found
