"""The methods paragraph: all that a reader needs to repeat a result."""

import hashlib
from collections.abc import Iterator
from functools import singledispatch
from typing import Any

from rocwise import __version__
from rocwise.core import fingerprints
from rocwise.core.results import Census
from rocwise.decisions.sizing import RulePlan
from rocwise.evaluation.choice import Choice, Shortfall
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.planning import Plan
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import decision_sentences, sentences, task_grids
from rocwise.report.language import prose, say
from rocwise.report.text import joined, percent

_MOST_NAMED_FILES = 4
_INTERVALS = {
    "score": "Score intervals take a metric's variance from its influence function, shrunk towards "
    "a model variance where events are few.",
    "delong": "Intervals on the AUC are DeLong's.",
    "wilson": "Proportions have Wilson's interval.",
    "clopper-pearson": "Proportions have Clopper and Pearson's interval.",
    "mover": "Functions of two rates combine the rates' intervals, after Zou and Donner.",
    "log": "Intervals of ratios and of sizes of error are made on the log scale.",
    "wald": "Other intervals are the value plus or minus a multiple of its standard error.",
}
_TESTS = {
    "delong": "AUCs are compared with DeLong's paired test.",
    "delong-unpaired": "AUCs are compared with DeLong's test for separate samples.",
    "mcnemar": "Shares of the rows are compared with McNemar's test, and their differences have "
    "Bonett and Price's interval.",
    "wald": "Other metrics are compared by their difference over its standard error.",
}
_PROMISES = {
    "order-statistic": "The rule {} is kept by an order statistic.",
    "fixed-sequence": "The rule {} is kept by testing the cuts in a fixed sequence.",
    "empirical": "The rule {} is met on these rows only.",
}


def paragraph(result: Any) -> str:
    return prose([*methods(result), say("Made with rocwise {}.", __version__), *_sources(result)])


@singledispatch
def methods(result: object) -> Iterator[str]:
    yield from ()


@methods.register
def _(result: Evaluation | TaskEvaluation) -> Iterator[str]:
    yield say("The data are {}", sentences.data(result))
    yield say("No row was dropped.") * (not result.dropped)
    if isinstance(result, Evaluation):
        yield say("The AUC counts tied scores as half, and average precision is a sum of steps.")
    elif result.task != "regression":
        yield say("An average leaves out whatever is undefined, and the notes say so.")
        for splits in [*task_grids.all_splits(result)][:1]:
            yield sentences.splits(splits)
            yield say(
                "A split puts the classes on two sides. A row's score for it is the sum of its "
                "probabilities over the smaller side, or 0 or 1 from a predicted class."
            )
    used = {one.method for model in result.models.values() for one in model.metrics.values()}
    yield from _intervals(used, result.level, result.n_resamples)
    yield from _tests(result.comparisons)
    if result.rules and result.confidence:
        yield say("Rules are judged by one-sided bounds, Clopper and Pearson's for proportions.")
    elif result.rules:
        yield say("Rules are judged by the values as observed.")
    if result.groups:
        yield say("Variances allow for clustering by {}, as Obuchowski's does.", result.group)
    else:
        yield say("Rows are taken to be independent.")
    yield seed(result.random_state)


@methods.register
def _(result: Comparison) -> Iterator[str]:
    for name, census in result.censuses.items():
        yield say("{} is judged on {}.", name, _rows(census))
    yield say("Positive class: {}.", result.positive)
    used = {one.method for one in result.estimates.values()}
    yield from _intervals(used, result.level, result.n_resamples)
    yield from _tests(result.pairs)
    yield seed(result.random_state)


@methods.register
def _(result: Choice) -> Iterator[str]:
    yield say("The data are {}.", _rows(result.census))
    yield say("Positive class: {}.", result.positive)
    yield decision_sentences.choice_data(result)
    yield from (say(_PROMISES[kept.method], kept.rule) for kept in result.rules)
    yield from _intervals({one.method for one in result.metrics.values()}, result.level, None)
    yield seed(result.random_state if result.folds else None)


@methods.register
def _(result: Shortfall) -> Iterator[str]:
    yield say("The data are {}.", _rows(result.census))
    yield say("A cut keeps a rule if a one-sided confidence bound on its metric meets the rule.")


@methods.register
def _(result: RulePlan) -> Iterator[str]:
    yield say("Sizes follow from the binomial distribution, for an exact one-sided test.")


@methods.register
def _(result: Recalibration) -> Iterator[str]:
    yield say("The data are {}.", _rows(result.census))
    yield say("Positive class: {}.", result.positive) * (result.positive is not None)
    yield say("Each method is judged on held-out rows, in {} folds.", result.folds)
    yield say("The calibrator itself is fitted to all the rows.")
    used = {one.method for each in result.after.values() for one in each.metrics.values()}
    yield from _intervals(used, result.level, None)
    yield from _tests(result.comparisons)
    yield seed(result.random_state)


@methods.register
def _(result: Plan) -> Iterator[str]:
    yield say("Sizes and power follow from the normal approximation to the AUC's distribution.")


def seed(value: int | None) -> str:
    return say("No random numbers were used.") if value is None else say("The seed is {}.", value)


def _rows(census: Census) -> str:
    events = "" if census.positives is None else say(", of which {:,} positive", census.positives)
    return say("{:,} rows", census.rows) + events + say(" ({:,} dropped)", census.dropped)


def _intervals(used: set[str | None], level: float, resamples: int | None) -> Iterator[str]:
    if used - {None}:
        yield say("Intervals are two-sided, at the {} level.", percent(level))
    yield from (say(sentence) for method, sentence in _INTERVALS.items() if method in used)
    if used & {"bootstrap", "bca"}:
        kind = "BCa" if "bca" in used else say("percentile")
        yield say("The bootstrap gives {} intervals.", kind)
        yield say("It has {:,} replicates.", resamples) if resamples else ""


def _tests(pairs: Any) -> Iterator[str]:
    used = {str(pair.test).removesuffix("-exact") for pair in pairs}
    yield from (say(sentence) for test, sentence in _TESTS.items() if test in used)
    if any(str(pair.difference.method).startswith("guarded") for pair in pairs):
        yield say(
            "Verdicts and the intervals of differences use a guarded test, which allows for rows "
            "not yet seen and refers to Student's t."
        )
    yield say("Holm's method adjusts for the number of pairs.") * (len(pairs) > 1)


def _sources(result: Any) -> Iterator[str]:
    if checked := getattr(result, "rows_hash", None):
        yield say("The SHA-256 of the evaluated columns is {}.", checked)
    hashes = {path: fingerprints.of_file(path) for path in getattr(result, "inputs", ())}
    if changed := [path.name for path, one in hashes.items() if one is None and str(path) != "-"]:
        yield say("No hash is given for {}, which cannot be read again as it was.", joined(changed))
    known = {path: one for path, one in hashes.items() if one is not None}
    if len(known) > _MOST_NAMED_FILES:
        lines = "".join(f"{one}\n" for one in sorted(known.values()))
        together = hashlib.sha256(lines.encode()).hexdigest()
        yield say("The SHA-256 of the {:,} files' sorted hashes is {}.", len(known), together)
    else:
        yield from (say("The SHA-256 of {} is {}.", p.name, one) for p, one in known.items())
