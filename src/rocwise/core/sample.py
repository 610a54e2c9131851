"""The one place where labels, scores, predictions and weights are checked together."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.errors import InputError, check_choice, counted, listing, quoted
from rocwise.core.groups import Groups, read_groups
from rocwise.core.labels import Labels, find, indicator, read_labels
from rocwise.core.results import Note
from rocwise.core.scores import KEY_TYPES, Scores, has_nan, read_scores
from rocwise.core.two_classes import choose_classes, tidy
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.core.weights import Weights, check_counts, read_weights


class Source(NamedTuple):
    """How messages refer to the input."""

    label: str = "y_true"
    weight: str = "sample_weight"
    groups: str = "groups"
    model: Callable[[str], str] = str
    row: Callable[[int], str] = lambda index: f"row {index + 1} (index {index})"


class Sample(NamedTuple):
    """Checked input: the same rows for every model, none missing and none of weight zero."""

    is_positive: Array
    weights: Array | None
    scores: dict[str, Scores]
    predictions: dict[str, Array]
    negative: Label
    positive: Label
    dropped: int
    notes: list[Note]
    weights_are_counts: bool = False
    groups: Array | None = None
    """Each row's cluster, as codes from 0."""
    subgroups: Mapping[str, Labels] = {}

    @property
    def has_sampling_weights(self) -> bool:
        return self.weights is not None and not self.weights_are_counts

    def class_counts(self) -> tuple[int, int]:
        """The numbers of negative and of positive rows. Frequency weights count as rows."""
        if self.weights is not None and self.weights_are_counts:
            negatives, positives = np.bincount(self.is_positive, self.weights, 2).tolist()
            return int(negatives), int(positives)
        positives = int(np.count_nonzero(self.is_positive))
        return len(self.is_positive) - positives, positives

    def take(self, rows: Array) -> "Sample":
        return Sample(
            read_only(self.is_positive[rows]),
            None if self.weights is None else read_only(self.weights[rows]),
            {name: scores.take(rows) for name, scores in self.scores.items()},
            {name: called[rows] for name, called in self.predictions.items()},
            self.negative,
            self.positive,
            dropped=0,
            notes=[],
            weights_are_counts=self.weights_are_counts,
            groups=None if self.groups is None else Groups(self.groups).take(rows).codes,
        )


Column = Labels | Scores | Weights | Groups
WEIGHT_KINDS = ("sampling", "frequency")
_ARRAYS = Source()


def read_sample(
    y_true: ArrayLike,
    scores: Mapping[str, ArrayLike],
    predictions: Mapping[str, ArrayLike] = {},
    *,
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    lower_is_positive: bool | Collection[str] = False,
    drop_missing: bool = False,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    by: Mapping[str, ArrayLike] = {},
    source: Source = _ARRAYS,
) -> Sample:
    truth, notes = tidy(read_labels(y_true, source.label), source.label, pos_label)
    columns: list[tuple[str, Column]] = [(source.label, truth)]
    reversed_models = _reversed_models(lower_is_positive, scores)
    scored = {}
    for model, values in scores.items():
        name = source.model(model)
        scored[model] = read_scores(values, name, source.row, model in reversed_models)
        columns.append((name, scored[model]))
    guessed = {}
    for model, values in predictions.items():
        name = source.model(model)
        guessed[model], merges = tidy(read_labels(values, name), name, pos_label)
        columns.append((name, guessed[model]))
        notes += merges
    weights = counts = None
    if sample_weight is not None:
        weighting, rescalings = read_weights(sample_weight, source.weight, source.row)
        weights, counts = weighting.values, weighting.nonzero()
        columns.append((source.weight, weighting))
        notes += rescalings
    check_choice("weight kind", weight_kind, WEIGHT_KINDS)
    if weights is not None and weight_kind == "frequency":
        check_counts(weights, source.weight, source.row)
    clusters = None if groups is None else read_groups(groups, source.groups)
    columns += [] if clusters is None else [(source.groups, clusters)]
    subgroups = {}
    for key, values in by.items():
        name = source.model(key)
        subgroups[key], merges = tidy(read_labels(values, name), name, None, two_expected=False)
        columns.append((name, subgroups[key]))
        notes += merges

    keep, dropped = _rows_to_keep(columns, counts, drop_missing, source, notes)
    if keep is not None:
        truth = truth.take(keep)
        scored = {model: column.take(keep) for model, column in scored.items()}
        guessed = {model: column.take(keep) for model, column in guessed.items()}
        weights = None if weights is None else read_only(weights[keep])
        clusters = None if clusters is None else clusters.take(keep)
        subgroups = {name: column.take(keep) for name, column in subgroups.items()}

    def locate(index: int) -> str:
        return source.row(index if keep is None else int(np.flatnonzero(keep)[index]))

    sides = _two_classes(truth, guessed, pos_label, source, locate)
    called = {model: _is_positive(column, sides) for model, column in guessed.items()}
    return Sample(
        _is_positive(truth, sides),
        weights,
        scored,
        called,
        *sides,
        dropped,
        notes,
        weights_are_counts=weight_kind == "frequency",
        groups=None if clusters is None else clusters.codes,
        subgroups=subgroups,
    )


def ready_as_given(
    y_true: ArrayLike, y_score: ArrayLike, weights: ArrayLike
) -> tuple[Array, Array, Array | None] | None:
    """The keys, positives and weights of NumPy input that `read_sample` would pass unchanged.

    In a hot loop over small arrays, this spares half of each call.
    """
    if type(y_true) is not np.ndarray or type(y_score) is not np.ndarray:
        return None
    if y_score.ndim != 1 or y_score.shape != y_true.shape or y_score.dtype not in KEY_TYPES:
        return None
    keys, is_positive = read_only(y_score), indicator(y_true)
    if is_positive is None or has_nan(keys):
        return None
    if weights is not None:
        checked, notes = read_weights(weights, _ARRAYS.weight, _ARRAYS.row)
        weights = checked.values
        if notes or not checked.all_positive or len(weights) != len(y_true):
            return None
    return keys, read_only(is_positive), weights


def _reversed_models(option: bool | Collection[str], models: Collection[str]) -> Collection[str]:
    if isinstance(option, (bool, np.bool_)):
        return models if option else ()
    names = [option] if isinstance(option, str) else option
    if not isinstance(names, Collection) or not all(name in models for name in names):
        raise InputError(
            f"Lower is positive was asked for {quoted(option)}, but the scores are "
            f"{listing(models)}. Name some of those."
        )
    return names


def _rows_to_keep(
    columns: list[tuple[str, Column]],
    counts: Array | None,
    drop_missing: bool,
    source: Source,
    notes: list[Note],
) -> tuple[Array | None, int]:
    """A mask of the rows to use (None for all), and how many were dropped for missing values.

    A row outside `counts` has weight zero: it is as good as deleted, whatever else it holds.
    """
    rows = _common_length(columns)
    gaps = []
    for name, column in columns:
        missing = column.missing()
        if missing is not None and counts is not None:
            missing &= counts
        if missing is not None and missing.any():
            gaps.append((name, missing))
    keep, dropped = counts, 0
    if gaps:
        found = "; ".join(
            f"{name} has {counted(int(missing.sum()), 'missing value')}, first in "
            f"{source.row(int(missing.argmax()))}"
            for name, missing in gaps
        )
        if not drop_missing:
            markers = "".join(f"{n.message} " for n in notes if n.code == "missing-labels")
            raise InputError(
                f"{found}. {markers}Fill them in, or leave those rows out with "
                "--drop-missing (in Python, drop_missing=True)."
            )
        incomplete = np.logical_or.reduce([missing for _, missing in gaps])
        keep = ~incomplete if counts is None else ~incomplete & counts
        dropped = int(incomplete.sum())
        message = f"Dropped {dropped:,} of {counted(rows, 'row')}, for every model: {found}."
        notes.append(Note("dropped-missing", message))
    if keep is not None and not keep.any():
        raise InputError("No row is left to evaluate: each has a missing value or weight zero.")
    return keep, dropped


def _common_length(columns: list[tuple[str, Column]]) -> int:
    (first, rows), *others = [(name, len(column[0])) for name, column in columns]
    for name, length in others:
        if length != rows:
            raise InputError(
                f"{first} has {counted(rows, 'row')} but {name} has {length:,}. "
                "They must describe the same rows, in the same order."
            )
    if not rows:
        raise InputError(f"{first} is empty, so there is nothing to evaluate.")
    return rows


def _two_classes(
    truth: Labels,
    guessed: Mapping[str, Labels],
    pos_label: Label,
    source: Source,
    locate: Callable[[int], str],
) -> tuple[Label, Label]:
    classes = list(truth.classes)
    if len(classes) > 2:
        rarest = int(truth.counts().argmin())
        raise InputError(
            f"{source.label} has {len(classes):,} classes ({listing(classes)}), where two are "
            f"needed. The rarest, {quoted(classes[rarest])}, is first in "
            f"{locate(int((truth.codes == rarest).argmax()))}. Correct the stray labels, or recode "
            "the column to the class of interest and the rest."
        )
    for model, column in guessed.items():
        unknown = [label for label in column.classes if find(label, classes) is None]
        if len(classes) + len(unknown) > 2:
            raise InputError(
                f"{source.model(model)} predicts {listing(unknown)}, but {source.label} holds "
                f"{listing(truth.classes)}. Predictions must name the same two classes; pass "
                "scores with --score (in Python, scores= or rw.roc)."
            )
        classes += unknown
    return choose_classes(classes, source.label, pos_label)


def _is_positive(column: Labels, sides: tuple[Label, Label]) -> Array:
    return read_only(column.mask([find(label, sides) == 1 for label in column.classes]))
