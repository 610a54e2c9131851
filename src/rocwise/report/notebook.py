"""Results as tables in a notebook."""

from rocwise.core.results import Result
from rocwise.report.blocks import Block, Figures, Line, Table
from rocwise.report.environment import filled
from rocwise.report.grids import Cell, Grid
from rocwise.report.summaries import has_summary, summary_of
from rocwise.report.text import number

_MOST_ROWS = 20


def as_html(result: Result) -> str:
    shown = summary_of(result, False) if has_summary(result) else _of_frame(result)
    blocks = [one for one in shown if not isinstance(one, Figures)]
    html = filled("notebook.html", {"blocks": blocks, "notes": getattr(result, "notes", ())})
    return str(html).replace("$", "<span>$</span>")  # Else MathJax would take a pair as a formula.


def _of_frame(result: Result) -> list[Block]:
    def cell(value: object) -> Cell:
        if isinstance(value, float):
            return Cell(number(value), numeric=True)
        return Cell("" if value is None else str(value))

    frame = result.to_frame()
    rows = [[*map(cell, row)] for row in frame.head(_MOST_ROWS).iter_rows()]
    rest = Line(f"to_frame() has all {len(frame):,} rows.", "dim")
    return [*[Table(Grid(frame.columns, rows))] * bool(rows), *[rest] * (len(frame) > _MOST_ROWS)]
