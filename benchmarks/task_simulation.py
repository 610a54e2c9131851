"""Coverage beyond two classes. Usage: python -m benchmarks.task_simulation [RUNS]

Exits with 1 if a 95% interval of a multiclass metric covers under 92%.
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import softmax

from rocwise.core.design import Sampling
from rocwise.inference.settings import Settings
from rocwise.inference.verdicts import judge
from rocwise.tasks.arrays import class_model
from rocwise.tasks.estimates import estimates, paired
from rocwise.tasks.reading import Given, read_label_sets, read_numbers
from rocwise.tasks.registry import task_metrics

DESIGNS = ["independent", "weighted", "3 rows a cluster"]
SIZES = [(20,) * 3, (20,) * 6, (20, 40, 80, 160), (100,) * 4]
FORMS = ["normal", "tenths", "some gross errors"]
CELLS = {
    "multiclass": list(product(SIZES, [0.7, 2.0, 3.5], FORMS)),
    "multilabel": list(product([60, 300], [1.0, 2.5], FORMS[:1])),
    "regression": list(product([50, 500], [0.5], ["normal", "laplace", "lognormal"])),
}
METRICS = {
    "multiclass": [
        *("ecoc_auc", "hand_till_auc", "ovr_auc", "ovr_auc_weighted", "ovr_auc_micro", "accuracy"),
        *("balanced_accuracy", "f1_macro", "kappa", "mcc", "log_loss", "brier"),
    ],
    "multilabel": ["auc_macro", "auc_micro", "f1_macro", "hamming_loss", "jaccard_samples"],
    "regression": ["mae", "rmse", "r2", "median_error", "bias", "mae_over_mean", "within"],
}
POPULATION_ROWS = 600_000


class Draw:
    """`units` are the independent ones. Rows of a cluster share its class and most of its noise."""

    def __init__(self, rng: np.random.Generator, units: int, design: str) -> None:
        self.rng, self.copies = rng, 3 if design == DESIGNS[2] else 1
        self.rows = units * self.copies
        self.sampling = Sampling(
            rng.lognormal(0, 0.6, units) if design == "weighted" else None,
            groups=np.arange(units).repeat(3) if self.copies > 1 else None,
        )

    def shared(self, values: Any) -> Any:
        return values.repeat(self.copies, axis=0)

    def noise(self, columns: int) -> Any:
        common = self.shared(self.rng.normal(size=(self.rows // self.copies, columns)))
        return 0.8 * common + 0.6 * self.rng.normal(size=common.shape)

    def two_noises(self, columns: int) -> tuple[Any, Any]:
        first = self.noise(columns)
        return first, 0.7 * first + 0.51**0.5 * self.noise(columns)


def multiclass(rng: Any, sizes: Any, shift: float, form: str, design: str, scale: int) -> list[Any]:
    """The sizes are those expected. A sample with under 15 rows of a class is drawn again."""
    count, units = len(sizes), sum(sizes) * scale
    counts = np.zeros(1)
    while counts.min() < 15:
        counts = rng.multinomial(units, np.divide(sizes, sum(sizes)))
    draw = Draw(rng, units, design)
    y = draw.shared(np.arange(count).repeat(counts))
    seeming = np.where(rng.random(len(y)) < 0.03 * (form == FORMS[2]), (y + 1) % count, y)
    signal = (seeming[:, None] == np.arange(count)) * np.linspace(1.15, 0.85, count) * shift
    models = []
    for noise, strength in zip(draw.two_noises(count), (1, 0.85), strict=True):
        scores = softmax(shift * (strength * signal + noise), axis=1)
        if form == "tenths":
            scores = (rng.multinomial(10, scores) + 0.01) / (10 + 0.01 * count)
        models.append(class_model(y, scores, list(range(count)), draw.sampling)[0])
    return models


def multilabel(rng: Any, rows: int, shift: float, _: str, design: str, scale: int) -> list[Any]:
    draw = Draw(rng, rows * scale, design)
    risk = rng.normal(size=(rows * scale, 1)) + rng.normal(size=(rows * scale, 4))
    y = draw.shared(risk > [-0.5, 0, 0.5, 1])
    given = {
        name: Given(dict(enumerate((strength * shift * y + noise).T)), {})
        for name, noise, strength in zip("ab", draw.two_noises(4), (1, 0.85), strict=True)
    }
    truth = dict(enumerate(y.T))
    return [*read_label_sets(truth, given, draw.sampling, None, "auto", shift / 2).values()]


def regression(rng: Any, rows: int, size: float, form: str, design: str, scale: int) -> list[Any]:
    draw = Draw(rng, rows * scale, design)
    y = draw.shared(rng.normal(3, 1, rows * scale))
    spread = {"normal": 1, "laplace": rng.exponential(1, len(y)) ** 0.5}
    errors = [
        np.exp(0.7 * noise) - 1 if form == "lognormal" else noise * spread[form]
        for noise in np.squeeze(draw.two_noises(1))
    ]
    given = {
        n: Given({}, {n: y + size * k * e}) for n, e, k in zip("ab", errors, (1, 1.2), strict=True)
    }
    return [one for (one,) in read_numbers({"y": y}, given, draw.sampling).values()]


def measured(task: str, models: list[Any], settings: Settings) -> list[Any]:
    """The first model's estimates, then its lead over the second in the first metric."""
    metrics = task_metrics(METRICS[task], models[0])
    contrasts, _ = paired(dict(zip("ab", models, strict=True)), [("a", "b")], metrics[0], settings)
    (pair,) = judge(contrasts, metrics[0], settings.level, None)
    return [*estimates(models[0], metrics, settings).values(), pair.difference]


def coverage(runs: int, task: str, cell: Any) -> Any:
    """For each design and metric."""
    make, rng = globals()[task], np.random.default_rng(zlib.crc32(repr(cell).encode()))
    population = make(rng, *cell, DESIGNS[0], POPULATION_ROWS // int(np.sum(cell[0])))
    truths = [one.value for one in measured(task, population, Settings(None))]

    def covers(design: str) -> list[bool]:
        found = measured(task, make(rng, *cell, design, 1), Settings())
        return [one.low <= truth <= one.high for one, truth in zip(found, truths, strict=True)]

    return [np.mean([covers(design) for _ in range(runs)], axis=0) for design in DESIGNS]


if __name__ == "__main__":
    runs, lowest = int(sys.argv[1]) if sys.argv[1:] else 2000, {}
    print(f"| Task | Metric | {' | '.join(map(str.capitalize, DESIGNS))} |")
    print(f"|---|---|{'---|' * len(DESIGNS)}")
    with ProcessPoolExecutor() as pool:
        for task, cells in CELLS.items():
            shares = np.array(list(pool.map(partial(coverage, runs, task), cells)))
            names = [
                *(f"`{name}`" for name in METRICS[task]),
                f"Difference in `{METRICS[task][0]}`",
            ]
            for name, found in zip(names, shares.T, strict=True):
                columns = (f"{one.min():.1%} ({np.median(one):.1%})" for one in found)
                print(f"| {task.capitalize()} | {name} | {' | '.join(columns)} |", flush=True)
            for cell, design, metric in np.argwhere(shares < 0.92):
                found = f"{shares[cell, design, metric]:.1%}"
                print(
                    f"Under 92%: {names[metric]}, {cells[cell]}, {DESIGNS[design]}: {found}",
                    file=sys.stderr,
                )
            lowest[task] = shares.min()
    sys.exit(bool(lowest["multiclass"] < 0.92))
