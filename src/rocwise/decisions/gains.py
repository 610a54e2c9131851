"""The gains table: equal parts of the rows, from the most positive scores down."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwise.core.errors import InputError, quoted
from rocwise.core.results import Result, frame
from rocwise.decisions.ladder import Ladder
from rocwise.ranking.detail import Detail, Mark
from rocwise.ranking.tally import Tally

if TYPE_CHECKING:
    import polars as pl

_USUAL_PARTS, _MOST_PARTS = 10, 1000


@dataclass(frozen=True)
class Gain(Result):
    share: float
    """Of the rows, in this part and those before it."""
    last_score: Any
    rows: float
    positives: float
    rate: float
    gain: float
    """The share of all positives so far."""
    lift: float
    """So far: the gain over the share."""


@dataclass(frozen=True)
class Gains(Result):
    """Rows that tie across an edge are shared out in proportion, so their order never matters."""

    parts: tuple[Gain, ...]

    def to_frame(self) -> pl.DataFrame:
        return frame(part.to_dict() for part in self.parts)


def gains_detail(parts: int = _USUAL_PARTS) -> Detail:
    return Detail(marks=tuple(Mark("rows", part / parts) for part in range(1, parts)))


def gains(tally: Tally, parts: int = _USUAL_PARTS) -> Gains:
    if not isinstance(parts, int) or not 1 <= parts <= _MOST_PARTS:
        raise InputError(f"The number of parts is {quoted(parts)}. Ask for 1 to {_MOST_PARTS:,}.")
    tally.require(gains_detail(parts), f"A gains table of {parts} parts")
    ladder, total, positives = Ladder.of(tally), sum(tally.totals), tally.totals[1]
    reached = ladder.reached[0].sum(axis=1)
    found, before = [], 0.0
    for share in (np.arange(1, parts + 1) / parts).tolist():
        wanted = share * total * (1 - 1e-12)
        cuts, (flagged,) = ladder.within(np.array([reached[:-1].searchsorted(wanted) - 1]))
        rows = flagged.sum(axis=1)
        caught = float(np.interp(share * total, rows, flagged[:, 1]))
        last = cuts[min(rows.searchsorted(wanted), len(rows) - 1)]
        (score,) = tally.scores[last - 1 : last].tolist()
        own, gain = caught - before, caught / positives if positives else np.nan
        found.append(
            Gain(share, score, total / parts, own, own * parts / total, gain, gain / share)
        )
        before = caught
    return Gains(tuple(found))
