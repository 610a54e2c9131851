"""Coverage of the default intervals. Usage: python -m benchmarks.coverage_simulation [RUNS]

Class counts are random. Exits with 1 if a 95% interval covers under 92% where each class is
expected to have 30 or more cases.
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtri

import rocwise as rw

ENOUGH = [(60, 0.5), (300, 0.1), (600, 0.05), (1000, 0.3)]
SMALLER = [(30, 0.5), (100, 0.1)]
AUCS = [0.75, 0.93]
DESIGNS = ["independent", "weighted", "30 clusters", "30 unequal clusters", "4 rows a patient"]
METRICS = [
    *("auc", "average_precision", "partial_auc(0,0.1)", "partial_auc_tpr(0.8,1)", "f1", "mcc"),
    *("brier", "log_loss", "ks", "recall", "sensitivity_at(0.9)", "positive_likelihood_ratio"),
    *("ece", "calibration_slope", "observed_over_expected", "brier_miscalibration"),
]
DIFFERENCES = ["auc", "brier"]
ROWS = [*METRICS, *(f"difference in {name}" for name in DIFFERENCES)]


def draw(rng: np.random.Generator, rows: int, prevalence: float, auc: float, design: str) -> Any:
    """Labels, two models' probabilities, and the options that describe the design."""
    options: dict[str, Any] = {}
    groups, shared_risk, shared_noise = np.arange(rows), 0.0, 0.0
    if design == "30 clusters":
        groups, shared_risk, shared_noise = rng.permutation(rows) % 30, 0.1, 0.4
    elif design == "30 unequal clusters":
        sizes = rng.lognormal(0, 1.2, 30)
        groups = np.r_[:30, rng.choice(30, rows - 30, p=sizes / sizes.sum())]
        shared_risk, shared_noise = 0.1, 0.4
    elif design == "4 rows a patient":
        groups, shared_risk, shared_noise = np.arange(4 * rows) // 4, 1.0, 0.7
    elif design == "weighted":
        options["sample_weight"] = rng.lognormal(0, 0.6, rows)
    if shared_noise:
        options["groups"] = groups

    def normal(shared: float) -> Any:
        common = rng.normal(size=groups.max() + 1)[groups]
        return np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.normal(size=len(groups))

    y, noise = normal(shared_risk) < ndtri(prevalence), normal(shared_noise)
    shift = np.sqrt(2) * ndtri(auc)
    first, second = (
        shift * y + noise,
        0.85 * shift * y + 0.7 * noise + 0.51**0.5 * normal(shared_noise),
    )
    # The first model is somewhat overconfident, so that calibration errors are not zero.
    models = {
        name: expit(logit(prevalence) + slope * shift * (score - shift / 2))
        for name, score, slope in (("first", first, 1.2), ("second", second, 0.85))
    }
    return y, models, options


def estimates(y: Any, models: Any, options: Any, prevalence: float, **interval: Any) -> list[Any]:
    roc = rw.roc(y, models["first"], **options)
    found = [roc.metric(name, threshold=(prevalence + 0.5) / 2, **interval) for name in METRICS]
    pairs = [rw.compare(y, models, metric=name, **options).pairs[0] for name in DIFFERENCES]
    return found + [pair.difference for pair in pairs]


@cache
def truths(prevalence: float, auc: float) -> list[float]:
    """From 4M rows. Weights and clusters leave the population as it is."""
    sample = draw(np.random.default_rng(0), 4_000_000, prevalence, auc, "independent")
    return [estimate.value for estimate in estimates(*sample, prevalence, interval=None)]


def coverage(runs: int, cell: tuple[tuple[int, float], float, str]) -> Any:
    """For each metric, among the samples in which it is defined."""
    (rows, prevalence), auc, design = cell
    rng, truth = np.random.default_rng(zlib.crc32(repr(cell).encode())), truths(prevalence, auc)
    covered = [
        [
            np.nan if np.isnan(e.low) else e.low <= t <= e.high
            for e, t in zip(found, truth, strict=True)
        ]
        for found in (
            estimates(*draw(rng, rows, prevalence, auc, design), prevalence) for _ in range(runs)
        )
    ]
    return np.nanmean(np.array(covered, float), axis=0)


if __name__ == "__main__":
    cells = list(product(ENOUGH + SMALLER, AUCS, DESIGNS))
    with ProcessPoolExecutor() as pool:
        runs = int(sys.argv[1]) if sys.argv[1:] else 2000
        shares = np.array(list(pool.map(partial(coverage, runs), cells, chunksize=len(DESIGNS))))
    shares = shares.reshape(-1, len(AUCS), len(DESIGNS), len(ROWS))
    enough, smaller = (part.min(axis=(0, 1)).T for part in np.split(shares, [len(ENOUGH)]))
    print(f"| Metric | {' | '.join(map(str.capitalize, DESIGNS))} |")
    print(f"|---|{'---|' * len(DESIGNS)}")
    for name, large, small in zip(ROWS, enough, smaller, strict=True):
        columns = (f"{a:.1%} ({b:.1%})" for a, b in zip(large, small, strict=True))
        print(f"| `{name}` | {' | '.join(columns)} |".replace("`difference in ", "Difference in `"))
    for cell, row in zip(
        cells[: enough.shape[1] * len(ENOUGH) * len(AUCS)],
        shares.reshape(len(cells), -1),
        strict=False,
    ):
        for name in np.array(ROWS)[row < 0.92]:
            print(f"Under 92%: {name} at {cell}, {row[ROWS.index(name)]:.1%}")
    sys.exit(bool(enough.min() < 0.92))
