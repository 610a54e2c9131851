"""Subgroups of a two-class sample."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from rocwise.core.errors import NotExactError
from rocwise.core.sample import Sample
from rocwise.core.types import Array, Label
from rocwise.evaluation.models import Model
from rocwise.evaluation.subgroups import (
    REST_UNKNOWN,
    Division,
    Subgroup,
    SubgroupModel,
    Wanted,
    is_too_small,
    judged,
)
from rocwise.inference import differences
from rocwise.inference.contrasts import UNDEFINED, Contrast
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows
from rocwise.inference.verdicts import Pair
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.ranking.tally import Tally, coarse_starts

_EXACT_REST_UP_TO_ENTRIES = 20_000_000  # Summed over the groups.
_COARSE_REST_ENTRIES = 250_000  # Likewise.
_FEWEST_REST_ENTRIES = 256


def binary_subgroups(
    sample: Sample,
    division: Division,
    models: Mapping[str, Model],
    wanted: Mapping[str, Wanted[AnyMetric]],
    settings: Settings,
    margin: float | None,
) -> tuple[Subgroup, ...]:
    members = division.members
    parts = {label: sample.take(rows) for label, rows in members.items()}
    results: dict[Label, dict[str, SubgroupModel]] = {label: {} for label in parts}
    for name, model in models.items():
        estimated = division.estimated(wanted[name])
        is_cut = any(isinstance(one, CutMetric) for one in (*estimated, *wanted[name].tested))
        needed = model if is_cut else model._replace(threshold=None)
        within = {
            label: needed.within(part, name, Rows.if_clustered(part))
            for label, part in parts.items()
        }
        tests = [
            _against_rest(sample, name, model, members, within, metric, settings, margin)
            for metric in wanted[name].tested
            if len(parts) > 1
        ]
        for index, (label, one) in enumerate(within.items()):
            metrics = {
                m.name: estimate(e, m, settings) for m in estimated if (e := one.evidence(m))
            }
            results[label][name] = SubgroupModel(metrics, tuple(pairs[index] for pairs in tests))

    return tuple(_subgroup(label, part, results[label]) for label, part in parts.items())


def _subgroup(label: Label, part: Sample, models: dict[str, SubgroupModel]) -> Subgroup:
    negatives, positives = counts = part.class_counts()
    too_small = is_too_small(counts, part.is_positive, part.groups)
    return Subgroup(label, negatives + positives, positives, negatives, too_small, models)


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
    elif not all(one.tally.holds(None) for one in (whole, *parts.values())):
        contrasts = [
            _with_gathered_rest(sample, name, model, members[label], part, metric, settings)
            for label, part in parts.items()
        ]
    else:
        rests = _rests(whole.tally, [part.tally for part in parts.values()], metric)
        contrasts = [
            differences.unpaired(part, Evidence(rest), metric, settings)
            for part, rest in zip(parts.values(), rests, strict=True)
        ]
    return judged(dict(zip(parts, contrasts, strict=True)), metric, settings.level, margin)


def _with_gathered_rest(
    sample: Sample,
    name: str,
    model: Model,
    members: Array,
    part: Evidence,
    metric: AnyMetric,
    settings: Settings,
) -> Contrast:
    """Abridged tallies cannot be subtracted."""
    others = sample.take(np.delete(np.arange(len(sample.is_positive)), members))
    try:
        rest = model.within(others, name, None).evidence(metric)
    except NotExactError:
        return REST_UNKNOWN
    assert rest is not None
    return differences.unpaired(part, rest, metric, settings)


def _rests(whole: Tally, parts: Sequence[Tally], metric: AnyMetric) -> Iterator[Tally]:
    """The whole less each part. For very many parts of a large tally, that of a coarse one."""
    entries, is_cut = len(whole.scores), isinstance(metric, CutMetric)
    many = entries * len(parts) > _EXACT_REST_UP_TO_ENTRIES
    most = max(_COARSE_REST_ENTRIES // len(parts), _FEWEST_REST_ENTRIES) if many else entries
    starts = coarse_starts(entries, most)
    base, firsts = whole.joined(starts), whole.scores[starts]
    rounding = 1e-12 * base.weights
    rising = firsts if whole.lower_is_positive else firsts[::-1].copy()

    def in_entries_of_base(part: Tally) -> Tally:
        if whole.lower_is_positive:
            return part.joined(_places(part.scores, rising, "left"))
        return part.joined(len(part.scores) - _places(part.scores[::-1], rising, "right")[::-1])

    for part in parts:
        own = part if is_cut else in_entries_of_base(part)
        weights = base.weights - own.weights
        left = weights > rounding  # Less is what rounding leaves of nothing.
        kept = np.flatnonzero(left[:, 0] | left[:, 1] | is_cut)
        squares = None
        if base.squares is not None and own.squares is not None:
            squares = (np.maximum(base.squares - own.squares, 0) * left).take(kept, axis=0)
        weights = (weights * left).take(kept, axis=0)
        yield Tally(base.scores[kept], weights, whole.lower_is_positive, squares)


def _places(among: Array, wanted: Array, side: Literal["left", "right"]) -> Array:
    """`among.searchsorted(wanted, side)` where both rise, by searching for the fewer of them."""
    if len(wanted) <= len(among):
        return among.searchsorted(wanted, side)
    following = wanted.searchsorted(among, "right" if side == "left" else "left")
    return np.bincount(following, minlength=len(wanted) + 1)[:-1].cumsum()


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
