"""What a summary is made of, and the blocks that several results share."""

from collections.abc import Iterator, Mapping, Sequence
from functools import singledispatch
from typing import NamedTuple

from rocwise.evaluation.subgroups import Subgroup
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.report import grids, sentences
from rocwise.report.grids import Grid
from rocwise.report.language import how_many, prose, say
from rocwise.report.names import short_title
from rocwise.report.text import percent

_MOST_PAIRS, _MOST_ROWS = 6, 12


class Line(NamedTuple):
    text: str
    style: str = ""


class Table(NamedTuple):
    grid: Grid
    keep_intervals: bool = False
    """Otherwise only the first column keeps them where there is no room."""
    may_split: bool = True


class Heading(NamedTuple):
    text: str
    is_folded: bool = False
    """On a page, whether what follows is hidden until it is asked for."""


class Listing(NamedTuple):
    lines: Sequence[str]


class Which(NamedTuple):
    """What a figure is of, where a result has several."""

    model: str | None = None
    dataset: str | None = None
    metric: str | None = None


class Figures(NamedTuple):
    """For the page alone."""

    kinds: Sequence[tuple[str, Which]]


Block = Line | Table | Heading | Listing | Figures


@singledispatch
def blocks(result: object, full: bool) -> Iterator[Block]:
    raise NotImplementedError


def comparisons(
    pairs: Sequence[Pair], joint_tests: Sequence[JointTest], level: float, full: bool
) -> Iterator[Block]:
    footer = [sentences.joint(test) for test in joint_tests]
    for metric in dict.fromkeys(pair.metric for pair in pairs):
        family = [pair for pair in pairs if pair.metric == metric]
        grid = grids.comparisons(family, brief=not full)
        if not full and len(family) > _MOST_PAIRS:
            del grid.rows[_MOST_PAIRS:]
            footer.append(say("--all shows {}.", how_many(len(family) - _MOST_PAIRS, "more pair")))
        grid.header[1] = say("{} [{}, unadjusted]", short_title(metric), percent(level))
        yield Table(grid, keep_intervals=True, may_split=False)
    if footer:
        yield Line(prose(footer), "dim")


def subgroups(by: Mapping[str, Sequence[Subgroup]], full: bool) -> Iterator[Block]:
    for column, groups in by.items():
        for grid in grids.against_rest(column, groups):
            yield from first_rows(Table(grid, True, False), full)
        if full:
            yield from (Table(one, True) for one in grids.subgroup_metrics(column, groups).values())


def first_rows(table: Table, full: bool) -> Iterator[Block]:
    header, rows = table.grid
    yield table if full else table._replace(grid=Grid(header, rows[:_MOST_ROWS]))
    if not full and len(rows) > _MOST_ROWS:
        yield Line(say("--all shows {}.", how_many(len(rows) - _MOST_ROWS, "more row")), "dim")
