"""Metrics that need no cut: those of the ranking, and losses of probabilities."""

import math

import numpy as np

from rocwise.core.errors import InputError
from rocwise.metrics.kinds import LossMetric, RankingMetric
from rocwise.ranking import areas
from rocwise.ranking.tally import Tally

SMALLEST_PROBABILITY = 2.0**-52
"""Log loss raises smaller probabilities to this, as scikit-learn does."""


def partial_auc(
    low: float, high: float, *, along_tpr: bool = False, standardized: bool = False
) -> RankingMetric:
    axis = "TPR" if along_tpr else "FPR"
    if not 0 <= low < high <= 1:
        raise InputError(
            f"A partial AUC needs a rising range of {axis} within 0 to 1, such as 0, 0.1. "
            f"It got {low:g}, {high:g}."
        )

    def of(tally: Tally) -> float:
        area = areas.partial_auc(tally, low, high, along_tpr=along_tpr)
        return areas.mcclish(area, low, high, along_tpr=along_tpr) if standardized else area

    worst = areas.mcclish(0, low, high, along_tpr=along_tpr)
    return RankingMetric(
        f"partial_auc{'_tpr' * along_tpr}{'_mcclish' * standardized}({low:.15g},{high:.15g})",
        f"{'Standardised partial' if standardized else 'Partial'} AUC, {axis} {low:g} to {high:g}",
        f"The part of the AUC within a range of {axis}"
        + ", rescaled by McClish so that chance is 0.5 and perfection 1" * standardized,
        of,
        bounds=(worst, 1.0) if standardized else (0.0, high - low),
    )


AUC = RankingMetric(
    "auc",
    "AUC",
    "The chance that a positive outranks a negative, ties counted half",
    areas.auc,
    aliases=("roc_auc", "auroc", "c_statistic"),
)
GINI = RankingMetric(
    "gini",
    "Gini",
    "2 AUC - 1",
    lambda tally: 2 * areas.auc(tally) - 1,
    bounds=(-1.0, 1.0),
    aliases=("accuracy_ratio", "somers_d"),
)

RANKING_METRICS = (
    AUC,
    GINI,
    RankingMetric("ks", "KS", "The widest gap between TPR and FPR, either way", areas.ks),
    RankingMetric(
        "average_precision",
        "Average precision",
        "The sum over cuts of precision times the step in recall",
        areas.average_precision,
        aliases=("ap",),
    ),
)

LOSS_METRICS = (
    LossMetric(
        "brier",
        "Brier score",
        "The mean squared error of the probability",
        lambda probability: np.square(1 - probability),
        higher_is_better=False,
        aliases=("brier_score",),
    ),
    LossMetric(
        "log_loss",
        "Log loss",
        "The mean of -ln(probability of the true class), with probabilities kept above 2^-52",
        lambda probability: -np.log(np.maximum(probability, SMALLEST_PROBABILITY)),
        higher_is_better=False,
        bounds=(0.0, math.inf),
        aliases=("cross_entropy",),
    ),
)
