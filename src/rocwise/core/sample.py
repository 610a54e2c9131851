"""The labels, scores and predictions of two classes, checked together."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rocwise.core.arrays import held_array, read_only
from rocwise.core.design import Column, Design, Sampling, Source, read_design
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import Labels, find, indicator, read_labels
from rocwise.core.results import Census, Note
from rocwise.core.scores import KEY_TYPES, Scores, has_nan, read_scores
from rocwise.core.two_classes import choose_classes, tidy
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.core.weights import read_weights


class Sample(NamedTuple):
    """Checked input: the same rows for every model, none missing and none of weight zero."""

    design: Design
    is_positive: Array
    scores: Mapping[str, Scores] = {}
    predictions: Mapping[str, Array] = {}
    negative: Label = 0
    positive: Label = 1

    @property
    def weights(self) -> Array | None:
        return self.design.weights

    @property
    def groups(self) -> Array | None:
        return self.design.groups

    @property
    def notes(self) -> Sequence[Note]:
        return self.design.notes

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys([*self.scores, *self.predictions]))

    @property
    def columns(self) -> list[Array | None]:
        models = *(one.keys for one in self.scores.values()), *self.predictions.values()
        return [self.is_positive, *models, self.weights, self.groups]

    @property
    def has_sampling_weights(self) -> bool:
        return self.weights is not None and not self.design.weights_are_counts

    def class_counts(self) -> tuple[int, int]:
        """The numbers of negative and of positive rows. Frequency weights count as rows."""
        if (counts := self.design.counts) is not None:
            negatives, positives = np.bincount(self.is_positive, counts, 2).tolist()
            return int(negatives), int(positives)
        positives = int(np.count_nonzero(self.is_positive))
        return len(self.is_positive) - positives, positives

    def census(self) -> Census:
        negatives, positives = self.class_counts()
        return Census(negatives + positives, positives, self.design.dropped)

    def take(self, rows: Array) -> "Sample":
        """By their numbers, or by a mask."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return self._replace(
            design=self.design.take(rows),
            is_positive=read_only(self.is_positive[rows]),
            scores={name: scores.take(rows) for name, scores in self.scores.items()},
            predictions={name: called[rows] for name, called in self.predictions.items()},
        )


_PLAIN_ROWS = Sampling()


def read_sample(
    y_true: ArrayLike,
    scores: Mapping[str, ArrayLike],
    predictions: Mapping[str, ArrayLike] = {},
    *,
    pos_label: Label = None,
    lower_is_positive: bool | Collection[str] = False,
    sampling: Sampling = _PLAIN_ROWS,
) -> Sample:
    source = sampling.source
    truth, notes = tidy(read_labels(y_true, source.label), source.label, pos_label)
    columns: list[tuple[str, Column]] = [(source.label, truth)]
    turned = reversed_models(lower_is_positive, scores)
    scored = {}
    for model, values in scores.items():
        name = source.model(model)
        scored[model] = read_scores(values, name, source.row, model in turned)
        columns.append((name, scored[model]))
    guessed = {}
    for model, values in predictions.items():
        name = source.model(model)
        guessed[model], merges = tidy(read_labels(values, name), name, pos_label)
        columns.append((name, guessed[model]))
        notes += merges
    design = read_design(columns, sampling, notes)
    if design.kept is not None:
        truth = truth.take(design.kept)
        scored = {model: column.take(design.kept) for model, column in scored.items()}
        guessed = {model: column.take(design.kept) for model, column in guessed.items()}

    sides, is_positive, called = settle_classes(truth, guessed, pos_label, source, design)
    return Sample(design, is_positive, scored, called, *sides)


def settle_classes(
    truth: Labels, guessed: Mapping[str, Labels], pos_label: Label, source: Source, design: Design
) -> tuple[tuple[Label, Label], Array, dict[str, Array]]:
    """The negative and the positive class, the positive rows, and those each model calls so."""
    sides = _two_classes(truth, guessed, pos_label, source, design)
    called = {model: _is_positive(column, sides) for model, column in guessed.items()}
    return sides, _is_positive(truth, sides), called


def ready_as_given(
    y_true: ArrayLike, y_score: ArrayLike, weights: ArrayLike
) -> tuple[Array, Array, Array | None] | None:
    """The keys, positives and weights of plain input that `read_sample` would pass unchanged.

    In a hot loop over small arrays, this spares half of each call.
    """
    if (y_true := held_array(y_true)) is None or (y_score := held_array(y_score)) is None:
        return None
    if y_score.ndim != 1 or y_score.shape != y_true.shape or y_score.dtype not in KEY_TYPES:
        return None
    keys, is_positive = read_only(y_score), indicator(y_true)
    if is_positive is None or has_nan(keys):
        return None
    if weights is not None:
        checked, notes = read_weights(weights, _PLAIN_ROWS.source.weight, _PLAIN_ROWS.source.row)
        weights = checked.values
        if notes or not checked.all_positive or len(weights) != len(y_true):
            return None
    return keys, read_only(is_positive), weights


def has_two_classes(truth: Labels) -> bool:
    """At most two, once other spellings and the markers of missing values are read as such."""
    return len(set(tidy(truth, "", None)[0].classes) - {None}) <= 2


def reversed_models(option: bool | Collection[str], models: Collection[str]) -> Collection[str]:
    if isinstance(option, (bool, np.bool_)):
        return models if option else ()
    names = [option] if isinstance(option, str) else option
    if not isinstance(names, Collection) or not all(name in models for name in names):
        raise InputError(
            f"Lower is positive was asked for {quoted(option)}, but the scores are "
            f"{listing(models)}. Name some of those."
        )
    return names


def _two_classes(
    truth: Labels,
    guessed: Mapping[str, Labels],
    pos_label: Label,
    source: Source,
    design: Design,
) -> tuple[Label, Label]:
    classes = list(truth.classes)
    if len(classes) > 2:
        rarest = int(truth.counts().argmin())
        first = source.row(design.input_row(int((truth.codes == rarest).argmax())))
        raise InputError(
            f"{source.label} has {len(classes):,} classes ({listing(classes)}), where two are "
            f"needed. The rarest, {quoted(classes[rarest])}, is first in "
            f"{first}. Correct the stray labels or, for many classes, give a score for each with "
            "--class-scores (in Python, class_scores= or rw.multiclass_auc)."
        )
    for model, column in guessed.items():
        unknown = [label for label in column.classes if find(label, classes) is None]
        if len(classes) + len(unknown) > 2:
            raise InputError(
                f"{source.model(model)} predicts {listing(unknown)}, but {source.label} holds "
                f"{listing(truth.classes)}. Predictions must name the same two classes; pass "
                "scores with --score (in Python, scores= or rw.roc). If there are more classes, "
                "say --task multiclass (in rw.confusion, classes=)."
            )
        classes += unknown
    return choose_classes(classes, source.label, pos_label)


def _is_positive(column: Labels, sides: tuple[Label, Label]) -> Array:
    return read_only(column.mask([find(label, sides) == 1 for label in column.classes]))
