"""Summaries laid out for a terminal of any width."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rocwise.core.results import Note, Result
from rocwise.core.text import printable
from rocwise.report.blocks import Line
from rocwise.report.grids import Cell, Grid
from rocwise.report.summaries import blocks

_GAP = 2
_VERDICT_STYLES = {"better": "green", "worse": "red", "equivalent": "cyan", "non-inferior": "cyan"}
_VERDICT_STYLES |= {"pass": "green", "FAIL": "bold red"}


def summary(result: Result, *, full: bool = False, width: int = 100) -> str:
    """The text that the command prints. With `full`, every metric and every pair."""
    text = io.StringIO()
    console = Console(file=text, width=width, color_system=None, force_jupyter=False)
    show(result, console, full)
    show_notes(getattr(result, "notes", ()), console)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def show(result: Result, console: Console, full: bool = False) -> None:
    for block in blocks(result, full):
        if isinstance(block, Line):
            console.print(Text(printable(block.text), style=block.style))
            continue
        for table in _fitted(block.grid, console.width, block.keep_intervals, block.may_split):
            console.print("", table, sep="")


def show_notes(notes: Sequence[Note], console: Console) -> None:
    for note in notes:
        console.print(Text.assemble(("Note: ", "yellow"), printable(note.message)))


def _fitted(grid: Grid, width: int, keep_intervals: bool, split: bool) -> Iterator[Table]:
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
