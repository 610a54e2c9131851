"""Coverage of the ROC bands. Usage: python -m benchmarks.band_simulation [RUNS]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

import rocwise as rw

SIZES = [(30, 70), (30, 600), (300, 700)]
AUCS = [0.75, 0.93]


def coverage(runs: int, cell: tuple[tuple[int, int], float]) -> tuple[float, float]:
    """Of the pointwise band at its worst point, and of the simultaneous band as a whole."""
    size, auc = cell
    y, shift, rng = np.repeat([1, 0], size), 2**0.5 * ndtri(auc), np.random.default_rng(size)
    inside: dict[bool, list[np.ndarray]] = {False: [], True: []}
    for run in range(runs):
        roc = rw.roc(y, rng.normal(size=len(y)) + shift * y)
        for simultaneous, found in inside.items():
            band = roc.band(simultaneous=simultaneous, n_resamples=400, random_state=run)
            truth = ndtr(shift + ndtri(band.x))
            found.append((band.low <= truth) & (truth <= band.high))
    return np.mean(inside[False], axis=0).min(), np.all(inside[True], axis=1).mean()


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        job = partial(coverage, int(sys.argv[1]) if sys.argv[1:] else 500)
        pointwise, simultaneous = np.min(list(pool.map(job, product(SIZES, AUCS))), axis=0)
    print(f"Lowest coverage: pointwise {pointwise:.1%}, simultaneous {simultaneous:.1%}.")
