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
from rocwise.report.blocks import Which
from rocwise.report.junit import as_junit
from rocwise.report.language import language, speaking
from rocwise.report.markdown import as_markdown

PAGES, IMAGES = (".html", ".htm"), (".svg", ".png", ".pdf")

_FORMULA_START = r"^([=+\-@\t\r])"
_DOTS_PER_INCH = 200


def save_report(
    result: Result,
    path: str | PathLike[str],
    kind: str | None = None,
    *,
    lang: str = "en",
    figure: str | None = None,
    **which: str | None,
) -> None:
    """Write the report (.html, .md, .tex, .txt), the data (.json, .csv), the rules as JUnit tests
    (.xml), or a figure (.svg, .png, .pdf). `kind` stands in for the name's ending.

    `lang` is "en" or "zh". `figure` names one other than the main one, with `model`, `dataset` and
    `metric` as for `rw.plot`; a .csv file then gets its numbers. The file appears whole or not at
    all, and never replaces an input.
    """
    if not isinstance(result, Result):
        raise InputError("A report is of a result, such as that of rw.evaluate.")
    target, inputs = user_path(path), getattr(result, "inputs", ())
    check_report_path(target, inputs, kind)
    suffix = f".{kind}" if kind else target.suffix.lower()
    with speaking(lang), replacing(target, inputs) as temporary:
        if suffix in IMAGES:
            _write_figure(result, temporary, suffix[1:], figure, Which(**which))
        elif suffix == ".csv" and figure:
            from rocwise.report.figures import plot_data

            _write_csv(plot_data(result, figure, **which), temporary)
        else:
            _WRITERS[suffix](result, temporary)


def check_report_path(path: Path, inputs: Iterable[Path], kind: str | None = None) -> None:
    check_output(path, inputs)
    if (f".{kind}" if kind else path.suffix.lower()) not in (known := [*_WRITERS, *IMAGES]):
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of {listing(known, 12)}."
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
    _write_csv(table, path)


def _write_csv(table: Any, path: Path) -> None:
    """For a spreadsheet, which needs a byte-order mark to read anything but ASCII."""
    import polars as pl

    lists = pl.selectors.list()
    table = table.with_columns(lists.cast(pl.List(pl.String)).list.join(" AND "))
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    words = pl.selectors.string() - pl.selectors.by_name("threshold", require_all=False)
    table = table.with_columns(words.str.replace(_FORMULA_START, "'${1}")).fill_nan(None)
    is_ascii = "".join(table.columns).isascii() and not any(
        column.str.contains(r"[^\x00-\x7f]").any() for column in table.select(words)
    )
    table = table.rename(lambda name: re.sub(_FORMULA_START, r"'\1", name))
    table.write_csv(path, include_bom=not is_ascii)


def _write_markdown(result: Result, path: Path) -> None:
    path.write_text(as_markdown(result), encoding="utf-8")


def _write_junit(result: Result, path: Path) -> None:
    if not (isinstance(result, Findings) and result.rules):
        raise InputError("JUnit XML is for the rules of rocwise check.")
    with speaking("en"):
        path.write_text(as_junit(result), encoding="utf-8")


def _write_latex(result: Result, path: Path) -> None:
    from rocwise.report.latex import as_latex

    path.write_text(as_latex(result), encoding="utf-8")


def _write_text(result: Result, path: Path) -> None:
    from rocwise.report.terminal import summary

    path.write_text(summary(result, full=True, lang=language()) + "\n", encoding="utf-8")


def _write_tree(result: Any, path: Path, kind: str = "dot") -> None:
    if not hasattr(result, "tree") or kind not in ("dot", "svg"):
        raise InputError("A tree is drawn as .svg or .dot, and only a tree as .dot.")
    path.write_text(result.tree.to_dot() if kind == "dot" else result.tree.to_svg(), "utf-8")


def _write_figure(result: Any, path: Path, form: str, kind: str | None, which: Which) -> None:
    from rocwise.report import fonts
    from rocwise.report.figures import figure, main_kind
    from rocwise.report.style import svg_style

    if hasattr(result, "tree") and kind is None:
        return _write_tree(result, path, form)
    with svg_style(form):
        made = figure(result, kind or main_kind(result), which)
        if form != "svg" and not fonts.use_wide_font(made.axes[0]):
            fonts.warn_of_boxes()
        return made.savefig(path, format=form, dpi=_DOTS_PER_INCH)


_WRITERS: dict[str, Callable[[Result, Path], None]] = {
    **dict.fromkeys(PAGES, _write_page),
    ".json": _write_json,
    ".csv": _write_table,
    ".md": _write_markdown,
    ".tex": _write_latex,
    ".txt": _write_text,
    ".dot": _write_tree,
    ".xml": _write_junit,
}
