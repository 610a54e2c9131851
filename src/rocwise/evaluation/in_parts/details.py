"""What a job will ask of its tallies, so that it can be kept as they go by."""

from collections.abc import Iterable, Iterator

from rocwise.decisions.benefit import RISKS
from rocwise.decisions.charges import is_cost
from rocwise.decisions.gains import gains_detail
from rocwise.evaluation.asked import Asked
from rocwise.metrics.kinds import AnyMetric, CutMetric, ScoreMetric
from rocwise.metrics.of_probabilities import SMALLEST_PROBABILITY
from rocwise.metrics.of_scores import rate_at
from rocwise.metrics.registry import BINARY, METRICS
from rocwise.ranking.detail import Detail
from rocwise.tasks.registry import base_name


def metric_names(asked: Asked) -> list[str]:
    rules = [rule.metric for rule in asked.gate.rules] if asked.gate else []
    every = *asked.metrics, *asked.compared, *asked.by_metrics, *rules
    return [name for name in every if not is_cost(name)]


def risks(asked: Asked) -> list[float]:
    """The probabilities at which the metrics that were named make their own cuts."""
    cutting = (one for one in _named(asked) if isinstance(one, CutMetric))
    return [one.own_cut for one in cutting if one.own_cut is not None]


def detail_for(asked: Asked, cuts: Iterable[float]) -> Detail:
    points = [rate_at(least, keep_sensitivity=kept) for least, kept in asked.points]
    metrics = [one for one in (*METRICS, *_named(asked), *points) if isinstance(one, ScoreMetric)]
    usual = [*RISKS, *risks(asked), SMALLEST_PROBABILITY]
    own = Detail(cuts=(*cuts, *usual, *(1 - risk for risk in usual)))
    return Detail.of_all([own, gains_detail(), *(one.detail for one in metrics)])


def _named(asked: Asked) -> Iterator[AnyMetric]:
    return filter(None, (BINARY.get(base_name(name)) for name in metric_names(asked)))
