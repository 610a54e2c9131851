"""One metric of one model, with the interval that the settings ask for."""

import math
from dataclasses import replace

from rocwise.core.errors import NotExactError
from rocwise.core.results import Estimate
from rocwise.inference.auc_intervals import auc_interval, gini_estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.intervals import closed_form
from rocwise.inference.resampled import bootstrap_estimate
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import AnyMetric, Metric
from rocwise.metrics.of_scores import AUC, GINI

MAYBE_INVERTED = (
    "The AUC is below 0.5, so the score may be inverted. Check the positive class, or use "
    "--lower-is-positive (in Python, lower_is_positive=True)."
)
NO_VARIATION = "Resampling cannot show its spread here, so the interval is the default one."
ONE_GROUP = "There is no interval, since all the rows are in one group."


def estimate(evidence: Evidence, metric: AnyMetric, settings: Settings) -> Estimate:
    if not evidence.gives(metric):
        raise NotExactError(f"The metric {metric.name}")
    if settings.resamples:
        evidence.tally.require(None, "The bootstrap")
    if metric is GINI:
        return gini_estimate(estimate(evidence, AUC, settings))
    value = metric.of(evidence.tally)
    if bare := without_interval(value, evidence.rows, settings):
        return annotated(bare, metric)
    if settings.resamples and (
        resampled := bootstrap_estimate([evidence], metric, value, settings)
    ):
        return annotated(resampled.estimate, metric)
    if metric is AUC:
        found = auc_interval(evidence.auc_spread, settings)
    else:
        found = closed_form(evidence, metric, value, settings)
    return annotated(with_note(found, NO_VARIATION) if settings.resamples else found, metric)


def without_interval(value: float, rows: Rows | None, settings: Settings) -> Estimate | None:
    """The value alone, where no interval is asked for or none is possible."""
    if math.isnan(value) or settings.interval is None:
        return Estimate(value)
    return Estimate(value, note=ONE_GROUP) if rows is not None and rows.clusters == 1 else None


def annotated(found: Estimate, metric: Metric) -> Estimate:
    if math.isnan(found.value):
        return Estimate(found.value, note=f"It is undefined: {metric.undefined_when}.")
    return with_note(found, MAYBE_INVERTED) if metric is AUC and found.value < 0.5 else found


def with_note(found: Estimate, note: str) -> Estimate:
    return replace(found, note=f"{note} {found.note}" if found.note else note)
