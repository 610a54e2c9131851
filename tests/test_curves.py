"""Curves, the threshold table, partial areas and the hull."""

import numpy as np
import pytest
from brute_force import binormal, samples
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial import ConvexHull
from sklearn.metrics import det_curve, precision_recall_curve, roc_auc_score

import rocwise as rw

GRADES = st.integers(0, 6)


def test_curves_equal_scikit_learn():
    y, s = binormal(300)
    s = s.round(1)
    roc = rw.roc(y, s)
    precision, recall, thresholds = precision_recall_curve(y, s)
    pr = roc.curve("pr").to_frame().reverse()
    assert pr.select("threshold", "recall", "precision").to_numpy() == approx(
        np.c_[thresholds, recall[:-1], precision[:-1]]
    )
    det = {t: (x, y) for t, x, y, *_ in roc.curve("det").to_frame().rows()}
    for fpr, fnr, threshold in zip(*det_curve(y, s), strict=True):
        assert det[threshold] == approx((fpr, fnr))


def test_gain_and_lift():
    roc = rw.roc([1, 0, 1, 0, 0], [5, 4, 3, 3, 1])
    gain, lift = roc.curve("gain"), roc.curve("lift")
    assert (gain.x.tolist(), gain.y.tolist()) == ([0, 0.2, 0.4, 0.8, 1], [0, 0.5, 0.5, 1, 1])
    assert (lift.x.tolist(), lift.y.tolist()) == ([0.2, 0.4, 0.8, 1], [2.5, 1.25, 1.25, 1])


@pytest.mark.parametrize("kind", ["roc", "pr"])
@pytest.mark.parametrize("max_points", [10, 11, 200])
def test_thinning_keeps_true_points_and_both_ends(kind, max_points):
    y, s = binormal(5000)
    thin = rw.roc(y, s).curve(kind, max_points=max_points)
    assert len(thin.x) <= max_points
    assert thin.tp.tolist() == [np.sum(y & (s >= t)) for t in thin.thresholds]
    assert thin.fp.tolist() == [np.sum(~y & (s >= t)) for t in thin.thresholds]
    assert thin.thresholds[-1] == s.min()
    assert thin.thresholds[0] == np.inf or kind == "pr"


@given(samples(GRADES))
def test_the_table_holds_each_cuts_own_metrics(sample):
    y, s, w = sample
    table = rw.roc(y, s, sample_weight=w).table()
    for row in table.rows(named=True):
        confusion = rw.confusion(y, s >= row.pop("threshold"), sample_weight=w)
        expected = confusion.counts._asdict()
        expected |= {name: confusion.metric(name).value for name in table.columns[5:]}
        assert row == approx(expected, nan_ok=True)


@given(samples(GRADES), st.floats(0.01, 0.99))
def test_partial_areas_add_up_and_equal_scikit_learn(sample, cut):
    y, s, w = sample
    roc = rw.roc(y, s, sample_weight=w)
    for axis in ("fpr", "tpr"):
        parts = [roc.partial_auc(**{axis: limits}).value for limits in ((0, cut), (cut, 1))]
        assert sum(parts) == approx(roc.auc().value, abs=1e-12)
    expected = roc_auc_score(y, s, sample_weight=w, max_fpr=cut)
    assert roc.partial_auc_mcclish(fpr=(0, cut)).value == approx(expected)


def test_a_partial_area_takes_exactly_one_range():
    for ranges in ({}, {"fpr": (0, 1), "tpr": (0, 1)}, {"fpr": 0.1}):
        with pytest.raises(rw.InputError, match="one range"):
            rw.roc([0, 1], [1, 2]).partial_auc(**ranges)


@given(samples(GRADES, models=3))
def test_the_hull_equals_qhulls(sample):
    y, a, b, c, _ = sample
    models = {"a": rw.roc(y, a), "b": rw.roc(y, b), "c": rw.confusion(y, c > 3)}
    points = {name: {(0, 0), (1, 1)} for name in models}
    for name in "ab":
        points[name] |= set(zip(models[name].fpr, models[name].tpr, strict=True))
    points["c"].add((models["c"].metric("fpr").value, models["c"].metric("tpr").value))
    expected = ConvexHull([(1, 0), *set.union(*points.values())])
    corners = {tuple(point) for point in expected.points[expected.vertices]} - {(1, 0)}

    hull = rw.roc_hull(models)
    assert list(zip(hull.fpr, hull.tpr, strict=True)) == sorted(corners)
    assert hull.area == approx(expected.volume)
    inner = corners - {(0, 0), (1, 1)}
    assert hull.dominated == tuple(name for name in models if not points[name] & inner)
    for vertex in hull.vertices[1:-1]:
        assert (vertex.fpr, vertex.tpr) in points[vertex.model]


def test_the_hull_names_owners_and_mixes():
    hull = rw.roc_hull(
        {
            "strict": rw.Confusion(tp=5, fn=5, fp=1, tn=9),
            "lenient": rw.Confusion(tp=18, fn=2, fp=10, tn=10),
            "poor": rw.Confusion(tp=6, fn=4, fp=4, tn=6),
        }
    )
    assert [(stretch.models, stretch.fpr) for stretch in hull.stretches] == [
        (("strict",), (0, 0.1)),
        (("strict", "lenient"), (0.1, 0.5)),
        (("lenient",), (0.5, 1)),
    ]
    assert hull.dominated == ("poor",)
