"""Evidence from a gathered tally, whose rows are known only through a stand-in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.errors import NotExactError
from rocwise.core.types import Array
from rocwise.evaluation.in_parts.gathering import Table
from rocwise.evaluation.in_parts.scopes import ByScope
from rocwise.inference.evidence import Evidence
from rocwise.inference.moments import Summed
from rocwise.inference.spread import Rows
from rocwise.metrics.kinds import AnyMetric
from rocwise.metrics.of_scores import AUC, GINI
from rocwise.ranking import gradients
from rocwise.ranking.tally import Tally
from rocwise.scale.runs import Ranked, records_of_rows


@dataclass(frozen=True, eq=False)
class GatheredEvidence(Evidence):
    on_auc: Summed | None = None

    def influence(self, metric: AnyMetric) -> Any:
        if self.on_auc is None or metric not in (AUC, GINI):
            raise NotExactError(f"A comparison or an average of {metric.name}")
        return self.on_auc._replace(factor=1 + (metric is GINI))


class Tallied(NamedTuple):
    model: str
    tally: Tally
    pairs: Table


class GatheredScores(ByScope[Tallied]):
    def evidence(self, rows: Rows | None, scores: Array) -> Evidence:
        (model, tally, pairs), cells = self.own, None
        if rows is not None:
            sign = 1 if tally.lower_is_positive else -1
            cells = 2 * np.searchsorted(sign * tally.scores, sign * scores) + rows.is_positive
        return GatheredEvidence(tally, rows, cells, Summed(frozenset([model]), pairs))


class Centring(NamedTuple):
    """From a row's placement to its influence on the AUC."""

    centres: tuple[float, float]
    scale: float

    @classmethod
    def of(cls, tally: Tally | None) -> "Centring | None":
        if tally is None or not all(tally.totals):
            return None
        return cls(*gradients.auc_centring(*tally.pairs, tally.totals))

    def influence(self, rows: Ranked, placements: Array) -> Array:
        found = placements[records_of_rows(rows)]
        gradients.centre(found, rows.sample.is_positive, *self.centres, self.scale)
        return found
