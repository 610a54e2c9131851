"""What every task gathers alike from its parts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rocwise.core.design import Design
from rocwise.core.errors import InputError, NoRowsError, NotExactError, counted
from rocwise.core.labels import Labels
from rocwise.core.results import Note
from rocwise.core.scores import Scores
from rocwise.core.types import Array
from rocwise.evaluation.in_parts.opening import PartedInput
from rocwise.evaluation.in_parts.reading import Plan
from rocwise.evaluation.in_parts.scopes import Scope
from rocwise.evaluation.layout import Layout
from rocwise.inference.moments import Moments
from rocwise.inference.spread import Rows
from rocwise.scale import condensing
from rocwise.scale.runs import RECORDS, Ranked
from rocwise.scale.tallies import Index, Tallies, Wanted, runs_of

Table = dict[frozenset[str], Moments]

WHOLE_UP_TO = 1 << 16
_FEWEST_KEPT, _KEPT_OF_ALL_GROUPS = 1 << 10, 1 << 21


class Digest(NamedTuple):
    """Of one part."""

    table: pl.DataFrame | None = None
    dropped: int = 0
    notes: Sequence[Note] = ()
    own: Any = None


class Gathered(NamedTuple):
    table: pl.DataFrame | None
    design: Design
    """Of the stand-in, if there is a table."""
    tallies: Tallies | None
    own: list[Any]


def gather(
    source: PartedInput,
    plan: Plan,
    weight_kind: str,
    wanted: Sequence[Wanted],
    digest: Callable[[Layout], tuple[list[Ranked | None], Digest]],
) -> Gathered:
    """One pass over the input. `digest` gives a part's rows for each of the `wanted` tallies."""
    record, rows = RECORDS[weight_kind if plan.loaded.weight else None], source.rows
    count = len(wanted)

    def visit(number: int, part: Any) -> tuple[Array, tuple[Index, Digest, bool]]:
        columns: list[Ranked | None]
        try:
            with plan.reading(number, part) as layout:
                columns, found = digest(layout)
        except NoRowsError as error:
            runs, index = runs_of(number, [None] * count, record, rows)
            return runs, (index, Digest(dropped=error.dropped), False)
        if any(note.code == "rescaled-weights" for note in found.notes):
            raise NotExactError("A result with weights beyond 1e-30 to 1e30")
        if any(one and one.scores.levels is not None for one in columns):
            raise NotExactError("The order of scores with more digits than a float holds")
        runs, index = runs_of(number, columns, record, rows)
        return runs, (index, found, True)

    runs, summaries = source.parts.keep(visit, "Reading")
    indexes, digests, have_rows = zip(*summaries, strict=True)
    if not any(have_rows):
        raise InputError("No row is left to evaluate: each has a missing value or weight zero.")
    tables = [one.table for one in digests if one.table is not None]
    table = condensing.merged(tables) if tables else None
    design = Design(0) if table is None else condensing.design_of(table)
    subgroups = (
        {}
        if table is None
        else {
            name: Labels(condensing.key(table, f"by {name}"), plan.classes(name)).take(
                np.arange(len(table))
            )
            for name in plan.loaded.by
        }
    )
    dropped = sum(one.dropped for one in digests)
    design = design._replace(
        subgroups=subgroups, dropped=dropped, notes=[*_notes(digests, dropped)]
    )
    tallies = Tallies(runs, indexes, wanted, rows) if wanted else None
    return Gathered(table, design, tallies, [one.own for one in digests if one.own is not None])


def subgroup_keys(plan: Plan, subgroups: Mapping[str, Labels]) -> dict[str, Array]:
    return {f"by {name}": plan.codes(name, labels) for name, labels in subgroups.items()}


def kept_entries(scope: Scope, tallies: int) -> int:
    share = max(_KEPT_OF_ALL_GROUPS // tallies, _FEWEST_KEPT)
    return WHOLE_UP_TO if scope == Scope() and tallies < _FEWEST_KEPT else min(share, WHOLE_UP_TO)


def scores_like(plan: Plan, columns: Sequence[str], lower_is_positive: bool) -> Scores:
    precision = np.result_type(*(plan.precisions[column] for column in columns))
    return Scores(np.empty(0), None, lower_is_positive, precision)


def moments_of(influence: Mapping[str, Array], rows: Rows, singly: bool = True) -> Table:
    """Of each model, and of the difference of each pair."""
    table = {frozenset([name]): rows.moments(one) for name, one in influence.items() if singly}
    pairs = combinations(influence, 2)
    return table | {frozenset((a, b)): rows.moments(influence[a] - influence[b]) for a, b in pairs}


def merged_tables(parts: Iterable[Mapping[Any, Table]]) -> dict[Any, Table]:
    found: dict[Any, Table] = {}
    for part in parts:
        for key, table in part.items():
            before = found.setdefault(key, {})
            for models, own in table.items():
                before[models] = (
                    Moments.of_parts([before[models], own]) if models in before else own
                )
    return found


def _notes(digests: Sequence[Digest], dropped: int) -> Iterator[Note]:
    """Of each kind the first, since a thousand parts may say the same."""
    firsts = {note.code: note for one in digests[::-1] for note in one.notes}
    yield from (note for code, note in firsts.items() if code != "dropped-missing")
    if dropped:
        message = f"Dropped {counted(dropped, 'row')} with a missing value, for every model."
        yield Note("dropped-missing", message)
