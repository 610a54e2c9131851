"""Every command's report, in both languages and in a browser; and every figure."""

import ast
import re
import shutil
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from every_report import COMMANDS, write_data

import rocwise as rw
from rocwise.report import slider
from rocwise.report.language import catalogue, note_text, speaking
from rocwise.report.text import number

SOURCE = Path(rw.__file__).parent
NOT_ENGLISH = re.compile(
    r"--[a-z-]+( none| score)?|\w+=\w+|\w+\.csv|[0-9a-f]{64}|\w+[<>]=|rocwise( threshold)?|\w*_\w+"
    r"|Python|[A-Z]\w+|corrected-t|5x2cv|'[^']*'|[a-z_, ]+(?=\uff1a)|de?t"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_data(found := tmp_path_factory.mktemp("reports"))
    return found


@pytest.fixture
def report(cli, folder, monkeypatch):
    def write(kind, lang="en"):
        monkeypatch.chdir(folder)
        run = cli(COMMANDS[kind], f"--lang {lang} -o {kind}.html -o {kind}.md")
        assert run.code in (0, 1, 3), run.err
        return folder / f"{kind}.html"

    return write


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_chinese_report_has_no_english_left(report, kind):
    html = report(kind, "zh").read_text(encoding="utf-8")
    assert html.index('class="verdict') < html.index('class="methods"')
    text = unescape(re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^>]*>", "\n", html))
    assert set(re.findall("[a-z]{3,}", NOT_ENGLISH.sub("", text))) <= {"cart", "roc"}


def test_the_catalogue_has_every_message():
    def literals(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say":
                yield from [node.args[0].value] if isinstance(node.args[0], ast.Constant) else []

    said = {text for path in SOURCE.glob("report/*.py") for text in literals(path)}
    for path in SOURCE.glob("report/templates/*.html"):
        said |= set(re.findall(r'say\("(.*?)"', path.read_text(encoding="utf-8")))
    messages = catalogue("zh")["messages"]
    assert said <= messages.keys()
    for english, chinese in messages.items():
        given = [f"<{n}>" for n in range(6)]
        used = [
            set(re.findall(r"<\d>", re.sub(r":[^{}]*}", "}", one).format(*given)))
            for one in (english, chinese)
        ]
        assert used[1] == used[0] - ({"<1>"} if english == "{} has {} {} of {}{}." else set())


def test_names_are_never_translated():
    with speaking("zh"):
        assert "'positives', 'the rows'" in note_text(
            "No row is of the class 'positives', 'the rows'."
        )
        assert note_text("Something new. {0} stays.").endswith("{0} stays.")
    found = rw.evaluate(
        {"y": [0, 1, 0, 1], "Model": [1, 3, 2, 4], "{}": [1] * 4}, "y", ["Model", "{}"]
    )
    assert "Model - {}" in rw.summary(found, lang="zh")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_slider_shows_the_librarys_numbers(report, browser, folder, lang):
    page, trouble, path = browser.new_page(), [], report("binary", lang)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: trouble.extend({request.url} - {path.as_uri()}))
    page.goto(path.as_uri())
    table = pl.read_csv(folder / "two.csv").drop_nulls()
    roc, own = rw.roc(table["结局"], table["甲"], "病"), page.locator(".slider").first

    def shown(name):
        return own.locator(f"[data-shows={name}]").text_content()

    cuts = set()
    for keys in (["ArrowLeft"] * 7, ["Home"], ["ArrowRight"] * 30, ["End", "ArrowLeft"]):
        for key in keys:
            own.locator("input").press(key)
        cuts.add(cut := float(shown("cut").removeprefix("≥")))
        counts = roc.at(cut)
        for cell in ("tp", "fn", "fp", "tn"):
            assert shown(cell) == str(getattr(counts, cell))
        with speaking(lang):
            for metric in slider.METRICS:
                assert shown(metric) == number(counts.metric(metric).value)
        point = [float(own.locator("circle").get_attribute(axis)) / 100 for axis in ("cx", "cy")]
        rates = [counts.metric(name).value for name in ("fpr", "fnr")]
        assert point == pytest.approx(rates, abs=1e-4)
    assert (len(cuts), trouble) == (4, [])


@pytest.mark.parametrize("kind", ["binary", "multiclass", "experiment", "tree"])
def test_a_page_fits_a_phone_and_needs_no_script(report, browser, kind):
    url, texts = report(kind).as_uri(), []
    for has_script in (False, True):
        page = browser.new_page(
            java_script_enabled=has_script, viewport={"width": 360, "height": 700}
        )
        page.goto(url)
        texts.append(page.locator("main").inner_text().split())
    assert texts[0] == texts[1]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("kind", "figures"),
    [
        ("binary", "roc pr det gain lift reliability cost decision forest"),
        ("multiclass", "roc reliability class-reliability confusion errors parts"),
        ("regression", "predicted residuals"),
        ("threshold", "threshold"),
        ("ranking", "critical-difference"),
        ("one-set", "scores roc roc-by-threshold"),
    ],
)
def test_every_figure_saves_and_hands_over_its_data(cli, folder, monkeypatch, kind, figures):
    monkeypatch.chdir(folder)
    for place, figure in enumerate(figures.split()):
        more = "-o f.png -o f.pdf" * (not place)
        run = cli(COMMANDS[kind], f"--figure {figure} -o f.svg -o f.csv {more}")
        assert run.code == 0, run.err
        assert ElementTree.parse("f.svg").getroot().tag.endswith("svg")
        assert pl.read_csv("f.csv").select(pl.selectors.numeric()).height
    assert [Path(f"f.{one}").read_bytes()[:4] for one in ("png", "pdf")] == [b"\x89PNG", b"%PDF"]


def test_a_figures_data_is_what_it_draws():
    roc = rw.roc([0, 1, 0, 1, 1], [1, 2, 3, 4, 5])
    assert np.array_equal(rw.plot_data(roc).select("fpr", "tpr"), np.c_[roc.fpr, roc.tpr])


def test_names_stay_text_in_every_format(cli, tmp_path):
    name = "=_a<script>$x$&5%|[red]*模*"
    rows = pl.DataFrame({"y": [0, 1] * 20, name: range(40)})
    rows.write_csv(tmp_path / "in.csv")
    paths = {kind: tmp_path / f"out.{kind}" for kind in ("xml", "svg", "tex", "md", "csv")}
    wanted = [word for path in paths.values() for word in ("-o", path)]
    run = cli("check", tmp_path / "in.csv", f"--label y --score {name} --require auc>=0.1", *wanted)
    text = {kind: path.read_text(encoding="utf-8") for kind, path in paths.items()}
    assert name in run.out
    assert ElementTree.parse(paths["xml"]).find(".//testcase").get("classname") == name
    assert name in "".join(ElementTree.parse(paths["svg"]).getroot().itertext())
    assert (
        r"=\_a\textless{}script\textgreater{}\$x\$\&5\%\textbar{}{[}red{]}{*}模{*}" in text["tex"]
    )
    assert r"\=\_a&lt;script&gt;\$x\$&amp;5%\|\[red\]\*模\*" in text["md"]
    assert text["csv"].startswith("\ufeff")
    assert f"\n'{name}," in text["csv"]
