"""All that shapes an evaluation once its columns are known."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from rocwise.core.errors import InputError
from rocwise.core.types import Array, Label
from rocwise.evaluation.comparison import Tests
from rocwise.evaluation.loading import Loaded
from rocwise.inference.settings import Settings
from rocwise.metrics.kinds import Metric


class Asked(NamedTuple):
    settings: Settings
    weight_kind: str
    drop_missing: bool
    score_kind: str
    threshold: float | None
    margin: float | None
    metrics: list[str]
    compared: list[str]
    by_metrics: list[str]
    lower_is_positive: bool | Collection[str]
    points: list[tuple[float, bool]]
    """Each a least rate, and whether that is the sensitivity."""
    interpolate: bool
    band: str | None
    order: list[str]
    code: Any
    exact: bool

    def check_for(self, task: str, pos_label: Label) -> None:
        """An option that a task would ignore is refused."""
        is_usual_code = isinstance(self.code, str) and self.code == "exhaustive"
        two_classes, many = ["binary"], ["multiclass", "multioutput"]
        for option, is_given, tasks in [
            ("--positive", pos_label is not None, ["binary", "multilabel"]),
            ("--threshold", self.threshold is not None, ["binary", "multilabel"]),
            ("--lower-is-positive", bool(self.lower_is_positive), two_classes),
            ("--at-specificity or --at-sensitivity", bool(self.points), two_classes),
            ("--band", self.band is not None, two_classes),
            ("--order", bool(self.order), ["multiclass"]),
            ("--code", not is_usual_code, many),
            ("--exact", self.exact, many),
        ]:
            if is_given and task not in tasks:
                raise InputError(
                    f"{option} is for the {' or '.join(tasks)} task, and this one is {task}. "
                    "Leave it out."
                )


def common_findings(
    loaded: Loaded,
    asked: Asked,
    groups: Array | None,
    tests: Sequence[Tests],
    extra: Sequence[Metric],
    is_seeded: bool,
) -> dict[str, Any]:
    """The fields of `Findings` that every task fills alike."""
    settings = asked.settings
    return {
        "weight": next(iter(loaded.weight), None),
        "weight_kind": asked.weight_kind if loaded.weight else None,
        "group": next(iter(loaded.group), None),
        "groups": None if groups is None else int(groups.max()) + 1,
        "level": settings.level,
        "n_resamples": settings.n_resamples if settings.resamples or asked.band else None,
        "random_state": settings.random_state if settings.resamples or is_seeded else None,
        "margin": asked.margin,
        "comparisons": tuple(pair for family in tests for pair in family.pairs),
        "joint_tests": tuple(family.joint for family in tests if family.joint is not None),
        "extra_metrics": tuple(dict.fromkeys(metric.name for metric in extra)),
        "inputs": loaded.paths,
    }
