"""Subgroups for the tasks beyond two classes."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from rocwise.core.design import Design
from rocwise.core.errors import NotExactError
from rocwise.core.types import Array, Label
from rocwise.evaluation.subgroups import (
    REST_UNKNOWN,
    Division,
    Subgroup,
    SubgroupModel,
    Wanted,
    is_too_small,
    judged,
)
from rocwise.inference import measured
from rocwise.inference.contrasts import UNDEFINED, Contrast, Side
from rocwise.inference.settings import Settings
from rocwise.tasks.classes import Classes
from rocwise.tasks.estimates import estimates
from rocwise.tasks.predictions import Predictions, TaskMetric

_EXACT_REST_UP_TO_GROUPS = 20
"""With more, the rest of a group under this part of the weight follows from the influence."""


def task_subgroups(
    division: Division,
    models: Mapping[str, Predictions],
    wanted: Mapping[str, Wanted[TaskMetric]],
    settings: Settings,
    margin: float | None,
) -> tuple[Subgroup, ...]:
    some, members = next(iter(models.values())), division.members
    designs = {label: some.design.take(rows) for label, rows in members.items()}
    results: dict[Label, dict[str, SubgroupModel]] = {label: {} for label in members}
    for name, model in models.items():
        tested = wanted[name].tested if len(members) > 1 else ()
        rests = [_Rests(model, metric, len(members)) for metric in tested]
        metrics, contrasts = {}, [dict[Label, Contrast]() for _ in tested]
        for label, rows in members.items():
            part = model.take(rows, designs[label])
            metrics[label] = estimates(part, division.estimated(wanted[name]), settings)
            for rest, family in zip(rests, contrasts, strict=True):
                try:
                    family[label] = rest.against(part, rows)
                except NotExactError:
                    family[label] = REST_UNKNOWN
            part.forget()
        tests = [
            judged(*both, settings.level, margin) for both in zip(contrasts, tested, strict=True)
        ]
        for place, label in enumerate(members):
            results[label][name] = SubgroupModel(metrics[label], tuple(t[place] for t in tests))
    return tuple(
        Subgroup(
            label, design.rows, None, None, _is_small(some, members[label], design), results[label]
        )
        for label, design in designs.items()
    )


def _is_small(model: Predictions, rows: Array, design: Design) -> bool:
    classes = model.truth[rows] if isinstance(model, Classes) else np.zeros(len(rows), np.int16)
    counts = np.bincount(classes, design.counts)
    return is_too_small(counts[counts > 0], classes, design.groups)


class _Rests:
    """Tests of one metric in a group against all the other rows."""

    def __init__(self, whole: Predictions, metric: TaskMetric, groups: int) -> None:
        self._whole, self._metric, self._groups = whole, metric, groups
        self._influence = cache(lambda: whole.measure(metric).influence())
        self._side = cache(lambda: measured.side(whole.measure(metric), metric, whole.rows))

    def against(self, part: Predictions, rows: Array) -> Contrast:
        whole, metric, own = self._whole, self._metric, part.measure(self._metric)
        if math.isnan(own.value - whole.measure(metric).value):
            return Contrast(math.nan, note=UNDEFINED)
        side, share = (
            measured.side(own, metric, part.rows),
            part.design.total / whole.rows.totals[0],
        )
        is_slight = self._groups > _EXACT_REST_UP_TO_GROUPS and share * _EXACT_REST_UP_TO_GROUPS < 1
        if is_slight and isinstance(self._influence(), np.ndarray):
            pull = part.average(self._influence()[rows]) * part.design.total
            rest_value = whole.measure(metric).value - pull / (1 - share)
            return measured.unpaired(own.value - rest_value, [side, self._side()])
        others = np.delete(np.arange(whole.design.length), rows)
        rest = whole.take(others, whole.design.take(others))
        theirs = rest.measure(metric)
        rest.forget()
        if math.isnan(value := own.value - theirs.value):
            return Contrast(value, note=UNDEFINED)
        sides = [side, measured.side(theirs, metric, rest.rows)]
        if whole.design.groups is None:
            return measured.unpaired(value, sides)
        # A cluster may have rows on both sides, so the two are one sample.
        influence = np.empty(whole.design.length)
        influence[rows], influence[others] = own.influence(), -theirs.influence()
        spread, reach = min(sides, key=lambda one: one.spread.units[0])
        squares = whole.rows.spread(value, influence).squares
        return measured.unpaired(value, [Side(spread._replace(squares=squares), reach)])
