"""A summary as Markdown, such as for a pull request."""

import re

from rocwise.core.results import Result
from rocwise.core.text import printable
from rocwise.report.blocks import Heading, Line, Listing, Table
from rocwise.report.grids import Cell, Grid
from rocwise.report.notes import shown_notes
from rocwise.report.summaries import summary_of

_MARKUP = re.compile(
    r"[\\`*\[\]|~$#!]|(?<!\w)_|_(?!\w)|^[-+=]|(?<=^\d)[.)](?= )|(?<=www)\.|:(?=//)"
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "&#64;"})


def as_markdown(result: Result) -> str:
    parts = []
    for block in summary_of(result, False):
        match block:
            case Table(grid):
                parts.append(_table(grid))
            case Line(text, style) if text:
                parts.append(f"**{_text(text)}**" if "bold" in style else _text(text))
            case Heading(text):
                parts.append(f"### {_text(text)}")
            case Listing(lines):
                parts.append("\n".join(f"    {printable(line)}" for line in lines))
    notes = [f"- {_text(note)}" for note in shown_notes(getattr(result, "notes", ()))]
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)])) + "\n"


def _text(text: str) -> str:
    """Users' names must not become markup, links or mentions."""
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip()).translate(_ENTITIES)


def _table(grid: Grid) -> str:
    def cell(one: Cell) -> str:
        return f"{one.text} {one.interval or one.mark}".strip() if one.numeric else _text(one.text)

    rows = [map(_text, grid.header), ["---"] * len(grid.header), *(map(cell, r) for r in grid.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
