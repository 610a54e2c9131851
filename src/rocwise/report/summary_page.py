"""The page of a result with no layout of its own: what the terminal shows, and its figures."""

from itertools import takewhile
from typing import Any

from markupsafe import Markup

from rocwise.core.text import shortened
from rocwise.report.blocks import Block, Figures, Heading, Line, Listing, Table
from rocwise.report.environment import filled
from rocwise.report.inline import inline_svg
from rocwise.report.language import say
from rocwise.report.methods import paragraph
from rocwise.report.summaries import summary_of

_MOST_BYTES, _MOST_CELLS = 850_000, 4000
_MOST_LINES, _LONGEST_LINE = 600, 400
_TITLES = {"Choice": "Where to cut", "Recalibration": "Calibration", "Comparison": "Comparison"}
_TITLES |= {"Experiment": "Experiment", "Ranking": "Ranking", "TreeResult": "Decision tree"}
_TITLES |= {"Plan": "Sample size", "RulePlan": "Sample size", "Shortfall": "Where to cut"}


def summary_page(result: Any) -> dict[str, object]:
    blocks = list(summary_of(result, True))
    verdict = list(takewhile(lambda one: isinstance(one, Line) and "bold" in one.style, blocks))
    sections: list[tuple[Heading | None, list[Markup]]] = [(None, [])]
    room = _MOST_BYTES
    for block in blocks[len(verdict) :]:
        html = Markup.escape(block.text) if isinstance(block, Heading) else _html(result, block)
        if (room := room - len(html.encode())) < 0:
            break
        if isinstance(block, Heading):
            sections.append((block, []))
        else:
            sections[-1][1].append(html)
    return dict(
        title=say(_TITLES.get(type(result).__name__, "Result")),
        verdict=[line.text for line in verdict if isinstance(line, Line)],
        sections=sections,
        is_full=room < 0,
        notes=getattr(result, "notes", ()),
        methods=paragraph(result),
    )


def _html(result: Any, block: Block) -> Markup:
    shown: Any = block
    hidden = 0
    if isinstance(block, Figures):
        shown = {"figures": [inline_svg(result, *one) for one in block.kinds]}
    elif isinstance(block, Listing):
        shown = Listing([shortened(line, _LONGEST_LINE) for line in block.lines[:_MOST_LINES]])
        hidden = len(block.lines) - len(shown.lines)
    elif isinstance(block, Table):
        header, rows = block.grid
        shown = Table(block.grid._replace(rows=rows[: _MOST_CELLS // len(header) + 1]))
        hidden = len(rows) - len(shown.grid.rows)
    return filled("block.html", {"block": shown, "hidden": hidden})
