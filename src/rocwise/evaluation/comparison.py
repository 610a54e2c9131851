"""Whether one model beats another, on the same rows or on separate samples."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rocwise.core.errors import InputError, quoted
from rocwise.core.options import check_level, check_margin
from rocwise.core.results import Estimate, Note, Result, frame
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.evaluation.confusion import count
from rocwise.evaluation.notes import comparison_notes, estimate_notes, sample_notes
from rocwise.evaluation.roc import Roc
from rocwise.inference import contrasts
from rocwise.inference.auc_intervals import auc_estimate, check_auc_interval
from rocwise.inference.contrasts import Contrast
from rocwise.inference.delong import Spread, paired_spread, place, pooled
from rocwise.inference.joint import JointTest, cochran_q, equal_aucs
from rocwise.inference.verdicts import Pair, judge
from rocwise.ranking.spans import Span
from rocwise.ranking.sweep import sweep_to_rows
from rocwise.ranking.tally import Tally, join

if TYPE_CHECKING:
    import polars as pl

_WEIGHTED = "Weighted data has no test yet."


@dataclass(frozen=True)
class Comparison(Result):
    metric: str
    estimates: dict[str, Estimate]
    """Each model's own value of the metric."""
    pairs: tuple[Pair, ...]
    joint: JointTest | None
    """For three or more models on the same rows."""
    positive: Label
    level: float
    margin: float | None
    notes: tuple[Note, ...]

    def to_frame(self) -> pl.DataFrame:
        return pairs_frame(self.pairs)


@dataclass(frozen=True)
class Criteria:
    """How models are estimated and judged."""

    interval: str | None = "score"
    level: float = 0.95
    margin: float | None = None

    def __post_init__(self) -> None:
        check_auc_interval(self.interval)
        check_level(self.level)
        check_margin(self.margin)

    @property
    def guarded(self) -> bool:
        return self.interval != "delong"


class Placed(NamedTuple):
    """A model's AUC, each row's part in it, and its tally if that was kept."""

    auc: Spread
    placements: Array
    tally: Tally | None


def compare(
    y_true: ArrayLike,
    models: Mapping[str, ArrayLike],
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    margin: float | None = None,
    discrete: bool = False,
    interval: str | None = "score",
    level: float = 0.95,
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
) -> Comparison:
    """Test every pair of models on the same rows, in the order given, with Holm's adjustment.

    Scores are compared by AUC with DeLong's test. With `discrete=True` the models hold predicted
    classes, which are compared by accuracy with McNemar's test. Verdicts on the AUC come from a
    guarded test that keeps its level on small samples, unless `interval="delong"`.

    >>> import rocwise as rw
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> models = {"new": [1, 2, 5, 3, 4, 6, 7, 8], "old": [1, 4, 6, 3, 2, 5, 7, 8]}
    >>> pair = rw.compare(y, models).pairs[0]
    >>> pair.difference.value, round(pair.p_value, 4), pair.verdict
    (0.1875, 0.1649, 'inconclusive')
    """
    criteria = Criteria(interval, level, margin)
    _check_models(models, "predictions")
    sample = read_sample(
        y_true,
        {} if discrete else models,
        models if discrete else {},
        pos_label=pos_label,
        sample_weight=sample_weight,
        lower_is_positive=lower_is_positive,
        drop_missing=drop_missing,
    )
    if discrete:
        metric, calls = "accuracy", sample.predictions
        method = interval and "auto"
        estimates = {
            name: count(sample, called).metric(metric, interval=method, level=level)
            for name, called in calls.items()
        }
        pairs, joint = compare_accuracies(sample, calls, list(combinations(calls, 2)), criteria)
    else:
        metric, weighted = "auc", sample.weights is not None
        placed = place_models(sample, keep_tallies=False)
        estimates = {n: auc_estimate(p.auc, interval, level, weighted) for n, p in placed.items()}
        pairs, joint = compare_aucs(sample, placed, criteria)
    notes = [*sample_notes(sample), *_notes(metric, estimates, pairs, level)]
    return Comparison(
        metric, estimates, (*pairs,), joint, sample.positive, level, margin, (*notes,)
    )


def compare_samples(
    samples: Mapping[str, Roc],
    *,
    margin: float | None = None,
    interval: str | None = "score",
    level: float = 0.95,
) -> Comparison:
    """Test AUCs that were measured on separate rows, such as two hospitals' patients.

    >>> import rocwise as rw
    >>> y = [0, 0, 0, 1, 1, 1]
    >>> sites = {"north": rw.roc(y, [1, 2, 4, 3, 5, 6]), "south": rw.roc(y, [1, 5, 4, 3, 2, 6])}
    >>> rw.compare_samples(sites).pairs[0].verdict
    'inconclusive'
    """
    criteria = Criteria(interval, level, margin)
    _check_models(samples, "results of rw.roc")
    for name, sample in samples.items():
        if not isinstance(sample, Roc):
            raise InputError(f"{quoted(name)} is not a result of rw.roc(y_true, y_score).")

    def contrast(first: Roc, second: Roc) -> Contrast:
        if first.tally.weighted or second.tally.weighted:
            return Contrast(first.spread.value - second.spread.value, note=_WEIGHTED)
        return contrasts.delong_unpaired(first.spread, second.spread, criteria.guarded)

    tests = {(a, b): contrast(samples[a], samples[b]) for a, b in combinations(samples, 2)}
    pairs = judge(tests, "auc", level, margin)
    estimates = {name: roc.auc(interval=interval, level=level) for name, roc in samples.items()}
    notes = [
        Note(n.code, f"{name}: {n.message}") for name, roc in samples.items() for n in roc.notes
    ]
    notes += _notes("auc", estimates, pairs, level)
    positive = next(iter(samples.values())).positive
    return Comparison("auc", estimates, (*pairs,), None, positive, level, margin, (*notes,))


def place_models(sample: Sample, keep_tallies: bool) -> dict[str, Placed]:
    def summarise(span: Span) -> tuple[tuple[Array, list[Span]], Array]:
        moments, placements = place(span)
        return (moments, [span] if keep_tallies else []), placements

    is_positive, weights = sample.is_positive, sample.weights
    by_model = np.empty((len(sample.scores), len(is_positive)))
    placed = {}
    for (name, scores), placements in zip(sample.scores.items(), by_model, strict=True):
        parts = sweep_to_rows(
            scores.keys, is_positive, weights, summarise, placements, keep_tallies
        )
        spans = [span for _, kept in parts for span in kept]
        tally = join(spans, scores, weights is not None) if spans else None
        placed[name] = Placed(pooled([moments for moments, _ in parts]), placements, tally)
    return placed


def compare_aucs(
    sample: Sample, models: Mapping[str, Placed], criteria: Criteria
) -> tuple[list[Pair], JointTest | None]:
    def contrast(first: Placed, second: Placed) -> Contrast:
        if sample.weights is not None:
            return Contrast(first.auc.value - second.auc.value, note=_WEIGHTED)
        placements = first.placements, second.placements
        difference = paired_spread(first.auc, second.auc, placements, sample.is_positive)
        return contrasts.delong_paired(difference, criteria.guarded)

    tests = {(a, b): contrast(models[a], models[b]) for a, b in combinations(models, 2)}
    joint = equal_aucs(list(models), tests, criteria.guarded) if len(models) > 2 else None
    return judge(tests, "auc", criteria.level, criteria.margin), joint


def compare_accuracies(
    sample: Sample, calls: Mapping[str, Array], pairs: Sequence[tuple[str, str]], criteria: Criteria
) -> tuple[list[Pair], JointTest | None]:
    right = {name: called == sample.is_positive for name, called in calls.items()}

    def contrast(first: Array, second: Array) -> Contrast:
        only_first, only_second = first > second, second > first
        if (weights := sample.weights) is not None:
            excess = weights[only_first].sum() - weights[only_second].sum()
            return Contrast(float(excess / weights.sum()), note=_WEIGHTED)
        discordant = int(np.count_nonzero(only_first)), int(np.count_nonzero(only_second))
        return contrasts.mcnemar(*discordant, len(first))

    tests = {(a, b): contrast(right[a], right[b]) for a, b in pairs}
    joint = cochran_q(list(right.values())) if len(right) > 2 and sample.weights is None else None
    return judge(tests, "accuracy", criteria.level, criteria.margin), joint


def pairs_frame(pairs: Sequence[Pair]) -> pl.DataFrame:
    def row(pair: Pair) -> dict[str, object]:
        difference = pair.difference
        ends = {"difference": difference.value, "low": difference.low, "high": difference.high}
        return pair.to_dict() | {k: None if math.isnan(v) else v for k, v in ends.items()}

    return frame(map(row, pairs))


def _check_models(models: object, what: str) -> None:
    if not isinstance(models, Mapping) or len(models) < 2:
        raise InputError(f"A comparison needs a dict from two or more names to {what}.")


def _notes(
    metric: str, estimates: Mapping[str, Estimate], pairs: Sequence[Pair], level: float
) -> list[Note]:
    by_model = {name: {metric: estimate} for name, estimate in estimates.items()}
    return [*estimate_notes(by_model), *comparison_notes(pairs, level)]
