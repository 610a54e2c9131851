"""Experiments as a command, their files, and long runs."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB

import rocwise as rw

FORMAT_1 = (Path(__file__).parent / "saved/experiment-1.json").read_text()


def table(seed, classes=2):
    X, y = make_classification(
        90, 6, n_informative=4, n_classes=classes, class_sep=2, random_state=seed
    )
    return pl.DataFrame(X).with_columns(kind=np.array(["cat", "dog", "fox"])[y])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    for seed, name in enumerate(["a_1", "b&c", "d--e"]):
        table(seed, 2 + seed % 2).write_csv(tmp_path / f"data/{name}.csv")
    return tmp_path / "data"


def findings(result):
    """All but the times."""
    return result.to_frame().rows(), [one.comparisons for one in result.datasets.values()]


class Counted(GaussianNB):
    """Leaves a mark for each fit, and can end its process in the middle of a run."""

    def fit(self, X, y):
        with open("fits.txt", "a") as marks:
            marks.write("x")
        if os.environ.get("LAST_FIT") == str(fits_made()):
            os._exit(9)
        return super().fit(X, y)


def fits_made():
    return len(Path("fits.txt").read_text())


def counted(data=None, learner=None, **options):
    data, learner = table(0) if data is None else data, learner or Counted()
    return rw.experiment(data, {"it": learner}, n_jobs=1, results="kept", **options)


def test_a_killed_run_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = "import test_experiment_runs as t; t.counted(repeats=40).save('result.json')"
    own = os.environ | {"LAST_FIT": "300", "PYTHONPATH": str(Path(__file__).parent)}
    ends = [subprocess.run([sys.executable, "-c", script], env=own).returncode for _ in range(2)]
    assert ends == [9, 0]
    assert 400 < fits_made() < 700
    whole = rw.experiment(table(0), {"it": GaussianNB()}, repeats=40)
    assert findings(rw.load("result.json")) == findings(whole)


def test_a_kept_fit_is_never_stale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, again = counted(), counted()
    assert findings(first) == findings(again)
    assert first.predictions().equals(again.predictions())
    counted(metrics="mcc")
    assert fits_made() == 10
    changed = table(0)
    changed[0, 0] = 0.5
    counted(changed)
    counted(learner=Counted(var_smoothing=0.1))
    counted(random_state=1)
    monkeypatch.setattr("sklearn.__version__", "another")
    counted()
    assert fits_made() == 50


def test_one_and_two_workers_agree(folder):
    learners = ["cart", "sgd", "random-forest:n_estimators=5"]
    one, two = (rw.experiment(folder, learners, folds=3, n_jobs=count) for count in (1, 2))
    assert findings(one) == findings(two)


def test_the_command_writes_every_kind_of_table(cli, folder, tmp_path):
    outputs = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "md", "tex", "html", "svg")}
    wanted = [word for path in outputs.values() for word in ("-o", path)]
    run = cli("experiment", folder, "--learner majority --learner nb --learner c45", *wanted)
    text = {kind: path.read_text(encoding="utf-8") for kind, path in outputs.items()}
    assert all("3/0/0" in one for one in (run.out, text["csv"], text["md"], text["html"]))
    assert all(name in text["tex"] for name in (r"a\_1", r"b\&c", "d-{}-e", "3/0/0"))
    assert "majority" in text["svg"]


def test_exported_predictions_feed_evaluate(cli, folder, tmp_path):
    held = tmp_path / "held.csv"
    found = cli("experiment", folder / "b&c.csv", "--learner nb --json --predictions", held).json
    pooled = found["datasets"]["b&c"]["learners"]["nb"]["pooled"]
    judged = cli("evaluate", held, "--label truth --class-scores nb:cat,nb:dog,nb:fox --json").json
    (model,) = judged["models"].values()
    assert model["metrics"]["accuracy"]["value"] == approx(pooled["pooled_accuracy"])
    assert model["metrics"]["hand_till_auc"]["value"] == approx(pooled["pooled_auc"])


def test_a_toml_file_and_a_fixed_test_set(cli, folder, tmp_path):
    table(0).head(60).write_csv(tmp_path / "train.csv")
    table(0).tail(30).select(reversed(table(0).columns)).write_csv(tmp_path / "test.csv")
    config = tmp_path / "experiment.toml"
    config.write_text('data = "train.csv"\ntest_data = "test.csv"\nlearners = ["logistic", "cart"]')
    found = cli("experiment --json --metric accuracy --config", config).json["datasets"]["train"]
    tree = rw.trees.CARTClassifier().fit(table(0).head(60).drop("kind"), table(0)["kind"][:60])
    assert found["learners"]["cart"]["metrics"]["accuracy"]["value"] == approx(
        tree.score(table(0).tail(30).drop("kind"), table(0)["kind"][60:])
    )


def test_saving_loses_nothing(folder, tmp_path):
    result = rw.experiment(folder, ["nb", "svm"], train_sizes=[0.5], test="bayesian", margin=0.01)
    result.save(tmp_path / "result.json")
    loaded = rw.load(tmp_path / "result.json")
    assert loaded.to_dict() == result.to_dict()
    assert loaded.predictions("b&c").equals(result.predictions("b&c"))
    rw.save_report(loaded, tmp_path / "report.html")


def test_format_1_opens(tmp_path):
    (tmp_path / "result.json").write_text(FORMAT_1)
    loaded = rw.load(tmp_path / "result.json")
    assert loaded.table("accuracy").row(0) == ("tiny", 0.5, 1.0)
    assert loaded.predictions()["cart"].to_list() == loaded.predictions()["truth"].to_list()
    (tmp_path / "result.json").write_text(FORMAT_1.replace('"truth":[', '"truth":[7,'))
    with pytest.raises(rw.InputError, match="damaged"):
        rw.load(tmp_path / "result.json")


def test_the_benchmark_sets(cli, reference):
    found = cli("experiment", reference / "trees", "--learner c45 --learner nb --json").json
    assert len(found["datasets"]) == 12
    assert "cpu" in found["notes"][1]["message"]
    assert found["agreement"]["disagreements"]


def test_a_figure_names_its_data_set(cli, folder, tmp_path):
    cli("experiment", folder, "--learner nb --figure roc:a_1 -o", tmp_path / "roc.csv")
    expected = rw.plot_data(rw.experiment(folder, "nb"), "roc", dataset="a_1")
    saved = pl.read_csv(tmp_path / "roc.csv", schema=expected.schema)
    assert saved.equals(expected.fill_nan(None))


def test_a_large_experiment_has_a_small_page(tmp_path):
    data = {f"set {seed}": table(seed % 3) for seed in range(60)}
    learners = [f"cart:max_depth={depth}" for depth in range(8)]
    result = rw.experiment(data, learners, metrics=["accuracy", "auc", "mcc"], folds=2)
    rw.save_report(result, page := tmp_path / "page.html")
    assert page.stat().st_size < 1_000_000
    assert all(said in page.read_text() for said in ("The page is full", "more like these"))
