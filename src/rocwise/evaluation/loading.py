"""From tables and the names of their columns to a checked sample."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import find
from rocwise.core.results import Note
from rocwise.core.sample import Sample, Source, read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.tables.frames import as_series
from rocwise.tables.join import Ids, match_ids
from rocwise.tables.read import Reader
from rocwise.tables.table import NoSuchColumnError, ReadOptions, Request, Role, Table
from rocwise.tables.weka import find_class

_INSTANCE_WEIGHTS = "instance weights"


@dataclass
class Loaded:
    """Unchecked columns, under the names that their tables have for them."""

    label: str
    truth: ArrayLike
    scores: dict[str, ArrayLike]
    predictions: dict[str, ArrayLike]
    """A name that is among the scores too stands for that model's own decisions."""
    locate: Callable[[int], str]
    notes: list[Note]
    paths: tuple[Path, ...]
    pos_label: Label
    weight: str | None = None
    weights: ArrayLike = None

    def checked(self, lower_is_positive: bool | Collection[str], drop_missing: bool) -> Sample:
        if isinstance(lower_is_positive, Collection):
            models = list(self.scores)
            found = {name: find(name, models) for name in _names(lower_is_positive)}
            lower_is_positive = [name if i is None else models[i] for name, i in found.items()]
        sample = read_sample(
            self.truth,
            self.scores,
            self.predictions,
            pos_label=self.pos_label,
            sample_weight=self.weights,
            lower_is_positive=lower_is_positive,
            drop_missing=drop_missing,
            source=Source(_column(self.label), _column(self.weight), _column, self.locate),
        )
        return sample._replace(notes=self.notes + sample.notes)


def load(
    data: Any,
    label: str | None,
    scores: str | Sequence[str],
    predicted: str | Sequence[str] = (),
    *,
    pos_label: Label = None,
    weight: str | None = None,
    labels: Any = None,
    id: str | None = None,
    options: ReadOptions,
) -> list[Loaded]:
    """The columns, once for each positive class: only WEKA's output can have more than one."""
    reader = Reader(data, options)
    models = [(name, Role.NUMBER) for name in _names(scores)]
    models += [(name, Role.LABEL) for name in _names(predicted)]
    no_columns = not models and label is weight is id is None
    if no_columns and (predictions := reader.weka_predictions()):
        return _from_weka(*predictions, pos_label, reader)
    if label is None:
        raise InputError("Name the column of true classes with --label (in Python, label=).")
    if not models:
        raise InputError(
            "Name a model's column with --score or --predicted (in Python, scores= or predicted=)."
        )
    if (labels is None) != (id is None):
        raise InputError(
            "--labels and --id (in Python, labels= and id=) go together: rows in two files are "
            "matched by id, never by position."
        )
    truth = [(_name(label), Role.LABEL)]
    weighting = [] if weight is None else [(_name(weight), Role.NUMBER)]
    paths = reader.paths
    if labels is None:
        table = reader.read([*models, *truth, *weighting])
        _check_distinct(table.names[: len(models) + 1])
    else:
        # A sheet's name belongs to one workbook. In the other, the columns find their sheet.
        other = Reader(labels, ReadOptions(None, options.encoding, options.decimal))
        table, paths = (
            _joined(reader, other, _name(id), models, truth, weighting),
            paths + other.paths,
        )

    named = list(zip(table.names, table.columns, strict=True))
    scoring = len(_names(scores))
    loaded = Loaded(
        *named[len(models)],
        scores=dict(named[:scoring]),
        predictions=dict(named[scoring : len(models)]),
        locate=table.locate,
        notes=table.notes,
        paths=paths,
        pos_label=pos_label,
    )
    if weighting:
        loaded.weight, loaded.weights = named[-1]
    elif table.weights is not None:
        loaded.weight, loaded.weights = _INSTANCE_WEIGHTS, table.weights
    return [loaded]


def _joined(
    reader: Reader,
    other: Reader,
    id: str,
    models: Request,
    truth: Request,
    weighting: Request,
) -> Table:
    """The models' columns, then the labels and any weights, which may be in either table."""
    key = [(id, Role.TEXT)]
    try:
        ours = reader.read([*key, *models, *weighting])
    except NoSuchColumnError:
        ours, truth = reader.read([*key, *models]), [*truth, *weighting]
    theirs = other.read([*key, *truth])
    _check_distinct(ours.names[1 : len(models) + 1])
    rows = match_ids(
        Ids(reader.name, ours.names[0], ours.columns[0], ours.locate),
        Ids(
            other.name if other.paths else "the labels",
            theirs.names[0],
            theirs.columns[0],
            theirs.locate,
        ),
    )
    matched = [as_series(column).gather(rows) for column in theirs.columns[1:]]
    cut = len(models) + 1
    return Table(
        [*ours.names[1:cut], *theirs.names[1:], *ours.names[cut:]],
        [*ours.columns[1:cut], *matched, *ours.columns[cut:]],
        lambda index: f"{ours.locate(index)}, which is {theirs.locate(rows[index])}",
        ours.notes + theirs.notes,
        ours.weights if theirs.weights is None else theirs.weights.gather(rows),
    )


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
            "actual",
            columns["actual"],
            scores={model: columns[positive]} if positive in columns else {},
            predictions={model: columns["predicted"]},
            locate=table.locate,
            notes=table.notes,
            paths=reader.paths,
            pos_label=positive,
        )
        for positive in (classes if pos_label is None else [find_class(pos_label, classes)])
    ]


def _check_distinct(names: Sequence[str]) -> None:
    name, uses = Counter(names).most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"The column {quoted(name)} is named {uses} times. Give each column one role."
        )


def _column(name: str | None) -> str:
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
