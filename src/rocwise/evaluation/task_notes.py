"""What a reader should know before trusting the evaluation of a task beyond two classes."""

from collections.abc import Iterator, Mapping

import numpy as np

from rocwise.core.errors import counted, listing, quoted
from rocwise.core.results import Note
from rocwise.evaluation.multiclass import NO_SUMS
from rocwise.evaluation.notes import probabilities_note
from rocwise.metrics.of_probabilities import SMALLEST_PROBABILITY
from rocwise.tasks.classes import Classes
from rocwise.tasks.labels import LabelSets
from rocwise.tasks.parts import Parts
from rocwise.tasks.predictions import Predictions
from rocwise.tasks.usual import ALL_METRICS_UP_TO_PARTS

_FEW_ROWS = 20


def task_notes(models: Mapping[str, Predictions], score_kind: str) -> Iterator[Note]:
    some = next(iter(models.values()))
    if isinstance(some, Parts) and len(some.names) > ALL_METRICS_UP_TO_PARTS:
        found = f"With {len(some.names):,} {some.plural}, each gets only the main metrics."
        yield Note("many-classes", f"{found} --metric NAME_macro adds another.")
    of_classes = {name: one for name, one in models.items() if isinstance(one, Classes)}
    yield from dict.fromkeys(note for one in of_classes.values() for note in _of_truth(one))
    scoring = {name: one for name, one in of_classes.items() if one.scores is not None}
    if unsummed := [name for name, one in scoring.items() if not one.has("probabilities")]:
        yield Note("no-ecoc-auc", f"{listing(unsummed)}: {NO_SUMS}")
    for name, model in scoring.items():
        yield from _of_scores(quoted(name), model)
    cut = [n for n, one in models.items() if isinstance(one, LabelSets) and one.is_probability]
    if cut and score_kind == "auto":
        yield probabilities_note(cut)


def _of_truth(model: Classes) -> Iterator[Note]:
    sizes = dict(zip(model.names, class_sizes(model), strict=True))
    if absent := [label for label, size in sizes.items() if not size]:
        found = f"No row is of the class {listing(absent)}."
        yield Note(
            "absent-class", f"{found} What needs its rows is undefined, and averages skip it."
        )
    if rare := [label for label, size in sizes.items() if 0 < size < _FEW_ROWS]:
        yield Note(
            "few-rows", f"With under {_FEW_ROWS} rows of {listing(rare)}, estimates are rough."
        )


def _of_scores(name: str, model: Classes) -> Iterator[Note]:
    if model.own_calls is None and (ties := model.top[1]):
        found = f"In {counted(ties, 'row')}, the highest score of {name} is tied."
        yield Note("tied-scores", f"{found} The first such class in sorted order is predicted.")
    if model.has("probabilities") and (
        rows := int(np.count_nonzero(model.table.of(model.truth) < SMALLEST_PROBABILITY))
    ):
        found = f"In {counted(rows, 'row')}, {name} rules out the true class."
        yield Note("clipped-log-loss", f"{found} Log loss counts that as a probability of 2^-52.")


def class_sizes(model: Classes | LabelSets) -> list[int]:
    """The rows of each class, or the positive rows of each label. Frequency weights count."""
    counts = model.design.counts
    if isinstance(model, Classes):
        return list(np.bincount(model.truth, counts, len(model.names)).astype(int).tolist())
    return [int(rows.sum() if counts is None else counts[rows].sum()) for rows in model.truth]
