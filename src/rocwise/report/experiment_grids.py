"""An experiment and a ranking as tables of text."""

import math
from collections.abc import Iterable

import numpy as np

from rocwise.experiments.results import DatasetResult, Experiment, Run
from rocwise.report import text
from rocwise.report.grids import Cell, Grid, estimate_cell, number_cell
from rocwise.report.language import say
from rocwise.report.names import short_title, title_of
from rocwise.stats.ranks import Ranking
from rocwise.tasks.registry import DISCRETE

MARKS = {"better": "+", "worse": "-", "equivalent": "=", "higher": ">", "lower": "<"}


def mark(result: Experiment, found: DatasetResult, learner: str, metric: str) -> str:
    return MARKS.get(found.verdict(learner, result.baseline, metric) or "", "")


def by_dataset(result: Experiment, metric: str) -> Grid:
    def cell(found: DatasetResult, learner: str) -> Cell:
        if found.learners[learner].error:
            return Cell(say("failed"), numeric=True)
        sign = mark(result, found, learner, metric)
        return Cell(text.number(found.value(learner, metric)), numeric=True, mark=sign or " ")

    rows = [
        [Cell(name), *(cell(found, learner) for learner in result.learners)]
        for name, found in result.datasets.items()
    ]
    if records := result.records[metric]:
        counts = (str(records.get(one, say("baseline"))) for one in result.learners)
        rows.append([Cell(say("Wins/ties/losses")), *(Cell(one, "", True, " ") for one in counts)])
    if ranking := result.rankings.get(metric):
        ranks = (
            f"{ranking.mean_ranks[n]:.2f}" if n in ranking.mean_ranks else "-"
            for n in result.learners
        )
        rows.append([Cell(say("Mean rank")), *(Cell(one, "", True, " ") for one in ranks)])
    return Grid([title_of(metric), *result.learners], rows)


def side_by_side(result: Experiment) -> Grid:
    """Each AUC of the scores and of the predicted classes, over the data sets that all finished."""
    whole = [
        one for one in result.datasets.values() if not any(r.error for r in one.learners.values())
    ]
    names = [
        n + end for n in result.metrics if n + DISCRETE in result.records for end in ("", DISCRETE)
    ]
    rows = [
        [Cell(title_of(name))]
        + [
            number_cell(float(np.mean([one.value(learner, name) for one in whole])))
            for learner in result.learners
        ]
        for name in names * bool(whole)
    ]
    return Grid(
        [say("Mean over the data sets") if whole[1:] else say("Metric"), *result.learners], rows
    )


def by_learner(found: DatasetResult, metrics: Iterable[str]) -> Grid:
    shown = list(metrics)
    rows = [
        [Cell(name), *(estimate_cell(run.metrics.get(metric)) for metric in shown)]
        for name, run in found.learners.items()
    ]
    return Grid([say("Learner"), *map(short_title, shown)], rows)


def details(found: DatasetResult) -> Grid:
    """A row for each number that is known of any learner."""

    def cells(run: Run) -> dict[str, Cell]:
        known = {}
        for name, score in run.metrics.items():
            title = title_of(name)
            known[title] = estimate_cell(score)
            known |= {
                say("{} of {}", title, label): number_cell(one)
                for label, one in score.per_class.items()
            }
            if not math.isnan(pooled := run.pooled.get(f"pooled_{name}", math.nan)) and name in (
                "auc",
                "accuracy",
                "rmse",
            ):
                known[say("{}, pooled", title)] = number_cell(pooled)
            if score.undefined_folds or score.incomplete_folds:
                count = f"{score.undefined_folds} + {score.incomplete_folds}"
                known[say("{}: undefined + incomplete folds", title)] = Cell(count, numeric=True)
        costs = {
            say("Fit, ms"): 1e3 * run.fit_seconds,
            say("Prediction, ms"): 1e3 * run.predict_seconds,
            say("Leaves"): run.leaves,
        }
        return known | {
            n: Cell(f"{v:,.1f}", numeric=True) for n, v in costs.items() if not math.isnan(v)
        }

    columns = [cells(run) for run in found.learners.values()]
    titles = dict.fromkeys(title for column in columns for title in column)
    absent = Cell("-", numeric=True)
    rows = [[Cell(title), *(column.get(title, absent) for column in columns)] for title in titles]
    return Grid([say("Metric"), *found.learners], rows)


def claims(result: Experiment) -> Grid:
    rows = [
        [
            Cell(say("{} on {}", learner, name)),
            estimate_cell(run.metrics["error_rate"]),
            Cell(run.claim.test),
            Cell(text.p_value(run.claim.p_value), numeric=True),
        ]
        for name, found in result.datasets.items()
        for learner, run in found.learners.items()
        if run.claim
    ]
    return Grid(
        [say("Is the error higher than claimed?"), say("Error rate"), say("Test"), "p"], rows
    )


def posteriors(found: DatasetResult, metric: str) -> Grid:
    rows = [
        [Cell(f"{pair.first} - {pair.second}"), *map(number_cell, vars(pair.posterior).values())]
        for pair in found.comparisons
        if pair.posterior and pair.metric == metric
    ]
    return Grid(
        [say("Probability"), say("First higher"), say("Equivalent"), say("Second higher")], rows
    )


def disagreements(result: Experiment) -> Grid:
    rows = [
        [
            Cell(one.dataset),
            Cell(text.joined(one.best_by_accuracy)),
            Cell(text.joined(one.best_by_auc)),
        ]
        for one in (result.agreement.disagreements if result.agreement else ())
    ]
    return Grid([say("Data set"), say("Best by accuracy"), say("Best by AUC")], rows)


def mean_ranks(ranking: Ranking) -> Grid:
    rows = [
        [Cell(n), Cell(f"{ranking.mean_ranks[n]:.3f}", numeric=True)] for n in ranking.best_first
    ]
    return Grid([say("Learner"), say("Mean rank")], rows)


def ranked_pairs(ranking: Ranking) -> Grid:
    rows = [
        [
            Cell(f"{pair.first} - {pair.second}"),
            Cell(f"{pair.wins}/{pair.ties}/{pair.losses}", numeric=True),
            Cell(text.p_value(pair.p_adjusted), numeric=True),
            Cell(say(pair.verdict)),
        ]
        for pair in ranking.pairs
    ]
    return Grid([say("Pair"), say("Ahead/level/behind"), say("Adjusted p"), say("Verdict")], rows)
