"""The results of the tasks beyond two classes, as tables of text."""

import math
from collections.abc import Iterator, Sequence

from rocwise.core.types import Label
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.evaluation.task_results import ClassModel, Mistake, TaskEvaluation, TaskModel
from rocwise.multiclass.results import Pairs, Splits
from rocwise.report import grids, text
from rocwise.report.grids import Cell, Grid, number_cell
from rocwise.report.language import say
from rocwise.tasks.averages import AVERAGES
from rocwise.tasks.registry import any_metric, base_name

MOST_PARTS = 40
MOST_MATRIX_CLASSES = 12

PART_NAMES = {"multiclass": "Class", "multilabel": "Label", "multioutput": "Output"}

_OF_PARTS = ("auc", "average_precision", "recall", "precision", "f1")
_OF_OUTPUTS = ("mae", "rmse", "r2", "bias", "accuracy", "balanced_accuracy", "kappa")
_HOW = (*AVERAGES, "samples")


def overall(result: TaskEvaluation) -> Grid:
    """Every metric, but of the averages only those that lead or were asked for."""
    metrics = grids.model_metrics(result)
    main = {
        "cost",
        *result.extra_metrics,
        "f1_macro",
        "f1_micro",
        "auc_macro",
        "average_precision_macro",
    }
    names = dict.fromkeys(name for found in metrics.values() for name in found)
    shown = [n for n in names if n in main or base_name(n) in (n, "ovr_auc")]
    return grids.of_metrics(metrics, shown)


def details(result: TaskEvaluation, name: str) -> dict[str, dict[str, Grid]]:
    """One model's tables by title: those to show, and those to keep folded."""
    model, part = result.models[name], say(PART_NAMES.get(result.task, "")).lower()
    tables, folded = {}, {say("Averages"): averages(model)}
    if model.parts:
        weakest = say("The {} weakest of {:,}", MOST_PARTS, len(model.parts))
        tables[weakest if len(model.parts) > MOST_PARTS else say("Each {}", part)] = parts(
            result, name
        )
        if len(model.parts) <= MOST_MATRIX_CLASSES:
            folded[say("Every metric of each {}", part)] = every_metric(model)
    if isinstance(model, ClassModel):
        if model.splits:
            tables[say("The hardest splits")] = hardest(model.splits, 5)
        if model.confusion:
            tables[say("The most confused classes")] = most_confused(model.confusion, 10)
        tables[say("The most confident mistakes")] = mistakes(model.mistakes[:10])
        if model.pairs and len(model.pairs.classes) <= MOST_MATRIX_CLASSES:
            folded[say("The AUC of each pair of classes")] = pairs(model.pairs)
    return {
        key: {title: grid for title, grid in found.items() if grid.rows}
        for key, found in (("tables", tables), ("folded", folded))
    }


def all_splits(result: TaskEvaluation) -> Iterator[Splits]:
    for model in result.models.values():
        if isinstance(model, ClassModel) and model.splits:
            yield model.splits


def main_part_metric(model: TaskModel) -> str:
    known = next(iter(model.parts.values()))
    return next(name for name in ("auc", "f1", *_OF_OUTPUTS) if name in known)


def weakest_first(model: TaskModel) -> list[Label]:
    metric = main_part_metric(model)
    sign = 1 if any_metric(metric).higher_is_better else -1

    def strength(part: Label) -> float:
        value = model.parts[part][metric].value
        return math.inf if math.isnan(value) else sign * value

    return sorted(model.parts, key=strength)


def parts(result: TaskEvaluation, name: str, most: int = MOST_PARTS) -> Grid:
    """In their own order, or the weakest if there are too many."""
    model = result.models[name]
    shown = list(model.parts) if len(model.parts) <= most else weakest_first(model)[:most]
    names = _OF_OUTPUTS if result.task == "multioutput" else _OF_PARTS
    grid = grids.by_model(
        say(PART_NAMES[result.task]), {str(p): model.parts[p] for p in shown}, names
    )
    if result.classes is not None:
        grid.header.append(say("Rows") if result.task == "multiclass" else say("Positives"))
        for row, part in zip(grid.rows, shown, strict=True):
            row.append(Cell(text.amount(result.classes.get(part, 0)), numeric=True))
    return grid


def every_metric(model: TaskModel) -> Grid:
    columns = {str(part): metrics for part, metrics in model.parts.items()}
    return grids.of_metrics(columns, list(next(iter(columns.values()))))


def averages(model: TaskModel) -> Grid:
    columns = {
        say("Per row") if how == "samples" else say(how.capitalize()): {
            base_name(name): found
            for name, found in model.metrics.items()
            if name.endswith(f"_{how}") and not name.startswith(("ovr", "hand_till"))
        }
        for how in _HOW
    }
    return grids.of_metrics(columns, [*dict.fromkeys(n for one in columns.values() for n in one)])


def hardest(splits: Splits, count: int) -> Grid:
    def side(classes: Sequence[Label]) -> Cell:
        return Cell(text.joined([str(label) for label in classes], 7))

    rows = [[side(s.one), side(s.other), number_cell(s.auc)] for s in splits.hardest(count)]
    return Grid([say("Hardest split"), say("Against"), "AUC"], rows)


def most_confused(confusion: ClassConfusion, count: int) -> Grid:
    rows = [
        [
            Cell(str(one.true)),
            Cell(str(one.predicted)),
            Cell(text.amount(one.count), numeric=True),
            Cell(f"{one.share:.1%}", numeric=True),
        ]
        for one in confusion.most_confused(count)
    ]
    return Grid([say("True class"), say("Taken for"), say("Rows"), say("Of the class")], rows)


def matrix(confusion: ClassConfusion) -> Grid:
    names = [str(label) for label in confusion.classes]
    rows = [
        [Cell(name), *(Cell(text.amount(cell), numeric=True) for cell in cells)]
        for name, cells in zip(names, confusion.matrix.tolist(), strict=True)
    ]
    return Grid([say("True ↓ Called →"), *names], rows)


def mistakes(found: Sequence[Mistake]) -> Grid:
    has_ids = any(one.id is not None for one in found)
    rows = [
        [
            Cell(str(one.id) if has_ids else f"{one.row:,}"),
            Cell(str(one.true)),
            Cell(str(one.predicted)),
            number_cell(one.score),
            number_cell(one.true_score),
        ]
        for one in found
    ]
    header = [
        "Id" if has_ids else say("Row"),
        say("True class"),
        say("Taken for"),
        say("Its score"),
        say("True one's"),
    ]
    return Grid(header, rows)


def pairs(found: Pairs) -> Grid:
    names = [str(label) for label in found.classes]
    rows = [
        [
            Cell(name),
            *(Cell("", numeric=True) if i == j else number_cell(v) for j, v in enumerate(aucs)),
        ]
        for i, (name, aucs) in enumerate(zip(names, found.matrix.tolist(), strict=True))
    ]
    return Grid([say("Class"), *names], rows)
