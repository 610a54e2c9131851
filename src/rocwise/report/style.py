"""The look that all figures share: told apart by colour, and by dashes or markers."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.results import Estimate
from rocwise.core.text import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct for the colour-blind.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = (
    "-",
    "--",
    "-.",
    ":",
    (0, (8, 2)),
    (0, (4, 1.5, 1, 1.5, 1, 1.5)),
    (0, (2, 2)),
    (0, (8, 2, 3, 2)),
)
_MARKERS = "osD^vP"


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def dashes(index: int) -> Any:
    return _DASHES[index % len(_DASHES)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def record(ax: Axes, series: object, **columns: Any) -> None:
    """Keep the numbers behind what is drawn, for `rw.plot_data`."""
    vars(ax).setdefault("rocwise_data", []).append({"series": str(series), **columns})


def dress(ax: Axes, title: str, x_label: str, y_label: str) -> None:
    ax.set_title(title, loc="left", fontsize=11, fontweight="bold", parse_math=False)
    ax.set_xlabel(x_label, parse_math=False)
    ax.set_ylabel(y_label, parse_math=False)
    ax.grid(color="0.92", linewidth=0.8)
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color="0.5", position=("outward", 4))
    ax.tick_params(color="0.5", labelsize=9)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """From the top down. It must follow `dress`, which makes Matplotlib read $ as mathematics."""
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)


def dot_rows(
    ax: Axes,
    found: Sequence[Estimate | None],
    index: int,
    models: int,
    label: str,
    rows: Sequence[object],
    hollow: Sequence[bool] = (),
) -> list[Any]:
    """One model's estimate in each row, as a mark on its interval."""
    value, low, high = np.transpose(
        [(e.value, e.low, e.high) if e else [np.nan] * 3 for e in found]
    )
    record(ax, label, row=[*map(str, rows)], value=value, low=low, high=high)
    places = np.arange(len(found)) + 0.6 * ((index + 0.5) / models - 0.5)
    is_hollow = np.array(hollow or [False] * len(found))
    looks: dict[str, Any] = {"color": colour(index), "marker": marker(index), "ms": 5, "ls": ""}
    ax.hlines(places, low, high, colour(index), lw=1.4)
    ax.plot(value[is_hollow], places[is_hollow], mfc="white", clip_on=False, **looks)
    return ax.plot(
        value[~is_hollow], places[~is_hollow], label=shortened(label), clip_on=False, **looks
    )


def legend(ax: Axes, ours: Sequence[Any], **placement: Any) -> None:
    # Matplotlib skips labels that start with an underscore and reads $ as mathematics, so users'
    # names go in after the legend is made.
    handles = [*(line for line in ax.get_legend_handles_labels()[0] if line not in ours), *ours]
    made = ax.legend(handles, ["-"] * len(handles), fontsize=9, **placement)
    for entry, handle in zip(made.get_texts(), handles, strict=True):
        entry.set(text=handle.get_label(), parse_math=handle not in ours)


@contextmanager
def svg_style(salt: str) -> Iterator[None]:
    """Keep text as text, which the viewer's fonts then draw, and make ids repeatable."""
    import matplotlib

    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": salt}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
