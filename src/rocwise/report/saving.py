"""Write a result to a file, in the form that the file's name asks for."""

import json
import re
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError, listing
from rocwise.core.files import check_output, replacing, user_path
from rocwise.core.results import Result
from rocwise.evaluation.findings import Findings
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.report.junit import as_junit
from rocwise.report.markdown import as_markdown

_FORMULA_START = r"^([=+\-@\t\r])"
_DOTS_PER_INCH = 200


def save_report(result: Result, path: str | PathLike[str], kind: str | None = None) -> None:
    """Write the report (.html, .md, .tex, .txt), the data (.json, .csv), the rules as JUnit tests
    (.xml), or the main figure (.svg, .png, .pdf). `kind` stands in for the name's ending.

    The file appears whole or not at all, and never replaces an input.
    """
    if not isinstance(result, Result):
        raise InputError("A report is of a result, such as that of rw.evaluate.")
    target, inputs = user_path(path), getattr(result, "inputs", ())
    check_report_path(target, inputs, kind)
    with replacing(target, inputs) as temporary:
        _WRITERS[f".{kind}" if kind else target.suffix.lower()](result, temporary)


def check_report_path(path: Path, inputs: Iterable[Path], kind: str | None = None) -> None:
    check_output(path, inputs)
    if (f".{kind}" if kind else path.suffix.lower()) not in _WRITERS:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of {listing(_WRITERS, 12)}."
        )


def as_json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False)


def _write_page(result: Result, path: Path) -> None:
    from rocwise.report.page import render

    path.write_text(render(result), encoding="utf-8")


def _write_json(result: Result, path: Path) -> None:
    path.write_text(as_json(result) + "\n", encoding="utf-8")


def _write_table(result: Result, path: Path) -> None:
    import polars as pl

    if isinstance(result, Evaluation):
        table = result.threshold_table()
    elif isinstance(result, TaskEvaluation):
        whole = result.to_frame().select(
            "model", pl.lit(None, pl.String).alias("part"), pl.exclude("model")
        )
        table = pl.concat([whole, result.part_table()], how="diagonal_relaxed")
    else:
        table = getattr(result, "marked_table", result.to_frame)()
    lists = pl.selectors.list()
    table = table.with_columns(lists.cast(pl.List(pl.String)).list.join(" AND "))
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    words = pl.selectors.string() - pl.selectors.by_name("threshold", require_all=False)
    table = table.with_columns(words.str.replace(_FORMULA_START, "'${1}")).fill_nan(None)
    table.rename(lambda name: re.sub(_FORMULA_START, r"'\1", name)).write_csv(path)


def _write_markdown(result: Result, path: Path) -> None:
    path.write_text(as_markdown(result), encoding="utf-8")


def _write_junit(result: Result, path: Path) -> None:
    if not (isinstance(result, Findings) and result.rules):
        raise InputError("JUnit XML is for the rules of rocwise check.")
    path.write_text(as_junit(result), encoding="utf-8")


def _write_latex(result: Result, path: Path) -> None:
    from rocwise.report.latex import as_latex

    path.write_text(as_latex(result), encoding="utf-8")


def _write_text(result: Result, path: Path) -> None:
    from rocwise.report.terminal import summary

    path.write_text(summary(result, full=True) + "\n", encoding="utf-8")


def _write_tree(result: Any, path: Path, kind: str = "dot") -> None:
    if not hasattr(result, "tree") or kind not in ("dot", "svg"):
        raise InputError("A tree is drawn as .svg or .dot, and only a tree as .dot.")
    path.write_text(result.tree.to_dot() if kind == "dot" else result.tree.to_svg(), "utf-8")


def _figure_writer(kind: str) -> Callable[[Any, Path], None]:
    def write(result: Any, path: Path) -> None:
        from rocwise.report.figures import Which, figure, main_kind
        from rocwise.report.style import svg_style

        if hasattr(result, "tree"):
            _write_tree(result, path, kind)
            return
        with svg_style(kind):
            figure(result, main_kind(result), Which()).savefig(
                path, format=kind, dpi=_DOTS_PER_INCH
            )

    return write


_WRITERS: dict[str, Callable[[Result, Path], None]] = {
    ".html": _write_page,
    ".htm": _write_page,
    ".json": _write_json,
    ".csv": _write_table,
    ".md": _write_markdown,
    ".tex": _write_latex,
    ".txt": _write_text,
    ".dot": _write_tree,
    ".xml": _write_junit,
    **{f".{kind}": _figure_writer(kind) for kind in ("svg", "png", "pdf")},
}
