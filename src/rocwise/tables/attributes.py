"""The text columns of a file as a learner should see them."""

import re

import numpy as np
import polars as pl

from rocwise.core.classes import tidy_classes
from rocwise.core.labels import MAX_CLASSES, read_labels
from rocwise.core.results import Note
from rocwise.tables.dates import as_times

_ID_NAME = re.compile(
    r"(?i:(.+[ _.-])?(id|index|key|uuid)|row([ _]?(no|number|num))?|no\.?)|.+[a-z](Id|ID)|[编序]号"
)
_SUMMARY = r"(?i)^((avg\.?|average|mean|median)( ranks?)?|total|overall|sum|std|sd|平均值?):?$"
_FEWEST_IDS = 8


def tidied(column: pl.Series, may_be_dates: bool, notes: list[Note]) -> pl.Series:
    """Dates as dates, and categories with one spelling each and NA as missing."""
    if column.dtype != pl.String:
        return column
    if may_be_dates and (times := as_times(column, column.name)) is not None:
        return times
    if column.n_unique() > MAX_CLASSES:
        return column
    name = f"Column {column.name!r}"
    (labels,), merges = tidy_classes([(name, read_labels(column, name))])
    if not merges:
        return column
    notes += merges
    words = pl.Series(
        [None if one is None else str(one) for one in labels.classes], dtype=pl.String
    )
    return words.gather(labels.codes.astype(np.int64)).alias(column.name)


def names_the_rows(column: pl.Series) -> bool:
    """In a file that is sorted by class, such a column would give the answer away."""
    if not _ID_NAME.fullmatch(column.name.strip()) or len(column) < _FEWEST_IDS:
        return False
    is_fractional = column.dtype.is_float() and (column % 1 != 0).any()
    return not is_fractional and column.n_unique() == len(column)


def is_summary(names: pl.Series) -> pl.Series:
    """Which of the rows of a table of scores sum up the others."""
    return names.cast(pl.String).str.strip_chars().str.contains(_SUMMARY).fill_null(False)
