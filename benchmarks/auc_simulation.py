"""The AUC's coverage and false verdicts. Usage: python -m benchmarks.auc_simulation [RUNS]

Exits with 1 if the default interval covers under 92% in any cell, or the default verdict rejects
a true null in over 7%.
"""

import sys
import zlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

import rocwise as rw
from benchmarks.populations import POPULATIONS

SIZES = [(15, 15), (10, 200), (30, 70), (100, 1000), (1000, 1000)]
AUCS = [0.7, 0.9, 0.97]
CORRELATIONS = [0.3, 0.9]
ALIKE = [(name, name) for name in ("spread 0.5", "spread 1", "spread 2", "five levels")]
CROSSING = [("spread 2", "spread 0.5"), ("skewed up", "skewed down"), ("spread 1", "five levels")]


def start(size: tuple[int, int], *cell: Any) -> tuple[Any, np.random.Generator]:
    seed = zlib.crc32(repr((size, cell)).encode())
    return np.repeat([True, False], size), np.random.default_rng(seed)


def coverage(runs: int, size: tuple[int, int], cell: tuple[float, str]) -> list[float]:
    """The coverage and mean width of the default interval, then of DeLong's."""
    (auc, name), (y, rng) = cell, start(size, *cell)
    population = POPULATIONS[name](auc)
    found = []
    for _ in range(runs):
        roc = rw.roc(y, population(y, rng.normal(size=len(y))))
        intervals = roc.auc(), roc.auc(interval="delong")
        found.append([x for e in intervals for x in (e.low <= auc <= e.high, e.high - e.low)])
    return list(np.mean(found, axis=0))


def rejections(runs: int, size: tuple[int, int], cell: tuple[Any, ...]) -> list[float]:
    """How often the default verdict, then DeLong's test, finds a difference."""
    (auc, correlation, names, gap), (y, rng) = cell, start(size, *cell)
    # A gap of 1 is about what DeLong's test finds two times in three.
    step = gap * 3.4 * np.sqrt((1 - correlation) * (1 / size[0] + 1 / size[1]))
    first, second = POPULATIONS[names[0]](auc), POPULATIONS[names[1]](ndtr(ndtri(auc) - step))
    found = []
    for _ in range(runs):
        noise, own = rng.normal(size=(2, len(y)))
        related = correlation * noise + np.sqrt(1 - correlation**2) * own
        pair = rw.compare(y, {"a": first(y, noise), "b": second(y, related)}).pairs[0]
        found.append([pair.verdict != "inconclusive", pair.p_value < 0.05])
    return list(np.mean(found, axis=0))


def over_grid(job: Callable[..., list[float]], runs: int, cells: Iterable[Any]) -> Any:
    """An array by size, cell and outcome."""
    sizes, cells = zip(*product(SIZES, cells), strict=True)
    with ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(partial(job, runs), sizes, cells))
    return np.reshape(outcomes, (len(SIZES), len(cells) // len(SIZES), -1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| Positives / negatives | {' | '.join(header)} |\n|{'---|' * (len(header) + 1)}")
    for (positives, negatives), row in zip(SIZES, rows, strict=True):
        print(f"| {positives} / {negatives} | {' | '.join(row)} |", flush=True)


def report_coverage(runs: int) -> float:
    outcomes = over_grid(coverage, runs, product(AUCS, POPULATIONS))
    by_population = outcomes.reshape(len(SIZES), len(AUCS), len(POPULATIONS), -1)
    groups = {"Binormal": slice(0, 3), "Skewed": slice(3, 5), "Five levels": slice(5, 6)}

    def row(cells: Any) -> list[str]:
        lowest = [cells[:, group].min(axis=(0, 1)) for group in groups.values()]
        widths = cells[..., 1] / cells[..., 3]
        return [
            *(f"{low[0]:.1%} ({low[2]:.1%})" for low in lowest),
            f"{np.median(widths):.2f}, at most {widths.max():.2f}",
        ]

    print("\nLowest coverage of the default 95% interval, with DeLong's in brackets:")
    print_table([*groups, "Median width over DeLong's"], map(row, by_population))
    return float(outcomes[..., 0].min())


def report_rejections(runs: int) -> float:
    alike, crossing = (
        over_grid(rejections, runs, product(AUCS, CORRELATIONS, pairs, [0])).max(axis=1)
        for pairs in (ALIKE, CROSSING)
    )
    power = over_grid(rejections, runs // 4, product(AUCS, CORRELATIONS, ALIKE[1:2], [1])).mean(
        axis=1
    )
    print("\nHow often the default verdict finds a difference, with DeLong's test in brackets:")
    print_table(
        ["Equal AUCs, same curve: worst", "Equal AUCs, crossing curves: worst", "Unequal: mean"],
        (
            [f"{own:.1%} ({plain:.1%})" for own, plain in row]
            for row in zip(alike, crossing, power, strict=True)
        ),
    )
    return float(max(alike[:, 0].max(), crossing[:, 0].max()))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 5000
    lowest_coverage, most_rejections = report_coverage(runs), report_rejections(runs)
    sys.exit(lowest_coverage < 0.92 or most_rejections > 0.07)
