"""Print docs/speed.md's figures. Usage: python -m benchmarks.speed [MODULE ...]"""

import sys
from importlib import import_module

from benchmarks.timing import run

if __name__ == "__main__":
    for part in sys.argv[1:] or [
        "ranking",
        "uncertainty",
        "multiclass",
        "thresholds",
        "trees",
        "experiments",
        "reading",
        "process",
    ]:
        module = import_module(f"benchmarks.{part}")
        run(module.RACES)
        print(f"\n{module.remarks()}\n", flush=True)
