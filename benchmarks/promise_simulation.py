"""Whether promised cuts keep their rules. Usage: python -m benchmarks.promise_simulation [RUNS]

Exits with 1 if, in any cell, under 94% of the samples end without a broken promise.
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr

import rocwise as rw

PREVALENCE, SHIFT, STEP = 0.3, 2.2, 0.25
RULES = {
    "recall>=0.99": "specificity",
    "recall>=0.9": "specificity",
    "specificity>=0.95": "recall",
    "precision>=0.8": "recall",
    "f1>=0.7": "recall",
}
DESIGNS = ["independent", "tied", "weighted", "clustered"]
UNITS = [400, 2000, 10_000]


def draw(rng: np.random.Generator, units: int, design: str) -> tuple[Any, Any, dict[str, Any]]:
    """A cluster has one to seven rows, which share its class and 60% of their noise."""
    y, noise, options = rng.random(units) < PREVALENCE, rng.normal(size=units), {}
    if design == "clustered":
        options["groups"] = groups = np.arange(units).repeat(rng.integers(1, 8, units))
        y, noise = y[groups], 0.6**0.5 * noise[groups] + 0.4**0.5 * rng.normal(size=len(groups))
    elif design == "weighted":
        options["sample_weight"] = rng.lognormal(0, 0.6, units)
    scores = SHIFT * y + noise
    return y, np.floor(scores / STEP) * STEP if design == "tied" else scores, options


def true_metrics(cut: float) -> dict[str, float]:
    recall, specificity = ndtr(SHIFT - cut), ndtr(cut)
    tp, fp = PREVALENCE * recall, (1 - PREVALENCE) * (1 - specificity)
    others = {"precision": tp / (tp + fp), "f1": 2 * tp / (tp + fp + PREVALENCE)}
    return {"recall": recall, "specificity": specificity, **others}


def outcomes(runs: int, cell: tuple[str, str, int]) -> list[float]:
    """Of the promised cut: offered, not broken, and the other rate. Then the empirical cut's."""
    rule, design, units = cell
    name, _, limit = rule.partition(">=")
    rng, found = (
        np.random.default_rng(zlib.crc32(repr(cell).encode())),
        np.full((runs, 2, 2), np.nan),
    )
    for run in found:
        y, scores, options = draw(rng, units, design)
        for own, confidence in zip(run, (0.95, None), strict=True):
            try:
                cut = rw.choose_threshold(
                    y,
                    scores,
                    require=rule,
                    confidence=confidence,
                    folds=2,
                    interval=None,
                    **options,
                )
            except rw.UnsupportedRuleError:
                continue
            true = true_metrics(cut.threshold)
            own[:] = true[name] < float(limit), true[RULES[rule]]
    broken, other = found.T
    offered = ~np.isnan(broken[0])
    rates = other[:, offered].mean(axis=1) if offered.any() else [np.nan] * 2
    return [offered.mean(), *(1 - np.nansum(broken, axis=1) / runs), *rates]


if __name__ == "__main__":
    cells = list(product(RULES, DESIGNS, UNITS))
    with ProcessPoolExecutor() as pool:
        runs = int(sys.argv[1]) if sys.argv[1:] else 2000
        results = np.array(list(pool.map(partial(outcomes, runs), cells)))
    results = results.reshape(len(RULES), len(DESIGNS), len(UNITS), -1)
    print(f"| Rule | {' | '.join(map(str.capitalize, DESIGNS))} |\n|---|{'---|' * len(DESIGNS)}")
    for rule, lowest in zip(RULES, results.min(axis=2), strict=True):
        print(f"| `{rule}` | {' | '.join(f'{one[1]:.1%} ({one[2]:.0%})' for one in lowest)} |")
    print(
        f"\n| Rule | Gives up | {' | '.join(f'{n:,} rows' for n in UNITS)} |\n|---|---|---|---|---|"
    )
    for (rule, other), by_size in zip(RULES.items(), results[:, 0], strict=True):
        columns = (
            f"{promised:.3f} ({plain:.3f}){f', offered in {offered:.0%}' * (offered < 0.995)}"
            if offered
            else "refused"
            for offered, _, _, promised, plain in by_size.tolist()
        )
        print(f"| `{rule}` | {other} | {' | '.join(columns)} |")
    sys.exit(bool(results[..., 1].min() < 0.94))
