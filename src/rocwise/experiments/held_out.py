"""A data set's out-of-fold predictions: as a table, as averaged ROC curves, and in a saved file."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from rocwise.core.design import Design
from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import Result
from rocwise.core.types import Array, Label
from rocwise.experiments.gauges import Fold, fold
from rocwise.learners.outputs import Output
from rocwise.ranking.tally import Tally

_POINTS = 101


@dataclass(frozen=True)
class MeanCurve(Result):
    """Each spread is the standard deviation over the folds."""

    average: str
    folds: int
    fpr: Array
    tpr: Array
    fpr_spread: Array
    tpr_spread: Array
    thresholds: Array
    """NaN in a vertical average."""

    def to_frame(self) -> pl.DataFrame:
        names = ("fpr", "tpr", "fpr_spread", "tpr_spread", "thresholds")
        return pl.DataFrame({name.removesuffix("s"): getattr(self, name) for name in names})


@dataclass(frozen=True)
class HeldOut:
    """Each array has the test rows of one split after another."""

    classes: tuple[Label, ...]
    rows: Array
    """Their numbers in the data set, from 0."""
    splits: Array
    repeats: int
    truth: Array
    weights: Array | None
    groups: Array | None
    outputs: dict[str, Output]

    def to_frame(self) -> pl.DataFrame:
        def named(codes: Array) -> Any:
            return pl.Series(self.classes, strict=False).gather(codes) if self.classes else codes

        repeat, within = np.divmod(self.splits, -(-(self.splits[-1] + 1) // self.repeats))
        columns = {"row": self.rows + 1, "repeat": repeat + 1, "fold": within + 1}
        columns |= {"group": self.groups, "weight": self.weights, "truth": named(self.truth)}  # type: ignore[dict-item]
        for learner, (called, scores, _) in self.outputs.items():
            learner += " (learner)" * (learner in columns)
            columns[learner] = named(called)
            if scores is not None:
                columns |= {
                    f"{learner}:{c}": one for c, one in zip(self.classes, scores.T, strict=True)
                }
        return pl.DataFrame({name: one for name, one in columns.items() if one is not None})

    def mean_curve(self, learner: str, average: str, places: range | list[int]) -> MeanCurve:
        """Over the folds that have both sides, and over the classes in these `places`."""
        check_choice("average", average, ("vertical", "threshold"))
        folds = [found for rows in self._folds() if (found := self._tallies(learner, rows, places))]
        if not folds:
            raise InputError("No fold holds two classes, so there is no curve to average.")
        grid, cuts = np.linspace(0, 1, _POINTS), np.full(_POINTS, np.nan)
        if average == "threshold":
            scores = np.concatenate([one.scores for tallies in folds for one in tallies])
            cuts = np.append(np.inf, np.unique(np.quantile(scores, grid, method="nearest"))[::-1])

        def points(tally: Tally) -> Array:
            rates = np.array(tally.flagged()) / np.array(tally.totals)[:, None]
            if average == "vertical":
                return np.array([grid, np.interp(grid + 1e-12, *rates)])
            return np.asarray(rates[:, (-tally.scores).searchsorted(-cuts, "right")])

        curves = np.array([np.mean([points(one) for one in tallies], axis=0) for tallies in folds])
        fpr, tpr = curves.mean(axis=0)
        across, up = curves.std(axis=0, ddof=len(folds) > 1)
        return MeanCurve(average, len(folds), fpr, tpr, across, up, cuts)

    def to_dict(self) -> dict[str, Any]:
        """An infinite score is the text "inf" or "-inf"."""

        def listed(values: Array | None) -> Any:
            if values is None or np.isfinite(values).all():
                return None if values is None else values.tolist()
            return np.where(np.isfinite(values), values.astype(object), values.astype(str)).tolist()

        arrays = {
            n: listed(getattr(self, n)) for n in ("rows", "splits", "truth", "weights", "groups")
        }
        outputs = {n: [listed(c), listed(s), p] for n, (c, s, p) in self.outputs.items()}
        return arrays | {"repeats": self.repeats, "outputs": outputs}

    @classmethod
    def from_dict(cls, saved: dict[str, Any], classes: tuple[Label, ...]) -> "HeldOut":
        """Raises ValueError unless every array fits."""
        length, count = len(saved["rows"]), len(classes)

        def array(values: Any, kind: Any = np.float64, *more: int, below: float = np.inf) -> Any:
            found = np.array(values, kind).reshape(length, *more)
            if np.isnan(found).any() or (
                kind is np.intp and not 0 <= found.min() <= found.max() < below
            ):
                raise ValueError
            return found

        def targets(values: Any) -> Any:
            return array(values, np.intp, below=count) if classes else array(values)

        outputs = {
            name: Output(
                targets(called), scores and array(scores, np.float64, count), bool(is_probability)
            )
            for name, (called, scores, is_probability) in saved["outputs"].items()
        }
        rows, splits = (
            array(saved["rows"], np.intp),
            np.sort(array(saved["splits"], np.intp, below=length)),
        )
        weights, groups = (
            saved["weights"] and array(saved["weights"]),
            saved["groups"] and array(saved["groups"], np.intp),
        )
        return cls(
            classes,
            rows,
            splits,
            max(int(saved["repeats"]), 1),
            targets(saved["truth"]),
            weights,
            groups,
            outputs,
        )

    def _folds(self) -> list[slice]:
        edges = np.flatnonzero(np.diff(self.splits, prepend=-1, append=-1))
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def _tallies(self, learner: str, rows: slice, places: range | list[int]) -> list[Tally]:
        called, scores, _ = self.outputs[learner]
        design = Design(
            rows.stop - rows.start, None if self.weights is None else self.weights[rows], True
        )
        output = Output(called[rows], None if scores is None else scores[rows])
        model = fold(self.classes, self.truth[rows], output, design)
        assert isinstance(model, Fold)
        tallies = (model.evidence(place, of_cut=False).tally for place in places)
        return [tally for tally in tallies if all(tally.totals)]
