"""The metric behind a name in a result, and what to call it."""

import re

from rocwise.decisions.charges import COST
from rocwise.metrics.kinds import Metric
from rocwise.report.language import language, title_text
from rocwise.tasks.registry import any_metric

_SHORT = {
    "average_precision": "Avg prec.",
    "average_precision_macro": "Avg prec., macro",
    "balanced_accuracy": "Balanced acc.",
    "brier": "Brier",
    "calibration_slope": "Calib. slope",
    "ece": "Calib. error",
    "observed_over_expected": "Observed/expected",
    "top_label_ece": "Calib. error",
    "vus": "VUS",
}
_PEOPLE = ("Brier", "Gini", "Youden", "Hand", "Hamming", "Jaccard")


def metric_named(name: str) -> Metric:
    return COST if name == COST.name else any_metric(name)


def title_of(name: str) -> str:
    return title_text(metric_named(name).title)


def short_title(name: str) -> str:
    return _SHORT[name] if name in _SHORT and language() == "en" else title_of(name)


def in_words(name: str) -> str:
    """The title within a sentence."""
    title, how = title_of(name), ""
    if average := re.fullmatch(r"(.+), (macro|micro|weighted)", title):
        title, how = average[1], f"{average[2]} "
    keeps_capital = not title[1:2].islower() or title.startswith(_PEOPLE)
    return how + (title if keeps_capital else title[0].lower() + title[1:])


def is_of_learners(result: object) -> bool:
    """Whether it is an experiment, a ranking or a tree, whose modules load only when needed."""
    return type(result).__module__.startswith(("rocwise.experiments", "rocwise.stats"))
