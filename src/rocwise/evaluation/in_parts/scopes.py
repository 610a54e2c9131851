"""The sets of rows that are measured: all of them, each subgroup, and the rest of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from rocwise.core.errors import NotExactError
from rocwise.core.labels import Labels
from rocwise.core.results import Note
from rocwise.core.types import Array, Label
from rocwise.evaluation.in_parts.reading import Plan
from rocwise.evaluation.subgroups import Division

MOST_GROUPS_WITH_RESTS = 8
"""Each rest is nearly all the rows again."""

Value = TypeVar("Value")


class Scope(NamedTuple):
    column: str | None = None
    group: Label = None
    is_rest: bool = False


def scopes_of(plan: Plan) -> list[Scope]:
    """Of two groups, each is the other's rest."""
    found = [Scope()]
    for column in plan.loaded.by:
        groups = plan.classes(column)
        sides = (False, True)[: 1 + (2 < len(groups) <= MOST_GROUPS_WITH_RESTS)]
        found += [Scope(column, group, is_rest) for is_rest in sides for group in groups]
    return found


def rows_in(
    scopes: Sequence[Scope], subgroups: Mapping[str, Labels], length: int
) -> Iterator[Array | None]:
    """None stands for all the rows."""
    members = {name: Division.by(name, one, True).members for name, one in subgroups.items()}
    for column, group, is_rest in scopes:
        own = None if column is None else members[column].get(group, np.empty(0, np.intp))
        yield np.delete(np.arange(length), own) if is_rest and own is not None else own


def scope_notes(plan: Plan) -> Iterator[Note]:
    if many := [one for one in plan.loaded.by if len(plan.classes(one)) > MOST_GROUPS_WITH_RESTS]:
        yield Note(
            "left-out-in-parts",
            f"With over {MOST_GROUPS_WITH_RESTS} groups in {', '.join(many)}, what needs every "
            "row's score is not tested against the rest.",
        )


@dataclass(frozen=True)
class ByScope(Generic[Value]):
    """What was gathered for each scope, found by which rows of the stand-in make it up."""

    known: Mapping[bytes, Value]
    rows: Array

    @classmethod
    def of(cls, members: Sequence[Array | None], values: Sequence[Value], length: int) -> Self:
        every = np.arange(length)
        keys = [(every if rows is None else every[rows]).tobytes() for rows in members]
        return cls(dict(zip(keys[::-1], values[::-1], strict=True)), every)

    def take(self, rows: Array) -> Self:
        return replace(self, rows=self.rows[rows])

    @property
    def own(self) -> Value:
        if (key := self.rows.tobytes()) not in self.known:
            raise NotExactError("A result for these rows")
        return self.known[key]
