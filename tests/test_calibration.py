"""Calibrators, their measures, cross-fitting, saving and applying."""

import json

import numpy as np
import polars as pl
import pytest
from brute_force import binormal, samples
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx
from scipy.optimize import brentq, root
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rocwise as rw
from rocwise.core.folds import make_folds

METHODS = ["sigmoid", "isotonic", "binning"]
Y, S = binormal(4000, prevalence=0.5)
TRUE = expit(S - 0.5)


@given(samples(st.integers(-8, 8).map(lambda n: n / 4)), st.booleans())
def test_isotonic_equals_scikit_learn(sample, lower):
    y, s, w = sample
    grid = np.linspace(-3, 3, 49)
    expected = IsotonicRegression(increasing=not lower, out_of_bounds="clip").fit(s, y, w)
    fitted = rw.calibrate(y, s, "isotonic", sample_weight=w, lower_is_positive=lower)
    assert fitted.predict(grid) == approx(expected.predict(grid))


@pytest.mark.parametrize(("rows", "shift", "last"), [(6, 9, 0), (20_000, 1, 0), (3000, 1, 1e9)])
def test_the_sigmoid_is_a_logistic_fit_to_smoothed_targets(rows, shift, last):
    y, s = binormal(rows, shift=shift)
    s[-1] += last
    target = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
    residual = target - rw.calibrate(y, s).predict(s)
    assert (residual.sum(), residual @ s / np.ptp(s)) == approx((0, 0), abs=1e-7)


@pytest.mark.parametrize(("scale", "offset"), [(1e-20, 0), (1e300, 0), (1, 1e9), (-40, 600)])
def test_the_sigmoid_is_right_at_any_scale_and_offset(scale, offset):
    moved = scale * S + offset
    assert rw.calibrate(Y, moved).predict(moved) == approx(rw.calibrate(Y, S).predict(S), abs=1e-6)


def test_the_sigmoid_of_a_constant_is_constant():
    assert rw.calibrate([0, 0, 1, 1], [3] * 4).predict([-np.inf, 3]) == approx([0.5, 0.5])


@pytest.mark.parametrize("method", METHODS)
def test_counts_are_repeated_rows_and_the_unit_of_weight_is_nothing(method):
    y, s, w = Y[:200], S[:200], np.arange(200) % 4 + 1
    options = {"method": method, "binning": "count"}
    counted = rw.calibrate(y, s, sample_weight=w, weight_kind="frequency", **options)
    assert counted.predict(S) == approx(
        rw.calibrate(y.repeat(w), s.repeat(w), **options).predict(S)
    )
    small, large = (rw.calibrate(y, s, sample_weight=w * unit, **options) for unit in (1e-3, 10))
    assert small.predict(S) == approx(large.predict(S))


def test_bins_hold_their_upper_edge_and_empty_ones_are_defined():
    fitted = rw.calibrate([0, 0, 1, 1], [0, 0.25, 0.9, 1], "binning", bins=4)
    assert fitted.predict([-1, 0.25, 0.26, 0.75, 2, np.nan]) == approx(
        [0, 0, 1 / 3, 2 / 3, 1, np.nan], nan_ok=True
    )
    by_count = rw.calibrate([0, 1, 1, 1], [1, 2, 3, 100], "binning", bins=2, binning="count")
    assert by_count.predict([2, 2.5]).tolist() == [0.5, 1]


def test_calibration_error_at_the_bin_edges():
    roc = rw.roc([0, 1, 0], [0, 0.92, 1])
    assert (roc.metric("ece").value, roc.metric("mce").value) == approx((23 / 75, 0.46))


def test_slope_intercept_and_the_parts_of_the_brier_score():
    p = expit(2 * logit(TRUE) + 0.5)
    found = {
        n: e.value for n, e in rw.evaluate({"y": Y, "p": p}, "y", "p").models["p"].metrics.items()
    }
    design = np.c_[np.ones(len(p)), logit(p)]
    _, slope = root(lambda beta: (Y - expit(design @ beta)) @ design, [0, 0]).x
    assert found["calibration_slope"] == approx(slope, abs=1e-6)
    assert found["calibration_intercept"] == approx(
        brentq(lambda a: np.sum(Y - expit(a + logit(p))), -5, 5)
    )
    assert found["observed_over_expected"] == approx(Y.sum() / p.sum())
    recalibrated = np.mean((IsotonicRegression().fit_transform(p, Y) - Y) ** 2)
    parts = [found[f"brier_{part}"] for part in ("miscalibration", "discrimination", "uncertainty")]
    assert parts == approx([found["brier"] - recalibrated, Y.var() - recalibrated, Y.var()])


def test_scores_that_are_not_probabilities_get_no_calibration_measures():
    model = rw.evaluate({"y": [0, 1, 1], "p": [-2, 0.5, 3]}, "y", "p").models["p"]
    assert ("ece" in model.metrics, model.reliability) == (False, None)
    with pytest.raises(rw.InputError, match="needs probabilities"):
        model.roc.reliability()


def test_the_reliability_diagram_shows_every_bin():
    roc = rw.roc(Y, TRUE)
    ax = rw.plot(roc, "reliability", Figure().subplots())
    bins = roc.reliability().to_frame()
    assert ax.lines[0].get_xydata() == approx(bins.select("predicted", "observed").to_numpy())
    assert len(ax.patches) == 2 * bins.height
    assert (bins["low"] < bins["high"]).all()


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 12)), max_size=40),
    st.booleans(),
    st.integers(2, 6),
)
def test_folds_keep_groups_whole_and_hold_both_classes(rows, grouped, asked):
    y, ids = np.transpose([*rows, (0, 0), (1, 1), (0, 2), (1, 3)])
    groups = np.unique(ids, return_inverse=True)[1] if grouped else None
    folds, notes = make_folds(y, groups, asked, random_state=0)
    count = folds.max() + 1
    assert (count < asked) == bool(notes)
    assert len(set(zip(folds, y, strict=True))) == 2 * count
    if grouped:
        assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    else:
        assert all(np.ptp(np.bincount(folds[y == side])) <= 1 for side in (0, 1))
    assert np.array_equal(folds, make_folds(y, groups, asked, random_state=0)[0])


def test_a_calibrator_is_never_judged_on_its_own_rows_or_their_copies():
    rng = np.random.default_rng(0)
    y, s, ids = (
        column.repeat(5) for column in (rng.random(200) < 0.5, rng.random(200), np.arange(200))
    )
    options = {"method": "binning", "bins": 2000}
    assert rw.compare_calibrators(y, s, **options).after["binning"].metrics["brier"].value < 0.1
    assert (
        rw.compare_calibrators(y, s, groups=ids, **options).after["binning"].metrics["brier"].value
        > 0.25
    )


@pytest.mark.parametrize(
    ("scores", "method"),
    [
        (TRUE, "none"),
        (0.4 + 0.1 * S.clip(-4, 6), "sigmoid"),
        (S, "sigmoid"),
        (np.exp(4 * S), "isotonic"),
    ],
)
def test_recommendations(scores, method):
    result = rw.compare_calibrators(Y, scores)
    assert result.recommended == result.calibrator.method == method
    assert list(result.after) == METHODS
    assert result.to_frame().height > 0


def test_the_auc_is_shown_before_and_after_and_a_reversal_gets_a_note():
    result = rw.compare_calibrators(Y, -S)
    before = result.before.metrics["auc"].value
    assert before == rw.auc(Y, -S)
    assert result.after["sigmoid"].metrics["auc"].value == approx(1 - before, abs=2e-3)
    assert result.after["isotonic"].metrics["auc"].value == approx(0.5, abs=0.01)
    assert "reversed-ranking" in [note.code for note in result.notes]
    assert not rw.calibrate(Y, -S, lower_is_positive=True).notes


@pytest.mark.parametrize("method", METHODS)
def test_as_a_scikit_learn_step(method):
    words = np.where(Y, "bad", "good")
    pipeline = make_pipeline(FunctionTransformer(), rw.CalibrationStep(method, pos_label="bad"))
    fitted = clone(pipeline).fit(S[:, None], words)
    expected = rw.calibrate(Y, S, method).predict(S)
    assert fitted.predict_proba(S[:, None]) == approx(np.c_[expected, 1 - expected])
    assert np.array_equal(fitted.predict(S[:, None]) == "bad", expected >= 0.5)
    assert fitted.transform(S[:, None])[:, 0] == approx(expected)
    assert cross_val_score(pipeline, S[:, None], words, scoring="roc_auc").min() > 0.7


@pytest.mark.parametrize("method", [*METHODS, "none"])
def test_a_saved_calibrator_predicts_the_same(method, tmp_path):
    fitted = rw.calibrate(Y, TRUE, method)
    fitted.save(tmp_path / "c.json")
    assert rw.load(tmp_path / "c.json") == fitted
    assert np.array_equal(rw.load(tmp_path / "c.json").predict(TRUE), fitted.predict(TRUE))


# Files as format 1 wrote them. Every later release must open these, with these results.
FORMAT_1 = {
    "sigmoid": ({"centre": 0.5, "intercept": 0.0, "slope": 4.0}, expit([-1, 1])),
    "isotonic": ({"scores": [0.0, 0.5], "probabilities": [0.2, 0.6]}, [0.4, 0.6]),
    "binning": ({"edges": [0.25], "probabilities": [0.1, 0.9]}, [0.1, 0.9]),
    "none": ({"flip": 1}, [0.75, 0.25]),
}


def saved(path, method="isotonic", **changes):
    content = {
        "kind": "calibrator",
        "format": 1,
        "method": method,
        "positive": "Poor",
        "score": "s",
    }
    path.write_text(json.dumps(content | {"parameters": FORMAT_1[method][0]} | changes))
    return path


@pytest.mark.parametrize("method", FORMAT_1)
def test_format_1_opens(method, tmp_path):
    assert rw.load(saved(tmp_path / "c.json", method)).predict([0.25, 0.75]) == approx(
        FORMAT_1[method][1]
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format version 2.*Upgrade"),
        ({"format": "1"}, "damaged"),
        ({"kind": "pie"}, "not a saved calibrator"),
        ({"parameters": None}, "damaged"),
        ({"parameters": {"scores": [1, 0], "probabilities": [0, 1]}}, "damaged"),
        ({"parameters": {"scores": [0, 1], "probabilities": [0, 2]}}, "damaged"),
        ({"parameters": {"scores": [0, 1], "probabilities": [0]}}, "damaged"),
        ({"parameters": {"scores": ["0", "1"], "probabilities": [0, float("nan")]}}, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(changes, message, tmp_path):
    with pytest.raises(rw.InputError, match=message):
        rw.load(saved(tmp_path / "c.json", **changes))
    (tmp_path / "c.json").write_text('{"kind": "calib')
    with pytest.raises(rw.InputError, match="not whole JSON"):
        rw.load(tmp_path / "c.json")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            ',id,s,x,x\n0,007,0.50,NA,"a,b"\n1,1e3,NA, 1.10,\n',
            ',id,s,x,x,s_calibrated\n0,007,0.50,NA,"a,b",0.6\n1,1e3,NA, 1.10,,\n',
        ),
        ("s;ort\n0,0;Köln\n50%;1,10\n", "s;ort;s_calibrated\n0,0;Köln;0,2\n50%;1,10;0,6\n"),
    ],
)
def test_apply_keeps_every_other_column_as_it_was(content, expected, cli, tmp_path):
    (tmp_path / "new.csv").write_text(content, encoding="utf-8")
    files = saved(tmp_path / "c.json"), tmp_path / "new.csv"
    assert cli("apply", *files, "--json -o", tmp_path / "out.csv").json["rows"] == 2
    assert (tmp_path / "out.csv").read_text(encoding="utf-8") == expected
    for name, message in (
        ("new.csv", "is an input"),
        ("c.json", "is an input"),
        ("o.txt", "'.csv'"),
    ):
        assert message in cli("apply", *files, "-o", tmp_path / name).err
    assert (
        "--name" in cli("apply", files[0], tmp_path / "out.csv", "-o", tmp_path / "again.csv").err
    )


def test_apply_keeps_types_and_digits(tmp_path):
    table = pl.DataFrame(
        {"s": np.float32([0, 1]), "tiny": [1.23456789012345e-12, 2.0], "tags": [[1], []]}
    )
    table.write_parquet(tmp_path / "new.parquet")
    rw.apply(
        saved(tmp_path / "c.json"), tmp_path / "new.parquet", tmp_path / "out.parquet", name="p"
    )
    assert pl.read_parquet(tmp_path / "out.parquet").equals(
        table.with_columns(p=pl.Series([0.2, 0.6]))
    )
    table.drop("tags").write_excel(tmp_path / "new.xlsx")
    rw.apply(tmp_path / "c.json", tmp_path / "new.xlsx", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["tiny"].equals(table["tiny"])


def test_the_command_fits_judges_and_saves(cli, tmp_path):
    pl.DataFrame({"y": Y, "s": S}).write_csv(file := tmp_path / "t.csv")
    found = cli(
        "calibrate",
        file,
        "--label y --score S --method isotonic --json --save",
        tmp_path / "c.json",
    ).json
    assert found["after"] == rw.compare_calibrators(Y, S, "isotonic").to_dict()["after"]
    loaded = rw.load(tmp_path / "c.json")
    assert (loaded.score, loaded.parameters) == ("s", rw.calibrate(Y, S, "isotonic").parameters)
    assert cli("calibrate", file, "--label y --score s").out.startswith("Use sigmoid")
    assert "is an input" in cli("calibrate", file, "--label y --score s --save", file).err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rw.calibrate([1, 1], [1, 2]), "both classes"),
        (lambda: rw.calibrate([0, 1], [1, np.inf]), "infinite"),
        (lambda: rw.calibrate([0, 1], [2**60, 2**60 + 1]), "Subtract an offset"),
        (lambda: rw.CalibrationStep().fit([1, 2, 3], ["No", "NO", "Yes"]), "one way"),
        (lambda: rw.calibrate([0, 1], [1, 2], "platt"), "'sigmoid'"),
        (lambda: rw.calibrate([0, 1], [1, 2], "binning", bins=0), "number of bins"),
        (lambda: rw.compare_calibrators([0, 0, 1], [1, 2, 3]), "two or more rows"),
    ],
)
def test_what_cannot_be_calibrated(call, message):
    with pytest.raises(rw.InputError, match=message):
        call()


def test_certain_rows_are_left_out_of_the_slope_and_intercept():
    y, p = np.r_[Y, 1, 0, 0], np.r_[TRUE, 0, 1, 0]
    for name in ("calibration_slope", "calibration_intercept"):
        assert rw.roc(y, p).metric(name).value == approx(rw.roc(Y, TRUE).metric(name).value)
        assert "undefined" in rw.roc([0, 1, 1, 0], [0, 0, 1, 1]).metric(name).note


def test_the_auc_after_has_its_own_interval():
    result = rw.compare_calibrators([0] * 10 + [1] * 10, np.linspace(0.9, 0.1, 20))
    assert result.after["sigmoid"].metrics["auc"].low < 0.9
    assert [note.code for note in result.notes].count("reversed-ranking") == 1
    assert rw.calibrate(Y, -S, "binning").notes[0].code == "reversed-ranking"


def test_no_interval_is_given_where_none_is_asked_for():
    y, overconfident = [0, 0, 0, 1, 1, 1, 1, 0] * 50, ([0.01] * 4 + [0.99] * 4) * 50
    result = rw.compare_calibrators(y, overconfident, interval=None)
    for candidate in (result.before, *result.after.values()):
        assert 0.5 < candidate.metrics["auc"].value < 1
        assert all(np.isnan(found.low) for found in candidate.metrics.values())
