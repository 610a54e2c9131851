"""Reading every part alike: the same columns, and each label spelt and classed as in the whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from rocwise.core.arrays import as_vector
from rocwise.core.classes import tidy_classes
from rocwise.core.design import Design
from rocwise.core.errors import InputError, NoRowsError, NotExactError, quoted
from rocwise.core.labels import MAX_CLASSES, Labels, read_labels
from rocwise.core.results import Note
from rocwise.core.sample import has_two_classes, settle_classes
from rocwise.core.two_classes import tidy
from rocwise.core.types import Label
from rocwise.evaluation.in_parts.opening import PartedInput
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.loading import Columns, Input, Loaded
from rocwise.tables.document import Piece
from rocwise.tables.table import ReadOptions, Role

Found = TypeVar("Found")
Seen = dict[str, dict[Label, tuple[int, str]]]
"""For each column of labels: each label as written, with its rows and where it is first."""

_ROLES = [one.name for one in fields(Loaded)][: len(Columns._fields)]


class _Unforeseen(Exception):
    pass


@dataclass(frozen=True)
class Plan:
    layout: Layout
    """With the names of the columns, but no values."""
    options: ReadOptions
    precisions: Mapping[str, np.dtype[Any]]
    spellings: Mapping[str, Mapping[Label, Label]]
    sides: tuple[Label, Label] = (None, None)

    @property
    def loaded(self) -> Loaded:
        return self.layout.loaded

    def classes(self, column: str) -> list[Label]:
        return [one for one in dict.fromkeys(self.spellings[column].values()) if one is not None]

    def codes(self, column: str, labels: Labels) -> Any:
        """Each row's place among the `classes` of the whole column."""
        places = {label: place for place, label in enumerate(self.classes(column))}
        return np.array([places[one] for one in labels.classes], np.int16).take(labels.codes)

    @contextmanager
    def reading(self, number: int, part: Any) -> Iterator[Layout]:
        with _naming(number, part):
            loaded = self._load(part)
            for columns in _of_labels(self.layout._replace(loaded=loaded)):
                columns |= {name: self._respelt(name, one) for name, one in columns.items()}
            loaded.scores = {
                n: self._of_like_type(n, one, part) for n, one in loaded.scores.items()
            }
            yield self.layout._replace(loaded=loaded)

    def labels_in(self, number: int, part: Any) -> Seen:
        with suppress(NoRowsError), _naming(number, part):
            return _seen(self.layout._replace(loaded=self._load(part)))
        return {}

    def _load(self, part: Any) -> Loaded:
        named = [list(getattr(self.loaded, role)) for role in _ROLES]
        role = Role.NUMBER if self.layout.holds_numbers else Role.LABEL
        found = Input(part, self.options).load(Columns(*named), self.loaded.pos_label, role)  # type: ignore[arg-type]
        if not len(found.truth[found.label]):
            raise NoRowsError
        own: dict[str, Any] = {
            r: dict(zip(n, getattr(found, r).values(), strict=True))
            for r, n in zip(_ROLES, named, strict=True)
        }
        return replace(found, **own, classes=self.loaded.classes, is_part=True)

    def _respelt(self, name: str, values: Any) -> Labels:
        labels, known = read_labels(values, f"Column {quoted(name)}"), self.spellings[name]
        if not known.keys() >= set(labels.classes) - {None}:
            raise _Unforeseen
        codes, own = labels.renamed([known.get(label) for label in labels.classes])
        # With every class listed, each part makes the same sense of them.
        return Labels(codes, list(dict.fromkeys([*own, *self.classes(name)])))

    def _of_like_type(self, name: str, values: Any, part: Any) -> Any:
        array, wanted = as_vector(values, f"Column {quoted(name)}"), self.precisions[name]
        if array.dtype.kind == "f" and array.itemsize <= wanted.itemsize:
            return array.astype(wanted, copy=False)
        if wanted != np.float64:
            raise InputError(
                f"Column {quoted(name)} holds {array.dtype} in {getattr(part, 'name', 'it')}, but "
                f"{wanted} in the first part. Store it as one type."
            )
        return array


def with_plan(
    source: PartedInput,
    lay_out: Callable[[Input], Layout],
    is_open: bool,
    work: Callable[[Plan], Found],
) -> Found:
    """The first part's labels are usually all there are. If not, all the parts are asked first.

    `is_open` says whether more than two classes would change the task.
    """
    first = partial(_first_look, lay_out, source.options)
    looks = (next(source.parts.map(first, "", [number])) for number in range(len(source.parts)))
    if (look := next(filter(None, looks), None)) is None:
        raise InputError("None of the parts has any rows of data.")
    plan, seen = look
    plan.loaded.paths = source.paths
    try:
        guess = _settled(plan, seen, is_open)
    except InputError:
        guess = None
    with suppress(_Unforeseen):
        if guess is not None:
            return work(guess)
    seen = {name: {} for name in seen}
    for own in source.parts.map(plan.labels_in, "Reading the labels"):
        for name, labels in own.items():
            for label, (rows, place) in labels.items():
                before, place = seen[name].get(label, (0, place))
                seen[name][label] = before + rows, place
            if len(seen[name]) > MAX_CLASSES:
                raise InputError(f"Column {quoted(name)} has more than {MAX_CLASSES:,} values.")
    return work(_settled(plan, seen, is_open))


def _first_look(
    lay_out: Callable[[Input], Layout], options: ReadOptions, number: int, part: Any
) -> tuple[Plan, Seen] | None:
    with suppress(NoRowsError), _naming(number, part):
        if not isinstance(part, Piece) and not len(part):
            return None
        layout = lay_out(Input(part, options))
        loaded = layout.loaded
        if layout.task not in ("binary", "multiclass", "regression"):
            raise NotExactError(f"The {layout.task} task")
        types = {name: as_vector(one, name).dtype for name, one in loaded.scores.items()}
        precisions = {
            n: t if t.kind == "f" and t.itemsize < 8 else np.dtype(float) for n, t in types.items()
        }
        bare: dict[str, Any] = {role: dict.fromkeys(getattr(loaded, role)) for role in _ROLES}
        shell = replace(loaded, **bare, locate=str, notes=[])
        return Plan(layout._replace(loaded=shell), options, precisions, {}), _seen(layout)
    return None


def _of_labels(layout: Layout) -> list[dict[str, Any]]:
    loaded = layout.loaded
    return [loaded.by] if layout.holds_numbers else [loaded.truth, loaded.predictions, loaded.by]


def _seen(layout: Layout) -> Seen:
    def of(name: str, values: Any) -> dict[Label, tuple[int, str]]:
        labels = read_labels(values, f"Column {quoted(name)}")
        firsts = np.empty(len(labels.classes), np.intp)
        firsts[labels.codes[::-1].astype(np.intp)] = np.arange(len(labels.codes))[::-1]
        places = map(layout.loaded.locate, firsts.tolist())
        return dict(
            zip(labels.classes, zip(labels.counts().tolist(), places, strict=True), strict=True)
        )

    return {name: of(name, one) for columns in _of_labels(layout) for name, one in columns.items()}


def _settled(plan: Plan, seen: Seen, is_open: bool) -> Plan:
    """By the checks of a whole table, made on one row for each label, the commonest first."""
    layout, loaded, notes = plan.layout, plan.loaded, list[Note]()
    written = {
        name: [label for label, _ in Counter({k: n for k, (n, _) in own.items()}).most_common()]
        for name, own in seen.items()
    }
    columns = {name: Labels(np.arange(len(own)), own) for name, own in written.items()}
    source = loaded.sampling("", False).source
    if is_open and layout.task == "binary" and not has_two_classes(columns[loaded.label]):
        layout = layout._replace(task="multiclass")
    together = [*loaded.truth, *loaded.predictions] * (layout.task == "multiclass")
    tidied, notes = tidy_classes([(source.model(n), columns[n]) for n in together], loaded.scores)
    columns |= zip(together, tidied, strict=True)
    for name in columns.keys() - together:
        is_by = name in loaded.by
        columns[name], found = tidy(
            columns[name], source.model(name), None if is_by else loaded.pos_label, not is_by
        )
        notes += found
    spellings = {
        name: {
            label: one.classes[code] for label, code in zip(written[name], one.codes, strict=True)
        }
        for name, one in columns.items()
    }
    plan = replace(
        plan, layout=layout._replace(loaded=replace(loaded, notes=notes)), spellings=spellings
    )
    if layout.task != "binary":
        return plan
    firsts = {
        new: seen[loaded.label][old][1] for old, new in [*spellings[loaded.label].items()][::-1]
    }
    truth, *guessed = (_rarest_first(plan.classes(n)) for n in (*loaded.truth, *loaded.predictions))
    if not truth.classes:
        raise InputError(f"{source.label} has a missing value in every row.")
    source = source._replace(row=lambda row: firsts[truth.classes[row]])
    calls = dict(zip(loaded.predictions, guessed, strict=True))
    sides, *_ = settle_classes(truth, calls, loaded.pos_label, source, Design(0))
    return replace(plan, sides=sides)


def _rarest_first(classes: list[Label]) -> Labels:
    return Labels(np.arange(len(classes)), classes[::-1])


@contextmanager
def _naming(number: int, part: Any) -> Iterator[None]:
    """A file's pieces name themselves."""
    try:
        yield
    except (NoRowsError, NotExactError):
        raise
    except InputError as error:
        if not isinstance(part, Piece):
            error.args = (f"In partition {number}: {error}",)
        raise
