"""The result of an experiment."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

import polars as pl

from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import canonical, find
from rocwise.core.restoring import restored
from rocwise.core.results import NOT_EXPORTED, Estimate, Note, Result, frame
from rocwise.core.saved import Saved
from rocwise.core.types import Label
from rocwise.experiments.held_out import HeldOut, MeanCurve
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.stats.agreement import Degrees
from rocwise.stats.folds import Posterior
from rocwise.stats.outcomes import Outcome
from rocwise.stats.ranks import Ranking


@dataclass(frozen=True)
class Score(Estimate):
    measured_as: str = ""
    """Such as f1[yes] or f1_macro."""
    basis: str = "folds"
    """Or "test-set", ".632" or ".632+"; under leave-one-out, "rows" or "leave-pair-out"."""
    folds: tuple[float, ...] = ()
    sd: float = math.nan
    undefined_folds: int = 0
    incomplete_folds: int = 0
    """Those in which an average left out a class, or a split of the classes."""
    per_class: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class LearningPoint(Result):
    rows: float
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Run(Result):
    """One learner on one data set. The times and the leaves are means over its fits."""

    metrics: dict[str, Score] = field(default_factory=dict)
    pooled: dict[str, float] = field(default_factory=dict)
    """Of all the folds' rows together, under names such as pooled_auc."""
    fit_seconds: float = math.nan
    predict_seconds: float = math.nan
    leaves: float = math.nan
    claim: Outcome | None = None
    learning_curve: tuple[LearningPoint, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Duel(Pair):
    posterior: Posterior | None = None


@dataclass(frozen=True)
class DatasetResult(Result):
    rows: int
    classes: tuple[Label, ...]
    positive: Label
    splits: int
    repeats: int
    train_rows: float
    test_rows: float
    learners: dict[str, Run]
    comparisons: tuple[Duel, ...]
    joint_tests: tuple[JointTest, ...]
    notes: tuple[Note, ...]

    def value(self, learner: str, metric: str) -> float:
        return self.learners[learner].metrics.get(metric, Score(math.nan)).value

    def verdict(self, learner: str, other: str, metric: str) -> str | None:
        """On the learner against the other, or None if they were not tested."""
        turned = {"better": "worse", "worse": "better", "higher": "lower", "lower": "higher"}
        for pair in self.comparisons:
            if (
                pair.metric == metric
                and pair.test
                and {pair.first, pair.second} == {learner, other}
            ):
                return (
                    pair.verdict
                    if pair.first == learner
                    else turned.get(pair.verdict, pair.verdict)
                )
        return None


@dataclass(frozen=True)
class Record(Result):
    """The data sets on which a learner is significantly better than the baseline, or worse."""

    wins: int
    ties: int
    losses: int

    def __str__(self) -> str:
        return f"{self.wins}/{self.ties}/{self.losses}"


@dataclass(frozen=True)
class Disagreement(Result):
    dataset: str
    best_by_auc: tuple[str, ...]
    best_by_accuracy: tuple[str, ...]


@dataclass(frozen=True)
class Agreement(Result):
    degrees: Degrees
    """With the AUC as the first metric, over every pair of learners in every fold."""
    disagreements: tuple[Disagreement, ...]


@dataclass(frozen=True, repr=False)
class Experiment(Saved):
    """From `rw.experiment` or `rw.load`."""

    kind: ClassVar[str] = "experiment"
    format: ClassVar[int] = 1

    version: str
    task: str
    protocol: str
    is_grouped: bool
    seed: int
    level: float
    learners: tuple[str, ...]
    baseline: str
    margin: float | None
    metrics: tuple[str, ...]
    """As asked for. Each AUC among them also has a twin, such as auc_discrete."""
    datasets: dict[str, DatasetResult]
    records: dict[str, dict[str, Record]]
    """By metric and learner."""
    rankings: dict[str, Ranking]
    agreement: Agreement | None
    notes: tuple[Note, ...]
    held_out: Mapping[str, Callable[[], HeldOut]] = field(
        default_factory=dict, metadata=NOT_EXPORTED, compare=False
    )

    def __repr__(self) -> str:
        return f"Experiment({listing(self.learners)} on {listing(self.datasets)})"

    def table(self, metric: str | None = None) -> pl.DataFrame:
        """A row for each data set and a column for each learner."""
        metric = one_of(metric or self.metrics[0], self.records, "metric")
        return frame(
            {"dataset": name, **{one: found.value(one, metric) for one in self.learners}}
            for name, found in self.datasets.items()
        )

    def marked_table(self) -> pl.DataFrame:
        """Each metric's table, with the verdicts against the baseline and their counts."""
        rows: list[dict[str, Any]] = []
        for metric, records in self.records.items():
            for name, found in self.datasets.items():
                rows.append({"metric": metric, "dataset": name})
                for one in self.learners:
                    rows[-1][one] = found.value(one, metric)
                    if one != self.baseline:
                        rows[-1][f"{one} verdict"] = found.verdict(one, self.baseline, metric)
            counts = {f"{one} verdict": f"{own} (w/t/l)" for one, own in records.items()}
            rows += [{"metric": metric, "dataset": "wins/ties/losses", **counts}] * bool(counts)
        return frame(rows)

    def to_frame(self) -> pl.DataFrame:
        """A row for each data set, learner and metric."""
        shown = ("value", "low", "high", "sd", "undefined_folds", "measured_as")
        return frame(
            {"dataset": name, "learner": learner, "metric": metric}
            | {key: getattr(score, key) for key in shown}
            | {"against_baseline": found.verdict(learner, self.baseline, metric)}
            for name, found in self.datasets.items()
            for learner, run in found.learners.items()
            for metric, score in run.metrics.items()
        )

    def predictions(self, dataset: str | None = None) -> pl.DataFrame:
        """Each held-out row with each learner's class, and its scores as LEARNER:CLASS."""
        return self._held_out(dataset)[1].to_frame()

    def mean_curve(
        self,
        learner: str | None = None,
        dataset: str | None = None,
        *,
        average: str = "vertical",
        pos_label: Label = None,
    ) -> MeanCurve:
        """The ROC curve averaged over the folds, "vertical"ly or by "threshold".

        With no positive class, it is also averaged over each class against the rest.
        """
        found, held = self._held_out(dataset)
        positive = found.positive if pos_label is None else canonical(pos_label)
        place = None if positive is None else find(positive, found.classes)
        if not found.classes or (positive is not None and place is None):
            raise InputError(f"A ROC curve needs one of the classes {listing(found.classes)}.")
        places = range(len(found.classes)) if place is None else [place]
        return held.mean_curve(one_of(learner, held.outputs, "learner"), average, places)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        found: Self = restored(cls, saved)
        kept = {
            name: HeldOut.from_dict(one, found.datasets[name].classes)
            for name, one in saved.get("predictions", {}).items()
        }
        is_whole = all(tuple(one.learners) == found.learners for one in found.datasets.values())
        if not (is_whole and found.metrics and set(found.metrics) <= found.records.keys()):
            return None
        return replace(found, held_out={name: partial(kept.__getitem__, name) for name in kept})

    def _as_text(self) -> str:
        predictions = {name: held().to_dict() for name, held in self.held_out.items()}
        whole = self.to_dict() | {"predictions": predictions}
        return json.dumps(whole, allow_nan=False, separators=(",", ":"))

    def _held_out(self, dataset: str | None) -> tuple[DatasetResult, HeldOut]:
        name = one_of(dataset, self.datasets, "data set")
        if name not in self.held_out:
            raise InputError("This result holds no predictions. Those written by --save do.")
        return self.datasets[name], self.held_out[name]()


def one_of(name: str | None, known: Mapping[str, object], noun: str) -> str:
    if name is None and len(known) == 1:
        return next(iter(known))
    if name is None or name not in known:
        start = f"Say which {noun}." if name is None else f"There is no {noun} {quoted(name)}."
        raise InputError(f"{start} {suggestion(name or '', known)}")
    return name
