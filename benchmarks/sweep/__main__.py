"""Usage: python -m benchmarks.sweep [TEXT ...], for the features whose names hold any such text.

Each measurement goes to standard error as it is made, and the table to standard output.
"""

import sys
import tempfile
import time
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.sweep.features import FEATURES, Feature
from benchmarks.sweep.inputs import KINDS, Input
from benchmarks.timing import best_times, duration

SIZES = (1000, 10**5, 10**7)
TIMED_ONCE_PAST = 4  # Seconds. A first call also pays for memory that the process has never held.


class Timing(NamedTuple):
    ratio: float
    seconds: float
    kind: str
    peer: str


def timed(feature: Feature, kind: str, data: Input) -> Timing:
    calls = {name: partial(call, data) for name, call in feature.entrants.items()}
    answers, times = [], {}
    for name, call in calls.items():
        start = time.perf_counter()
        answers.append(call())
        times[name] = time.perf_counter() - start
    np.testing.assert_allclose(answers, [answers[0]] * len(answers), 0, feature.tolerance)
    quick = {name: call for name, call in calls.items() if times[name] < TIMED_ONCE_PAST}
    times |= {name: min(best, times[name]) for name, best in best_times(quick, 0.25).items()}
    own, peer = times.pop("rocwise"), min(times, key=times.__getitem__)
    return Timing(times[peer] / own, own, kind, peer)


def row(name: str, by_size: dict[int, list[Timing]]) -> str:
    def cell(timings: list[Timing]) -> str:
        worst, typical = min(timings), np.median([one.ratio for one in timings])
        return f"{typical:.3g}x; {worst.ratio:.3g}x ({worst.kind})"

    growth = [b.seconds / a.seconds for a, b in zip(*map(by_size.get, SIZES[1:]), strict=False)]
    cells = [cell(by_size[size]) if by_size[size] else "-" for size in SIZES]
    return f"| {name} | {' | '.join(cells)} | {f'{max(growth):.0f}x' if growth else '-'} |"


def main(wanted: list[str], folder: Path) -> None:
    features = [one for one in FEATURES if not wanted or any(text in one.name for text in wanted)]
    found = {one.name: defaultdict[int, list[Timing]](list) for one in features}
    for rows in SIZES:
        for kind in KINDS:
            data = Input(kind, rows, folder)
            for feature in (one for one in features if kind in one.kinds and rows <= one.most_rows):
                found[feature.name][rows].append(one := timed(feature, kind, data))
                said = f"{duration(one.seconds)}, {one.ratio:.3g}x {one.peer}"
                print(f"{feature.name}, {rows:,}, {kind}: {said}", file=sys.stderr, flush=True)
    print("| Feature | 1,000 rows | 100,000 | 10M | Growth |\n|---|---|---|---|---|")
    for name, by_size in found.items():
        print(row(name, {size: by_size[size] for size in SIZES}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:], Path(scratch))
