"""What is shown of an experiment, a ranking and a tree."""

from collections.abc import Iterator

from rocwise.experiments.results import DatasetResult, Experiment
from rocwise.experiments.tree_result import TreeResult
from rocwise.report import experiment_grids as grids
from rocwise.report import experiment_sentences as sentences
from rocwise.report import tree_grids
from rocwise.report.blocks import (
    Block,
    Figures,
    Heading,
    Line,
    Listing,
    Table,
    Which,
    blocks,
    comparisons,
    first_rows,
)
from rocwise.report.language import prose, say
from rocwise.report.methods import methods, seed
from rocwise.report.names import title_of
from rocwise.report.text import number
from rocwise.stats.ranks import Ranking

_MOST_DRAWN_SETS, _MOST_DETAILED_SETS, _MOST_LINES = 12, 40, 60


@blocks.register
def _(result: Experiment, full: bool) -> Iterator[Block]:
    yield from (Line(sentence, "bold") for sentence in sentences.verdict(result))
    yield Line(prose(sentences.design(result)))
    yield from _evidence(result, full)


def _evidence(result: Experiment, full: bool) -> Iterator[Block]:
    (only, *others) = result.datasets.values()
    if not others:
        yield Table(grids.by_learner(only, result.metrics), keep_intervals=True)
        yield from _tests(result, only, full)
    for metric in (result.records if full else result.metrics) if others else ():
        ranking = result.rankings.get(metric)
        yield from [Heading(title_of(metric))] * full
        yield Table(grids.by_dataset(result, metric))
        if ranking:
            yield Line(prose(sentences.ranking_method(ranking)), "dim")
        if ranking and metric in result.metrics:
            yield Figures([("critical-difference", Which(metric=metric))])
    if said := prose(sentences.pair_tests(result)):
        yield Line(said, "dim")
    if (claims := grids.claims(result)).rows:
        yield Table(claims, keep_intervals=True)
    if (both := grids.side_by_side(result)).rows and (others or not full):
        yield from [Heading(say("Scores and predicted classes"))] * full
        yield Table(both)
    if said := prose(sentences.agreement(result)):
        yield from [Heading(say("Accuracy against AUC"))] * full
        if (disagreements := grids.disagreements(result)).rows and others:
            yield from first_rows(Table(disagreements), full)
        yield Line(said, "dim")
    for place, name in enumerate(list(result.datasets)[:_MOST_DETAILED_SETS] * full):
        found = result.datasets[name]
        yield Heading(say("{}: {:,} rows", name, found.rows), is_folded=bool(others))
        yield Figures(_figures(result, name) * (place < _MOST_DRAWN_SETS))
        yield Table(grids.details(found), keep_intervals=True)
        yield from _tests(result, found, full) if others else ()


def _tests(result: Experiment, found: DatasetResult, full: bool) -> Iterator[Block]:
    pairs = [pair for pair in found.comparisons if pair.metric in result.metrics]
    joint = [test for test in found.joint_tests if test.metric in result.metrics]
    yield from comparisons(pairs, joint, result.level, full)
    chances = (grids.posteriors(found, metric) for metric in result.metrics)
    yield from (Table(grid) for grid in chances if grid.rows)


def _figures(result: Experiment, name: str) -> list[tuple[str, Which]]:
    found, kinds = result.datasets[name], []
    if found.classes and name in result.held_out and found.test_rows > 1:
        kinds += ["roc", "roc-by-threshold"][: 1 + (len(result.datasets) == 1 and found.splits > 1)]
    kinds += ["learning"] * any(run.learning_curve for run in found.learners.values())
    return [(kind, Which(dataset=name)) for kind in kinds]


@blocks.register
def _(result: Ranking, full: bool) -> Iterator[Block]:
    yield Line(prose(sentences.ranked(result)), "bold")
    yield Line(
        say("Lower scores are better.")
        if result.lower_is_better
        else say("Higher scores are better.")
    )
    yield Figures([("critical-difference", Which())])
    yield Table(grids.mean_ranks(result))
    yield from first_rows(Table(grids.ranked_pairs(result), may_split=False), full)
    yield Line(prose(sentences.ranking_method(result)), "dim")


@blocks.register
def _(result: TreeResult, full: bool) -> Iterator[Block]:
    yield Line(tree_grids.headline(result), "bold")
    if result.evaluation:
        yield from (Line(sentence, "bold") for sentence in sentences.verdict(result.evaluation))
    yield Figures([("tree", Which())])
    lines = [*map(str, result.rules)] if result.rules else result.text.splitlines()
    if not full and not result.rules and len(lines) > _MOST_LINES:
        shorter = (result.tree.to_text(depth).splitlines() for depth in range(8, 0, -1))
        lines = next((one for one in shorter if len(one) <= _MOST_LINES), lines[:_MOST_LINES])
        lines.append(say("--all shows the whole tree."))
    yield Listing(lines)
    if result.path:
        yield from (Heading(say("The path of the row")), Listing(str(result.path).splitlines()))
    for node in result.explanation.nodes if result.explanation else ():
        yield Heading(tree_grids.node_title(node, result.tree.criterion))
        yield Table(tree_grids.candidates(node, result.tree.criterion))
    if (importances := tree_grids.importances(result)).rows:
        yield from first_rows(Table(importances), full)
    if result.validation_score is not None:
        score = title_of("accuracy" if result.tree.classes else "r2")
        yield Line(say("{} on the validation rows: {}.", score, number(result.validation_score)))
    if result.evaluation:
        yield Heading(say("On held-out rows"))
        yield Line(prose(sentences.design(result.evaluation)))
        (found,) = result.evaluation.datasets.values()
        yield Table(grids.details(found), keep_intervals=True)
        yield Figures(_figures(result.evaluation, *result.evaluation.datasets))


@methods.register
def _(result: Experiment) -> Iterator[str]:
    yield from sentences.design(result)
    yield say("Imputing, encoding and scaling are fitted inside each training set.")
    yield from sentences.pair_tests(result, with_marks=False)
    for ranking in [*result.rankings.values()][:1]:
        yield say("Over the data sets, learners are ranked for Friedman's test.")
        yield sentences.post_hoc(ranking)


@methods.register
def _(result: Ranking) -> Iterator[str]:
    yield from sentences.ranking_method(result)
    yield seed(None)


@methods.register
def _(result: TreeResult) -> Iterator[str]:
    yield tree_grids.headline(result)
    settings = ", ".join(f"{name}={value}" for name, value in result.parameters.items())
    yield say("Its parameters are {}.", settings)
    yield from sentences.design(result.evaluation) if result.evaluation else ()
