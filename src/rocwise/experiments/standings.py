"""Conclusions over all the data sets."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rocwise.core.errors import listing
from rocwise.core.results import Note
from rocwise.experiments.results import Agreement, DatasetResult, Disagreement, Record
from rocwise.stats.agreement import degrees_of_agreement
from rocwise.stats.ranks import Ranking, rank_scores
from rocwise.tasks.registry import any_metric

Results = Mapping[str, DatasetResult]


def record(results: Results, learner: str, baseline: str, metric: str) -> Record:
    verdicts = [one.verdict(learner, baseline, metric) for one in results.values()]
    wins, losses = verdicts.count("better"), verdicts.count("worse")
    return Record(wins, len(verdicts) - verdicts.count(None) - wins - losses, losses)


def ranking(
    results: Results,
    learners: Sequence[str],
    metric: str,
    post_hoc: str,
    baseline: str | None,
    level: float,
    notes: list[Note],
) -> Ranking | None:
    """Of the learners that have any value, on the data sets in which they all have one."""
    table = np.array([[one.value(name, metric) for name in learners] for one in results.values()])
    direction, has_any = any_metric(metric).higher_is_better, np.isfinite(table).any(axis=0)
    is_whole = np.isfinite(table[:, has_any]).all(axis=1)
    names = [name for name, kept in zip(learners, has_any, strict=True) if kept]
    if direction is None or len(names) < 2 or is_whole.sum() < 2 or baseline not in (None, *names):
        return None
    if left_out := [name for name, kept in zip(results, is_whole, strict=True) if not kept]:
        notes.append(
            Note("unranked", f"The ranks leave out {listing(left_out)}, where a value is missing.")
        )
    columns = dict(zip(names, table[is_whole][:, has_any].T, strict=True))
    return rank_scores(
        columns, lower_is_better=not direction, post_hoc=post_hoc, baseline=baseline, level=level
    )


def agreement(results: Results, metrics: Sequence[str]) -> Agreement | None:
    """Between the AUC and accuracy."""
    if not {"auc", "accuracy"} <= set(metrics):
        return None
    tables: dict[str, list[tuple[float, ...]]] = {"auc": [], "accuracy": []}
    disagreements = []
    for name, found in results.items():
        for metric, table in tables.items():
            scores = [run.metrics.get(metric) for run in found.learners.values()]
            columns = [(one.folds or (one.value,)) if one else () for one in scores]
            length = max(map(len, columns))
            table += zip(*(one or (math.nan,) * length for one in columns), strict=True)
        best = [_best(found, metric) for metric in tables]
        if all(best) and not set(best[0]) & set(best[1]):
            disagreements.append(Disagreement(name, *best))
    if (
        not tables["auc"]
        or len(tables["auc"][0]) < 2
        or len(tables["auc"]) != len(tables["accuracy"])
    ):
        return None
    return Agreement(degrees_of_agreement(*tables.values()), tuple(disagreements))


def _best(found: DatasetResult, metric: str) -> tuple[str, ...]:
    values = {name: found.value(name, metric) for name in found.learners}
    highest = max(filter(math.isfinite, values.values()), default=math.nan)
    return tuple(name for name, value in values.items() if value >= highest - 1e-11)
