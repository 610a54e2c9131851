"""A figure as SVG for a page."""

import io
import re
from typing import Any

from markupsafe import Markup

from rocwise.report.blocks import Which
from rocwise.report.figures import figure
from rocwise.report.style import svg_style

_WHOLE = Which()


def inline_svg(result: Any, kind: str, which: Which = _WHOLE) -> Markup:
    if kind == "tree":
        return Markup(result.tree.to_svg())
    drawn = io.StringIO()
    with svg_style(f"{kind} {getattr(result, 'positive', '')} {which}"):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure(result, kind, which).savefig(drawn, format="svg", metadata=no_metadata)
    svg = drawn.getvalue()
    # Matplotlib escapes the text. Its group ids would repeat from one figure to the next.
    svg = re.sub(r'<g id="[\w.]+"', "<g", svg[svg.index("<svg") :])
    return Markup(re.sub(r' (?:d|x|y)="[^"]*"(?=[^<>]*>)', _to_hundredths, svg))


def _to_hundredths(coordinates: re.Match[str]) -> str:
    """Of a point, which halves the size of a figure."""
    return re.sub(r"(\.\d\d)\d+", r"\1", coordinates[0]).replace(" \n", "")
