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
from rocwise.tables.dates import as_times
from rocwise.tables.table import Request, Role
from rocwise.trees.attributes import Attribute
from rocwise.trees.tree import Tree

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


@addition.register
def _(saved: Tree, score: str | None, name: str | None) -> Addition:
    """Attributes that the tree never tests need not be there."""
    used = [one for one in saved.attributes if one.name in saved.tested] or saved.attributes[:1]

    def compute(names: Sequence[str], columns: Sequence[ArrayLike], locate: Locate) -> Added:
        given = {one.name: _as_attribute(one, own) for one, own in zip(used, columns, strict=True)}
        absent = pl.Series([None] * len(columns[0]), dtype=pl.Float64)
        X = {one.name: given.get(one.name, absent) for one in saved.attributes}
        matrix, new = saved.encoded(X), name or f"{saved.target or 'tree'}_predicted"
        if not saved.classes:
            return {new: pl.Series(saved.decide(matrix))}
        shares = zip(saved.classes, saved.outputs_for(matrix).T, strict=True)
        called = pl.Series(saved.classes, strict=False).gather(saved.decide(matrix))
        return {new: called} | {f"{new}:{label}": pl.Series(own) for label, own in shares}

    roles = {"numeric": Role.NUMBER, "nominal": Role.TEXT, "time": Role.TEXT}
    return Addition([(one.name, roles[one.kind]) for one in used], compute)


def _as_attribute(attribute: Attribute, column: pl.Series) -> pl.Series:
    if attribute.kind != "time" or not column.count():
        return column
    if (times := as_times(column, attribute.name)) is None:
        raise InputError(f"Column {quoted(attribute.name)} must hold dates, all written alike.")
    return times


def _one_score(score: str | None) -> Request:
    if score is None:
        raise InputError("Name the column of scores with --score (in Python, score=).")
    return [(score, Role.NUMBER)]
