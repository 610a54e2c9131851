"""One test of whether three or more models differ at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rocwise.core.results import Result
from rocwise.core.types import Array
from rocwise.inference.contrasts import Contrast
from rocwise.inference.distributions import chi_square_tail, f_tail


@dataclass(frozen=True)
class JointTest(Result):
    metric: str
    test: str
    statistic: float
    """A chi-square. The guarded test refers it, over `df`, to the F distribution."""
    df: int
    p_value: float


def wald_joint(
    models: Sequence[str], contrasts: Mapping[tuple[str, str], Contrast], metric: str
) -> JointTest | None:
    """Wald's test on each model's difference from the first, given all the pairs in order."""
    variances = np.zeros((len(models), len(models)))
    error_df = np.inf
    tests = {c.yardstick.method for c in contrasts.values() if c.yardstick and c.se}
    test = min(tests, default="guarded-delong" if metric == "auc" else "guarded-wald")
    guarded = test.startswith("guarded")
    for (first, second), contrast in contrasts.items():
        if contrast.yardstick is None:
            return None
        se = contrast.yardstick.se if guarded else contrast.se
        i, j = models.index(first), models.index(second)
        variances[i, j] = variances[j, i] = se**2
        error_df = min(error_df, contrast.yardstick.df)
    covariance = (variances[0, 1:, None] + variances[0, None, 1:] - variances[1:, 1:]) / 2
    differences = np.array([contrasts[models[0], other].value for other in models[1:]])
    # Models that rank alike make the covariance singular, and take no degree of freedom.
    sizes, axes = np.linalg.eigh(covariance)
    kept = sizes > sizes[-1] * 1e-12
    statistic = float(np.sum((differences @ axes[:, kept]) ** 2 / sizes[kept]))
    df = int(kept.sum())
    if not df and differences.any():
        return None
    p_value = f_tail(statistic / df, df, error_df) if guarded else chi_square_tail(statistic, df)
    return JointTest(metric, test, statistic, df, p_value)


def cochran_q(right: Sequence[Array], counts: Array | None) -> JointTest:
    """Cochran's test of equal accuracy, given for each model which rows it gets right."""

    def total(values: Array) -> int:
        return int(values.sum(dtype=np.int64) if counts is None else values @ counts)

    models = len(right)
    by_model = [total(rows) for rows in right]
    by_row = np.asarray(np.sum(right, axis=0, dtype=np.int32))
    disagreement = total(by_row * (models - by_row))
    spread = models * sum(count**2 for count in by_model) - sum(by_model) ** 2
    statistic = (models - 1) * spread / disagreement if disagreement else 0.0
    p_value = chi_square_tail(statistic, models - 1)
    return JointTest("accuracy", "cochran-q", statistic, models - 1, p_value)
