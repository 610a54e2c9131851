"""A calibrator for many classes: one map for each against the rest, rescaled to sum to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from rocwise.calibration.calibrators import Calibrator, fit
from rocwise.calibration.maps import Binning
from rocwise.core.arrays import as_array
from rocwise.core.classes import ClassFinder, bind_columns
from rocwise.core.errors import InputError, listing
from rocwise.core.results import NOT_EXPORTED, Note
from rocwise.core.saved import Saved
from rocwise.core.threads import parallel_map
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.tasks.arrays import named_columns
from rocwise.tasks.classes import Classes


@dataclass(frozen=True)
class ClassCalibrator(Saved):
    """Turns a score for each class into probabilities. From `rw.calibrate` or `rw.load`."""

    kind: ClassVar[str] = "class-calibrator"
    format: ClassVar[int] = 1

    method: str
    calibrators: tuple[Calibrator, ...]
    """In the order of the columns that it was fitted to."""
    notes: tuple[Note, ...] = field(default=(), metadata=NOT_EXPORTED, compare=False)

    @property
    def classes(self) -> list[Label]:
        return [one.positive for one in self.calibrators]

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        parts = tuple(filter(None, map(Calibrator.from_dict, saved["calibrators"])))
        is_whole = 2 <= len(saved["calibrators"]) == len({one.positive for one in parts})
        return cls(saved["method"], parts) if is_whole else None

    def predict(self, y_score: ArrayLike) -> Array:
        """A column for each of `classes`, from named columns or a matrix in that order."""
        if (named := named_columns(y_score)) is not None:
            return self.of(self._bound(named))
        matrix = as_array(y_score, "y_score")
        if matrix.shape[1:] != (len(self.calibrators),):
            raise InputError(
                f"y_score has shape {matrix.shape}. It needs a column for each of the classes "
                f"{listing(self.classes)}."
            )
        return self.of(list(matrix.T))

    def of(self, columns: Sequence[ArrayLike]) -> Array:
        """A row that every map rules out gets equal probabilities, and one with a gap NaNs."""
        mapped = np.array(
            [one.predict(column) for one, column in zip(self.calibrators, columns, strict=True)]
        )
        mapped[:, mapped.sum(axis=0) == 0] = 1
        return np.asarray((mapped / mapped.sum(axis=0)).T)

    def _bound(self, named: Mapping[str, ArrayLike]) -> list[ArrayLike]:
        finder = ClassFinder(bind_columns(list(named), self.classes, "The calibrator"))
        columns = list(named.values())
        return [columns[finder.find(label) or 0] for label in self.classes]


def fit_per_class(
    model: Classes, methods: Sequence[str], binning: Binning
) -> list[ClassCalibrator]:
    """One for each method."""
    if absent := [
        label for label, total in zip(model.names, model.totals, strict=True) if not total
    ]:
        raise InputError(f"A calibrator needs rows of every class, and {listing(absent)} has none.")

    def of_class(place: int) -> list[Calibrator]:
        tally = model.ranking(model.is_positive(place), model.scores_of(place), False).tally
        return [fit(tally, method, binning, model.names[place]) for method in methods]

    by_class = parallel_map(of_class, model.table.columns.argsort().tolist())
    return [
        ClassCalibrator(method, parts, tuple(_notes(parts)))
        for method, parts in zip(methods, zip(*by_class, strict=True), strict=True)
    ]


def _notes(parts: Sequence[Calibrator]) -> list[Note]:
    concerned: dict[Note, list[Label]] = {}
    for one in parts:
        for note in one.notes:
            concerned.setdefault(note, []).append(one.positive)
    return [Note(n.code, f"{listing(classes)}: {n.message}") for n, classes in concerned.items()]
