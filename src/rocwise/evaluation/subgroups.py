"""Each subgroup's metrics, and its test against the rest of the rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocwise.core.errors import counted, listing, quoted
from rocwise.core.labels import Labels, folded
from rocwise.core.results import Estimate, Note, Result
from rocwise.core.sample import Sample
from rocwise.core.types import Array, Label
from rocwise.evaluation.models import Model
from rocwise.inference import differences
from rocwise.inference.contrasts import UNDEFINED, Contrast
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows
from rocwise.inference.verdicts import Pair, judge
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.ranking.tally import Tally, coarse_starts

REST = "the rest"
_FEW_ROWS = 10
_ALL_METRICS_UP_TO_GROUPS = 200
_EXACT_REST_UP_TO_ENTRIES = 20_000_000  # Summed over the groups.
_COARSE_REST_ENTRIES = 250_000  # Likewise.
_FEWEST_REST_ENTRIES = 256


@dataclass(frozen=True)
class SubgroupModel(Result):
    metrics: dict[str, Estimate]
    against_rest: tuple[Pair, ...]


@dataclass(frozen=True)
class Subgroup(Result):
    group: Label
    rows: int
    positives: int
    negatives: int
    too_small: bool
    """Whether a class has under ten rows or, with groups, is in under ten of those."""
    models: dict[str, SubgroupModel]


class Wanted(NamedTuple):
    """For one model: the metrics to estimate in each group, and those to test."""

    estimated: Sequence[AnyMetric]
    tested: Sequence[AnyMetric]


def subgroups(
    sample: Sample,
    column: str,
    models: Mapping[str, Model],
    wanted: Mapping[str, Wanted],
    named: bool,
    settings: Settings,
    margin: float | None,
) -> tuple[tuple[Subgroup, ...], list[Note]]:
    """`named` is whether the user chose the metrics, which are then estimated in any case."""
    labels = sample.subgroups[column]
    members = dict(_members(labels))
    parts = {label: sample.take(rows) for label, rows in members.items()}
    notes = [*_spelling_notes(column, labels)]
    if len(parts) > _ALL_METRICS_UP_TO_GROUPS and not named:
        wanted = {name: Wanted(one.tested, one.tested) for name, one in wanted.items()}
        message = (
            f"{quoted(column)} has {len(parts):,} groups, so only the compared metrics are given."
        )
        notes.append(Note("many-subgroups", f"{message} --by-metric names others."))

    results: dict[Label, dict[str, SubgroupModel]] = {label: {} for label in parts}
    for name, model in models.items():
        within = {
            label: model.within(part, name, Rows.if_clustered(part))
            for label, part in parts.items()
        }
        tests = [
            _against_rest(sample, name, model, members, within, metric, settings, margin)
            for metric in wanted[name].tested
            if len(parts) > 1
        ]
        for index, (label, one) in enumerate(within.items()):
            metrics = {
                m.name: estimate(e, m, settings)
                for m in wanted[name].estimated
                if (e := one.evidence(m))
            }
            results[label][name] = SubgroupModel(metrics, tuple(pairs[index] for pairs in tests))

    groups = tuple(_subgroup(label, part, results[label]) for label, part in parts.items())
    if small := [group.group for group in groups if group.too_small]:
        found = f"{counted(len(small), 'group')} of {quoted(column)} ({listing(small, 4)})"
        message = f"Too small, with under {_FEW_ROWS} independent cases of a class: {found}."
        notes.append(Note("small-subgroups", message))
    return groups, notes


def _spelling_notes(column: str, labels: Labels) -> Iterator[Note]:
    """Among many groups, A and a may be different grades, so they are pointed out, not merged."""
    alike: dict[str, list[Label]] = {}
    for label in labels.classes:
        alike.setdefault(folded(label).rstrip(".,;"), []).append(label)
    if twins := [label for group in alike.values() if group[1:] for label in group]:
        message = f"In {quoted(column)}, {listing(twins)} are separate groups."
        yield Note("similar-subgroups", f"{message} Correct any that are one, spelt differently.")


def _members(labels: Labels) -> Iterator[tuple[Label, Array]]:
    """Each group with its rows, numbers first and then in the order of the names."""
    order = np.argsort(labels.codes.astype(np.int16), kind="stable")
    rows = np.split(order, np.cumsum(labels.counts())[:-1])

    def rank(group: tuple[Label, Array]) -> tuple[float, str]:
        return group[0] if isinstance(group[0], int | float) else math.inf, str(group[0])

    return iter(sorted(zip(labels.classes, rows, strict=True), key=rank))


def _subgroup(label: Label, part: Sample, models: dict[str, SubgroupModel]) -> Subgroup:
    negatives, positives = part.class_counts()
    units = [negatives, positives]
    if part.groups is not None:
        units = [
            len(np.unique(part.groups[side])) for side in (~part.is_positive, part.is_positive)
        ]
    return Subgroup(
        label, negatives + positives, positives, negatives, min(units) < _FEW_ROWS, models
    )


def _against_rest(
    sample: Sample,
    name: str,
    model: Model,
    members: Mapping[Label, Array],
    within: Mapping[Label, Model],
    metric: AnyMetric,
    settings: Settings,
    margin: float | None,
) -> list[Pair]:
    whole = model.evidence(metric)
    parts = {label: found for label, one in within.items() if (found := one.evidence(metric))}
    assert whole is not None
    if whole.rows is not None and whole.is_clustered:
        contrasts = [
            _with_shared_clusters(
                sample, name, model, whole.rows, members[label], part, metric, settings
            )
            for label, part in parts.items()
        ]
    else:
        rests = _rests(whole.tally, [part.tally for part in parts.values()], metric)
        contrasts = [
            differences.unpaired(part, Evidence(rest), metric, settings)
            for part, rest in zip(parts.values(), rests, strict=True)
        ]
    # Two groups make one test, seen from either side.
    named = [((str(label), REST), one) for label, one in zip(parts, contrasts, strict=True)]
    families = [named[:1], named[1:]] if len(named) == 2 else [named]
    return [pair for one in families for pair in judge(dict(one), metric, settings.level, margin)]


def _rests(whole: Tally, parts: Sequence[Tally], metric: AnyMetric) -> Iterator[Tally]:
    """The whole less each part. For very many parts of a large tally, that of a coarse one."""
    entries, is_cut = len(whole.scores), isinstance(metric, CutMetric)
    many = entries * len(parts) > _EXACT_REST_UP_TO_ENTRIES
    most = max(_COARSE_REST_ENTRIES // len(parts), _FEWEST_REST_ENTRIES) if many else entries
    starts = coarse_starts(entries, most)
    base, firsts = whole.joined(starts), whole.scores[starts]
    rounding = 1e-12 * base.weights
    for part in parts:
        # Where each entry of the base starts among the part's own entries.
        if is_cut:
            own = part
        elif whole.lower_is_positive:
            own = part.joined(np.searchsorted(part.scores, firsts))
        else:
            own = part.joined(
                len(part.scores) - np.searchsorted(part.scores[::-1], firsts, "right")
            )
        weights = base.weights - own.weights
        left = weights > rounding  # Less is what rounding leaves of nothing.
        held = left[:, 0] | left[:, 1]
        kept = slice(None) if is_cut or held.all() else held
        squares = None
        if base.squares is not None and own.squares is not None:
            squares = (np.maximum(base.squares - own.squares, 0) * left)[kept]
        yield Tally(base.scores[kept], (weights * left)[kept], whole.lower_is_positive, squares)


def _with_shared_clusters(
    sample: Sample,
    name: str,
    model: Model,
    rows: Rows,
    members: Array,
    part: Evidence,
    metric: AnyMetric,
    settings: Settings,
) -> Contrast:
    """A cluster may have rows on both sides, so the two are one sample, not two."""
    others = np.delete(np.arange(len(sample.is_positive)), members)
    other_rows = sample.take(others)
    rest = model.within(other_rows, name, Rows.of(other_rows)).evidence(metric)
    assert rest is not None
    values = metric.of(part.tally), metric.of(rest.tally)
    if math.isnan(value := values[0] - values[1]):
        return Contrast(value, note=UNDEFINED)
    influence = np.empty(len(sample.is_positive))
    influence[members], influence[others] = part.influence(metric), -rest.influence(metric)
    # The side with fewer clusters sets the degrees of freedom, and the guard's room.
    spread, tally = min(
        (
            (side.spread(metric, own), side.tally)
            for side, own in zip((part, rest), values, strict=True)
        ),
        key=lambda side: min(side[0].units),
    )
    both = rows.spread(value, influence)
    spread = spread._replace(value=value, squares=both.squares, products=both.products)
    return differences.from_spreads(value, [(spread, tally)], metric, settings)
