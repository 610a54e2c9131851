"""Results on standard output, and notes on standard error."""

import io
import sys

from rich.console import Console

from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.results import Evaluation
from rocwise.report import terminal
from rocwise.report.saving import as_json

_WIDTH_IN_A_PIPE = 120


def present(result: Evaluation | Comparison, json: bool, full: bool) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if json:
        print(as_json(result))
    else:
        terminal.show(
            result, Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE), full
        )
    terminal.show_notes(result.notes, Console(stderr=True, soft_wrap=not sys.stderr.isatty()))
