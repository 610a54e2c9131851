"""Checks of each task's columns, which turn them into `Predictions`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.classes import ClassFinder, bind_columns, in_order, tidy_classes
from rocwise.core.design import Column, Design, Sampling, Source, read_design
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import Labels, read_labels
from rocwise.core.options import check_threshold
from rocwise.core.quantities import read_quantities
from rocwise.core.results import Note
from rocwise.core.sample import settle_classes
from rocwise.core.two_classes import tidy
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.ranking.tally import meets
from rocwise.tasks.class_scores import ClassScores, Table, read_table
from rocwise.tasks.classes import Classes
from rocwise.tasks.labels import LabelSets
from rocwise.tasks.numbers import Numbers

Named = Mapping[str, ArrayLike]


class Given(NamedTuple):
    """One model's columns, by name."""

    scores: Named
    predicted: Named
    table: Table | None = None
    """Instead of `scores`, where they are a matrix already."""


def read_classes(
    truth: Named,
    models: Mapping[str, Given],
    sampling: Sampling,
    score_kind: str = "auto",
    also: Sequence[Label] = (),
) -> dict[str, list[Classes]]:
    """For each model and target. One column of scores is a marker, and several are the classes'."""
    source, notes = sampling.source, list[Note]()
    tables = {
        name: one.table or _table(one.scores, source)
        for name, one in models.items()
        if one.table or one.scores
    }
    scored = [column for table in tables.values() for column in table.names]
    discrete = [name for name, one in models.items() if one.predicted]
    targets = []
    for place, (target, values) in enumerate(truth.items()):
        guesses = [[*models[name].predicted.items()][place] for name in discrete]
        named = [(source.model(name), one) for name, one in [(target, values), *guesses]]
        tidied, found = tidy_classes([(n, read_labels(one, n)) for n, one in named], scored)
        targets.append([(name, one) for (name, _), one in zip(named, tidied, strict=True)])
        notes += found
    columns: list[tuple[str, Column]] = [column for target in targets for column in target]
    columns += [(_describe(table, source), table) for table in tables.values()]
    design = read_design(columns, sampling, notes)
    if (kept := design.kept) is not None:
        targets = [[(name, one.take(kept)) for name, one in target] for target in targets]
        tables = {name: table.take(kept) for name, table in tables.items()}

    def one_model(name: str, target: list[tuple[str, Labels]]) -> Classes:
        calls = target[1 + discrete.index(name)] if name in discrete else None
        return _classes(design, target[0], tables.get(name), calls, score_kind, also)

    return {name: [one_model(name, target) for target in targets] for name in models}


def read_numbers(
    truth: Named, models: Mapping[str, Given], sampling: Sampling
) -> dict[str, list[Numbers]]:
    """For each model and target."""
    source = sampling.source
    given = {**truth, **{n: v for one in models.values() for n, v in one.predicted.items()}}
    read = {
        name: read_quantities(one, source.model(name), source.row) for name, one in given.items()
    }
    design = read_design([(source.model(n), one) for n, one in read.items()], sampling, [])
    values = {
        n: (one if design.kept is None else one.take(design.kept))[0] for n, one in read.items()
    }
    return {
        name: [
            Numbers(design, values[t], values[p]) for t, p in zip(truth, one.predicted, strict=True)
        ]
        for name, one in models.items()
    }


def read_label_sets(
    truth: Named,
    models: Mapping[str, Given],
    sampling: Sampling,
    pos_label: Label,
    score_kind: str,
    threshold: float | None,
) -> dict[str, LabelSets]:
    source, notes = sampling.source, list[Note]()
    if threshold is not None:
        check_threshold(threshold)
    labels = {}
    for columns in (truth, *(one.predicted for one in models.values())):
        for name, values in columns.items():
            described = source.model(name)
            labels[name], found = tidy(read_labels(values, described), described, pos_label)
            notes += found
    tables = {n: _table(one.scores, source) for n, one in models.items() if one.scores}
    checked: list[tuple[str, Column]] = [(source.model(n), one) for n, one in labels.items()]
    checked += [(_describe(table, source), table) for table in tables.values()]
    design = read_design(checked, sampling, notes)
    if (kept := design.kept) is not None:
        labels = {name: one.take(kept) for name, one in labels.items()}
        tables = {name: table.take(kept) for name, table in tables.items()}
    marks: dict[str, Array] = {}
    for place, target in enumerate(truth):
        guesses = [[*one.predicted][place] for one in models.values() if one.predicted]
        own = source._replace(label=source.model(target))
        guessed = {name: labels[name] for name in guesses}
        _, marks[target], called = settle_classes(labels[target], guessed, pos_label, own, design)
        marks |= called
    is_positive = np.array([marks[target] for target in truth])

    def one_model(name: str, given: Given) -> LabelSets:
        if name not in tables:
            called = np.array([marks[column] for column in given.predicted])
            return LabelSets(design, list(truth), is_positive, None, called)
        scores = np.ascontiguousarray(tables[name].values.T)
        could_be = tables[name].in_unit_interval
        is_probability = _is_probability(could_be, tables[name], score_kind, "lie in [0, 1]")
        cut = 0.5 if threshold is None and is_probability else threshold
        flagged = None if cut is None else meets(scores, cut, False)
        return LabelSets(design, list(truth), is_positive, scores, flagged, is_probability, cut)

    return {name: one_model(name, given) for name, given in models.items()}


def _table(columns: Named, source: Source) -> Table:
    return read_table(columns, source.model, source.row)


def _describe(table: Table, source: Source) -> str:
    gapped: Iterable[int] = np.flatnonzero(np.isnan(table.values).any(axis=0)) if table.gaps else []
    names = [table.names[place] for place in gapped] or table.names
    return source.scores(names)


def _is_probability(could_be: bool, table: Table, score_kind: str, rule: str) -> bool:
    if score_kind == "probability" and not could_be:
        raise InputError(
            f"The scores in {listing(table.names)} do not {rule}, so they cannot be probabilities. "
            "Convert them, or leave --score-kind (in Python, score_kind=) out."
        )
    return could_be and score_kind != "score"


def _classes(
    design: Design,
    target: tuple[str, Labels],
    table: Table | None,
    calls: tuple[str, Labels] | None,
    score_kind: str,
    also: Sequence[Label],
) -> Classes:
    """The classes are those that occur or have a column, spelt as in the truth if they occur."""
    name, truth = target
    seen = list(dict.fromkeys([*truth.classes, *(calls[1].classes if calls else ())]))
    if calls and not also and not set(truth.classes) & set(calls[1].classes):
        raise InputError(
            f"{calls[0]} predicts {listing(calls[1].classes)}, but {name} holds "
            f"{listing(truth.classes)}. Predictions must name the same classes."
        )
    marker = table.values[:, 0] if table and len(table.names) == 1 else None
    if table is None or marker is not None:
        own = list(also) or seen
    else:
        own = bind_columns(table.names, seen, name)
    finder = ClassFinder(own)
    places = {label: place for label in seen if (place := finder.find(label)) is not None}
    if unknown := [label for label in seen if label not in places]:
        raise InputError(f"Some rows hold {listing(unknown)}, but the classes are {listing(own)}.")
    spellings = {place: label for label, place in reversed(places.items())}
    spelt = [c if c in places else spellings.get(place, c) for place, c in enumerate(own)]
    names = in_order(spelt)
    position = {label: place for place, label in enumerate(spelt)}
    columns = np.array([position[label] for label in names])
    ranks = np.argsort(columns).astype(np.int16)

    def coded(labels: Labels) -> Array:
        return ranks[[places[label] for label in labels.classes]].take(labels.codes)

    scores = None
    if table is not None and marker is None:
        rule = "lie in [0, 1] and sum to 1 in each row"
        is_probability = _is_probability(table.sums_to_one, table, score_kind, rule)
        scores = ClassScores(table.values, columns, is_probability)
    return Classes(design, names, coded(truth), scores, calls and coded(calls[1]), marker)
