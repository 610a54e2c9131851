"""How often a model that is exactly on a limit passes. Usage: python -m benchmarks.gate_simulation

Exits with 1 if that is over 6% in any cell.
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit, softmax

import rocwise as rw
from benchmarks.promise_simulation import DESIGNS, SHIFT, draw

UNITS = [150, 1000]
RULES = {
    "binary": [
        *("auc>=", "average_precision>=", "recall>=", "specificity>=", "precision>=", "f1>="),
        *("mcc>=", "brier<=", "cost<=", "net_benefit(0.2)>=", "h_measure>=", "new - old: auc>="),
    ],
    "multiclass": ["ecoc_auc>=", "f1_macro>="],
    "regression": ["mae/mean<=", "within(0.8,1.2)>="],
}


def gate(task: str, rng: np.random.Generator, units: int, design: str) -> Any:
    """`rw.check` for a sample, waiting for its rules."""
    y, scores, sampling = draw(rng, units, design)
    noise, other = scores - SHIFT * y, rng.normal(size=len(y))
    options = {name: name for name in sampling}
    if task == "binary":
        table = {"y": y, "new": expit(SHIFT * scores - 3.3), "old": expit(scores + 0.5 * other)}
        options |= {"scores": ["new", "old"], "threshold": 0.2, "cost": "fn=5,fp=1"}
    elif task == "multiclass":
        classes = np.where(y, 0, 1 + (sampling.get("groups", np.arange(len(y))) % 2))
        logits = np.column_stack([noise, other, -noise]) + 2 * np.eye(3)[classes]
        table, options["class_scores"] = {"y": classes, "p": softmax(logits, axis=1)}, "p"
    else:
        truth = 5 + 3 * y + other.clip(-3, 3)
        table = {"y": truth, "fit": truth + noise}
        options |= {"predicted": "fit", "task": task}
    return partial(rw.check, table | sampling, "y", **options, interval=None)


def written(rule: str, limit: float) -> str:
    return f"{'new: ' * (rule in RULES['binary'] and ':' not in rule)}{rule}{limit:.8f}"


@cache
def limits(task: str, is_tied: bool) -> list[str]:
    check = gate(task, np.random.default_rng(0), 4_000_000, "tied" if is_tied else "independent")
    found = check(require=[written(rule, 0.1) for rule in RULES[task]], confidence=None).rules
    return [written(rule, one.value) for rule, one in zip(RULES[task], found, strict=True)]


def passing(runs: int, cell: tuple[str, str, int]) -> Any:
    task, design, units = cell
    rng, rules = (
        np.random.default_rng(zlib.crc32(repr(cell).encode())),
        limits(task, design == "tied"),
    )
    found = (gate(task, rng, units, design)(require=rules).rules for _ in range(runs))
    return np.mean([[one.status == "pass" for one in rulings] for rulings in found], axis=0)


if __name__ == "__main__":
    runs, highest = int(sys.argv[1]) if sys.argv[1:] else 3000, 0.0
    print(f"| Rule | {' | '.join(map(str.capitalize, DESIGNS))} |\n|---|{'---|' * len(DESIGNS)}")
    with ProcessPoolExecutor() as pool:
        for task, rules in RULES.items():
            shares = np.array(
                list(pool.map(partial(passing, runs), product([task], DESIGNS, UNITS)))
            )
            worst = shares.reshape(len(DESIGNS), len(UNITS), -1).max(axis=1).T
            for rule, row in zip(rules, worst, strict=True):
                print(f"| `{rule}` | {' | '.join(f'{share:.1%}' for share in row)} |", flush=True)
            highest = max(highest, worst.max())
    sys.exit(bool(highest > 0.06))
