"""The sensitivity at a given specificity, or the reverse."""

from dataclasses import dataclass

from rocwise.core.errors import InputError
from rocwise.core.results import Estimate, Result
from rocwise.inference.estimates import estimate, with_note
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.of_scores import rate_at
from rocwise.metrics.registry import find_metric
from rocwise.ranking.operating import best_point


@dataclass(frozen=True)
class OperatingPoint(Result):
    """The interval of the rate that was sought allows for the cut being fitted to the rows."""

    kept: str
    at_least: float
    threshold: float | None
    """None where the point is interpolated, since no one cut reaches it."""
    sensitivity: Estimate
    specificity: Estimate
    interpolated: bool


def operating_point(
    evidence: Evidence, least: float, keep_sensitivity: bool, interpolate: bool, settings: Settings
) -> OperatingPoint:
    metric = rate_at(least, keep_sensitivity=keep_sensitivity, interpolate=interpolate)
    tally = evidence.tally
    if not all(tally.totals):
        raise InputError("There is no operating point: only one class is present.")
    kept = "sensitivity" if keep_sensitivity else "specificity"
    point = best_point(tally, least, keep_sensitivity)
    sought = estimate(evidence, metric, settings)
    threshold, held = None, Estimate(least)
    if interpolate:
        sought = with_note(sought, "It is interpolated between two cuts.")
    else:
        (threshold,) = tally.thresholds()[point : point + 1].tolist()
        held = estimate(evidence.cut(point), find_metric(kept), settings)
    rates = (held, sought) if keep_sensitivity else (sought, held)
    return OperatingPoint(kept, least, threshold, *rates, interpolate)
