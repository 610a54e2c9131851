"""Metrics of a confusion matrix."""

import math

import numpy as np

from rocwise.core.errors import InputError
from rocwise.metrics.kinds import CutMetric

_NO_POSITIVES = "there are no positives"
_NO_NEGATIVES = "there are no negatives"
_NONE_FLAGGED = "no row is called positive"
_RATIO = (0.0, math.inf)
_SIGNED = (-1.0, 1.0)


def fbeta(beta: float) -> CutMetric:
    """F-beta, in which recall counts `beta` times as much as precision."""
    if not 1e-6 <= beta <= 1e6:
        raise InputError(f"F-beta needs a beta above zero, such as 0.5 or 2, not {beta:g}.")
    square = beta * beta
    return CutMetric(
        f"f{beta:.15g}",
        f"F{beta:g}",
        f"{1 + square:g} TP / ({1 + square:g} TP + {f'{square:g} ' * (beta != 1)}FN + FP)",
        lambda c: ((1 + square) * c.tp, (1 + square) * c.tp + square * c.fn + c.fp),
        undefined_when="no row is positive or called positive",
    )


def _mean_recall(name: str, title: str, definition: str) -> CutMetric:
    return CutMetric(
        name,
        title,
        definition,
        lambda c: (c.tp * c.negatives + c.tn * c.positives, 2 * c.positives * c.negatives),
        prevalence_free=True,
    )


ONE_POINT_AUC = _mean_recall(
    "one_point_auc",
    "One-point AUC",
    "The area under a ROC curve of one point. It equals balanced accuracy, and is not comparable "
    "with the AUC of a score",
)

DISTANCE_TO_CORNER = CutMetric(
    "distance_to_corner",
    "Distance to the corner",
    "From the ROC point to (0, 1): the root of FNR² + FPR²",
    lambda c: (
        np.sqrt((c.fn * c.negatives) ** 2 + (c.fp * c.positives) ** 2),
        c.positives * c.negatives,
    ),
    higher_is_better=False,
    bounds=(0.0, math.sqrt(2)),
    aliases=("closest_topleft",),
    prevalence_free=True,
)

CUT_METRICS = (
    CutMetric(
        "accuracy",
        "Accuracy",
        "(TP + TN) / n",
        lambda c: (c.tp + c.tn, c.total),
        is_proportion=True,
    ),
    CutMetric(
        "majority_accuracy",
        "Majority-class accuracy",
        "The accuracy of always predicting the larger class",
        lambda c: (np.maximum(c.positives, c.negatives), c.total),
        is_proportion=True,
        higher_is_better=None,
        bounds=(0.5, 1.0),
    ),
    CutMetric(
        "error_rate",
        "Error rate",
        "(FP + FN) / n",
        lambda c: (c.fp + c.fn, c.total),
        is_proportion=True,
        higher_is_better=False,
        aliases=("error",),
    ),
    CutMetric(
        "recall",
        "Recall",
        "TP / (TP + FN)",
        lambda c: (c.tp, c.positives),
        undefined_when=_NO_POSITIVES,
        is_proportion=True,
        aliases=("sensitivity", "tpr"),
        prevalence_free=True,
    ),
    CutMetric(
        "specificity",
        "Specificity",
        "TN / (TN + FP)",
        lambda c: (c.tn, c.negatives),
        undefined_when=_NO_NEGATIVES,
        is_proportion=True,
        aliases=("tnr",),
        prevalence_free=True,
    ),
    CutMetric(
        "fpr",
        "False positive rate",
        "FP / (TN + FP)",
        lambda c: (c.fp, c.negatives),
        undefined_when=_NO_NEGATIVES,
        is_proportion=True,
        higher_is_better=False,
        aliases=("fallout", "false_positive_rate"),
        prevalence_free=True,
    ),
    CutMetric(
        "fnr",
        "False negative rate",
        "FN / (TP + FN)",
        lambda c: (c.fn, c.positives),
        undefined_when=_NO_POSITIVES,
        is_proportion=True,
        higher_is_better=False,
        aliases=("miss_rate", "false_negative_rate"),
        prevalence_free=True,
    ),
    CutMetric(
        "precision",
        "Precision",
        "TP / (TP + FP)",
        lambda c: (c.tp, c.flagged),
        undefined_when=_NONE_FLAGGED,
        is_proportion=True,
        aliases=("ppv",),
    ),
    CutMetric(
        "npv",
        "Negative predictive value",
        "TN / (TN + FN)",
        lambda c: (c.tn, c.passed),
        undefined_when="no row is called negative",
        is_proportion=True,
    ),
    fbeta(1),
    CutMetric(
        "jaccard",
        "Jaccard index",
        "TP / (TP + FP + FN)",
        lambda c: (c.tp, c.flagged + c.fn),
        undefined_when="no row is positive or called positive",
        is_proportion=True,
        aliases=("iou",),
    ),
    _mean_recall("balanced_accuracy", "Balanced accuracy", "(recall + specificity) / 2"),
    CutMetric(
        "mcc",
        "MCC",
        "Matthews' correlation between the true and the predicted class",
        lambda c: (
            c.determinant,
            np.sqrt(c.positives * c.negatives * (c.flagged * c.passed)),
        ),
        undefined_when="only one class is present or predicted",
        bounds=_SIGNED,
        aliases=("matthews_corrcoef", "phi"),
    ),
    CutMetric(
        "kappa",
        "Kappa",
        "Cohen's agreement beyond chance",
        lambda c: (2 * c.determinant, c.flagged * c.negatives + c.passed * c.positives),
        undefined_when="one and the same class is all that is present and predicted",
        bounds=_SIGNED,
        aliases=("cohen_kappa",),
    ),
    CutMetric(
        "youden_j",
        "Youden's J",
        "recall + specificity - 1",
        lambda c: (c.determinant, c.positives * c.negatives),
        bounds=_SIGNED,
        aliases=("youden", "informedness"),
        prevalence_free=True,
    ),
    CutMetric(
        "positive_likelihood_ratio",
        "Positive likelihood ratio",
        "recall / FPR",
        lambda c: (c.tp * c.negatives, c.fp * c.positives),
        undefined_when="there are no false positives, or no positives",
        bounds=_RATIO,
        aliases=("lr_plus", "plr"),
        prevalence_free=True,
    ),
    CutMetric(
        "negative_likelihood_ratio",
        "Negative likelihood ratio",
        "FNR / specificity",
        lambda c: (c.fn * c.negatives, c.tn * c.positives),
        undefined_when="there are no true negatives, or no positives",
        higher_is_better=False,
        bounds=_RATIO,
        aliases=("lr_minus", "nlr"),
        prevalence_free=True,
    ),
    CutMetric(
        "odds_ratio",
        "Odds ratio",
        "(TP TN) / (FP FN)",
        lambda c: (c.tp * c.tn, c.fp * c.fn),
        undefined_when="there are no false positives, or no false negatives",
        bounds=_RATIO,
        aliases=("diagnostic_odds_ratio", "dor"),
        prevalence_free=True,
    ),
    CutMetric(
        "flagged",
        "Share flagged",
        "(TP + FP) / n",
        lambda c: (c.flagged, c.total),
        is_proportion=True,
        higher_is_better=None,
    ),
    CutMetric(
        "lift",
        "Lift",
        "precision / prevalence",
        lambda c: (c.tp * c.total, c.flagged * c.positives),
        undefined_when="no row is called positive, or there are no positives",
        bounds=_RATIO,
    ),
)
