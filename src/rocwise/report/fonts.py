"""Fonts for names that Matplotlib's own cannot draw, such as Chinese ones."""

from __future__ import annotations

import logging
from functools import cache
from typing import TYPE_CHECKING

from rocwise.core.text import text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDE_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


def use_wide_font(ax: Axes) -> bool:
    """For the texts that need one. False if some do and none is installed."""
    from matplotlib.text import Text

    wide = [one for one in ax.figure.findobj(Text) if _is_wide(one.get_text())]
    for text in wide:
        text.set_fontfamily([*_installed(), *text.get_fontfamily()])
    return bool(not wide or _installed())


def warn_of_boxes() -> None:
    logging.getLogger("rocwise").warning(
        "No font for Chinese is installed, so those characters are drawn as boxes. Install Noto "
        "Sans CJK and delete Matplotlib's cache, or save the figure as SVG."
    )


def _is_wide(text: str) -> bool:
    return text_width(text) > len(text)


@cache
def _installed() -> list[str]:
    from matplotlib.font_manager import fontManager

    known = set(fontManager.get_font_names())
    return [family for family in _WIDE_FAMILIES if family in known][:1]
