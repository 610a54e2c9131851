"""Intervals for a share of rows."""

import math

from rocwise.core.results import Estimate
from rocwise.inference.distributions import critical_value


def wilson(successes: float, trials: float, level: float) -> Estimate:
    share = successes / trials
    z = critical_value(level)
    centre = (successes + z * z / 2) / (trials + z * z)
    half_width = z * math.sqrt(successes * (1 - share) + z * z / 4) / (trials + z * z)
    return Estimate(
        share,
        low=centre - half_width if successes else 0.0,
        high=centre + half_width if successes < trials else 1.0,
        se=math.sqrt(share * (1 - share) / trials),
        level=level,
        method="wilson",
    )
