"""Metrics of the ranking, which depend on the order of the scores alone."""

import math

from rocwise.core.errors import InputError
from rocwise.core.types import Array
from rocwise.metrics.kinds import ScoreMetric
from rocwise.ranking import areas, gradients, operating
from rocwise.ranking.detail import Detail, Mark
from rocwise.ranking.tally import PAIRS, Tally

# The widest of all gaps needs Kolmogorov's 1.358 where one gap would need 1.96 times 0.5.
_KS_EXCESS = 1.358 - 0.98
# Over a narrow range, the few rows within it limit the precision. Set by simulation.
_ROWS_PER_ROW_IN_RANGE = 2


def partial_auc(
    low: float, high: float, *, along_tpr: bool = False, standardized: bool = False
) -> ScoreMetric:
    axis = "TPR" if along_tpr else "FPR"
    if not 0 <= low < high <= 1:
        raise InputError(
            f"A partial AUC needs a rising range of {axis} within 0 to 1, such as 0, 0.1. "
            f"It got {low:g}, {high:g}."
        )
    width = high - low
    worst = areas.mcclish(0, low, high, along_tpr=along_tpr) if standardized else 0.0
    best = 1.0 if standardized else width

    def of(tally: Tally) -> float:
        area = areas.partial_auc(tally, low, high, along_tpr=along_tpr)
        return areas.mcclish(area, low, high, along_tpr=along_tpr) if standardized else area

    def gradient(tally: Tally) -> Array:
        return gradients.partial_auc(tally, low, high, along_tpr) * ((best - worst) / width)

    def rests_on(negatives: float, positives: float) -> float:
        running, rising = (positives, negatives) if along_tpr else (negatives, positives)
        return min(rising, _ROWS_PER_ROW_IN_RANGE * running * width)

    return ScoreMetric(
        f"partial_auc{'_tpr' * along_tpr}{'_mcclish' * standardized}({low:.15g},{high:.15g})",
        f"{'Standardised partial' if standardized else 'Partial'} AUC, {axis} {low:g} to {high:g}",
        f"The part of the AUC within a range of {axis}"
        + ", rescaled by McClish so that chance is 0.5 and perfection 1" * standardized,
        of,
        gradient,
        bounds=(worst, best),
        prevalence_free=True,
        pools="both classes",
        rests_on=rests_on,
        detail=Detail((areas.area_within(low, high, along_tpr),)),
    )


def rate_at(least: float, *, keep_sensitivity: bool, interpolate: bool = False) -> ScoreMetric:
    """The specificity at a sensitivity, or the reverse."""
    kept, other = ("sensitivity", "specificity")[:: 1 if keep_sensitivity else -1]
    if not 0 <= least <= 1:
        raise InputError(f"The {kept} is {least:g}. Give a share from 0 to 1, such as 0.9.")

    def gradient(tally: Tally) -> Array:
        point = operating.best_point(tally, least, keep_sensitivity)
        return gradients.rate_at(tally, point, keep_sensitivity)

    def rests_on(negatives: float, positives: float) -> float:
        running, rising = (positives, negatives) if keep_sensitivity else (negatives, positives)
        return min(rising, _ROWS_PER_ROW_IN_RANGE * (running * min(least, 1 - least) + 1))

    return ScoreMetric(
        f"{other}_at({least:.15g})",
        f"{other.capitalize()} at {kept} {least:g}",
        f"The highest {other} of any cut with at least that {kept}",
        lambda tally: operating.other_rate(tally, least, keep_sensitivity, interpolate),
        gradient,
        prevalence_free=True,
        rests_on=rests_on,
        detail=Detail(
            marks=(Mark("positives", least) if keep_sensitivity else Mark("negatives", 1 - least),)
        ),
    )


AUC = ScoreMetric(
    "auc",
    "AUC",
    "The chance that a positive outranks a negative, ties counted half",
    areas.auc,
    gradients.auc,
    aliases=("roc_auc", "auroc", "c_statistic"),
    prevalence_free=True,
    pools="both classes",
    detail=Detail((PAIRS, gradients.PLACEMENTS)),
)
GINI = ScoreMetric(
    "gini",
    "Gini",
    "2 AUC - 1",
    lambda tally: 2 * areas.auc(tally) - 1,
    lambda tally: 2 * gradients.auc(tally),
    bounds=(-1.0, 1.0),
    aliases=("accuracy_ratio", "somers_d"),
    prevalence_free=True,
    pools="both classes",
    detail=AUC.detail,
)

RANKING_METRICS = (
    AUC,
    GINI,
    ScoreMetric(
        "ks",
        "KS",
        "The widest gap between TPR and FPR, either way",
        areas.ks,
        gradients.ks,
        prevalence_free=True,
        pools="both classes",
        detail=Detail(),
        excess=lambda _, negatives, positives: (
            _KS_EXCESS * math.sqrt(1 / negatives + 1 / positives)
        ),
    ),
    ScoreMetric(
        "average_precision",
        "Average precision",
        "The sum over cuts of precision times the step in recall",
        areas.average_precision,
        gradients.average_precision,
        aliases=("ap",),
        pools="negatives",
        detail=Detail((areas.PRECISIONS,)),
    ),
)
