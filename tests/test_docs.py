"""The docs' examples run, and their table of metrics is the registry's."""

import re
from pathlib import Path

import pytest
from matplotlib import pyplot

from rocwise.metrics.registry import BINARY
from rocwise.tasks.registry import REGISTRIES

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples(page)), page.name, "exec"), {})
    pyplot.close("all")


def metric_rows(registry):
    families = (family.make(*family.example.values()) for family in registry.families.values())
    for metric in {one.name: one for one in (*families, *registry.metrics)}.values():
        better = {True: "higher", False: "lower", None: ""}[metric.higher_is_better]
        aliases = ", ".join(f"`{alias}`" for alias in metric.aliases)
        yield f"| `{metric.name}` | {metric.definition} | {better} | {aliases} |"


def test_the_metric_tables_are_current():
    page = (ROOT / "docs/metrics.md").read_text(encoding="utf-8")
    rows = [row for registry in (BINARY, *REGISTRIES.values()) for row in metric_rows(registry)]
    assert sorted(re.findall(r"^\| `.*", page, re.MULTILINE)) == sorted(rows)
