"""The page, the figures, and how outputs are written."""

import json
import re
from hashlib import sha256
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
    assert shown.tags.count("svg") == 7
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
    assert (shown.tags.count("script"), shown.tags.count("b"), "i" in shown.tags) == (1, 4, False)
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


@pytest.mark.parametrize("own_axes", [True, False])
def test_a_legend_lies_outside_the_data_and_inside_the_figure(result, own_axes):
    ax = rw.plot(result, ax=None if own_axes else Figure().subplots())
    ax.figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert not legend.overlaps(ax.bbox)
    assert ax.figure.bbox.contains(*legend.min)
    pyplot.close("all")


def test_the_methods_name_the_input(cli, tmp_path):
    file, report = tmp_path / "in.csv", tmp_path / "out.html"
    file.write_text("y,s\nill,1\nwell,3\nill,3\nwell,\nwell,0\n")
    cli("evaluate", file, "--label y --positive ill --score s --drop-missing -o", report)
    methods = report.read_text().partition('class="methods"')[2]
    facts = ["4 rows (1 dropped), 2 positive (y = ill)", "95%", "No random", rw.__version__]
    assert all(fact in methods for fact in [*facts, sha256(file.read_bytes()).hexdigest()])
    found = rw.evaluate(file, "y", "s", pos_label="ill", drop_missing=True, interval="bca")
    file.write_text("changed")
    assert all(said in Page(found).text for said in ("No hash is given", "The seed is 0"))


def test_columns_in_memory_have_a_hash():
    def hashed(last, **models):
        text = Page(rw.evaluate({"y": [0, 1, 0, 1], "s": [1, 2, 3, last]}, "y", **models)).text
        return re.search("evaluated columns is ([0-9a-f]{64})", text)[1]

    for models in ({"scores": "s"}, {"predicted": "s", "task": "regression"}):
        assert hashed(4, **models) == hashed(4, **models) != hashed(5, **models)


def test_sixty_models_fit_in_a_megabyte():
    y, s = binormal(20_000)
    rng = np.random.default_rng(0)
    models = {f"m{n}": expit(s + rng.normal(size=len(s))) for n in range(60)}
    found = rw.evaluate(
        {"y": y, "g": rng.integers(50, size=len(s)), **models}, "y", [*models], by="g"
    )
    html = page.render(found)
    assert len(html.encode()) < 1_000_000
    ranked = sorted(models, key=lambda name: -found.models[name].metrics["auc"].value)
    assert all(f'"row">{name}<' in html for name in ranked)
    assert [f"{name} (AUC" in html for name in ranked] == [True] * 10 + [False] * 50


def test_results_are_tables_in_a_notebook(odd):
    roc = odd.models[ODD_NAMES[0]].roc
    for one in (odd, roc, roc.at(0.5), roc.auc(), roc.hull(), roc.gains(), odd.comparisons[0]):
        html = one._repr_html_()
        assert "<table>" in html
        assert not re.search(r"<script|<i>|\$x", html)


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
    def fill_the_disk(self, path, **_):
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
