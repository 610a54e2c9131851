"""Rewrite the API reference and the tables of metrics from the code. The tests check both."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import rocwise
import rocwise.stats
import rocwise.trees
from rocwise.core.results import NOT_EXPORTED, Result
from rocwise.metrics.registry import BINARY, Registry
from rocwise.tasks.registry import REGISTRIES

DOCS = Path(__file__).parent
OPENING = """\
# API reference

Every public name, as `python docs/generate.py` finds it. [Python](python.md) shows them in use, and
`help()` has the types and an example. For intervals, `**options` are `interval`, `level`,
`n_resamples` and `random_state`. Every result has `to_dict()` and `to_frame()`.
"""


def call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    parameters = [
        one.replace(annotation=one.empty)
        for one in signature.parameters.values()
        if one.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def item(head: str, doc: str | None, indent: str = "") -> str:
    summary = (doc or "").partition("\n\n")[0]
    text = " ".join(f"{head}{': ' * bool(summary)}{summary}".split())
    margins = dict(initial_indent=f"{indent}- ", subsequent_indent=f"{indent}  ")
    return textwrap.fill(text, 100, **margins, break_on_hyphens=False, break_long_words=False)


def members(kind: type) -> Iterator[str]:
    """Its values, then the methods that the docs speak of."""
    guides = "".join(p.read_text(encoding="utf-8") for p in DOCS.glob("*.md") if p.stem != "api")
    own = {n: m for base in kind.__mro__[::-1] if is_ours(base) for n, m in vars(base).items()}
    shown = {n: m for n, m in own.items() if n[0] != "_" and re.search(rf"[.`]{n}\b", guides)}
    fields = dataclasses.fields(kind) if issubclass(kind, Result) else ()
    values = [f.name for f in fields if f.metadata != NOT_EXPORTED and f.repr]
    if values := [*values, *(name for name, one in shown.items() if isinstance(one, property))]:
        yield item(", ".join(f"`.{name}`" for name in values), "", "  ")
    for name, one in shown.items():
        if inspect.isfunction(one) and name not in ("to_dict", "to_frame"):
            yield item(call(f".{name}", one), one.__doc__, "  ")


def is_ours(thing: Any) -> bool:
    return thing.__module__.startswith("rocwise.")


def entries(module: ModuleType) -> Iterator[str]:
    yield f"\n## {module.__name__}\n"
    for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(module, name)
        is_class = inspect.isclass(thing)
        is_made_for_you = is_class and issubclass(thing, Result | Exception)
        yield item(f"`{name}`" if is_made_for_you else call(name, thing), thing.__doc__)
        yield from members(thing) if is_class else ()


def metric_rows(registry: Registry[Any]) -> Iterator[str]:
    families = (family.make(*family.example.values()) for family in registry.families.values())
    for metric in {one.name: one for one in (*registry.metrics, *families)}.values():
        better = {True: "higher", False: "lower", None: ""}[metric.higher_is_better]
        aliases = ", ".join(f"`{alias}`" for alias in metric.aliases)
        yield f"| `{metric.name}` | {metric.definition} | {better} | {aliases} |\n"


def pages() -> dict[Path, str]:
    modules = rocwise, rocwise.trees, rocwise.stats
    tables = ("".join(metric_rows(one)) for one in (BINARY, *REGISTRIES.values()))
    metrics = (DOCS / "metrics.md").read_text(encoding="utf-8")
    return {
        DOCS / "api.md": OPENING + "".join(f"{e}\n" for one in modules for e in entries(one)),
        DOCS / "metrics.md": re.sub(r"(?m)(^\| `.*\n)+", lambda _: next(tables), metrics),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
