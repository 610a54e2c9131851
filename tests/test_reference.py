"""Answers from pROC, ROCR, scikit-learn and statsmodels."""

import re
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import rocwise as rw

MARKERS = ["s100b", "ndka", "wfns"]
PROBABILITIES = ["p_logistic", "p_bayes", "p_knn"]
close = partial(pytest.approx, abs=1e-9, rel=0)


@pytest.fixture(scope="module")
def asah(reference):
    probabilities = pl.read_csv(reference / "binary/asah_probs.csv").drop("label")
    return pl.read_csv(reference / "binary/asah.csv").hstack(probabilities)


@pytest.fixture(scope="module")
def r(answers):
    return answers("binary/asah.r.json")


@pytest.fixture(scope="module")
def python(answers):
    return answers("binary/asah.py.json")


@pytest.mark.parametrize("marker", MARKERS)
def test_proc_curve_and_delong(asah, r, marker):
    roc = rw.roc(asah["outcome"], asah[marker], "Poor")
    assert roc.tpr[::-1] == close(r[f"{marker}/curve"]["sensitivity"])
    assert 1 - roc.fpr[::-1] == close(r[f"{marker}/curve"]["specificity"])
    assert roc.auc().se ** 2 == close(r[f"{marker}/delong_var"])
    for level in (90, 95):
        auc = roc.auc(interval="delong", level=level / 100)
        found = {"low": auc.low, "auc": auc.value, "high": auc.high}
        assert found == close(r[f"{marker}/delong_ci{level}"])


@pytest.mark.parametrize("marker", MARKERS)
def test_rocr_hull(asah, r, marker):
    hull = rw.roc(asah["label"], asah[marker]).hull()
    assert hull.fpr == close(r[f"{marker}/convex_hull"]["fpr"])
    assert hull.tpr == close(r[f"{marker}/convex_hull"]["tpr"])


def test_proc_partial_areas(asah, r):
    keys = [key for key in r if "/pauc/" in key]
    assert len(keys) == 36
    for key in keys:
        marker, _, focus, limits, form = key.split("/")
        low, high = map(float, limits.split("-"))
        axis = {"tpr": (low, high)} if focus == "sensitivity" else {"fpr": (1 - high, 1 - low)}
        roc = rw.roc(asah["label"], asah[marker])
        area = (roc.partial_auc if form == "raw" else roc.partial_auc_mcclish)(**axis).value
        # Under the diagonal pROC gives up, where scikit-learn and rocwise go below a half.
        assert area < 0.5 if r[key] == "NA" else area == close(r[key]), key


@pytest.mark.parametrize(("first", "second"), list(combinations(MARKERS, 2)))
def test_proc_tests(asah, r, first, second):
    y, expected = asah["label"], r[f"{first}_vs_{second}/delong_paired"]
    models = {name: asah[name] for name in (first, second)}
    for interval in ("score", "delong"):
        pair = rw.compare(y, models, interval=interval).pairs[0]
        assert (pair.statistic, pair.p_value) == close((expected["statistic"], expected["p"]))
    assert [pair.difference.low, pair.difference.high] == close(expected["conf_int"])

    pair = rw.compare_samples({name: rw.roc(y, s) for name, s in models.items()}).pairs[0]
    expected = r[f"{first}_vs_{second}/delong_unpaired"]
    assert (pair.statistic, pair.p_value) == close((expected["statistic"], expected["p"]))


@pytest.mark.parametrize("marker", MARKERS)
def test_proc_separate_samples_from_the_command_line(asah, r, marker, cli, tmp_path):
    files = [tmp_path / "Female.csv", tmp_path / "Male.csv"]
    for file in files:
        asah.filter(group=file.stem).write_csv(file)
    (pair,) = cli("compare-samples", *files, f"--label label --score {marker} --json").json["pairs"]
    expected = r[f"{marker}/unpaired_groups"]
    assert (pair["statistic"], pair["p_value"]) == close((expected["statistic"], expected["p"]))


@pytest.mark.parametrize("column", MARKERS + PROBABILITIES)
def test_scikit_learn_values(asah, python, column):
    for suffix, weight in (("", None), ("_weighted", "weight")):
        extra = [f"partial_auc_mcclish(0,{limit})" for limit in (0.1, 0.2)]
        result = rw.evaluate(asah, "label", column, sample_weight=weight, metrics=extra)
        metrics = result.models[column].metrics
        names = {name: f"{name}{suffix}" for name in ("auc", "average_precision")}
        if column in PROBABILITIES:
            names |= {"brier": f"brier{suffix}"} | ({} if weight else {"log_loss": "log_loss"})
        if not weight:
            names |= {name: f"pauc_mcclish_max_fpr{name[-4:-1]}" for name in extra}
        for name, key in names.items():
            assert metrics[name].value == close(python[f"{column}/{key}"]), key


@pytest.mark.parametrize("marker", MARKERS)
def test_scikit_learn_curves(asah, python, marker):
    roc = rw.roc(asah["label"], asah[marker])
    expected = python[f"{marker}/roc_curve"]
    assert (roc.fpr, roc.tpr) == (close(expected["fpr"]), close(expected["tpr"]))
    assert roc.thresholds.tolist() == [float(t) for t in expected["threshold"]]
    pr, expected = roc.curve("pr"), python[f"{marker}/pr_curve"]
    assert np.r_[pr.y[::-1], 1] == close(expected["precision"])
    assert np.r_[pr.x[::-1], 0] == close(expected["recall"])


def test_statsmodels_on_discrete_models(reference, answers):
    expected = answers("comparison/predictions.py.json")
    models = ["logistic", "tree", "bayes", "knn"]
    result = rw.evaluate(reference / "comparison/predictions.csv", "label", predicted=models)
    assert len(result.comparisons) == 6
    for pair in result.comparisons:
        found = {"statistic": pair.statistic, "p": pair.p_value}
        assert found == close(expected[f"{pair.first}_vs_{pair.second}/mcnemar_exact"])
    (joint,) = result.joint_tests
    assert {"statistic": joint.statistic, "p": joint.p_value} == close(expected["cochran_q"])
    for name in models:
        accuracy = result.models[name].metrics["accuracy"]
        assert [accuracy.low, accuracy.high] == close(expected[f"{name}/accuracy_ci95_wilson"])


def test_the_main_job(reference, r, cli, tmp_path):
    result = cli(
        "evaluate",
        reference / "binary/asah.csv",
        "--label outcome --positive Poor --score s100b --score ndka --score wfns",
        "--interval delong --json -o",
        tmp_path / "report.html",
    ).json
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for marker, printed in zip(MARKERS, ["0.7314", "0.6120", "0.8237"], strict=True):
        auc = result["models"][marker]["metrics"]["auc"]
        found = {"low": auc["low"], "auc": auc["value"], "high": auc["high"]}
        assert found == close(r[f"{marker}/delong_ci95"])
        assert printed in page
    pair = result["comparisons"][1]
    assert (pair["first"], pair["second"], pair["verdict"]) == ("s100b", "wfns", "inconclusive")
    assert (round(pair["p_value"], 4), round(pair["p_adjusted"], 3)) == (0.0272, 0.054)


@pytest.mark.parametrize("marker", MARKERS)
def test_proc_bootstrap_and_operating_points(asah, r, marker):
    roc, expected = rw.roc(asah["label"], asah[marker]), r[f"{marker}/bootstrap_ci95"]
    auc = roc.auc(interval="bootstrap")
    assert (auc.low, auc.high) == pytest.approx((expected["low"], expected["high"]), abs=0.01)
    expected = r[f"{marker}/sensitivity_at_specificity"]
    points = [roc.sensitivity_at(least, interpolate=True) for least in expected["specificity"]]
    assert [point.sensitivity.value for point in points] == close(expected["sensitivity"])
    assert {(point.interpolated, point.threshold) for point in points} == {(True, None)}


def test_an_operating_point_is_not_dominated(asah):
    point = rw.roc(asah["label"], asah["s100b"]).sensitivity_at(0.9)
    assert (round(point.sensitivity.value, 3), point.threshold) == (0.390, 0.44)


def test_proc_power(asah, r, reference, cli):
    checked = 0
    for key, expected in r.items():
        subject, _, what = key.partition("/")
        if subject == "design":
            auc, *design = re.findall(r"[\d.]+", what)
            names = ["ratio"] if "kappa" in what else ["positives", "negatives"]
            found = rw.plan(float(auc), **dict(zip(names, map(int, design), strict=True)))
        elif what in ("power", "sample_size_power0.9"):
            models = {name: asah[name] for name in subject.split("_vs_")}
            found = rw.plan_from_pilot(
                asah["label"], models, power=None if what == "power" else 0.9
            )
        else:
            continue
        wanted = expected["ncases"], expected["ncontrols"], expected["power"]
        assert (found.positives, found.negatives, found.power) == close(wanted), key
        checked += 1
    assert checked == 24
    pilot = cli(
        "plan", reference / "binary/asah.csv", "--label label --score s100b --score wfns --json"
    )
    assert pilot.json["power"] == close(r["s100b_vs_wfns/power"]["power"])


@pytest.mark.parametrize("column", PROBABILITIES)
def test_scikit_learn_calibration(asah, python, column):
    fit, test = asah.filter(part="fit"), asah.filter(part="test")
    isotonic, expected = (
        rw.calibrate(fit["label"], fit[column], "isotonic"),
        python[f"{column}/isotonic"],
    )
    assert isotonic.predict(fit[column]) == close(expected["on_fit"])
    assert isotonic.predict(test[column]) == close(expected["on_test"])
    platt = rw.calibrate(fit["label"], fit[column]).predict(test[column])
    assert platt == pytest.approx(python[f"{column}/platt"]["on_test"], abs=1e-5)
    for binning, key in (("width", "uniform"), ("count", "quantile")):
        bins = rw.roc(asah["label"], asah[column]).reliability(10, binning).to_frame()
        for name, values in python[f"{column}/reliability_{key}"].items():
            assert bins[name].to_list() == close(values), (binning, name)
