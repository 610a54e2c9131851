"""The whole job, from Python and from the command line."""

import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from brute_force import binormal
from scipy.special import expit

import rocwise as rw


@pytest.fixture(scope="module")
def table():
    y, signal = binormal(300, shift=2)
    noise = np.random.default_rng(5).normal(size=(2, 300))
    return pl.DataFrame(
        {
            "outcome": np.where(y, "bad", "good"),
            "new": expit(signal - 1),
            "old": expit(signal + 2 * noise[0] - 1),
            "points": np.round(600 - 40 * (signal + noise[1])),
            "rule": np.where(signal + 2 * noise[1] > 1, "bad", "good"),
        }
    )


@pytest.fixture
def file(table, tmp_path):
    table.write_csv(tmp_path / "scores.csv")
    return tmp_path / "scores.csv"


def evaluate(data, scores=("new", "old"), **options):
    return rw.evaluate(data, label="outcome", scores=scores, pos_label="bad", **options)


BASE = "--label outcome --positive bad"


def test_every_source_gives_the_same_result(table, file, cli):
    expected = evaluate(table).to_dict()
    table.write_parquet(parquet := file.with_suffix(".parquet"))
    frames = [table.lazy(), table.to_pandas(), table.to_arrow(), table.to_dict(as_series=False)]
    for source in (file, str(file), parquet, *frames):
        assert evaluate(source).to_dict() == expected
    assert cli("evaluate", file, BASE, "--score new --score old --json").json == expected


def test_the_json_has_the_fixed_keys(table):
    result = evaluate(table).to_dict()
    assert (result["format"], result["task"]) == (1, "binary")
    assert (result["rows"], result["positive"], result["rules"]) == (300, "bad", [])
    assert result["models"]["new"]["lower_is_positive"] is False
    metrics = result["models"]["new"]["metrics"]
    assert list(metrics["auc"]) == ["value", "low", "high", "se", "level", "method"]
    assert (metrics["auc"]["method"], metrics["recall"]["method"]) == ("score", "wilson")
    assert {"average_precision", "ks", "brier", "log_loss", "f1", "mcc", "kappa"} <= metrics.keys()
    assert {"first", "second", "metric", "statistic", "p_adjusted"} <= result["comparisons"][
        0
    ].keys()
    assert result["comparisons"][0]["verdict"] == "better"
    assert list(result["notes"][0]) == ["code", "message"]


def test_probabilities_are_cut_at_a_half_and_other_scores_on_request(table):
    result = evaluate(table, ["new", "points"])
    assert [(m.kind, m.threshold) for m in result.models.values()] == [
        ("probability", 0.5),
        ("score", None),
    ]
    assert "probabilities" in [note.code for note in result.notes]
    assert "brier" not in evaluate(table, "new", score_kind="score").models["new"].metrics

    model = evaluate(table, "points", threshold=560, lower_is_positive=True).models["points"]
    expected = rw.confusion(table["outcome"] == "bad", table["points"] <= 560)
    assert model.metrics["recall"] == expected.metric("recall")
    assert model.per_class["good"]["recall"] == expected.metric("specificity")


def test_direction_can_differ_between_models(file, cli):
    run = cli("evaluate", file, BASE, "--score new --score points --lower-is-positive-for POINTS")
    assert "Higher scores mean positive, but lower ones for points" in run.out
    assert "inverted" not in run.err


def test_a_discrete_model_beside_a_score(table):
    result = evaluate(table, "new", predicted="rule")
    metrics = result.models["rule"].metrics
    assert "auc" not in metrics
    assert metrics["one_point_auc"].value == metrics["balanced_accuracy"].value
    assert (result.hull.dominated, result.comparisons) == (("rule",), ())
    (pair,) = evaluate(table, "new", predicted="rule", threshold=0.5).comparisons
    assert (pair.metric, pair.test, pair.verdict) == ("accuracy", "mcnemar", "better")


def test_dropping_keeps_the_same_rows_for_all_models(table):
    row = pl.int_range(pl.len())
    holed = table.with_columns(new=pl.when(row != 3).then("new"), old=pl.when(row != 8).then("old"))
    result = evaluate(holed, drop_missing=True)
    assert (result.rows, result.dropped, result.notes[0].code) == (298, 2, "dropped-missing")
    assert result.to_dict()["models"] == evaluate(holed.drop_nulls()).to_dict()["models"]


def test_every_result_converts(table):
    y = table["outcome"] == "bad"
    roc, result = rw.roc(y, table["new"]), evaluate(table)
    comparison = rw.compare(y, {"a": table["new"], "b": table["old"]})
    results = [roc, roc.auc(), roc.at(0.5), roc.curve("pr"), roc.hull(), comparison, result]
    for one in [*results, comparison.pairs[0], result.models["new"]]:
        assert json.loads(json.dumps(one.to_dict(), allow_nan=False)) == one.to_dict()
        assert one.to_frame().height > 0


def test_the_summary_leads_with_the_verdict_and_fits_a_screen(table):
    result = evaluate(table, ["new", "old", "points"], lower_is_positive=["points"])
    lines = rw.summary(result, width=80).splitlines()
    assert lines[0].startswith("new has the highest AUC")
    assert lines[1] == "It is better than old and points."
    assert len(lines) <= 24
    assert any("majority" in line for line in lines)
    assert "Negative likelihood ratio" in rw.summary(result, full=True)


def test_an_extra_metric_is_shown_and_exported(file, cli):
    asked = "--score new --metric f2 --metric partial_auc_mcclish(0,0.1)"
    assert "Standardised partial AUC, FPR 0 to 0.1" in cli("evaluate", file, BASE, asked).out
    metrics = cli("evaluate", file, BASE, asked, "--json").json["models"]["new"]["metrics"]
    assert {"f2", "partial_auc_mcclish(0,0.1)"} <= metrics.keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--label outcom --score new", "Did you mean 'outcome'?"),
        ("--label outcome --score new", "--positive"),
        ("--score new", "--label"),
        (BASE, "--score, --predicted or --class-scores"),
        (f"{BASE} --score rule", "--predicted"),
        (f"{BASE} --score new --score NEW", "named 2 times"),
        (f"{BASE} --score new --interval wald", "'delong'"),
        (f"{BASE} --score new --threshold nan", "threshold"),
        (f"{BASE} --score points --metric f2", "--threshold"),
        (f"{BASE} --score new -o report.docx", "'.html'"),
        (f"{BASE} --score new -o absent/report.html", "no folder"),
        (f"{BASE} --scores new", "No such option"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_fix(file, cli, arguments, message):
    run = cli("evaluate", file, arguments, "--json")
    assert (run.code, run.out) == (2, "")
    assert message in run.err


def test_a_fault_of_ours_exits_with_4(file, cli, monkeypatch):
    monkeypatch.setattr(rw, "evaluate", lambda *_, **__: 1 / 0)
    run = cli("evaluate", file, BASE, "--score new")
    assert run.code == 4
    assert "Traceback" not in run.err


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=True
    )


def test_importing_and_help_load_nothing_slow():
    loaded = python(
        "import sys, rocwise; from rocwise.cli.app import app\n"
        "for words in (['--help'], ['evaluate', '--help']): app(words, standalone_mode=False)\n"
        "print(*sys.modules, file=sys.stderr)"
    ).stderr.split()
    assert not {"numba", "scipy", "sklearn", "matplotlib", "numpy", "polars"} & set(loaded)


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    code = "import rocwise as rw; print(rw.auc([0, 1], [1, 2]))"
    first, second = (python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stderr.count("compiling") == 1
    assert (first.stdout, second.stdout, second.stderr) == ("1.0\n", "1.0\n", "")
