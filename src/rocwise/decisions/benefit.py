"""Decision curves: the net benefit of treating from each risk on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocwise.core.results import Result
from rocwise.core.types import Array
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.kinds import Counts
from rocwise.metrics.of_costs import at_prevalence, net_benefit

if TYPE_CHECKING:
    import polars as pl

RISKS = (0.01, *(step / 40 for step in range(1, 39)))


@dataclass(frozen=True, eq=False)
class DecisionCurve(Result):
    """With a pointwise band. Treating nobody has a net benefit of 0."""

    risk: Array
    net_benefit: Array
    low: Array
    high: Array
    treat_all: Array

    def to_frame(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(vars(self))


def decision_curve(
    probabilities: Evidence, risks: Sequence[float], prevalence: float | None, settings: Settings
) -> DecisionCurve:
    tally, metrics = probabilities.tally, [at_prevalence(net_benefit(r), prevalence) for r in risks]
    flagged = [tally.entries_from_risk(risk) for risk in risks]
    starts = np.unique([0, *flagged])
    coarse = probabilities.alone().joined(starts)
    found = [
        estimate(coarse.cut(int(starts.searchsorted(entries))), metric, settings)
        for entries, metric in zip(flagged, metrics, strict=True)
    ]
    value, low, high = np.reshape([(one.value, one.low, one.high) for one in found], (-1, 3)).T
    everyone = Counts(*tally.totals[::-1], 0.0, 0.0)
    treat_all = np.array([metric.at_one(everyone) for metric in metrics])
    return DecisionCurve(np.array(risks, np.float64), value, low, high, treat_all)
