"""Write a result to a file, in the form that the file's name asks for."""

import json
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from rocwise.core.errors import InputError, listing
from rocwise.core.files import check_output, replacing, user_path
from rocwise.core.results import Result
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation

Reportable = Evaluation | TaskEvaluation

_FORMULA_START = r"^([=+\-@\t\r])"


def save_report(result: Reportable, path: str | PathLike[str]) -> None:
    """Write the report (.html), the data (.json) or a table (.csv).

    For two classes the table has every threshold, and otherwise every metric.
    The file appears whole or not at all, and never replaces an input of the evaluation.
    """
    if not isinstance(result, Reportable):
        raise InputError("A report is of the result of rw.evaluate.")
    target = user_path(path)
    check_report_path(target, result.inputs)
    with replacing(target, result.inputs) as temporary:
        _WRITERS[target.suffix.lower()](result, temporary)


def check_report_path(path: Path, inputs: Iterable[Path]) -> None:
    check_output(path, inputs)
    if path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of {listing(_WRITERS)}."
        )


def as_json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False)


def _write_page(result: Reportable, path: Path) -> None:
    from rocwise.report.page import render

    path.write_text(render(result), encoding="utf-8")


def _write_json(result: Reportable, path: Path) -> None:
    path.write_text(as_json(result) + "\n", encoding="utf-8")


def _write_table(result: Reportable, path: Path) -> None:
    import polars as pl

    if isinstance(result, Evaluation):
        table, names = result.threshold_table(), ["model"]
    else:
        whole = result.to_frame().select(
            "model", pl.lit(None, pl.String).alias("part"), pl.exclude("model")
        )
        table = pl.concat([whole, result.part_table()], how="diagonal_relaxed")
        names = ["model", "part"]
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    as_text = pl.col(names).str.replace(_FORMULA_START, "'${1}")
    table.with_columns(as_text).fill_nan(None).write_csv(path)


_WRITERS: dict[str, Callable[[Reportable, Path], None]] = {
    ".html": _write_page,
    ".htm": _write_page,
    ".json": _write_json,
    ".csv": _write_table,
}
