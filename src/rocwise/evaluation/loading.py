"""From tables and the names of their columns to a checked sample."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.core.sample import Sample, Source, read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.tables.join import read_joined
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Request, Role, Table
from rocwise.tables.weka import find_class

Names = str | Sequence[str] | None

_INSTANCE_WEIGHTS = "instance weights"


class Columns(NamedTuple):
    """As the user named them."""

    label: str | None
    scores: Names = ()
    predicted: Names = ()
    weight: str | None = None
    group: str | None = None
    by: Names = ()


@dataclass
class Loaded:
    """Unchecked columns, under the names that their tables have for them."""

    truth: dict[str, ArrayLike]
    scores: dict[str, ArrayLike]
    predictions: dict[str, ArrayLike]
    """A name that is among the scores too stands for that model's own decisions."""
    weight: dict[str, ArrayLike] = field(default_factory=dict)
    group: dict[str, ArrayLike] = field(default_factory=dict)
    by: dict[str, ArrayLike] = field(default_factory=dict)
    locate: Callable[[int], str] = str
    notes: list[Note] = field(default_factory=list)
    paths: tuple[Path, ...] = ()
    pos_label: Label = None

    @property
    def label(self) -> str:
        return next(iter(self.truth))

    def checked(
        self, lower_is_positive: bool | Collection[str], drop_missing: bool, weight_kind: str
    ) -> Sample:
        if isinstance(lower_is_positive, Collection):
            models = list(self.scores)
            found = {name: find(name, models) for name in names(lower_is_positive)}
            lower_is_positive = [name if i is None else models[i] for name, i in found.items()]
        weight, group = (next(iter(one.items()), (None, None)) for one in (self.weight, self.group))
        sample = read_sample(
            self.truth[self.label],
            self.scores,
            self.predictions,
            pos_label=self.pos_label,
            sample_weight=weight[1],
            weight_kind=weight_kind,
            groups=group[1],
            by=self.by,
            lower_is_positive=lower_is_positive,
            drop_missing=drop_missing,
            source=Source(
                _column(self.label), _column(weight[0]), _column(group[0]), _column, self.locate
            ),
        )
        return sample._replace(notes=self.notes + sample.notes)


def load(
    data: Any,
    columns: Columns,
    pos_label: Label,
    options: ReadOptions,
    labels: Any = None,
    id: str | None = None,
) -> list[Loaded]:
    """The columns, once for each positive class: only WEKA's output can have more than one."""
    reader = Reader(data, options)
    roles = Role.LABEL, Role.NUMBER, Role.LABEL, Role.NUMBER, Role.TEXT, Role.LABEL
    parts = [
        [(name, role) for name in names(part)] for part, role in zip(columns, roles, strict=True)
    ]
    if not any(parts) and id is None and (predictions := reader.weka_predictions()):
        return _from_weka(*predictions, pos_label, reader)
    truth, models = parts[0], parts[1] + parts[2]
    if len(truth) != 1 or len(parts[3]) > 1 or len(parts[4]) > 1:
        raise InputError(
            "Name one column of true classes with --label (in Python, label=), and at most one "
            "each for weights and groups."
        )
    if not models:
        raise InputError(
            "Name a model's column with --score or --predicted (in Python, scores= or predicted=)."
        )
    others: Request = [column for part in parts[3:] for column in part]
    paths = reader.paths
    if labels is None and id is None:
        table = reader.read([*truth, *models, *others])
    elif labels is None or id is None:
        raise InputError(
            "--labels and --id (in Python, labels= and id=) go together: rows in two files are "
            "matched by id, never by position."
        )
    else:
        other = Reader(labels, replace(options, sheet_is_optional=True))
        table, paths = (
            read_joined(reader, other, _name(id), truth, models, others),
            paths + other.paths,
        )
    _check_distinct(table.names[labels is not None : 1 + len(models)])

    named = iter(zip(table.names, table.columns, strict=True))
    found: list[Any] = [dict(next(named) for _ in part) for part in parts]
    loaded = replace(
        Loaded(*found), locate=table.locate, notes=table.notes, paths=paths, pos_label=pos_label
    )
    if not loaded.weight and table.weights is not None:
        loaded.weight = {_INSTANCE_WEIGHTS: table.weights}
    return [loaded]


def names(given: str | Iterable[str] | None) -> list[str]:
    if given is None or isinstance(given, str | int):
        return [] if given is None else [str(given)]
    return [_name(name) for name in (given if isinstance(given, list | tuple) else _listed(given))]


def _listed(given: Any) -> list[Any]:
    """Arrays of values are a common slip for the names of columns."""
    listed = list(given) if isinstance(given, Iterable) else [given]
    return listed if all(isinstance(name, str) for name in listed) else [given]


def _from_weka(table: Table, classes: list[str], pos_label: Label, reader: Reader) -> list[Loaded]:
    """One model, named after its file, with the decisions that WEKA made before it rounded."""
    if len(classes) > 2:
        raise InputError(
            f"{reader.name} has {len(classes):,} classes ({listing(classes)}), and only two can be "
            "evaluated. In Python, rw.read_dataset gives its columns."
        )
    columns = dict(zip(table.names, table.columns, strict=True))
    model = Path(reader.name).stem
    return [
        Loaded(
            {"actual": columns["actual"]},
            scores={model: columns[positive]} if positive in columns else {},
            predictions={model: columns["predicted"]},
            locate=table.locate,
            notes=table.notes,
            paths=reader.paths,
            pos_label=positive,
        )
        for positive in (classes if pos_label is None else [find_class(pos_label, classes)])
    ]


def _check_distinct(columns: Sequence[str]) -> None:
    name, uses = Counter(columns).most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"The column {quoted(name)} is named {uses} times. Give each column one role."
        )


def _column(name: str | None) -> str:
    return f"Column {quoted(name)}"


def _name(name: object) -> str:
    if not isinstance(name, str | int):
        raise InputError(
            f"rw.evaluate takes the names of columns, not a {type(name).__name__}. Put arrays in a "
            "dict or a data frame, or use rw.roc and rw.compare."
        )
    return str(name)
