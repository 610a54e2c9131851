"""Costs from arrays: of some decisions, and the decisions that cost the least."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from rocwise.core.arrays import as_array
from rocwise.core.design import Sampling
from rocwise.core.errors import InputError
from rocwise.core.labels import read_labels
from rocwise.core.sample import has_two_classes, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.decisions.charges import Charges, Cost
from rocwise.decisions.costs import (
    binary_costs,
    check_prevalence,
    cost_entries,
    cost_matrix,
    split_amounts,
)
from rocwise.evaluation.class_confusion import class_confusion
from rocwise.evaluation.costing import class_costing, costs_of, least_costly, policies
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.tasks.arrays import class_list
from rocwise.tasks.class_scores import surveyed


@dataclass(frozen=True)
class DecisionCost(Cost):
    policies: dict[str, Cost]
    """What deciding every row the same way would cost."""


def cost(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    cost: Any,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    prevalence: float | None = None,
    classes: Sequence[Label] | None = None,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    drop_missing: bool = False,
    **options: Unpack[IntervalOptions],
) -> DecisionCost:
    """The total and the expected cost of predicted classes.

    `cost` is {"fn": 5, "fp": 1}, where an amount may be an array with one for each row; or for any
    number of classes {true class: {predicted class: amount}}.

    >>> import rocwise as rw
    >>> found = rw.cost([0, 0, 1, 1], [0, 1, 0, 1], {"fn": 5, "fp": 1})
    >>> found.total, found.expected.value, found.policies["accept_all"].total
    (6.0, 1.5, 10.0)
    """
    check_prevalence(prevalence)
    settings, (entries, amounts) = Settings(**options), split_amounts(cost_entries(cost))
    sampling = Sampling(sample_weight, weight_kind, groups, drop_missing, amounts=amounts)
    truth = read_labels(y_true, "y_true")
    if classes is not None or (pos_label is None and not has_two_classes(truth)):
        if prevalence is not None:
            raise InputError("A prevalence is for two classes. With more, weight the rows.")
        model = class_confusion(truth, y_pred, classes, pos_label, sampling).model
        found, _ = class_costing({"": model}, entries, settings)
        return DecisionCost(**vars(found.models[""].at_cut), policies=found.policies)
    sample = read_sample(truth, {}, {"y_pred": y_pred}, pos_label=pos_label, sampling=sampling)
    terms = costs_of(entries, sample), prevalence
    charges = Charges.of(sample.design, sample.is_positive, sample.predictions["y_pred"], *terms)
    return DecisionCost(**vars(charges.cost(settings)), policies=policies(sample, *terms, settings))


def bayes_threshold(cost: Any) -> float:
    """The cheapest cut for calibrated probabilities, which needs no data.

    >>> import rocwise as rw
    >>> rw.bayes_threshold({"fn": 4, "fp": 1})
    0.2
    """
    entries = cost_entries(cost)
    if not all(isinstance(amount, float) for amount in entries.values()):
        raise InputError("Costs that vary by row have no one cut. Give a number for each outcome.")
    return float(binary_costs(entries, 0, 1).bayes_cut())


def cheapest_class(probabilities: ArrayLike, cost: Any, classes: Sequence[Label]) -> Array:
    """For each row, the class with the least expected cost. `classes` names the columns.

    >>> import rocwise as rw
    >>> rw.cheapest_class([[0.6, 0.3, 0.1]], "ill>well=10", ["well", "ill", "other"]).tolist()
    ['ill']
    """
    names, table = class_list(classes), as_array(probabilities, "probabilities").astype(np.float64)
    checked = surveyed(table, list(map(str, names))) if table.shape[1:] == (len(names),) else None
    if checked is None or checked.gaps or not checked.sums_to_one:
        raise InputError("Each row needs a probability for each of the classes, and a sum of 1.")
    return np.asarray(classes)[least_costly(table, cost_matrix(cost_entries(cost), names))]
