"""The tally against counting by hand, on each of the routes that build it."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import brute_force
import numpy as np
import pytest
from brute_force import binormal, samples
from hypothesis import given
from pytest import approx
from scipy.stats import ks_2samp, rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

import rocwise as rw


@given(samples())
def test_areas_equal_counting_all_pairs(sample):
    y, s, w = sample
    for weights in (None, w / 3):
        roc = rw.roc(y, s, sample_weight=weights)
        auc = approx(brute_force.auc(y, s, weights), abs=1e-14)
        assert rw.auc(y, s, sample_weight=weights) == auc
        assert roc.auc().value == auc
        precision = approx(brute_force.average_precision(y, s, weights), abs=1e-14)
        assert rw.average_precision(y, s, sample_weight=weights) == precision
        assert roc.average_precision().value == precision


@given(samples())
def test_lower_is_positive_equals_negating(sample):
    y, s, _ = sample
    assert rw.auc(y, s, lower_is_positive=True) == rw.auc(y, -s)
    assert rw.average_precision(y, s, lower_is_positive=True) == rw.average_precision(y, -s)
    lower, negated = rw.roc(y, s, lower_is_positive=True), rw.roc(y, -s)
    assert lower.auc().low == negated.auc().low
    np.testing.assert_array_equal(lower.thresholds, -negated.thresholds)
    assert lower.at(s[0]) == negated.at(-s[0])


@given(samples())
def test_every_point_has_the_counts_of_its_own_threshold(sample):
    y, s, w = sample
    curve = rw.roc(y, s, sample_weight=w).curve()
    assert len(curve.thresholds) == len(set(s)) + 1
    assert curve.tp.tolist() == [w[y & (s >= t)].sum() for t in curve.thresholds]
    assert curve.fp.tolist() == [w[~y & (s >= t)].sum() for t in curve.thresholds]


SHAPES = {
    "continuous": lambda s: s,
    "float32": lambda s: s.astype(np.float32),
    "few values": lambda s: s.round(1),
    "too many to hash": lambda s: s.round(4),
    "one value dominates": lambda s: np.maximum(s, 1.0),
    "infinities dominate": lambda s: np.where(np.abs(s) > 0.3, s * np.inf, s),
    "differ in the last bits": lambda s: 1 + np.round(s * 1e4) * 2.0**-52,
    "underflowing": lambda s: np.exp(-np.abs(s) * 400),
    "ties, then none": lambda s: np.r_[s[:200_000].round(), s[200_000:]],
    "sorted": np.sort,
    "constant": np.zeros_like,
}


@pytest.mark.parametrize("rows", [20_000, 300_001])
@pytest.mark.parametrize("shape", SHAPES)
def test_large_inputs_equal_a_plain_sort(shape, rows):
    y, other = binormal(rows)
    s, w = SHAPES[shape](other), np.random.default_rng(1).random(rows)
    distinct, entries = np.unique(s, return_inverse=True)
    for weights in (None, w):
        tally = rw.roc(y, s, sample_weight=weights).tally
        expected = np.bincount(2 * entries + y, weights, 2 * len(distinct)).reshape(-1, 2)
        np.testing.assert_array_equal(tally.scores, distinct[::-1])
        np.testing.assert_allclose(tally.weights, expected[::-1], rtol=1e-11)
    assert rw.auc(y, s) == approx(roc_auc_score(y, entries), abs=1e-12)
    expected = average_precision_score(y, entries, sample_weight=w)
    assert rw.average_precision(y, s, sample_weight=w) == approx(expected, abs=1e-11)

    def placements(scores, side):
        return (rankdata(scores)[side] - rankdata(scores[side])) / (~side).sum()

    parts = [np.var(placements(s, c) - placements(other, c), ddof=1) / c.sum() for c in (y, ~y)]
    difference = rw.compare(y, {"a": s, "b": other}).pairs[0].difference
    assert difference.se**2 == approx(sum(parts), rel=1e-8, abs=1e-30)


def test_statistics_of_a_tally_in_several_spans():
    y, s = binormal(300_000)
    roc = rw.roc(y, s)
    assert len(roc.tally.spans) > 1
    assert roc.ks().value == approx(ks_2samp(s[y], s[~y], method="asymp").statistic)
    assert roc.average_precision().value == approx(average_precision_score(y, s))
    assert roc.auc().se == approx(rw.compare(y, {"a": s, "b": -s}).estimates["a"].se)
    hull = roc.hull()
    assert np.all(np.interp(roc.fpr, hull.fpr[1:], hull.tpr[1:]) >= roc.tpr - 1e-12)
    vertex = hull.vertices[-3]
    assert roc.at(vertex.threshold).metric("recall").value == vertex.tpr


def test_merging_keeps_scores_that_floats_would_tie():
    big = 2**60
    merged = rw.roc([0, 1], [big, big + 2]).merge(rw.roc([0, 1], [0.5, 7]), rw.roc([0], [big + 1]))
    assert merged.tally.scores.tolist() == [big + 2, big + 1, big, 7, 0.5]


def test_merging_refuses_other_directions_and_classes():
    roc = rw.roc([0, 1], [1, 2])
    with pytest.raises(rw.InputError, match="opposite directions"):
        roc.merge(rw.roc([0, 1], [1, 2], lower_is_positive=True))
    with pytest.raises(rw.InputError, match="same two classes"):
        roc.merge(rw.roc([0, 1], [1, 2], pos_label=0))


@pytest.mark.parametrize("shape", ["continuous", "few values", "one value dominates"])
def test_auc_needs_at_most_twelve_bytes_a_row(shape, monkeypatch):
    monkeypatch.setenv("ROCWISE_THREADS", "2")
    y, s = binormal(4_000_000)
    y, s = y.astype(int), SHAPES[shape](s)
    rw.auc(y, s)
    tracemalloc.start()
    rw.auc(y, s)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 12 * len(y)


def test_inputs_are_left_as_they_were():
    y, s = binormal(200_000)
    before = y.copy(), s.copy()
    rw.auc(y, s), rw.roc(y, s, lower_is_positive=True), rw.compare(y, {"a": s, "b": s})
    np.testing.assert_array_equal((y, s), before)
    assert (y.flags.writeable, s.flags.writeable) == (True, True)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_works_under_foreign_threads_and_after_a_fork():
    y, s = binormal(300_000)
    expected = rw.auc(y, s)
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: rw.auc(y, s), range(8))) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(rw.auc, (y, s)).get(60) == expected
