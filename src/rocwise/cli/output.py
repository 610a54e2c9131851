"""Results on standard output, and notes on standard error."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from rocwise.core.errors import InputError
from rocwise.core.files import check_output
from rocwise.core.results import Note, Result
from rocwise.report import terminal
from rocwise.report.saving import as_json, check_report_path, save_report

_WIDTH_IN_A_PIPE = 120


class Outputs:
    """Files to write, checked before the work starts.

    Those by keyword are of that kind. Those that are `saved` are for the caller to write.
    """

    def __init__(
        self,
        paths: list[Path] | None,
        inputs: list[Path],
        saved: Sequence[Path | None] = (),
        **kinds: Path | None,
    ) -> None:
        self._wanted: list[tuple[Path, str | None]] = [(path, None) for path in paths or ()]
        self._wanted += [(path, kind) for kind, path in kinds.items() if path is not None]
        for path, kind in self._wanted:
            check_report_path(path, inputs, kind)
        for path in filter(None, saved):
            check_output(path, inputs)
        every = [*(path for path, _ in self._wanted), *filter(None, saved)]
        if len({path.resolve() for path in every}) < len(every):
            raise InputError("Two outputs have the same name. Give each its own.")

    def write(self, result: Result) -> None:
        for path, kind in self._wanted:
            save_report(result, path, kind)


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
