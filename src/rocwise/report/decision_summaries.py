"""What the terminal shows of a gate, a costing, a chosen cut and the plan for a rule."""

from collections.abc import Iterator

from rocwise.decisions.sizing import RulePlan
from rocwise.evaluation.choice import Choice, Shortfall
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report import decision_grids, decision_sentences, sentences
from rocwise.report.blocks import Block, Figures, Line, Table, Which
from rocwise.report.grids import Cell, Grid
from rocwise.report.language import how_many, note_text, prose, say
from rocwise.report.text import percent

_MOST_RULES, _MOST_REMEDIES = 20, 3
_AT_A_CHOICE = ("cost", "recall", "specificity", "precision", "npv", "flagged")
_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}


def gate_blocks(result: Evaluation | TaskEvaluation, full: bool) -> Iterator[Block]:
    if result.status is None:
        return
    headline, how = decision_sentences.gate(result)
    yield Line(headline, _STYLES[result.status])
    yield Line(prose([sentences.data(result), how]))
    shown = decision_grids.worst_first(result.rules, None if full else _MOST_RULES)
    yield Table(decision_grids.rules(shown), keep_intervals=True, may_split=False)
    if hidden := len(result.rules) - len(shown):
        yield Line(say("--all shows {}.", how_many(hidden, "more check")), "dim")
    open_ones = [one for one in shown if one.status == "inconclusive"]
    for one in open_ones[: None if full else _MOST_REMEDIES]:
        about = say("{} for {}", one.rule, decision_sentences.subject(one))
        yield Line(f"{about}: {decision_sentences.remedy(one)}", "dim")
    if full:
        yield Line("")


def cost_blocks(costing: Costing | None) -> Iterator[Block]:
    if costing is not None:
        yield Table(decision_grids.costs(costing), keep_intervals=True, may_split=False)
        yield from (Line(sentence, "dim") for sentence in decision_sentences.costs(costing))


def choice_blocks(result: Choice, full: bool) -> Iterator[Block]:
    yield from (Line(sentence, "bold") for sentence in decision_sentences.choice(result))
    yield Line(decision_sentences.choice_data(result))
    yield Figures([("threshold", Which())])
    names = [result.objective, *(kept.metric for kept in result.rules), *_AT_A_CHOICE]
    yield Table(decision_grids.at_choice(result, [*names, *(result.tuned if full else ())]), True)
    if rows := decision_grids.cost_rows({say("this cut"): result.cost} | result.policies):
        yield Table(decision_grids.of_costs(rows), keep_intervals=True)
    if result.bayes_threshold is not None:
        cut = f"{result.bayes_threshold:.4g}"
        yield Line(
            say("Were the scores calibrated probabilities, the cheapest cut would be {}.", cut),
            "dim",
        )
    if len(result.models) > 1:
        yield Table(decision_grids.contenders(result))


def shortfall_blocks(result: Shortfall, full: bool) -> Iterator[Block]:
    yield Line(note_text(result.message), _STYLES["inconclusive"])


def rule_plan_blocks(result: RulePlan, full: bool) -> Iterator[Block]:
    told = result.needed, note_text(result.cases), result.rule, percent(result.confidence)
    if result.expected is None or result.power is None:
        said = say(
            "You need {:,} {}, with no miss among them, to show {} with {} confidence.", *told
        )
    else:
        said = say(
            "You need {0:,} {1} for a chance of {4} to show {2} with {3} confidence, if it "
            "really is {5:g}.",
            *told,
            percent(result.power),
            result.expected,
        )
    yield Line(said, "bold")
    rows = [[Cell(str(misses)), Cell(f"{size:,}")] for misses, size in result.by_misses.items()]
    yield Table(Grid([say("Misses"), note_text(result.cases).capitalize()], rows))
