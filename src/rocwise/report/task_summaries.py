"""What the terminal shows of the tasks beyond two classes."""

from collections.abc import Iterator

from rocwise.evaluation.task_results import ClassModel, TaskEvaluation
from rocwise.report import grids, sentences, task_grids
from rocwise.report.blocks import Block, Line, Table, comparisons, subgroups
from rocwise.report.decision_summaries import cost_blocks, gate_blocks
from rocwise.report.language import say

_OF_CLASSES = [
    ["vus", "ecoc_auc", "hand_till_auc", "ovr_auc", "log_loss", "brier"],
    ["accuracy", "balanced_accuracy", "f1_macro", "kappa", "mcc", "subset_accuracy"],
]
_OF_LABELS = [
    ["auc_macro", "auc_micro", "average_precision_macro"],
    ["f1_macro", "f1_micro", "hamming_loss", "subset_accuracy"],
]
_OF_NUMBERS = [["mae", "rmse", "r2"], ["median_error", "bias", "mae_over_mean", "within(0.8,1.2)"]]
_MOST_PARTS, _FEW = 12, 3


def task_blocks(result: TaskEvaluation, full: bool) -> Iterator[Block]:
    yield from gate_blocks(result, full)
    if result.rules and not full:
        return
    yield from (Line(sentence, "bold") for sentence in sentences.verdict(result))
    yield Line(sentences.data(result))
    if full:
        yield Table(task_grids.overall(result), keep_intervals=True)
    else:
        yield from _main_metrics(result)
    yield from comparisons(result.comparisons, result.joint_tests, result.level, full)
    yield from cost_blocks(result.costs)
    for name in result.models:
        if full:
            yield from _everything(result, name)
        elif len(result.models) == 1:
            yield from _weak_spots(result, name)
    yield from subgroups(result.subgroups, full)


def _main_metrics(result: TaskEvaluation) -> Iterator[Block]:
    metrics = grids.model_metrics(result)
    tables = _OF_LABELS if result.task == "multilabel" else [*_OF_CLASSES, *_OF_NUMBERS]
    asked = [name for name in result.extra_metrics if not any(name in one for one in tables)]
    found = (grids.by_model(say("Model"), metrics, names) for names in (*tables, asked))
    yield from (Table(grid) for grid in found if grid.rows)


def _weak_spots(result: TaskEvaluation, name: str) -> Iterator[Block]:
    model = result.models[name]
    if model.parts:
        yield Table(task_grids.parts(result, name, _MOST_PARTS))
        if len(model.parts) > _MOST_PARTS:
            yield Line(
                say("These are the {} weakest of {:,}.", _MOST_PARTS, len(model.parts)), "dim"
            )
    if not isinstance(model, ClassModel):
        return
    if model.splits and (hardest := task_grids.hardest(model.splits, _FEW)).rows:
        yield Table(hardest, may_split=False)
        yield Line(sentences.splits(model.splits), "dim")
    if model.confusion and (confused := task_grids.most_confused(model.confusion, _FEW)).rows:
        yield Table(confused)


def _everything(result: TaskEvaluation, name: str) -> Iterator[Block]:
    model = result.models[name]
    tables, folded = task_grids.details(result, name).values()
    confusion = model.confusion if isinstance(model, ClassModel) else None
    if confusion and len(confusion.classes) <= task_grids.MOST_PARTS:
        tables[say("The confusion matrix")] = task_grids.matrix(confusion)
    for title, grid in (tables | folded).items():
        yield from (Line(""), Line(f"{name}: {title}", "bold"), Table(grid, keep_intervals=True))
