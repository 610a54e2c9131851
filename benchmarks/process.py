"""The whole command, against a script that prints scikit-learn's bare AUC for the same file."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.ranking import predictions
from benchmarks.timing import Call, Race, best_times, duration

SCRIPT = """
import sys, pandas, sklearn.metrics
table = pandas.read_parquet(sys.argv[1], columns=["y", "a"])
print(sklearn.metrics.roc_auc_score(table.y, table.a))
"""

_folder = cache(tempfile.TemporaryDirectory)


def python(*arguments: object, **settings: str) -> str:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | settings
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=environment, check=True, capture_output=True, text=True
    ).stdout


def saved(rows: int, suffix: str) -> Path:
    path = Path(_folder().name) / f"{rows}.{suffix}"
    table = pl.DataFrame(dict(zip("yab", predictions(rows), strict=True)))
    table = table.with_columns(g=np.random.default_rng(1).integers(0, 1000, rows))
    getattr(table, f"write_{suffix}")(path)
    return path


def command_auc(path: Path, *options: str) -> float:
    printed = python(
        "-m", "rocwise", "evaluate", path, "--label=y", "--score=a", "--json", *options
    )
    return json.loads(printed)["models"]["a"]["metrics"]["auc"]["value"]


def evaluation(rows: int) -> Mapping[str, Call]:
    path = saved(rows, "parquet")
    script = partial(python, "-c", SCRIPT, path)
    return {
        "rocwise": partial(command_auc, path),
        "pandas and scikit-learn": lambda: float(script()),
    }


def subgroups() -> Mapping[str, Call]:
    plain = partial(command_auc, saved(10**6, "parquet"), "--score-kind=score")
    return {"rocwise": partial(plain, "--by=g"), "no groups": plain}


def cost_of_the_page(rows: int) -> str:
    path = saved(rows, "parquet")
    plain = partial(command_auc, path, "--score=b")
    times = best_times({"plain": plain, "page": partial(plain, f"-o{path}.html")}, seconds_each=3)
    size = Path(f"{path}.html").stat().st_size / 1000
    return f"{duration(times['page'] - times['plain'])} ({size:.0f} kB) at {rows:,} rows"


def remarks() -> str:
    path = saved(1000, "csv")
    command = ["-m", "rocwise", "evaluate", path, "--label=y", "--score=a", "--score=b"]
    command += ["-o", path.with_suffix(".html")]
    start = time.perf_counter()
    python(*command, NUMBA_CACHE_DIR=str(path.with_suffix(".cache")))
    first = time.perf_counter() - start
    python(*command)
    warm = best_times(
        {"job": partial(python, *command), "help": partial(python, *command[:2], "--help")}
    )
    return (
        f"Two models from CSV to a report: {duration(first)} on the first run, which compiles "
        f"(target 15 s), then {duration(warm['job'])}. `--help` takes {duration(warm['help'])}. "
        f"The page adds {cost_of_the_page(1000)} and {cost_of_the_page(10**7)} (target 2 s)."
    )


RACES = [
    Race("`rocwise evaluate --json`, 1,000 rows", 1, partial(evaluation, 1000)),
    Race("`rocwise evaluate --json`, 10M rows", 2, partial(evaluation, 10**7)),
    Race("The same with `--by` 1,000 groups, 1M rows", 1 / 3, subgroups),
]
