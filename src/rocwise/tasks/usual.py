"""The metrics that each task gives unasked, and those by which it compares models."""

from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import AnyMetric
from rocwise.metrics.of_probabilities import PROBABILITY_METRICS
from rocwise.metrics.of_scores import RANKING_METRICS
from rocwise.metrics.registry import find_metric
from rocwise.tasks.averages import AVERAGES
from rocwise.tasks.classes import Classes
from rocwise.tasks.labels import LabelSets
from rocwise.tasks.numbers import NUMBER_METRICS
from rocwise.tasks.outputs import Outputs
from rocwise.tasks.parts import Parts
from rocwise.tasks.predictions import Predictions, TaskMetric
from rocwise.tasks.registry import task_metrics

ALL_METRICS_UP_TO_PARTS = 100

_OF_ANY_SIZE = ("auc", "average_precision", "recall", "specificity", "precision", "f1")
_AGREEMENT = ("accuracy", "majority_accuracy", "error_rate", "balanced_accuracy", "kappa", "mcc")
# One perfect class makes a ratio infinite, so a mean of ratios is given only on request.
_AVERAGED = [m.name for m in CUT_METRICS if m.higher_is_better is not None and m.bounds[1] == 1]
_OF_LABELS = ("auc", "average_precision", "precision", "recall", "f1", "jaccard")

OF_CALLS = (*_AGREEMENT, *(f"{name}_{how}" for name in _AVERAGED for how in AVERAGES))


def leading(model: Predictions) -> list[TaskMetric]:
    """In order of preference. Two models are compared by the first that both have."""
    first = model.first if isinstance(model, Outputs) else model
    if isinstance(first, Classes):
        names = ["vus", *["ecoc_auc", "hand_till_auc", "ovr_auc"] * first.has("scores"), "accuracy"]
    else:
        names = ["auc_macro", "f1_macro"] if isinstance(first, LabelSets) else ["mae"]
    return model.able(task_metrics(names, model))


def main_metrics(model: Predictions) -> list[TaskMetric]:
    """Those of each subgroup and each output too."""
    first = model.first if isinstance(model, Outputs) else model
    if isinstance(first, Classes):
        aucs = ["vus", "ecoc_auc", *["hand_till_auc", "ovr_auc"] * first.has("scores")]
        names = [*aucs, *_AGREEMENT, "f1_macro", "log_loss", "brier"]
        names += ["subset_accuracy"] * (first is not model)
    elif isinstance(first, LabelSets):
        names = ["auc_macro", "average_precision_macro", "f1_macro", "f1_micro"]
        names += ["hamming_loss", "subset_accuracy", "jaccard_samples"]
    else:
        names = [metric.name for metric in NUMBER_METRICS.metrics]
    return model.able(task_metrics(names, model))


def usual_metrics(model: Predictions) -> list[TaskMetric]:
    names: list[str] = []
    if isinstance(model, Classes):
        names = [f"top{k}_accuracy" for k in (2, 3, 5) if k < len(model.names)]
        names += ["top_label_ece", "ovr_auc_weighted", "ovr_auc_micro"]
        names += ["average_precision_macro", "average_precision_weighted", *OF_CALLS]
    elif isinstance(model, LabelSets):
        names = [f"{name}_{how}" for name in _OF_LABELS for how in (*AVERAGES, "samples")]
    return model.able([*main_metrics(model), *task_metrics(names, model)])


def part_metrics(model: Parts) -> list[AnyMetric]:
    if len(model.names) > ALL_METRICS_UP_TO_PARTS:
        return list(map(find_metric, _OF_ANY_SIZE))
    return [*RANKING_METRICS, *PROBABILITY_METRICS, *CUT_METRICS]
