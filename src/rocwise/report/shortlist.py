"""The models that a page shows in detail, when there are too many to tell apart in a figure."""

import math
from dataclasses import replace
from typing import Any, TypeVar

from rocwise.evaluation.findings import Findings
from rocwise.report import grids
from rocwise.report.language import say
from rocwise.report.names import metric_named

MOST_MODELS = 10

Found = TypeVar("Found", bound=Findings[Any])


def shortlisted(result: Found) -> Found:
    """With only the leading models, in the order given. Their tests stay adjusted for all pairs."""
    if len(result.models) <= MOST_MODELS:
        return result
    kept = set(_best_first(result)[:MOST_MODELS])

    def only(models: dict[str, Any]) -> dict[str, Any]:
        return {name: model for name, model in models.items() if name in kept}

    return replace(
        result,
        models=only(result.models),
        comparisons=tuple(one for one in result.comparisons if {one.first, one.second} <= kept),
        subgroups={
            column: tuple(replace(one, models=only(one.models)) for one in groups)
            for column, groups in result.subgroups.items()
        },
    )


def standings(result: Findings[Any]) -> grids.Grid | None:
    """A row for every model, if some are left off the shortlist."""
    if len(result.models) <= MOST_MODELS:
        return None
    metrics = {name: result.models[name].metrics for name in _best_first(result)}
    return grids.by_model(say("Model"), metrics, _compared(result))


def _compared(result: Findings[Any]) -> list[str]:
    return list(dict.fromkeys(pair.metric for pair in result.comparisons))


def _best_first(result: Findings[Any]) -> list[str]:
    def shortfall(name: str, metric: str) -> float:
        found = result.models[name].metrics.get(metric)
        if found is None or math.isnan(found.value):
            return math.inf
        return float(found.value) * (1 if metric_named(metric).higher_is_better is False else -1)

    compared = _compared(result)
    return sorted(result.models, key=lambda name: [shortfall(name, one) for one in compared])
