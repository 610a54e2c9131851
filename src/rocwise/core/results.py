"""Results are frozen data that convert to plain Python, JSON and Polars frames."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import polars as pl

JSON_FORMAT = 1
NOT_EXPORTED = {"exported": False}
"""Metadata for a field that `to_dict` leaves out."""


@dataclass(frozen=True)
class Result:
    def to_dict(self) -> dict[str, Any]:
        """Plain Python that is strict JSON: an undefined or infinite number becomes None."""
        return {
            field.name: plain(getattr(self, field.name))
            for field in fields(self)
            if field.metadata != NOT_EXPORTED
        }

    def to_frame(self) -> pl.DataFrame:
        """The result as a Polars table."""
        return frame([self.to_dict()])

    def _repr_html_(self) -> str | None:
        # By name, as the package's own exports are: nothing else here may know of a report.
        return str(import_module("rocwise.report.notebook").as_html(self))


class Versioned(Result):
    """What a command prints as JSON, which names its format."""

    def to_dict(self) -> dict[str, Any]:
        return {"format": JSON_FORMAT, **super().to_dict()}


@dataclass(frozen=True)
class Note(Result):
    """Something to know before trusting a result. The code is stable; the wording is not."""

    code: str
    message: str


@dataclass(frozen=True)
class Census(Result):
    """The rows that a result rests on. Frequency weights count as rows."""

    rows: int
    positives: int | None
    """None unless there are two classes."""
    dropped: int


@dataclass(frozen=True)
class Estimate(Result):
    """A number with its uncertainty. What is undefined or not computed is NaN."""

    value: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    level: float | None = None
    method: str | None = None
    note: str | None = None

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        text = "undefined" if math.isnan(self.value) else f"{self.value:.4g}"
        if not math.isnan(self.low) and self.level is not None:
            text += (
                f" ({100 * self.level:g}% {self.method} interval {self.low:.4g} to {self.high:.4g})"
            )
        return f"{text}. {self.note}" if self.note else text

    def to_dict(self) -> dict[str, Any]:
        exported = super().to_dict()
        if self.note is None:
            del exported["note"]
        return exported


def plain(value: object) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return float(value) if math.isfinite(value) else None
        case Result():
            return value.to_dict()
        case np.ndarray():
            return plain(value.tolist())
        case np.floating():
            return plain(float(value))
        case np.integer() | np.bool_():
            return value.item()
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case _:
            return str(value)


def frame(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(list(rows), infer_schema_length=None)
