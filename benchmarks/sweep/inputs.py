"""The same predictions in the forms that users have them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit, softmax

KINDS = (
    "NumPy",
    "pandas",
    "Polars",
    "pandas strings",
    "Polars strings",
    "float32",
    "heavy ties",
    "sorted",
    "0.1% positive",
)
CLASSES = 4
CLASS_SCORES = [f"p_{place}" for place in range(CLASSES)]


class Input:
    """`table` has a truth y, scores a and b, and calls; the same for many classes, and a number."""

    def __init__(self, kind: str, rows: int, folder: Path) -> None:
        rng, has_words = np.random.default_rng(rows), "strings" in kind
        y = rng.random(rows) < (0.001 if kind == "0.1% positive" else 0.3)
        y[:: rows // 10] |= y.sum() < 10
        a, b = expit(1.5 * y - 1 + rng.standard_t(5, rows) + rng.normal(0, 0.5, (2, rows)))
        kinds = rng.integers(CLASSES, size=rows)
        chances = softmax(rng.normal(size=(CLASSES, rows)) + 2 * np.eye(CLASSES)[:, kinds], axis=0)
        if kind == "heavy ties":
            a, b = np.clip(np.round([a, b], 2), 0.01, 0.99)
            chances = np.maximum(chances.round(1), 0.1)
            chances /= chances.sum(axis=0)
        amount = rng.lognormal(size=rows)
        scores = dict(a=a, b=b, **dict(zip(CLASS_SCORES, chances, strict=True)))
        scores |= dict(amount=amount, fit=amount * rng.lognormal(0, 0.2, rows))
        frame = pl.DataFrame(scores).cast(pl.Float32 if kind == "float32" else pl.Float64)
        labels = dict(y=y, call=a > 0.5, other=kinds > 1, kind=kinds, guess=chances.argmax(axis=0))
        frame = frame.hstack(pl.DataFrame(labels).cast(pl.Int64))
        frame = frame.with_columns(site=rng.integers(10, size=rows), w=rng.uniform(0.5, 2, rows))
        self.plain = frame = frame.sort("a") if kind == "sorted" else frame
        self.positive: Any = "default" if has_words else 1
        self.classes: list[Any] = CLASS_SCORES if has_words else [*range(CLASSES)]
        if has_words:
            frame = frame.with_columns(
                pl.col("y", "call", "other").replace_strict({0: "repaid", 1: self.positive}),
                pl.col("kind", "guess").replace_strict(dict(enumerate(self.classes))),
            )
        self._frame, self._folder = frame, folder
        self.table: Any = frame.to_pandas() if "pandas" in kind else frame
        if "pandas" not in kind and "Polars" not in kind:
            self.table = {column.name: column.to_numpy() for column in frame}

    def __getitem__(self, name: str) -> Any:
        return self.table[name]

    def arrays(self, *names: str) -> list[Any]:
        """As the peers need them, which a user would have to make."""
        return [
            np.asarray(self[n] == self.positive if n in ("y", "call", "other") else self[n])
            for n in names
        ]

    def codes(self, name: str) -> Any:
        if self.positive == 1:
            return np.asarray(self[name])
        return sum(
            code * np.asarray(self[name] == self.classes[code]) for code in range(1, CLASSES)
        )

    @cached_property
    def matrix(self) -> Any:
        return self.plain.select(CLASS_SCORES).to_numpy(order="c")

    @cached_property
    def file(self) -> Path:
        self._frame.write_parquet(path := self._folder / "input.parquet")
        return path


Entrants = dict[str, Callable[[Input], Any]]
"""Each makes the same number from an input. rocwise comes first."""
