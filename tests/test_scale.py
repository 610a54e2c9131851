"""Evaluation in parts gives what evaluation in memory does, on one machine and on Dask."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parts import LEFT_OUT, assert_agree, predictions, write_parts
from pytest import approx
from scipy.special import softmax

import rocwise as rw
from rocwise.ranking.abridged import Abridged

pytestmark = pytest.mark.usefixtures("small_parts")

EVERYTHING = {
    "scores": ["a", "b"],
    "predicted": "guess",
    "metrics": ["partial_auc(0.05,0.3)", "partial_auc_tpr_mcclish(0.8,1)", "net_benefit(0.33)"],
    "at_specificity": 0.9,
    "at_sensitivity": 0.75,
    "cost": "fn=5,fp=1",
    "by": ["site", "sex"],
}


def both(table, folder, cuts=(), job=rw.evaluate, **options):
    whole = job(table, "y", **options)
    return whole, job(write_parts(table, folder, cuts), "y", memory=1, **options)


@settings(max_examples=40)
@given(predictions(), st.sampled_from(["auto", "delong"]), st.booleans())
def test_any_partition_agrees(tmp_path_factory, case, interval, lower):
    table, cuts, weights = case
    options = {"interval": interval, "lower_is_positive": lower, "threshold": {"b": 0.3}}
    if table["y"].n_unique() == 2:
        options |= EVERYTHING
    found = both(
        table, tmp_path_factory.mktemp("parts"), cuts, **{"scores": "b"} | options | weights
    )
    assert_agree(*found)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    a = rng.beta(1, 3, 6000)
    y = rng.random(6000) < a
    return pl.DataFrame(
        {
            "y": np.where(y, "bad", "good"),
            "a": a,
            "b": (a + rng.normal(size=6000) / 5).astype(np.float32),
            "w": rng.uniform(0.5, 3, 6000),
            "site": rng.choice([*"pqr"], 6000),
            "shop": rng.integers(12, size=6000),
        }
    )


def test_the_tally_is_abridged_and_says_by_how_much(table, tmp_path):
    whole, parts = both(table, tmp_path, scores="a", pos_label="bad")
    full, thin = whole.models["a"].roc, parts.models["a"].roc
    assert isinstance(thin.tally, Abridged)
    assert len(thin.fpr) < len(full.fpr) / 4
    points = dict(zip(full.thresholds, zip(full.fpr, full.tpr, strict=True), strict=True))
    assert [points[cut] for cut in thin.thresholds] == [*zip(thin.fpr, thin.tpr, strict=True)]
    before = np.searchsorted(-thin.thresholds, -full.thresholds, "right") - 1
    errors = [(full.fpr - thin.fpr[before]).max(), (full.tpr - thin.tpr[before]).max()]
    assert 0 < max(errors) <= thin.curve().largest_error < 0.2
    assert {"thinned-curves", "left-out-in-parts"} <= {note.code for note in parts.notes}
    assert whole.models["a"].metrics.keys() - parts.models["a"].metrics.keys() == LEFT_OUT
    rw.save_report(parts, tmp_path / "report.html")


@pytest.mark.parametrize(
    "ask",
    [
        lambda roc: roc.at(0.123456),
        lambda roc: roc.metric("calibration_slope"),
        lambda roc: roc.partial_auc(fpr=(0, 0.37)),
        lambda roc: roc.sensitivity_at(0.77),
        lambda roc: roc.auc(interval="bootstrap"),
        lambda roc: roc.band(),
        lambda roc: roc.reliability(7),
        lambda roc: roc.gains(7),
        lambda roc: roc.merge(roc),
    ],
)
def test_an_abridged_result_refuses_what_it_did_not_keep(table, tmp_path, ask):
    found = rw.evaluate(write_parts(table, tmp_path), "y", "a", pos_label="bad", memory=1)
    with pytest.raises(rw.NotExactError):
        ask(found.models["a"].roc)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"groups": "site"}, "--group"),
        ({"interval": "bootstrap"}, "bootstrap"),
        ({"cost": "fn=w,fp=1"}, "differs by row"),
        ({"compare": "average_precision"}, "average_precision"),
        ({"metrics": "calibration_slope"}, "calibration_slope"),
    ],
)
def test_what_cannot_be_exact_is_refused_by_name(table, tmp_path, options, name):
    with pytest.raises(rw.NotExactError, match=name):
        both(table, tmp_path, scores=["a", "b"], pos_label="bad", **options)


def test_many_groups_lose_only_the_test_against_the_rest(table, tmp_path):
    whole, parts = both(table, tmp_path, scores="a", pos_label="bad", by="shop")
    for one, other in zip(whole.subgroups["shop"], parts.subgroups["shop"], strict=True):
        assert vars(other.models["a"].metrics["auc"]) == approx(
            vars(one.models["a"].metrics["auc"])
        )
        assert other.models["a"].against_rest[0].test is None
    assert any("against the rest" in note.message for note in parts.notes)


def test_rules(table, tmp_path):
    rules = ["auc>=0.7", "a: recall[good]>=0.9", "a - b: gini>=0", "a: ks>=0.1 by site"]
    options = {"scores": ["a", "b"], "pos_label": "bad", "by": "site", "champion": "b"}
    whole, parts = both(table, tmp_path, job=rw.check, require=rules, **options)
    assert [one.status for one in parts.rules] == [one.status for one in whole.rules]
    assert_agree(whole, parts)


@pytest.mark.parametrize("weight", ["", "--weight w"])
@pytest.mark.parametrize(
    "wish",
    [
        "--cost fn=5,fp=1",
        "--maximize f1",
        "--maximize mcc --lower-is-positive --positive good",
        "--require recall>=0.9",
        "--require precision>=0.5",
        "--require precision>=0.6 --confidence none",
        "--require npv>=0.9 --require flagged<=0.7 --maximize f1",
        "--require mcc>=0.3 --maximize specificity",
    ],
)
def test_chosen_cuts(cli, table, tmp_path, wish, weight):
    folder = write_parts(table, tmp_path)
    options = f"--label y --score a --positive bad --json {wish} {weight}"
    whole, parts = (cli("threshold", folder, options, more).json for more in ("", "--memory 1KB"))
    assert parts["threshold"] == whole["threshold"]
    assert parts["tuned"] == approx(whole["tuned"], rel=1e-12)
    assert bool(parts["metrics"]) != bool(weight)


@pytest.mark.parametrize("weights", [{}, {"sample_weight": "w"}], ids=["plain", "weighted"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_many_classes(tmp_path, weights, is_sorted):
    rng, names = np.random.default_rng(0), np.array(["cat", "dog", "fox", "owl"])
    y = rng.integers(4, size=1500)
    columns = {"y": names[y], "w": rng.uniform(size=1500), "site": rng.choice([*"pqr"], 1500)}
    for model in "pq":
        chances = softmax(rng.normal(size=(1500, 4)) + 1.5 * np.eye(4)[y], axis=1)
        columns |= {f"{model}_{name}": one for name, one in zip(names, chances.T, strict=True)}
    table = pl.DataFrame(columns | {"guess": names[chances.argmax(axis=1)]})
    table = table.sort("y") if is_sorted else table
    scored = {"class_scores": {"p": "p_*", "q": "q_*"}, "by": "site", "cost": "cat>dog=3"}
    compared = ["ovr_auc", "log_loss", "top2_accuracy", "accuracy", "mcc"]
    whole, parts = both(table, tmp_path, [0, 700], **scored, compare=compared, **weights)
    assert {*compared, "brier", "f1_macro"} <= parts.models["p"].metrics.keys()
    assert "ecoc_auc" not in parts.models["p"].metrics
    assert_agree(whole, parts, ("splits", "pairs", "reliability", "mistakes", "bayes"))
    rw.save_report(parts, tmp_path / "report.html")
    assert_agree(*both(table, tmp_path, [700], predicted="guess", by="site", **weights))
    with pytest.raises(rw.NotExactError, match="ecoc_auc"):
        both(table, tmp_path, job=rw.check, require="ecoc_auc>=0.5", **scored)


@pytest.mark.parametrize("weights", [{}, {"sample_weight": "w"}], ids=["plain", "weighted"])
def test_regression(table, tmp_path, weights):
    table = table.with_columns(y=1e3 + 9 * pl.col("w"), a=1e3 + 9 * pl.col("w") + pl.col("a"))
    table = table.with_columns(b=pl.col("y") + pl.col("b")).sort("y")
    options = {"predicted": ["a", "b"], "by": "site", "compare": ["r2", "within(1,1.0002)"]}
    rules = ["mae/mean<=0.1", "a - b: rmse<=0"]
    whole, parts = both(table, tmp_path, job=rw.check, require=rules, **options | weights)
    assert whole.models["a"].metrics.keys() - parts.models["a"].metrics.keys() == {"median_error"}
    assert_agree(whole, parts)
    rw.save_report(parts, tmp_path / "report.html")


def test_labels_are_read_as_in_the_whole(tmp_path):
    y = ["NA", "Poor", "poor"] * 150 + ["Good", "GOOD", "Good", "Poor"] * 200
    table = pl.DataFrame({"y": y, "s": np.random.default_rng(0).random(len(y))})
    whole, parts = both(table, tmp_path, scores="s", pos_label="poor", drop_missing=True)
    assert (parts.dropped, parts.positive, parts.negative) == (150, "Poor", "Good")
    assert_agree(whole, parts)
    table[1000, "y"] = "Fair"
    with pytest.raises(rw.InputError, match="'Fair', is first in row 1,001 of"):
        rw.evaluate(write_parts(table, tmp_path), "y", "s", pos_label="Poor", memory=1)


def test_a_text_file_in_pieces(table, tmp_path, monkeypatch):
    monkeypatch.setattr("rocwise.tables.audit._PIECE_BYTES", 2000)
    path, options = tmp_path / "scores.csv", {"scores": "a", "pos_label": "bad"}
    quoted = table.with_columns(site=pl.col("site") + "\n;x")
    text = "Scores of March\n\n" + quoted.write_csv(separator=";", decimal_comma=True)
    path.write_text(text)
    parts = rw.evaluate(path, "y", memory=1, **options)
    assert_agree(rw.evaluate(table, "y", **options), parts)
    assert "1 part." not in " ".join(note.message for note in parts.notes)
    path.write_text(text.replace(str(table["a"][5000]).replace(".", ","), "oops"))
    with pytest.raises(rw.InputError, match=r"'oops'.*row 5,001 \(line 10,004 of"):
        rw.evaluate(path, "y", memory=1, **options)


def test_counts_past_2_to_the_32(tmp_path):
    rng = np.random.default_rng(0)
    counts = rng.integers(1 << 33, 1 << 34, 2000)
    table = pl.DataFrame({"y": [0, 1] * 1000, "s": np.arange(2000) // 3, "n": counts})
    options = {"scores": "s", "sample_weight": "n", "weight_kind": "frequency"}
    _, parts = both(table, tmp_path, **options)
    negatives, positives = ([*table.filter(y=side).select("s", "n").rows()] for side in (0, 1))
    wins = sum(m * n * ((s > t) + (s >= t)) for s, m in positives for t, n in negatives)
    assert wins > 2**64
    assert (parts.negatives, parts.positives) == (counts[::2].sum(), counts[1::2].sum())
    exact = Fraction(wins, 2 * parts.negatives * parts.positives)
    assert math.isclose(parts.models["s"].metrics["auc"].value, exact, rel_tol=1e-14)


@given(predictions(), st.booleans())
def test_the_accumulator(case, as_tree):
    table, cuts, options = case
    kind, weight = options.get("weight_kind", "sampling"), options.get("sample_weight")
    total, edges = rw.Accumulator(weight_kind=kind), [0, *sorted(cuts), len(table)]
    for start, stop in pairwise(edges):
        own, batch = rw.Accumulator(weight_kind=kind) if as_tree else total, table[start:stop]
        own.update(batch["y"], batch["a"], weight and batch[weight])
        total.merge(*[own] * as_tree)
    whole = rw.roc(table["y"], table["a"], None, weight and table[weight], weight_kind=kind)
    assert_agree(whole, total.result())


def test_the_accumulator_stays_small_and_checks_its_classes():
    rng, seen, scores = np.random.default_rng(0), rw.Accumulator("bad"), np.empty(50)
    for _ in range(6000):
        scores[:] = rng.random(50).round(2)  # The caller's buffer is used again.
        seen.update(np.where(rng.random(50) < scores, "bad", "good"), scores)
    assert len(seen._parts) < 3000
    with pytest.raises(rw.InputError, match="'fair'"):
        seen.update(["fair"], [0.5])
    assert sum(seen.result().tally.totals) == 300_000
    assert seen.result().auc().value == approx(5 / 6, abs=0.005)
