"""One model's predictions of several numbers, or of several classes, at once."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rocwise.core.design import Design
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array
from rocwise.inference.measured import Measured
from rocwise.tasks.classes import Classes
from rocwise.tasks.labels import LABEL_METRICS
from rocwise.tasks.predictions import Need, Predictions, TaskMetric, left_out


@dataclass(frozen=True, eq=False)
class Outputs(Predictions):
    task: ClassVar[str] = "multioutput"

    outputs: dict[str, Predictions]

    @property
    def first(self) -> Predictions:
        return next(iter(self.outputs.values()))

    def has(self, need: Need) -> bool:
        return self.first.has(need)

    def take(self, rows: Array, design: Design) -> Self:
        outputs = {name: one.take(rows, design) for name, one in self.outputs.items()}
        return replace(self, design=design, outputs=outputs)

    def forget(self) -> None:
        super().forget()
        for one in self.outputs.values():
            one.forget()


def over_outputs(metric: TaskMetric) -> TaskMetric:
    """The plain mean of a metric over the outputs, under the same name."""

    def measure(model: Outputs) -> Measured:
        found = parallel_map(lambda one: one.measure(metric), list(model.outputs.values()))
        defined = [one for one in found if not math.isnan(one.value)]
        if not defined:
            return Measured(math.nan)
        return Measured(
            math.fsum(one.value for one in defined) / len(defined),
            lambda: model.once(
                f"influence of {metric.name}",
                lambda: sum(one.influence() for one in defined) / len(defined),
            ),
            rests_on=min(one.rests_on for one in defined),
            note=left_out(len(found) - len(defined), len(found), "outputs"),
        )

    return replace(metric, measure=measure)


def _all_right(model: Outputs) -> Measured:
    right = [one.truth == one.called for one in model.outputs.values() if isinstance(one, Classes)]
    return model.share(np.logical_and.reduce(right))


ALL_RIGHT = replace(LABEL_METRICS.metrics[1], measure=_all_right)
