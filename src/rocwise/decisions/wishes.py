"""What a cut is wanted for, turned into what the search needs."""

from typing import NamedTuple

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.types import Array
from rocwise.decisions.costs import Costs
from rocwise.decisions.guarantee import Promise
from rocwise.decisions.rules import Rule, check_limit
from rocwise.decisions.search import Aim, Limit
from rocwise.inference.evidence import Evidence
from rocwise.inference.exact import worth
from rocwise.inference.intervals import rests_on
from rocwise.metrics.kinds import Counts, CutMetric
from rocwise.metrics.of_costs import at_prevalence
from rocwise.metrics.registry import find_metric

_MET_BY_FLAGGING_MORE = ("recall", "fnr", "npv", "negative_likelihood_ratio")


class Objective(NamedTuple):
    metric: CutMetric | None
    """None for the cost."""
    sign: int

    @property
    def name(self) -> str:
        return "cost" if self.metric is None else self.metric.name

    def aim(self, costs: Costs | None, prevalence: float | None) -> Aim:
        if (metric := self.metric) is not None:
            return Aim(lambda counts, _: self.sign * metric.at(counts), metric.is_monotone)
        assert costs is not None
        return cheapest(costs, prevalence)


def cheapest(costs: Costs, prevalence: float | None) -> Aim:
    """Costs that vary by row are in the ladder's last layer already."""
    of_negative, of_positive = (1.0, 1.0) if costs.vary else costs.regrets

    def merit(plain: Counts, priced: Counts) -> Array:
        if prevalence is None:
            return np.asarray(-(of_negative * priced.fp + of_positive * priced.fn) / plain.total)
        alarms, misses = priced.fp / plain.negatives, priced.fn / plain.positives
        return np.asarray(
            -(1 - prevalence) * of_negative * alarms - prevalence * of_positive * misses
        )

    return Aim(merit)


def cut_metric(name: str, prevalence: float | None) -> CutMetric:
    metric = find_metric(name)
    if not isinstance(metric, CutMetric):
        raise InputError(
            f"{metric.name} does not depend on the cut. To judge it, use rocwise check."
        )
    return at_prevalence(metric, prevalence)


def read_limits(rules: list[Rule], prevalence: float | None) -> list[Limit]:
    limits = []
    for rule in rules:
        if rule.subject or rule.by:
            raise InputError(
                f"A cut's rules are for all the rows of one model, unlike {rule.text}."
            )
        metric = rule.resolved(rule.metric, lambda name: cut_metric(name, prevalence))
        check_limit(rule, metric.bounds)
        limits.append(Limit(rule, metric))
    return limits


def read_objective(
    maximize: str | None,
    minimize: str | None,
    has_costs: bool,
    limits: list[Limit],
    prevalence: float | None,
) -> Objective:
    """Under rules alone, the best of the rate that they give away."""
    if maximize is not None and minimize is not None:
        raise InputError("Give one metric to maximize or one to minimize, not both.")
    name, sign = (minimize, -1) if maximize is None else (maximize, 1)
    if has_costs and (name is None or (sign < 0 and name == "cost")):
        return Objective(None, -1)
    if name is None and not limits:
        raise InputError(
            "Say what the cut is for, with --cost fn=5,fp=1, --maximize f1 or --require "
            "'recall>=0.99' (in Python, cost=, maximize= or require=)."
        )
    if name is None:
        flags_more = all(limit.metric.name in _MET_BY_FLAGGING_MORE for limit in limits)
        name, sign = "specificity" if flags_more else "recall", 1
    metric = cut_metric(name, prevalence)
    if metric.higher_is_better == (sign < 0):
        other = "maximize" if metric.higher_is_better else "minimize"
        raise InputError(f"That would find the worst cut for {metric.name}. Use --{other}.")
    return Objective(metric, sign)


def promise(limit: Limit, risk: float, at_cut: Evidence) -> Promise:
    """What weights and clusters cost is taken from the cut that just meets the rules."""
    metric, tally = limit.metric, at_cut.tally
    if tally.squares is None and not at_cut.is_clustered:
        return Promise(limit, risk)
    value = metric.of(tally)
    spread = at_cut.spread(metric, value)
    share, rows, weight = 0.5, sum(tally.sizes), sum(tally.totals)
    if metric.is_proportion:
        share, rows = value, rests_on(metric, tally, spread) * spread.design_effect
        weight = metric.fraction(Counts.of(tally.weights))[1]
    return Promise(limit, risk, worth(share, rows, spread, 1 - 2 * risk) / weight)
