"""The summary for a terminal: the verdict first, and all on one screen."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from rocwise.core.errors import InputError, counted
from rocwise.core.results import Note
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.results import Evaluation
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.report import grids, sentences
from rocwise.report.grids import Cell, Grid
from rocwise.report.text import number, percent, printable

_OF_SCORES = ("auc", "gini", "ks", "average_precision", "brier", "log_loss")
_AT_CUT = ("accuracy", "recall", "specificity", "precision", "mcc", "one_point_auc")
_MOST_PAIRS = 6
_GAP = 2
_VERDICT_STYLES = {"better": "green", "worse": "red", "equivalent": "cyan", "non-inferior": "cyan"}


def summary(result: Evaluation | Comparison, *, full: bool = False, width: int = 100) -> str:
    """The text that the command prints. With `full`, every metric and every pair."""
    if not isinstance(result, Evaluation | Comparison):
        raise InputError(
            "A summary is of the result of rw.evaluate, rw.compare or rw.compare_samples."
        )
    text = io.StringIO()
    console = Console(file=text, width=width, color_system=None, force_jupyter=False)
    show(result, console, full)
    show_notes(result.notes, console)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def show(result: Evaluation | Comparison, console: Console, full: bool = False) -> None:
    first, *others = result.in_turn if isinstance(result, Evaluation) else [result]
    _show_one(first, console, full)
    for other in others:
        console.line()
        _show_one(other, console, full)


def _show_one(result: Evaluation | Comparison, console: Console, full: bool) -> None:
    for sentence in sentences.verdict(result):
        console.print(Text(printable(sentence), style="bold"))
    if isinstance(result, Comparison):
        by_model = {name: {result.metric: value} for name, value in result.estimates.items()}
        heading = f"Positive class: {result.positive}."
        tables = [grids.by_model("", by_model, [result.metric])]
        pairs, joint_tests = result.pairs, [result.joint] if result.joint else []
    else:
        heading, tables = sentences.data(result), _metric_grids(result, full)
        pairs, joint_tests = result.comparisons, list(result.joint_tests)
    console.print(Text(printable(heading)))
    for grid in tables:
        for table in _fitted(grid, console.width, keep_intervals=full):
            console.print("", table, sep="")
    for part in _comparisons(pairs, joint_tests, result.level, console.width, full):
        console.print(part)
    if isinstance(result, Evaluation) and result.hull is not None and len(result.models) > 1:
        console.print(Text(printable(sentences.dominance(result.hull)), style="dim"))


def show_notes(notes: Sequence[Note], console: Console) -> None:
    for note in notes:
        console.print(Text.assemble(("Note: ", "yellow"), printable(note.message)))


def _metric_grids(result: Evaluation, full: bool) -> list[Grid]:
    models = grids.model_metrics(result)
    cut = grids.cut(result) or "Model"
    if full:
        tables = [grids.by_metric(models, at_cut=False), grids.by_metric(models, at_cut=True)]
        tables[1].header[0] = f"At {cut}" if grids.cut(result) else "Metric"
        return [grid for grid in tables if grid.rows]
    at_cut = grids.by_model(cut.replace("score ", "Cut "), models, _AT_CUT)
    if at_cut.rows:
        baseline = next(m["majority_accuracy"] for m in models.values() if "accuracy" in m)
        at_cut.header[1] += f" (majority {number(baseline.value)})"
    asked = [name for name in result.extra_metrics if name not in (*_OF_SCORES, *_AT_CUT)]
    tables = [
        grids.by_model("Model", models, _OF_SCORES),
        at_cut,
        grids.by_model("Model", models, asked),
    ]
    return [grid for grid in tables if grid.rows]


def _comparisons(
    pairs: Sequence[Pair], joint_tests: Sequence[JointTest], level: float, width: int, full: bool
) -> Iterator[RenderableType]:
    footer = [sentences.joint(test) for test in joint_tests]
    for metric in dict.fromkeys(pair.metric for pair in pairs):
        family = [pair for pair in pairs if pair.metric == metric]
        grid = grids.comparisons(family, brief=not full)
        if not full and len(family) > _MOST_PAIRS:
            del grid.rows[_MOST_PAIRS:]
            footer.append(f"--all shows {counted(len(family) - _MOST_PAIRS, 'more pair')}.")
        if family[0].difference.level is not None:
            grid.header[1] = (
                f"{grid.header[1].removesuffix(' difference')} [{percent(level)}, unadjusted]"
            )
        yield ""
        yield from _fitted(grid, width, keep_intervals=True, split=False)
    if footer:
        yield Text(" ".join(footer), style="dim")


def _fitted(grid: Grid, width: int, keep_intervals: bool, split: bool = True) -> Iterator[Table]:
    """The grid within the width: later columns lose their intervals, then move to another table."""
    columns = [[Cell(title), *cells] for title, *cells in zip(grid.header, *grid.rows, strict=True)]

    def needed(shown: list[list[Cell]]) -> int:
        return sum(max(_text(cell).cell_len for cell in column) + _GAP for column in shown) - _GAP

    if not keep_intervals and needed(columns) > width:
        columns[2:] = [[cell._replace(interval="") for cell in column] for column in columns[2:]]
    names, *rest = columns
    while rest:
        count = len(rest)
        while split and count > 1 and needed([names, *rest[:count]]) > width:
            count -= 1
        yield _table([names, *rest[:count]])
        rest = rest[count:]


def _table(columns: list[list[Cell]]) -> Table:
    table = Table(box=None, padding=(0, _GAP // 2), pad_edge=False, header_style="underline")
    for index, (title, *_) in enumerate(columns):
        table.add_column(_text(title), overflow="fold", no_wrap=index > 0)
    for row in zip(*(column[1:] for column in columns), strict=True):
        table.add_row(*map(_text, row))
    return table


def _text(cell: Cell) -> Text:
    text = Text(printable(cell.text), style=_VERDICT_STYLES.get(cell.text, ""))
    return text.append(f" {cell.interval}", style="dim") if cell.interval else text
