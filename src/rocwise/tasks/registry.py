"""Find a metric for any task: a task's own, an average such as `f1_macro`, or `recall[cat]`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rocwise.core.classes import ClassFinder
from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.types import Label
from rocwise.inference.measured import Measured
from rocwise.metrics.kinds import AnyMetric, Metric
from rocwise.metrics.registry import BINARY, Registry
from rocwise.tasks.averages import AVERAGES, averaged, derived, of_part
from rocwise.tasks.class_metrics import CLASS_METRICS, ECOC_AUC
from rocwise.tasks.labels import LABEL_METRICS, per_row
from rocwise.tasks.numbers import NUMBER_METRICS
from rocwise.tasks.outputs import ALL_RIGHT, Outputs, over_outputs
from rocwise.tasks.parts import Parts, need_of
from rocwise.tasks.predictions import Predictions, TaskMetric

REGISTRIES: dict[str, Registry[TaskMetric]] = {
    "multiclass": CLASS_METRICS,
    "multilabel": LABEL_METRICS,
    "regression": NUMBER_METRICS,
}

DISCRETE, REFIT = "_discrete", "ecoc_refit_auc"
"""In experiments: the ending for a metric of predicted classes alone, and one that refits."""

_OF_ONE = re.compile(r"([^\[]+)\[(.+)\]\s*", re.DOTALL)
_AVERAGE = re.compile(r"(.+)[_ -](macro|weighted|micro|samples)\s*", re.IGNORECASE)


def task_metric(text: str, model: Predictions) -> TaskMetric:
    text = str(text)
    if isinstance(model, Outputs):
        return _of_outputs(text, model)
    if found := _lookup(text, model.task):
        return found
    registry = REGISTRIES[model.task]
    hint = suggestion(text.partition("(")[0], [*registry.names, *_average_names(model.task)])
    if model.task != "regression" and BINARY.get(text):
        hint = (
            f"It needs two classes: name an average, as in {text}_macro, or one class or label, "
            f"as in {text}[NAME]."
        )
    raise InputError(f"Unknown {model.task} metric {quoted(text)}. {hint}")


def task_metrics(texts: Iterable[str], model: Predictions) -> list[TaskMetric]:
    return [task_metric(text, model) for text in texts]


@cache
def any_metric(name: str) -> Metric:
    """The title, direction and range that go with a name in a result."""
    if name.endswith(DISCRETE) and BINARY.get(name) is None:
        plain = any_metric(name.removesuffix(DISCRETE))
        return replace(plain, name=name, title=f"{plain.title}, discrete")
    if name == REFIT:
        return replace(ECOC_AUC, name=name, title="Refitted ECOC-AUC")
    candidates = [BINARY.get(name), *(_lookup(name, task) for task in REGISTRIES)]
    if found := [one for one in candidates if one is not None]:
        return min(found, key=lambda one: one.name != name)  # Another task may have it as an alias.
    base, _, part = name.partition("[")
    if not part:
        known = BINARY.names + [one for registry in REGISTRIES.values() for one in registry.names]
        raise InputError(f"Unknown metric {quoted(name)}. {suggestion(name, known)}")
    return _for_one(any_metric(base), part[:-1], lambda _: Measured(0), "nothing")


def base_name(name: str) -> str:
    """recall, for recall_macro and recall[cat]."""
    derived_from = _OF_ONE.fullmatch(name) or _AVERAGE.fullmatch(name)
    return derived_from[1] if derived_from else name


def _lookup(text: str, task: str) -> TaskMetric | None:
    if task == "regression":
        return None if _OF_ONE.fullmatch(text) else NUMBER_METRICS.get(text)
    if one := _OF_ONE.fullmatch(text):
        binary = BINARY.get(one[1])
        return None if binary is None else _of_class(binary, one[2].strip())
    average = _AVERAGE.fullmatch(text)
    if not (average and "(" in text) and (found := REGISTRIES[task].get(text)):
        return found
    if average is None or (binary := BINARY.get(average[1])) is None:
        return None
    if average[2].lower() in AVERAGES:
        return averaged(binary, average[2].lower())
    return per_row(binary) if task == "multilabel" else None


def _of_class(metric: AnyMetric, name: str) -> TaskMetric:
    def measure(model: Parts) -> Measured:
        return of_part(model, metric, _place(name, model.names))

    return _for_one(metric, name, measure, need_of(metric))


def _of_outputs(text: str, model: Outputs) -> TaskMetric:
    if text.strip().lower() in (ALL_RIGHT.name, *ALL_RIGHT.aliases) and model.has("calls"):
        return ALL_RIGHT
    if (one := _OF_ONE.fullmatch(text)) is None:
        return over_outputs(task_metric(text, model.first))
    metric, names = task_metric(one[1], model.first), list(model.outputs)
    output = names[_place(one[2], names)]
    return _for_one(metric, output, lambda m: m.outputs[output].measure(metric), metric.needs)


def _for_one(metric: Metric, part: str, measure: Any, needs: Any) -> TaskMetric:
    return derived(metric, f"{metric.name}[{part}]", f"{metric.title} of {part}", measure, needs)


def _place(name: str, among: Sequence[Label]) -> int:
    place = ClassFinder(among).find(name)
    if place is None:
        raise InputError(f"There is no {quoted(name)} among {listing(among)}.")
    return place


def _average_names(task: str) -> list[str]:
    return [f"{name}_{how}" for name in BINARY.names for how in AVERAGES if task != "regression"]
