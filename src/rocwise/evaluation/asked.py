"""All that shapes an evaluation once its columns are known."""

from collections.abc import Collection
from typing import Any, NamedTuple

from rocwise.core.errors import InputError
from rocwise.core.types import Label
from rocwise.decisions.charges import is_cost
from rocwise.decisions.costs import Entries
from rocwise.decisions.rules import Rule
from rocwise.evaluation.given_cuts import GivenCuts
from rocwise.inference.settings import Settings


class Gate(NamedTuple):
    rules: list[Rule]
    confidence: float | None
    champion: str | None


class Asked(NamedTuple):
    settings: Settings
    weight_kind: str
    drop_missing: bool
    score_kind: str
    cuts: GivenCuts
    costs: Entries | None
    prevalence: float | None
    gate: Gate | None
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
        if self.costs is None and any(map(is_cost, [*self.metrics, *self.compared])):
            raise InputError("The metric cost needs --cost (in Python, cost=).")
        if any(map(is_cost, self.by_metrics)):
            raise InputError(
                "Subgroups have no cost. Hold them to a rule on it with rocwise check."
            )
        is_usual_code = isinstance(self.code, str) and self.code == "exhaustive"
        two_classes, many = ["binary"], ["multiclass", "multioutput"]
        for option, is_given, tasks in [
            ("--positive", pos_label is not None, ["binary", "multilabel"]),
            ("--threshold", bool(self.cuts.by_model), ["binary", "multilabel"]),
            ("--cost", self.costs is not None, ["binary", "multiclass"]),
            ("--prevalence", self.prevalence is not None, two_classes),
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
