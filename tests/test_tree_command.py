"""`rocwise tree`, and saved trees."""

import json
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rocwise as rw
from rocwise.tables.dates import as_times
from rocwise.trees import C45Classifier, CARTClassifier, CARTRegressor, ObliqueClassifier

FORMAT_1 = (Path(__file__).parent / "saved/tree-1.json").read_text()


@pytest.fixture(scope="module")
def voters():
    rng = np.random.default_rng(0)
    age, town = rng.integers(18, 90, 200), rng.choice(["north", "south", "east"], 200)
    party = np.where((age > 50) & (town != "east"), "republican", "democrat")
    return pl.DataFrame({"age": age, "town": town, "party": party})


@pytest.fixture
def file(voters, tmp_path):
    voters.write_csv(tmp_path / "voters.csv")
    return tmp_path / "voters.csv"


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "oblique"])
def test_a_saved_tree_runs_on_columns_in_any_order(cli, voters, file, tmp_path, algorithm):
    saved, new, out = (tmp_path / name for name in ("tree.json", "new.csv", "out.csv"))
    found = cli("tree", file, "--json --algorithm", algorithm, "--save", saved).json
    scores = found["evaluation"]["datasets"]["voters"]["learners"][algorithm]["metrics"]
    assert min(scores["accuracy"]["value"], scores["auc"]["value"]) > 0.9
    voters.select(pl.col("town").alias("Town"), other=0, age="age").write_csv(new, separator=";")
    assert cli("apply", saved, new, "-o", out).code == 0
    applied = pl.read_csv(out, separator=";")
    assert applied["party_predicted"].to_list() == voters["party"].to_list()
    voters.drop("age").write_csv(new)
    assert "'age'" in cli("apply", saved, new, "-o", out).err


def test_what_it_shows_and_writes(cli, file, tmp_path):
    outputs = [tmp_path / f"tree.{kind}" for kind in ("svg", "dot", "txt", "html", "csv")]
    run = cli("tree", file, "--explain --rules --path 3", *(w for o in outputs for w in ("-o", o)))
    assert all(word in run.out.lower() for word in ("age <= 50", "gain", "if ", "accuracy"))
    assert all("age" in output.read_text(encoding="utf-8") for output in outputs)
    before = file.read_bytes()
    assert cli("tree", file, "--save", file).code == 2
    assert file.read_bytes() == before


def test_a_column_of_row_numbers_does_not_give_the_class_away(cli, voters, file):
    voters.sort("party").with_row_index("ID").write_csv(file)
    found = cli("tree", file, "--folds 0 --json").json
    assert "ID" not in found["importances"]
    assert "ID" in found["notes"][0]["message"]


def test_a_full_stop_makes_no_new_class(cli, voters, file):
    voters.with_columns(pl.col("party") + pl.Series(["", "."] * 100)).write_csv(file)
    found = cli("tree", file, "--json").json["evaluation"]["datasets"]["voters"]
    assert len(found["classes"]) == 2


def test_dates_are_split_as_dates(cli, tmp_path):
    path = tmp_path / "days.csv"
    rows = (f"{day}/03/2024,{'late' if day > 20 else 'early'}\n" for day in range(1, 31))
    path.write_text("day,kind\n" + "".join(rows))
    found = cli("tree", path, "--folds 0 --json").json
    assert found["n_leaves"] == 2
    assert "2024-03-20" in found["text"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25",
        "2024/3/25",
        "25.03.2024",
        "3/25/24",
        "25 March 2024",
        "Mar 25, 2024",
        "2024年3月25日",
    ],
)
def test_spellings_of_a_date(text):
    assert as_times(pl.Series([text, None]), "day").to_list() == [datetime(2024, 3, 25), None]


def test_dates_that_could_be_read_two_ways_are_refused():
    with pytest.raises(rw.InputError, match="day or the month first"):
        as_times(pl.Series(["01/02/2024", "03/04/2024"]), "day")
    assert as_times(pl.Series(["north", "2024-03-25"]), "day") is None


def test_names_stay_text_in_drawings():
    name = '<script>"色泽"&\\'
    fitted = CARTClassifier().fit({name: ["a<b", "c"]}, ["</text>", "x"])
    words = "".join(ElementTree.fromstring(fitted.to_svg()).itertext())
    assert all(text in words for text in (name, "a<b", "</text>"))
    assert r"<script>\"色泽\"&amp;\\" in fitted.to_dot()


@pytest.mark.parametrize("learner", [C45Classifier, ObliqueClassifier, CARTRegressor])
def test_saving_loses_nothing(learner, tmp_path):
    rng = np.random.default_rng(0)
    a, b = np.where(rng.random((2, 300)) < 0.1, np.nan, rng.normal(size=(2, 300)))
    X, y = {"a": a, "b": b, "c": rng.choice([*"xyz"], 300)}, (a + b > 0).astype(int)
    fitted = learner().fit(X, y)
    fitted.save(tmp_path / "tree.json")
    loaded = rw.load(tmp_path / "tree.json")
    assert loaded.to_text() == fitted.to_text()
    assert np.array_equal(loaded.predict(X), fitted.predict(X))


def test_format_1_opens(tmp_path):
    (tmp_path / "tree.json").write_text(FORMAT_1)
    tree = rw.load(tmp_path / "tree.json")
    rows = {"size": [1, 9, 9, None], "hue": ["red", "red", "blue", "blue"]}
    assert tree.predict_proba(rows)[:, 1] == approx([0, 0, 1, 0.5])
    (tmp_path / "tree.json").write_text(FORMAT_1.replace('"format":1', '"format":2'))
    with pytest.raises(rw.InputError, match="newer"):
        rw.load(tmp_path / "tree.json")


@given(st.data())
def test_a_damaged_tree_is_refused_or_harmless(tmp_path_factory, data):
    saved, path = json.loads(FORMAT_1), tmp_path_factory.getbasetemp() / "damaged.json"
    column = saved["nodes"][data.draw(st.sampled_from(sorted(saved["nodes"])))]
    place = data.draw(st.integers(0, len(column) - 1))
    column[place] = data.draw(st.sampled_from([-2, -1, 0, 1, 2, 3, 10**12, 0.5, None, "x", [9, 9]]))
    path.write_text(json.dumps(saved))
    try:
        tree = rw.load(path)
    except rw.InputError:
        return
    found = tree.predict_proba({"size": [1, 9, None], "hue": ["red", "blue", None]})
    assert found.sum(axis=1) == approx(1)


@pytest.mark.parametrize(
    ("column", "values"),
    [("branches", [0, 2, 2, 0, 0]), ("attribute", [7, 0, 1, 0, 0]), ("kind", [9, 0, 0, 0, 0])],
)
def test_cycles_and_stray_indices_are_refused(tmp_path, column, values):
    saved = json.loads(FORMAT_1)
    saved["nodes"][column] = values
    (tmp_path / "tree.json").write_text(json.dumps(saved))
    with pytest.raises(rw.InputError, match="damaged"):
        rw.load(tmp_path / "tree.json")
