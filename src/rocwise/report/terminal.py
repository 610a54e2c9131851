"""Summaries laid out for a terminal of any width."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rocwise.core.results import Note, Result
from rocwise.core.text import printable
from rocwise.report.blocks import Heading, Line, Listing
from rocwise.report.blocks import Table as TableBlock
from rocwise.report.grids import Cell, Grid
from rocwise.report.language import say, speaking
from rocwise.report.notes import shown_notes
from rocwise.report.summaries import summary_of

_GAP = 2
_VERDICT_STYLES = {"better": "green", "worse": "red", "equivalent": "cyan", "non-inferior": "cyan"}
_VERDICT_STYLES |= {"pass": "green", "FAIL": "bold red"}


def summary(result: Result, *, full: bool = False, width: int = 100, lang: str = "en") -> str:
    """The text that the command prints. With `full`, every metric and every pair."""
    text = io.StringIO()
    console = Console(file=text, width=width, color_system=None, force_jupyter=False)
    with speaking(lang):
        show(result, console, full)
        show_notes(getattr(result, "notes", ()), console)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def show(result: Result, console: Console, full: bool = False) -> None:
    for block in summary_of(result, full):
        match block:
            case Line(text, style):
                console.print(Text(printable(text), style=style))
            case Heading(text):
                console.print("", Text(printable(text), style="bold"), sep="\n")
            case Listing(lines):
                console.print(Text("\n".join(["", *map(printable, lines)])), soft_wrap=True)
            case TableBlock(grid, keep_intervals, may_split):
                for table in _fitted(grid, console.width, keep_intervals, may_split):
                    console.print("", table, sep="")


def show_notes(notes: Sequence[Note], console: Console) -> None:
    for note in shown_notes(notes):
        console.print(Text.assemble((say("Note: "), "yellow"), printable(note)))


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
    style = next((style for word, style in _VERDICT_STYLES.items() if say(word) == cell.text), "")
    text = Text(printable(cell.text), style=style)
    text.append(f" {cell.mark}" if cell.mark else "", "bold")
    return text.append(f" {cell.interval}", style="dim") if cell.interval else text
