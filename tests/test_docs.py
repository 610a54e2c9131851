"""The docs' examples run, their links and options exist, and the generated pages are current."""

import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot
from test_command_line import COMMANDS, options_of

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "benchmarks/sweep/README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples(page)), page.name, "exec"), {})
    pyplot.close("all")


def test_the_generated_pages_are_current():
    pages = runpy.run_path(ROOT / "docs/generate.py")["pages"]()
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "Run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall("(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
        return [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]

    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_real_options(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    for name, words in re.findall(r"(?m)(?:^|`|run: )rocwise ([a-z-]+) ([^`\n]*-[^`\n]*)", text):
        if name in COMMANDS:
            assert set(re.findall(r"(?<= )--?[a-z][\w-]*", words)) <= options_of(name).keys()
