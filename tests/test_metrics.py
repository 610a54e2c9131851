"""One suite of invariants over every metric, and each metric against scikit-learn."""

import math

import numpy as np
import pytest
from brute_force import binormal, samples
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics as sk

import rocwise as rw
from rocwise.metrics.registry import FAMILIES, METRICS, find_metric

EVERY_METRIC = [*METRICS, *(find_metric(n, **family.example) for n, family in FAMILIES.items())]
PROBABILITIES = st.sampled_from([0, 0.1, 0.25, 0.5, 0.7, 1.0]) | st.floats(0, 1)


def values(roc):
    return {metric.name: roc.metric(metric.name, interval=None).value for metric in EVERY_METRIC}


def same(expected):
    return approx(expected, rel=1e-10, abs=1e-12, nan_ok=True)


@given(samples(PROBABILITIES), st.randoms())
def test_row_order_changes_nothing(sample, random):
    y, s, w = sample
    order = random.sample(range(len(y)), len(y))
    shuffled = rw.roc(y[order], s[order], sample_weight=w[order])
    assert values(shuffled) == same(values(rw.roc(y, s, sample_weight=w)))


@given(samples(PROBABILITIES))
def test_whole_weights_are_repeated_rows(sample):
    y, s, w = sample
    w[2:] -= 1  # Some are zero.
    repeated = rw.roc(y.repeat(w), s.repeat(w))
    assert values(rw.roc(y, s, sample_weight=w)) == same(values(repeated))


@given(samples(PROBABILITIES), st.sampled_from([2.0**-900, 2.0**-40, 8, 2.0**900]))
@settings(max_examples=25)
def test_the_unit_of_weight_changes_nothing(sample, unit):
    y, s, w = sample
    expected = values(rw.roc(y, s, sample_weight=w))
    assert values(rw.roc(y, s, sample_weight=w * unit)) == same(expected)


@given(samples(PROBABILITIES), st.data())
def test_merged_parts_equal_the_whole(sample, data):
    y, s, _ = sample
    cuts = sorted(data.draw(st.sets(st.integers(1, len(y) - 1), max_size=3)))
    first, *others = map(rw.roc, np.split(y, cuts), np.split(s, cuts))
    assert values(first.merge(*others)) == same(values(rw.roc(y, s)))


@given(samples(PROBABILITIES))
def test_values_keep_to_their_bounds_or_say_why_they_are_undefined(sample):
    y, s, w = sample
    roc = rw.roc(y, s, sample_weight=w)
    for metric in EVERY_METRIC:
        estimate = roc.metric(metric.name)
        if math.isnan(estimate.value):
            assert "undefined" in estimate.note
        else:
            assert metric.bounds[0] <= estimate.value <= metric.bounds[1], metric.name
            assert estimate.low <= estimate.value <= estimate.high, metric.name
            assert estimate.low < estimate.high, metric.name


@pytest.mark.parametrize("decimals", [2, 17])
def test_thread_count_changes_no_bit(decimals, monkeypatch):
    y, s = binormal(400_000)
    p, w = expit(s).round(decimals), np.random.default_rng(0).random(len(y))
    results = []
    for threads in "125":
        monkeypatch.setenv("ROCWISE_THREADS", threads)
        paired = rw.compare(y, {"a": p, "b": p[::-1]}).to_dict()
        results.append((values(rw.roc(y, p, sample_weight=w)), rw.auc(y, p, None, w), paired))
    assert results[0] == results[1] == results[2]


def test_direction_is_declared_rightly():
    y, s = binormal(2000)
    good, poor = values(rw.roc(y, expit(s + 2 * y - 1.5))), values(rw.roc(y, expit(s - y)))
    for metric in EVERY_METRIC:
        if metric.higher_is_better is not None:
            assert (good[metric.name] > poor[metric.name]) == metric.higher_is_better, metric.name


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("positive", [0, 1])
def test_metrics_of_a_cut_equal_scikit_learn(positive, weighted):
    y, s = binormal(500)
    w = np.random.default_rng(2).random(500) if weighted else None
    truth, called = y == positive, (s > 0.3) == positive

    def by(function, **options):
        return function(truth, called, sample_weight=w, **options)

    plus, minus = by(sk.class_likelihood_ratios)
    expected = {
        "accuracy": by(sk.accuracy_score),
        "error_rate": by(sk.zero_one_loss),
        "recall": by(sk.recall_score),
        "fnr": 1 - by(sk.recall_score),
        "specificity": by(sk.recall_score, pos_label=False),
        "fpr": 1 - by(sk.recall_score, pos_label=False),
        "precision": by(sk.precision_score),
        "npv": by(sk.precision_score, pos_label=False),
        "f1": by(sk.f1_score),
        "f2": by(sk.fbeta_score, beta=2),
        "fbeta(0.5)": by(sk.fbeta_score, beta=0.5),
        "balanced_accuracy": by(sk.balanced_accuracy_score),
        "one_point_auc": by(sk.roc_auc_score),
        "youden_j": by(sk.balanced_accuracy_score, adjusted=True),
        "mcc": by(sk.matthews_corrcoef),
        "kappa": by(sk.cohen_kappa_score),
        "positive_likelihood_ratio": plus,
        "negative_likelihood_ratio": minus,
        "odds_ratio": plus / minus,
        "flagged": np.average(called, weights=w),
        "lift": by(sk.precision_score) / np.average(truth, weights=w),
        "majority_accuracy": np.average(~y, weights=w),
    }
    confusion = rw.confusion(y, s > 0.3, sample_weight=w)
    assert {n: confusion.metric(n, pos_label=positive).value for n in expected} == same(expected)


def test_losses_equal_scikit_learn_in_either_direction():
    y, s = binormal(500)
    p, w = np.r_[0, 1, 0, 1, expit(s[4:])], np.arange(500.0) + 1
    for roc in (rw.roc(y, p, None, w), rw.roc(y, 1 - p, None, w, lower_is_positive=True)):
        assert roc.metric("brier").value == approx(sk.brier_score_loss(y, p, sample_weight=w))
        assert roc.metric("log_loss").value == approx(sk.log_loss(y, p, sample_weight=w))


def test_precision_and_recall_of_known_counts():
    confusion = rw.Confusion(tn=53892, fp=687, fn=1891, tp=3530)
    assert confusion.metric("precision").value == approx(0.837088, abs=5e-7)
    assert confusion.metric("sensitivity").value == approx(0.651171, abs=5e-7)


@pytest.mark.parametrize("level", [0.9, 0.95])
@pytest.mark.parametrize("hits", [0, 3, 20])
def test_proportions_have_wilsons_interval(hits, level):
    recall = rw.Confusion(tp=hits, fn=20 - hits, fp=1, tn=1).metric("recall", level=level)
    assert (recall.low, recall.high) == approx(binomtest(hits, 20).proportion_ci(level, "wilson"))
    assert (recall.level, recall.method) == (level, "wilson")


def test_what_has_no_interval_has_null_bounds():
    sums = rw.Confusion(tp=0.5, fp=1, fn=1, tn=2, weighted=True)
    for estimate in (rw.roc(*binormal(100)).auc(interval=None), sums.metric("recall")):
        exported = estimate.to_dict()
        assert exported.pop("value") > 0
        assert set(exported.values()) == {None}


def test_a_division_by_zero_is_undefined_never_zero():
    precision = rw.confusion([0, 1], [0, 0]).metric("precision")
    assert precision.to_dict()["value"] is None
    assert "no row is called positive" in precision.note


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("recal", "Did you mean 'recall'"),
        ("partial_auc", r"as in partial_auc\(0,0.1\)"),
        ("partial_auc(0.5,0.1)", "rising range"),
        ("partial_auc(a,b)", "needs low and high"),
        ("f0", "beta above zero"),
        ("auc(1)", "takes no parameters"),
        ("recall", "needs a cut"),
    ],
)
def test_a_metric_that_cannot_be_had_says_why(name, message):
    with pytest.raises(rw.InputError, match=message):
        rw.roc([0, 1], [3, 4]).metric(name)


def test_predicted_classes_have_no_plain_auc():
    with pytest.raises(rw.InputError, match="one_point_auc"):
        rw.confusion([0, 1], [0, 1]).metric("auc")


@pytest.mark.parametrize("tp", [-1, math.nan, 0.5, "3"])
def test_impossible_counts_are_refused(tp):
    with pytest.raises(rw.InputError):
        rw.Confusion(tp=tp, fp=1, fn=1, tn=1)
