"""A summary's tables as LaTeX, for a document that uses the booktabs package."""

import re

from rocwise.core.results import Result
from rocwise.core.text import printable
from rocwise.report.blocks import Line, Table
from rocwise.report.grids import Cell, Grid
from rocwise.report.summaries import summary_of

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After \\ they would be read as markup.
    | {
        char: f"\\text{name}{{}}"
        for char, name in zip(
            "\\~^<>|`",
            ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar", "asciigrave"],
            strict=True,
        )
    }
)


def as_latex(result: Result) -> str:
    parts = [
        _table(block.grid) if isinstance(block, Table) else _text(block.text)
        for block in summary_of(result, False)
        if isinstance(block, Table | Line)
    ]
    return "% Needs \\usepackage{booktabs}\n" + "\n\n".join(filter(None, parts)) + "\n"


def _text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_ESCAPES))


def _table(grid: Grid) -> str:
    def cell(one: Cell) -> str:
        mark = f"\\rlap{{$^{{{one.mark}}}$}}" if one.mark.strip() else ""
        return _text(f"{one.text} {one.interval}".strip()) + mark

    sides = "".join("r" if one.numeric else "l" for one in grid.rows[0])
    header, *rows = (
        " & ".join(row) + r" \\"
        for row in [map(_text, grid.header), *(map(cell, r) for r in grid.rows)]
    )
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{sides}}}", *body, r"\end{tabular}"])
