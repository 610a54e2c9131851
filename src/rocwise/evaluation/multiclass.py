"""A multiclass AUC from arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Unpack

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import Estimate
from rocwise.core.types import ArrayLike, Label
from rocwise.inference.estimates import with_note
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.multiclass.codes import BUDGET, by_class
from rocwise.multiclass.results import Pairs, Splits
from rocwise.tasks.arrays import class_list, class_model
from rocwise.tasks.class_metrics import CLASS_METRICS, against_rest, pairs_of, splits_of
from rocwise.tasks.classes import Splitting
from rocwise.tasks.estimates import estimates
from rocwise.tasks.predictions import lacking

_METHODS = ("ecoc", "hand_till", "hand_till_weighted", "ovr", "ovr_weighted", "ovr_micro", "vus")
NO_SUMS = (
    "There is no ECOC-AUC, since it adds scores up, and these are not probabilities that sum to 1. "
    "The Hand-Till and one-vs-rest AUCs need only their order."
)


@dataclass(frozen=True)
class MulticlassAuc(Estimate):
    """An estimate, with the AUCs that its method takes the mean of."""

    splits: Splits | None = None
    pairs: Pairs | None = None
    per_class: dict[Label, float] | None = None

    @classmethod
    def of(cls, found: Estimate, **parts: Any) -> "MulticlassAuc":
        return cls(**{one.name: getattr(found, one.name) for one in fields(Estimate)}, **parts)

    def __repr__(self) -> str:
        return f"MulticlassAuc({self})"

    def to_dict(self) -> dict[str, Any]:
        parts = ("splits", "pairs", "per_class")
        return {k: v for k, v in super().to_dict().items() if v is not None or k not in parts}


def multiclass_auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[Label] | None = None,
    method: str = "ecoc",
    *,
    sample_weight: ArrayLike = None,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    drop_missing: bool = False,
    code: Any = "exhaustive",
    exact: bool = False,
    **options: Unpack[IntervalOptions],
) -> MulticlassAuc:
    """The "ecoc", "hand_till" or "ovr" AUC of a score for each class, or of predicted classes.

    `classes` names the columns of `y_score`. It may be left out if they have names of their own, or
    if the classes are their numbers. "hand_till_weighted", "ovr_weighted" and "ovr_micro" are the
    other averages. "vus" takes three `classes` in rising order, and one score or probabilities.

    `code` is "exhaustive", "one-vs-rest", "one-vs-one", "random", "random(30)", or a matrix of 1,
    -1 and 0 with a row for each class. Past 2,048 splits they are sampled, unless `exact`.

    >>> import rocwise as rw
    >>> y, scores = ["cat", "dog", "fox", "fox"], [[6, 3, 1], [3, 4, 3], [2, 5, 3], [1, 2, 7]]
    >>> probabilities = [[tenths / 10 for tenths in row] for row in scores]
    >>> found = rw.multiclass_auc(y, probabilities, classes=["cat", "dog", "fox"])
    >>> round(found.value, 4), found.splits.hardest(1)[0].one
    (0.8472, ('dog',))
    """
    settings = Settings(**options)
    check_choice("method", method, _METHODS)
    metric = CLASS_METRICS.get(method)
    assert metric is not None
    classes = None if classes is None else class_list(classes)
    sampling = Sampling(sample_weight, weight_kind, groups, drop_missing)
    model, columns = class_model(y_true, y_score, classes, sampling, is_marker=method == "vus")
    if method == "vus" and classes is None:
        raise InputError("The volume under the ROC surface needs the order: pass classes=.")
    model = replace(
        model,
        with_influence=settings.interval is not None,
        order=classes or (),
        splitting=Splitting(
            by_class(code, columns), None if exact else BUDGET, settings.random_state
        ),
    )
    if not model.has(metric.needs):
        raise InputError(NO_SUMS) if method == "ecoc" else lacking(metric)
    found = estimates(model, [metric], settings)[metric.name]
    for note in model.design.notes:
        found = with_note(found, note.message)
    parts: dict[str, Any] = {}
    if method == "ecoc":
        parts["splits"] = splits_of(model)
    elif method == "hand_till":
        parts["pairs"] = pairs_of(model)
    elif method == "ovr":
        parts["per_class"] = dict(zip(model.names, against_rest(model).parts.tolist(), strict=True))
    model.forget()
    return MulticlassAuc.of(found, **parts)
