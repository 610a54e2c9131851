"""For each kind of saved thing: the columns that it reads, and those that it adds to a table."""

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import NamedTuple

import numpy as np
import polars as pl

from rocwise.calibration.calibrators import Calibrator
from rocwise.calibration.per_class import ClassCalibrator
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.saved import Saved
from rocwise.core.scores import read_scores
from rocwise.core.types import ArrayLike
from rocwise.decisions.cut import Cut
from rocwise.tables.table import Request, Role

Locate = Callable[[int], str]
Added = dict[str, pl.Series]


class Addition(NamedTuple):
    request: Request
    compute: Callable[[Sequence[str], Sequence[ArrayLike], Locate], Added]


@singledispatch
def addition(saved: Saved, score: str | None, name: str | None) -> Addition:
    raise InputError(f"A {type(saved).__name__} cannot be applied to a file.")


@addition.register
def _(saved: Calibrator, score: str | None, name: str | None) -> Addition:
    def compute(names: Sequence[str], columns: Sequence[ArrayLike], locate: Locate) -> Added:
        scores = read_scores(columns[0], f"Column {quoted(names[0])}", locate)
        return {name or f"{names[0]}_calibrated": pl.Series(saved.of(scores), nan_to_null=True)}

    return Addition(_one_score(score or saved.score), compute)


@addition.register
def _(saved: ClassCalibrator, score: str | None, name: str | None) -> Addition:
    """Here `name` is a prefix for the classes."""
    wanted = score.split(",") if score else [one.score for one in saved.calibrators if one.score]
    if len(wanted) != len(saved.classes):
        raise InputError(
            f"List the columns of scores for {listing(saved.classes)}, in that order and separated "
            "by commas, with --score (in Python, score=)."
        )

    def compute(names: Sequence[str], columns: Sequence[ArrayLike], locate: Locate) -> Added:
        return {
            f"{name}{label}" if name else f"{column}_calibrated": pl.Series(
                values, nan_to_null=True
            )
            for label, column, values in zip(saved.classes, names, saved.of(columns).T, strict=True)
        }

    return Addition([(column, Role.NUMBER) for column in wanted], compute)


@addition.register
def _(saved: Cut, score: str | None, name: str | None) -> Addition:
    def compute(names: Sequence[str], columns: Sequence[ArrayLike], locate: Locate) -> Added:
        scores = read_scores(columns[0], f"Column {quoted(names[0])}", locate)
        classes = pl.Series([saved.negative, saved.positive, None], strict=False)
        places = np.where(np.isnan(scores.keys), 2, saved.of(scores))
        return {name or f"{names[0]}_predicted": classes.gather(places)}

    return Addition(_one_score(score or saved.score), compute)


def _one_score(score: str | None) -> Request:
    if score is None:
        raise InputError("Name the column of scores with --score (in Python, score=).")
    return [(score, Role.NUMBER)]
