"""From a table and the names of its columns to a checked sample."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rocwise.core.errors import InputError, quoted
from rocwise.core.labels import find
from rocwise.core.sample import Sample, Source, read_sample
from rocwise.core.types import Label
from rocwise.tables.read import read_table
from rocwise.tables.table import Request, Role


class Columns(NamedTuple):
    label: str
    scores: list[str]
    predicted: list[str]
    weight: str | None

    @classmethod
    def named(
        cls,
        label: str | None,
        scores: str | Sequence[str],
        predicted: str | Sequence[str],
        weight: str | None,
    ) -> "Columns":
        if label is None:
            raise InputError("Name the column of true classes with --label (in Python, label=).")
        columns = cls(
            _name(label),
            _names(scores),
            _names(predicted),
            None if weight is None else _name(weight),
        )
        if not columns.scores and not columns.predicted:
            raise InputError(
                "Name a model's column with --score or --predicted "
                "(in Python, scores= or predicted=)."
            )
        return columns

    def request(self) -> Request:
        return [
            (self.label, Role.LABEL),
            *((name, Role.NUMBER) for name in self.scores),
            *((name, Role.LABEL) for name in self.predicted),
            *((name, Role.NUMBER) for name in [self.weight] if name is not None),
        ]

    def respelt(self, names: Sequence[str]) -> "Columns":
        """These columns under the table's own names, given in the order of `request`."""
        spelling = iter(names)
        return Columns(
            next(spelling),
            [next(spelling) for _ in self.scores],
            [next(spelling) for _ in self.predicted],
            next(spelling, None),
        )


def load(
    data: Any,
    columns: Columns,
    pos_label: Label,
    lower_is_positive: bool | Collection[str],
    drop_missing: bool,
) -> tuple[Sample, Columns, tuple[Path, ...]]:
    table = read_table(data, columns.request())
    columns = columns.respelt(table.names)
    name, uses = Counter(table.names).most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"The column {quoted(name)} is named {uses} times. Give each column one role."
        )
    if isinstance(lower_is_positive, Collection):
        found = {name: find(name, columns.scores) for name in _names(lower_is_positive)}
        lower_is_positive = [name if i is None else columns.scores[i] for name, i in found.items()]
    values = dict(zip(table.names, table.columns, strict=True))
    sample = read_sample(
        values[columns.label],
        {name: values[name] for name in columns.scores},
        {name: values[name] for name in columns.predicted},
        pos_label=pos_label,
        sample_weight=None if columns.weight is None else values[columns.weight],
        lower_is_positive=lower_is_positive,
        drop_missing=drop_missing,
        source=Source(
            _described(columns.label), _described(columns.weight), _described, table.locate
        ),
    )
    return sample._replace(notes=table.notes + sample.notes), columns, table.paths


def _described(name: str | None) -> str:
    return f"Column {quoted(name)}"


def _names(names: str | Iterable[str]) -> list[str]:
    return [_name(name) for name in ([names] if isinstance(names, str | int) else names)]


def _name(name: object) -> str:
    if not isinstance(name, str | int):
        raise InputError(
            f"rw.evaluate takes the names of columns, not a {type(name).__name__}. Put arrays in a "
            "dict or a data frame, or use rw.roc and rw.compare."
        )
    return str(name)
