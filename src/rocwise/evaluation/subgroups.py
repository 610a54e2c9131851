"""Each subgroup's metrics, and its test against the rest of the rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rocwise.core.classes import in_order
from rocwise.core.errors import counted, listing, quoted
from rocwise.core.labels import Labels, folded
from rocwise.core.results import Estimate, Note, Result
from rocwise.core.types import Array, Label
from rocwise.inference.contrasts import Contrast
from rocwise.inference.verdicts import Pair, judge
from rocwise.metrics.kinds import Metric

REST = "the rest"
REST_UNKNOWN = Contrast(np.nan, note="In parts, so many groups are not tested against the rest.")
_FEW_ROWS = 10
_ALL_METRICS_UP_TO_GROUPS = 200

Kind = TypeVar("Kind", bound=Metric)


@dataclass(frozen=True)
class SubgroupModel(Result):
    metrics: dict[str, Estimate]
    against_rest: tuple[Pair, ...]


@dataclass(frozen=True)
class Subgroup(Result):
    group: Label
    rows: int
    positives: int | None
    negatives: int | None
    """None, as are the positives, unless there are two classes."""
    too_small: bool
    """Whether a class has under ten rows or, with groups, is in under ten of those."""
    models: dict[str, SubgroupModel]


class Wanted(NamedTuple, Generic[Kind]):
    """For one model: the metrics to estimate in each group, and those to test."""

    estimated: Sequence[Kind]
    tested: Sequence[Kind]


class Division(NamedTuple):
    """The rows divided by a column."""

    column: str
    members: dict[Label, Array]
    """Each group's rows."""
    is_brief: bool
    """Whether the groups are too many to get metrics that nobody asked for."""

    @classmethod
    def by(cls, column: str, labels: Labels, metrics_are_named: bool) -> "Division":
        order = np.argsort(labels.codes.astype(np.int16), kind="stable")
        rows = np.split(order, np.cumsum(labels.counts())[:-1])
        members = dict(zip(labels.classes, rows, strict=True))
        is_brief = len(members) > _ALL_METRICS_UP_TO_GROUPS and not metrics_are_named
        return cls(column, {label: members[label] for label in in_order(members)}, is_brief)

    def estimated(self, wanted: Wanted[Kind]) -> Sequence[Kind]:
        return wanted.tested if self.is_brief else wanted.estimated

    def notes(self, groups: Sequence[Subgroup]) -> Iterator[Note]:
        column = quoted(self.column)
        # Among many groups, A and a may be different grades, so they are not merged.
        alike: dict[str, list[Label]] = {}
        for label in self.members:
            alike.setdefault(folded(label).rstrip(".,;"), []).append(label)
        if twins := [label for group in alike.values() if group[1:] for label in group]:
            found = f"In {column}, {listing(twins)} are separate groups."
            yield Note("similar-subgroups", f"{found} Correct any that are one, spelt differently.")
        if self.is_brief:
            found = f"{column} has {len(groups):,} groups, so only the compared metrics are given."
            yield Note("many-subgroups", f"{found} --by-metric names others.")
        if small := [group.group for group in groups if group.too_small]:
            found = f"{counted(len(small), 'group')} of {column} ({listing(small, 4)})"
            message = f"Too small, with under {_FEW_ROWS} independent cases of a class: {found}."
            yield Note("small-subgroups", message)


def is_too_small(counts: Iterable[float], classes: Array, groups: Array | None) -> bool:
    """Given the rows of each class, and each row's class and cluster."""
    if groups is not None:
        held = np.unique(np.array([classes, groups]), axis=1)[0]
        counts = [*counts, *np.unique(held, return_counts=True)[1]]
    return bool(min(counts) < _FEW_ROWS)


def judged(
    contrasts: Mapping[Label, Contrast], metric: Metric, level: float, margin: float | None
) -> list[Pair]:
    """Two groups make one test, seen from either side."""
    named = [((str(label), REST), one) for label, one in contrasts.items()]
    families = [named[:1], named[1:]] if len(named) == 2 else [named]
    return [pair for one in families for pair in judge(dict(one), metric, level, margin)]
