"""The page, the figures, and how outputs are written."""

import json
import re
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest
from brute_force import binormal
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy.special import expit

import rocwise as rw
from rocwise.report import page
from rocwise.report.text import number

ODD_NAMES = ["<script>alert(1)</script>", "_a $x^{ & 5% $", "=1+1", "[bold]模型[/]\x1b[2J"]


@pytest.fixture(scope="module")
def result():
    y, s = binormal(200)
    table = {"y": y, "a": expit(s), "b": s.round(), "rule": s > 1}
    return rw.evaluate(table, "y", ["a", "b"], predicted="rule")


@pytest.fixture(scope="module")
def odd():
    y, s = binormal(50)
    table = {"<b>": np.where(y, "<i>", "no"), **dict.fromkeys(ODD_NAMES, expit(s))}
    return rw.evaluate(table, "<b>", ODD_NAMES, pos_label="<i>")


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text, self.links = [], "", []
        self.feed(page.render(result))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_complete_and_offline(result):
    shown = Page(result)
    assert shown.tags.count("svg") == 5
    assert all(link.startswith(("#", "data:")) for link in shown.links)
    for model in result.models.values():
        assert all(number(estimate.value) in shown.text for estimate in model.metrics.values())


def test_the_page_is_small_whatever_the_rows():
    y, s = binormal(300_000)
    assert len(page.render(rw.evaluate({"y": y, "s": s}, "y", "s"))) < 150_000


def test_a_page_for_one_class_has_no_curves():
    shown = Page(rw.evaluate({"y": [1, 1], "s": [0.2, 0.9], "p": [1, 0]}, "y", "s", predicted="p"))
    assert "ROC curve" not in shown.text
    assert "only one class" in shown.text


def test_names_stay_text(odd, tmp_path):
    shown, summary = Page(odd), rw.summary(odd, width=200)
    assert not {"script", "b", "i"} & set(shown.tags)
    for name in ODD_NAMES:
        visible = name.replace("\x1b", r"\x1b")
        assert f"{visible} (AUC" in shown.text
        assert visible in summary
    rw.save_report(odd, tmp_path / "cuts.csv")
    assert "'=1+1" in pl.read_csv(tmp_path / "cuts.csv")["model"]


@pytest.mark.parametrize("kind", ["roc", "pr", "det", "gain", "lift"])
def test_plot_draws_true_points_on_the_callers_axes(result, kind):
    ax = Figure().subplots()
    ax.plot([0, 1], [0, 1], label="mine")
    assert rw.plot(result, kind, ax=ax) is ax
    ax.figure.draw_without_rendering()
    labels = [text.get_text().split()[0] for text in ax.get_legend().get_texts()]
    assert labels[:4] == ["mine", "a", "b", "rule"]
    curve = result.models["a"].roc.curve(kind)
    assert np.array_equal(ax.lines[1].get_xydata()[-len(curve.x) :], np.c_[curve.x, curve.y])


def test_plot_makes_its_own_axes(result):
    ax = rw.plot(result.models["a"].roc)
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


def test_outputs_by_suffix(cli, tmp_path):
    (tmp_path / "in.csv").write_text("y,s\n0,1\n1,3\n0,3\n")
    outputs = [part for name in ("o.json", "o.csv") for part in ("-o", tmp_path / name)]
    printed = cli("evaluate", tmp_path / "in.csv", "--label y --score s --json", *outputs).json
    assert json.loads((tmp_path / "o.json").read_text()) == printed
    table = pl.read_csv(tmp_path / "o.csv").select("threshold", "tp", "fp", "precision")
    assert table.rows() == [(np.inf, 0, 0, None), (3, 1, 1, 0.5), (1, 1, 2, 1 / 3)]


def test_an_input_is_never_overwritten(cli, tmp_path):
    file, link = tmp_path / "in.csv", tmp_path / "link.html"
    file.write_text("y,s\n0,1\n1,3\n")
    link.symlink_to(file)
    assert "is an input" in cli("evaluate", file, "--label y --score s -o", file).err
    with pytest.raises(rw.InputError, match="is an input"):
        rw.save_report(rw.evaluate(file, "y", "s"), link)
    assert file.read_text() == "y,s\n0,1\n1,3\n"


def test_a_failed_write_leaves_the_old_file(result, tmp_path, monkeypatch):
    def fill_the_disk(self, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "cuts.csv").write_text("old")
    monkeypatch.setattr(pl.DataFrame, "write_csv", fill_the_disk)
    with pytest.raises(rw.InputError, match=re.escape("cuts.csv: No space left")):
        rw.save_report(result, tmp_path / "cuts.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(1.0, "1.0000"), (0.999996, "0.999996"), (3e-7, "3.0e-07"), (-0.0, "0.0000"), (2e4, "20,000")],
)
def test_rounding_never_shows_a_false_zero_or_one(value, text):
    assert number(value) == text
