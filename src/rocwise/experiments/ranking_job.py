"""`rw.rank`: learners ranked by a table of scores from anywhere."""

from dataclasses import replace
from typing import Any

import polars as pl

from rocwise.core.errors import InputError, counted, listing, quoted
from rocwise.core.results import Note
from rocwise.evaluation.loading import Names, names
from rocwise.stats.ranks import Ranking, rank_scores
from rocwise.tables.attributes import is_summary
from rocwise.tables.frames import as_series
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Role, find_column

_OF_NAMES = (
    "",
    "dataset",
    "data set",
    "data_set",
    "datasets",
    "data",
    "name",
    "id",
    "task",
    "数据集",
)


def rank(
    data: Any,
    learners: Names = (),
    *,
    lower_is_better: bool = False,
    post_hoc: str = "auto",
    baseline: str | None = None,
    correct_ties: bool = True,
    drop_missing: bool = False,
    level: float = 0.95,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Ranking:
    """Rank the learners in the columns of a file or a frame, which has a row for each data set.

    One column may name the data sets. By default all the other numbers are `learners`.

    >>> import rocwise as rw
    >>> rw.rank({"set": [*"abc"], "new": [0.9, 0.8, 0.7], "old": [0.8, 0.8, 0.6]}).mean_ranks
    {'new': 1.1666666666666667, 'old': 1.8333333333333333}
    """
    reader = Reader(data, ReadOptions(sheet, encoding, decimal))
    table = reader.read(() if reader.paths else [(name, Role.ANY) for name in reader.header(())])
    columns, notes = [as_series(one) for one in table.columns], table.notes
    texts = [p for p, one in enumerate(columns) if one.count() and not one.dtype.is_numeric()]
    titled = [p for p, name in enumerate(table.names) if name.strip().lower() in _OF_NAMES]
    naming = next((p for p in (*titled, *texts) if columns[p].n_unique() > 1), None)
    places = [find_column(name, table.names, reader.name) for name in names(learners)]
    if words := [table.names[place] for place in places if place in texts]:
        raise InputError(f"{listing(words)} must hold a score for each data set.")
    if not places:
        others = [place for place in range(len(columns)) if place != naming]
        places = [place for place in others if place not in texts and columns[place].count()]
        if unused := [table.names[p] for p in others if p not in places and table.names[p]]:
            notes.append(Note("no-scores", f"Left out {listing(unused)}, which holds no scores."))
    scores = pl.DataFrame({table.names[p]: columns[p].cast(float).fill_nan(None) for p in places})
    is_kept = pl.Series([True] * len(scores))
    if naming is not None:
        is_kept = ~is_summary(columns[naming])
        if summaries := columns[naming].filter(~is_kept).to_list():
            notes.append(
                Note("summary-rows", f"Left out {listing(summaries)}, which is no data set.")
            )
        named = columns[naming].filter(is_kept).drop_nulls()
        if twice := named.filter(named.is_duplicated()).to_list():
            raise InputError(
                f"The data set {quoted(twice[0])} has several rows. Give it one: the mean."
            )
    has_gap = scores.select(pl.any_horizontal(pl.all().is_null())).to_series() & is_kept
    if gaps := has_gap.arg_true().to_list():
        found = (
            f"A score is missing in {counted(len(gaps), 'row')}, first in {table.locate(gaps[0])}."
        )
        if not drop_missing:
            raise InputError(f"{found} Fill it in, or leave those out with --drop-missing.")
        notes.append(Note("dropped-missing", f"{found} They are left out."))
    ranking = rank_scores(
        scores.filter(is_kept & ~has_gap).to_dict(),
        lower_is_better=lower_is_better,
        post_hoc=post_hoc,
        baseline=baseline,
        correct_ties=correct_ties,
        level=level,
    )
    return replace(ranking, notes=tuple(notes), inputs=reader.paths)
