"""Several columns under one option: `a,b,c`, `p_*` or `p_`, perhaps named as in `new=p_*`."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from rocwise.core.classes import affixes, bare_names, named_after, shared_ends
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import folded
from rocwise.evaluation.loading import Names, names
from rocwise.tables.table import find_column

Specs = Any
"""One model's columns, a list of models, or a dict from their names to their columns."""

_SOURCE = "The table"


class Group(NamedTuple):
    name: str
    columns: list[str]
    is_listed: bool
    """Whether the user gave their order."""


class Header:
    def __init__(self, columns: Sequence[str], taken: Collection[str]) -> None:
        """No pattern matches a column that is `taken` for another role."""
        self._columns, self._known = columns, set(map(folded, columns))
        self.taken = set(map(folded, taken))

    def has(self, name: object) -> bool:
        return isinstance(name, str | int) and folded(name) in self._known

    def may_expand(self, spec: str) -> bool:
        """Whether it is a list, a pattern or a matrix, rather than the name of one column."""
        return self._is_matrix(spec) or (not self.has(spec) and ("," in spec or "*" in spec))

    def groups(self, specs: Specs) -> list[Group]:
        if isinstance(specs, Mapping):
            return [self.group(spec)._replace(name=str(name)) for name, spec in specs.items()]
        listed = list(specs) if isinstance(specs, list | tuple) else names(specs)
        are_columns = all(self.has(one) and not self._is_matrix(one) for one in listed)
        if len(listed) > 1 and are_columns:
            return [self.group(names(listed))]
        return [self.group(spec) for spec in listed]

    def group(self, spec: Names) -> Group:
        if not isinstance(spec, str):
            columns = [self._columns[find_column(n, self._columns, _SOURCE)] for n in names(spec)]
            return Group(_shared_name(columns), columns, True)
        if found := self._expanded(spec):
            return found
        name, equals, rest = spec.partition("=")
        if equals and (found := self._expanded(rest)):
            return found._replace(name=name.strip())
        if "*" in spec:
            raise InputError(f"No column fits {quoted(spec)}. They are {listing(self._columns)}.")
        return self.group((rest or spec).split(","))

    def _expanded(self, spec: str) -> Group | None:
        if self._is_matrix(spec):
            return Group(spec, self._matching(f"{spec}[*]"), True)
        for listed in ([spec], spec.split(",")):
            if all(map(self.has, listed)):
                return self.group(listed)
        columns = self._matching(spec if "*" in spec else f"{spec}*")
        return Group(_shared_name(columns), columns, False) if columns[1:] else None

    def _is_matrix(self, name: str) -> bool:
        return self.has(f"{name}[0]") and self.has(name)

    def _matching(self, pattern: str) -> list[str]:
        start, _, end = folded(pattern).partition("*")
        return [
            column
            for column, name in zip(self._columns, map(folded, self._columns), strict=True)
            if name.startswith(start) and name[len(start) :].endswith(end)
            if name not in self.taken and not self._is_matrix(column)
        ]


def for_targets(group: Group, targets: Sequence[str]) -> list[str]:
    """A column for each target: the one named after it, or else the one listed in its place."""
    if len(group.columns) != len(targets):
        raise InputError(
            f"The targets are {listing(targets)}, but a model has the columns "
            f"{listing(group.columns)}. Give it one for each, separated by commas."
        )
    start, end = shared_ends(targets)
    for stems in (targets, bare_names(targets), [t[start : len(t) - end] for t in targets]):
        bound = named_after(group.columns, stems)
        if bound is not None:
            by_name = dict(zip(map(folded, bound), group.columns, strict=True))
            if by_name.keys() == set(map(folded, stems)):
                return [by_name[folded(stem)] for stem in stems]
    if not group.is_listed:
        raise InputError(
            f"The columns {listing(group.columns)} are not named after the targets "
            f"{listing(targets)}. List them in the targets' order, separated by commas."
        )
    return group.columns


def _shared_name(columns: Sequence[str]) -> str:
    return re.sub(r"^[\W_]+|[\W_]+$", "", "".join(affixes(columns))) or "model"
