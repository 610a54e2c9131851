"""The one-vs-rest AUC in parts: a tally for each class, and each row's influence on their mean."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.classes import ClassFinder
from rocwise.core.design import Design
from rocwise.core.sample import Sample
from rocwise.core.scores import read_scores
from rocwise.core.types import Array, Label
from rocwise.evaluation.in_parts.evidence import Centring
from rocwise.evaluation.in_parts.gathering import Table, moments_of
from rocwise.evaluation.in_parts.means import Key
from rocwise.inference.measured import Measured
from rocwise.metrics.of_scores import AUC
from rocwise.multiclass.aucs import Mean
from rocwise.scale.runs import Ranked
from rocwise.scale.tallies import Tallies
from rocwise.tasks.class_metrics import delong_factors, over_classes
from rocwise.tasks.classes import Classes

OVR_AUC = "ovr_auc"


def class_columns(model: Any, names: Sequence[Label]) -> list[Ranked | None]:
    """For each of the classes of the whole, which a part may spell otherwise."""
    if model is None:
        return [None] * len(names)

    def column(place: int | None) -> Ranked:
        sample = Sample(model.design, read_only(model.is_positive(place)))
        return Ranked(sample, read_scores(model.scores_of(place), "scores", str))

    return [*map(column, map(ClassFinder(model.names).find, names))]


class _Recipe(NamedTuple):
    """For one model in one scope."""

    first_tally: int
    names: Sequence[Label]
    centrings: list[Centring | None]
    factors: Array


class Ranker(NamedTuple):
    """What a part needs, which is no tally."""

    recipes: Mapping[tuple[int, str], _Recipe]
    lengths: Array

    def moments(self, scope: int, models: Mapping[str, Any], number: int, placed: Array) -> Table:
        placements, found = np.split(placed, self.lengths[number].cumsum()), {}
        for name, model in models.items():
            if (scope, name) not in self.recipes:
                continue
            first, names, centrings, factors = self.recipes[scope, name]
            found[name] = total = np.zeros(model.design.length)
            of_rows = np.zeros(model.design.length)
            each = zip(
                class_columns(model, names), centrings, placements[first:], factors, strict=False
            )
            for column, centring, own, factor in each:
                if column and centring:
                    total += centring.influence(column, own)
                    of_rows[column.sample.is_positive] = factor
            total *= of_rows / max(sum(map(bool, centrings)), 1)
        return moments_of(found, next(iter(models.values())).rows)


class AgainstRest(NamedTuple):
    tallies: dict[tuple[int, str], list[Any]]
    measured: dict[Key, Measured]
    recipes: dict[tuple[int, str], _Recipe]

    @classmethod
    def of(
        cls,
        gathered: Tallies | None,
        models: Mapping[str, Classes],
        members: Sequence[Array | None],
        designs: Sequence[Design],
    ) -> "AgainstRest":
        found, count = cls({}, {}, {}), 0
        for scope, (rows, design) in enumerate(zip(members, designs, strict=True)):
            for name, whole in models.items():
                assert gathered is not None
                first, count = count, count + len(whole.names)
                if not design.length:
                    continue
                tallies: list[Any] = [*map(gathered.tally, range(first, count))]
                model = whole if rows is None else whole.take(rows, design)
                aucs = np.array([*map(AUC.of, tallies)])
                value = float(np.nanmean(aucs)) if np.isfinite(aucs).any() else np.nan
                found.measured[scope, OVR_AUC, name] = over_classes(model, Mean(value, aucs, aucs))
                found.tallies[scope, name] = tallies
                centrings = [*map(Centring.of, tallies)]
                found.recipes[scope, name] = _Recipe(
                    first, model.names, centrings, delong_factors(model)
                )
        return found
