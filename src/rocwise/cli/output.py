"""Results on standard output, and notes on standard error."""

import io
import sys
from collections.abc import Sequence

from rich.console import Console

from rocwise.core.results import Note, Result
from rocwise.report import terminal
from rocwise.report.saving import as_json

_WIDTH_IN_A_PIPE = 120


def present(result: Result, json: bool, full: bool = False, notes: Sequence[Note] = ()) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if json:
        print(as_json(result))
    else:
        console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE)
        terminal.show(result, console, full)
    errors = Console(stderr=True, soft_wrap=not sys.stderr.isatty())
    terminal.show_notes([*notes, *getattr(result, "notes", ())], errors)
