"""All the fits that one learner needs on one data set, and the held-out rows that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocwise.core.design import Design
from rocwise.core.types import Array
from rocwise.experiments.datasets import Dataset
from rocwise.experiments.fits import Job
from rocwise.experiments.gauges import fold
from rocwise.experiments.running import Series
from rocwise.experiments.splits import Split
from rocwise.learners.outputs import Output
from rocwise.tasks.predictions import Predictions

_MOST_TRUTHS = 256


@dataclass(eq=False)
class Trials:
    """A learner's fits on some splits, with those for each split of the classes."""

    data: Dataset
    main: Series
    refits: Sequence[tuple[Array, Series]]

    @classmethod
    def of(cls, data: Dataset, job: Job, splits: Sequence[Split], code: Array | None) -> "Trials":
        refits = [(s, Series(job.of_split(s), splits)) for s in (() if code is None else code)]
        return cls(data, Series(job, splits), refits)

    @property
    def series(self) -> list[Series]:
        return [self.main, *(series for _, series in self.refits)]

    def held_out(self, place: int, with_influence: bool = False) -> Predictions:
        data, rows = self.data, self.main.splits[place].test
        refits = [(signs, series.fits[place].output) for signs, series in self.refits]
        design = data.design if with_influence else data.design._replace(groups=None)
        output = self.main.fits[place].output
        return fold(
            data.classes, data.truth[rows], output, design.take(rows), refits, with_influence
        )

    def pooled(self, with_influence: bool = False) -> tuple[Array, Predictions]:
        """The rows of all the splits, and their predictions as if one model had made them."""
        data, rows = self.data, np.concatenate([split.test for split in self.main.splits])
        refits = [(signs, stacked(series)) for signs, series in self.refits]
        design = data.design._replace(groups=None).take(rows)
        return rows, fold(
            data.classes, data.truth[rows], stacked(self.main), design, refits, with_influence
        )

    def by_chance(self) -> Predictions:
        """The first split's predictions, each paired with every truth in proportion."""
        data, weights = self.data, self.data.design.weights
        truths, places = np.unique(data.truth, return_inverse=True)
        shares = np.bincount(places, weights) / data.design.total
        if not data.classes and len(truths) > _MOST_TRUTHS:
            quantiles = (np.arange(_MOST_TRUTHS) + 0.5) / _MOST_TRUTHS
            truths = truths[shares.cumsum().searchsorted(quantiles)]
            shares = np.full(_MOST_TRUTHS, 1 / _MOST_TRUTHS)
        rows = np.arange(len(data.truth)).repeat(len(truths))
        both = np.outer(np.ones(len(data.truth)) if weights is None else weights, shares).ravel()

        def repeated(series: Series) -> Output:
            called, scores, is_probability = series.fits[0].output
            return Output(called[rows], None if scores is None else scores[rows], is_probability)

        refits = [(signs, repeated(series)) for signs, series in self.refits]
        truth = np.tile(truths, len(data.truth))
        return fold(data.classes, truth, repeated(self.main), Design(len(rows), both), refits)


class Plan(NamedTuple):
    folds: Trials
    pairs: Trials | None
    """For rankings under leave-one-out."""
    apparent: Trials | None
    """Trained and tested on all the rows."""
    by_size: Sequence[Trials]

    @property
    def series(self) -> list[Series]:
        every = (self.folds, self.pairs, self.apparent, *self.by_size)
        return [series for trials in every if trials for series in trials.series]


def stacked(series: Series) -> Output:
    outputs = [fit.output for fit in series.in_order()]
    tables = [one.scores for one in outputs if one.scores is not None]
    scores = np.concatenate(tables) if len(tables) == len(outputs) else None
    are_probabilities = all(one.is_probability for one in outputs)
    return Output(np.concatenate([one.called for one in outputs]), scores, are_probabilities)
