"""From tables and the names of their columns to a checked sample."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from rocwise.core.design import Sampling, Source
from rocwise.core.errors import InputError, quoted
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.core.sample import Sample, read_sample, reversed_models
from rocwise.core.types import ArrayLike, Label
from rocwise.tables.frames import with_matrices_spread
from rocwise.tables.join import read_joined
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Request, Role, Table
from rocwise.tables.weka import find_class

Names = str | Sequence[str] | None

_INSTANCE_WEIGHTS = "instance weights"


class Columns(NamedTuple):
    """As the user named them."""

    label: Names
    scores: Names = ()
    predicted: Names = ()
    weight: str | None = None
    group: str | None = None
    by: Names = ()
    id: str | None = None
    amounts: Names = ()


class Checks(NamedTuple):
    lower_is_positive: bool | Collection[str]
    drop_missing: bool
    weight_kind: str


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
    ids: dict[str, ArrayLike] = field(default_factory=dict)
    amounts: dict[str, ArrayLike] = field(default_factory=dict)
    locate: Callable[[int], str] = str
    notes: list[Note] = field(default_factory=list)
    paths: tuple[Path, ...] = ()
    pos_label: Label = None
    classes: Sequence[Label] = ()
    """If they are declared, as by WEKA's output of more than two."""
    is_part: bool = False

    @property
    def label(self) -> str:
        return next(iter(self.truth))

    def checked(
        self, lower_is_positive: bool | Collection[str], drop_missing: bool, weight_kind: str
    ) -> Sample:
        sample = read_sample(
            self.truth[self.label],
            self.scores,
            self.predictions,
            pos_label=self.pos_label,
            lower_is_positive=self.reversed(lower_is_positive),
            sampling=self.sampling(weight_kind, drop_missing),
        )
        return sample._replace(design=sample.design._replace(notes=[*self.notes, *sample.notes]))

    def reversed(self, lower_is_positive: bool | Collection[str]) -> Collection[str]:
        models = list(self.scores)
        if not isinstance(lower_is_positive, Collection):
            return reversed_models(lower_is_positive, models)
        found = {name: find(name, models) for name in names(lower_is_positive)}
        return reversed_models(
            [name if i is None else models[i] for name, i in found.items()], models
        )

    def sampling(self, weight_kind: str, drop_missing: bool) -> Sampling:
        weight, group = (next(iter(one.items()), (None, None)) for one in (self.weight, self.group))
        label, of_weights, of_groups = map(_column, (self.label, weight[0], group[0]))
        source = Source(label, of_weights, of_groups, _column, self.locate, is_part=self.is_part)
        return Sampling(
            weight[1], weight_kind, group[1], drop_missing, self.by, source, self.amounts
        )


class Input:
    """A table of predictions, perhaps with its labels in another, matched by id."""

    def __init__(
        self, data: Any, options: ReadOptions, labels: Any = None, id: str | None = None
    ) -> None:
        if labels is not None and id is None:
            raise InputError(
                "--labels needs --id (in Python, labels= and id=): rows in two files are matched "
                "by id, never by position."
            )
        self._reader, self._id = Reader(with_matrices_spread(data), options), id
        optional = replace(options, sheet_is_optional=True)
        self._other = None if labels is None else Reader(with_matrices_spread(labels), optional)
        self.paths = self._reader.paths + (self._other.paths if self._other else ())

    def header(self, likely: Sequence[str]) -> list[str]:
        hints = [(name, Role.TEXT) for name in ([self._id] if self._other else likely) if name]
        readers = filter(None, (self._reader, self._other))
        return list(dict.fromkeys(name for reader in readers for name in reader.header(hints)))

    def weka(self, pos_label: Label) -> list[Loaded]:
        """WEKA's predictions, if they are that: of two classes, once for each positive one."""
        found = None if self._id else self._reader.weka_predictions()
        return _from_weka(*found, pos_label, self._reader) if found else []

    def load(self, columns: Columns, pos_label: Label, of_classes: Role = Role.LABEL) -> Loaded:
        number, text = Role.NUMBER, Role.TEXT
        roles = of_classes, number, of_classes, number, text, Role.LABEL, text, number
        parts = [
            [(name, role) for name in names(part)]
            for part, role in zip(columns, roles, strict=True)
        ]
        truth, models = parts[0], parts[1] + parts[2]
        if not truth or len(parts[3]) > 1 or len(parts[4]) > 1:
            raise InputError(
                "Name the column of true classes with --label (in Python, label=), and at most one "
                "each for weights and groups."
            )
        if not models:
            raise InputError(
                "Name a model's columns with --score, --predicted or --class-scores (in Python, "
                "scores=, predicted= or class_scores=)."
            )
        others: Request = [column for part in parts[3:] for column in part]
        if self._other is None:
            table = self._reader.read([*truth, *models, *others])
        else:
            table = read_joined(self._reader, self._other, _name(self._id), truth, models, others)
        _check_distinct(table.names[len(truth) if self._other else 0 : len(truth) + len(models)])

        named = iter(zip(table.names, table.columns, strict=True))
        found: list[Any] = [dict(next(named) for _ in part) for part in parts]
        loaded = replace(
            Loaded(*found),
            locate=table.locate,
            notes=table.notes,
            paths=self.paths,
            pos_label=pos_label,
        )
        if not loaded.weight and table.weights is not None:
            loaded.weight = {_INSTANCE_WEIGHTS: table.weights}
        return loaded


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
    columns = dict(zip(table.names, table.columns, strict=True))
    model = Path(reader.name).stem
    common = Loaded(
        {"actual": columns["actual"]},
        {name: columns[name] for name in classes if name in columns},
        {model: columns["predicted"]},
        locate=table.locate,
        notes=table.notes,
        paths=reader.paths,
        pos_label=pos_label,
    )
    if len(classes) > 2:
        return [replace(common, classes=classes)]
    return [
        replace(common, scores={model: columns[one]} if one in columns else {}, pos_label=one)
        for one in (classes if pos_label is None else [find_class(pos_label, classes)])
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
