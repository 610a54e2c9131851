"""The confusion matrix as a heat map: of its counts, or of each class's errors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.text import shortened, text_width
from rocwise.core.types import Array
from rocwise.evaluation.class_confusion import ClassConfusion
from rocwise.report import style
from rocwise.report.language import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES, _MOST_WITH_NUMBERS = 24, 14
_LONGEST_LEVEL_ROW = 44  # In letters. Longer names under the columns are slanted.


def draw_counts(confusion: ClassConfusion, ax: Axes) -> None:
    places, counts, _ = confusion.worst_block(_MOST_CLASSES)
    _draw(confusion, places, counts, _short, "Blues", say("Confusion matrix"), ax)


def draw_errors(confusion: ClassConfusion, ax: Axes) -> None:
    """Each row as shares of its class, with the diagonal blank so that the errors stand out."""
    places, counts, totals = confusion.worst_block(_MOST_CLASSES)
    shares = counts / np.where(totals, totals, np.nan)[:, None]
    np.fill_diagonal(shares, np.nan)

    def percent(share: float) -> str:
        return "<1" if share < 0.005 else f"{100 * share:.0f}"

    _draw(confusion, places, shares, percent, "Oranges", say("Errors, in % of the true class"), ax)


def _short(count: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 10 * size:
            return f"{count / size:.0f}{suffix}"
    return f"{count:.0f}" if count >= 10 else f"{count:.2g}"


def _draw(
    confusion: ClassConfusion,
    places: Array,
    values: Array,
    as_text: Callable[[float], str],
    colours: str,
    title: str,
    ax: Axes,
) -> None:
    from matplotlib import colormaps

    count, highest = len(places), float(np.nanmax(values, initial=0)) or 1.0
    edges, palette = np.arange(count + 1) - 0.5, colormaps[colours].with_extremes(bad="0.85")
    ax.pcolormesh(edges, edges, values, cmap=palette, vmin=0, vmax=highest, ec="white", lw=0.5)
    for (row, column), value in np.ndenumerate(values if count <= _MOST_WITH_NUMBERS else []):
        if value > 0:
            ink, size = "white" if value > 0.6 * highest else "0.1", min(9, 90 / count)
            ax.text(column, row, as_text(value), ha="center", va="center", color=ink, size=size)
    if count < len(confusion.classes):
        title += say(": the worst {}", count)
    if count > _MOST_WITH_NUMBERS:
        title += say(" (up to {})", as_text(highest))
    classes = [str(confusion.classes[place]) for place in places]
    for true, row in zip(classes, values, strict=True):
        style.record(ax, true, predicted=classes, value=row)
    names = [shortened(confusion.classes[place], 18) for place in places]
    style.dress(ax, title, say("Predicted class"), say("True class"))
    is_slanted = count * (max(map(text_width, names)) + 1) > _LONGEST_LEVEL_ROW
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    )
    ax.set_xticks(range(count), names, parse_math=False, **slant)
    style.name_rows(ax, names)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, labelsize=min(9, 190 / count))
