"""The definitions, computed the slow and obvious way, and samples to try them on."""

import numpy as np
from hypothesis import strategies as st

AWKWARD_SCORES = [
    *(0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, 5e-324, -5e-324, 1e-200, 1e200, 0.3, 0.1 + 0.2),
    *(np.nextafter(1, 2), np.nextafter(1, 0), np.finfo(float).max, 2.0**-510, 2.0**-511, 2.0**511),
]
SCORE_POOLS = [
    st.floats(allow_nan=False),
    st.floats(0, 1),
    st.integers(-3, 3).map(float),
    st.sampled_from(AWKWARD_SCORES),
]


@st.composite
def samples(draw, scores=None, models=1, least=1):
    """Labels with `least` or more rows a class, each model's scores, and whole-number weights."""
    labels = draw(st.lists(st.booleans(), max_size=25))
    y = np.array(draw(st.permutations([*labels, *[False, True] * least])))
    pool = draw(st.sampled_from(SCORE_POOLS)) if scores is None else scores

    def column(values):
        return np.array(draw(st.lists(values, min_size=len(y), max_size=len(y))))

    return y, *(column(pool) for _ in range(models)), column(st.integers(1, 4))


def wins(y, s):
    """A row for each positive and a column for each negative."""
    positive, negative = s[y][:, None], s[~y][None, :]
    return (positive > negative) + 0.5 * (positive == negative)


def auc(y, s, w=None):
    w = np.ones(len(y)) if w is None else w
    return np.average(wins(y, s), weights=np.outer(w[y], w[~y]))


def average_precision(y, s, w=None):
    w = np.ones(len(y)) if w is None else w
    return np.average([w[y & (s >= t)].sum() / w[s >= t].sum() for t in s[y]], weights=w[y])


def delong_covariance(y, *scores):
    tables = [wins(y, s) for s in scores]
    of_positives = np.cov([table.mean(axis=1) for table in tables])
    of_negatives = np.cov([table.mean(axis=0) for table in tables])
    return of_positives / y.sum() + of_negatives / (~y).sum()


def binormal(rows, seed=0, shift=1.0, prevalence=0.4):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < prevalence
    return y, rng.normal(size=rows) + shift * y
