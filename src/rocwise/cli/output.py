"""Results on standard output, and notes on standard error."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from rocwise.core.errors import InputError, check_choice
from rocwise.core.files import check_output
from rocwise.core.fingerprints import start_hashing
from rocwise.core.results import Note, Result
from rocwise.report import terminal
from rocwise.report.language import LANGUAGES, speaking
from rocwise.report.saving import IMAGES, PAGES, as_json, check_report_path, save_report

_WIDTH_IN_A_PIPE = 120


class Outputs:
    """Files to write, checked before the work starts, and the summary to show.

    Those by keyword are of that kind. Those that are `saved` are for the caller to write.
    """

    def __init__(
        self,
        paths: list[Path] | None,
        inputs: Sequence[Path | None],
        lang: str = "en",
        figure: str | None = None,
        saved: Sequence[Path | None] = (),
        **kinds: Path | None,
    ) -> None:
        check_choice("language", lang, LANGUAGES)
        self._lang, self._figure, given = lang, figure, [*filter(None, inputs)]
        self._wanted: list[tuple[Path, str | None]] = [(path, None) for path in paths or ()]
        self._wanted += [(path, kind) for kind, path in kinds.items() if path is not None]
        for path, kind in self._wanted:
            check_report_path(path, given, kind)
        for path in filter(None, saved):
            check_output(path, given)
        every = [*(path for path, _ in self._wanted), *filter(None, saved)]
        if len({path.resolve() for path in every}) < len(every):
            raise InputError("Two outputs have the same name. Give each its own.")
        if any(path.suffix.lower() in PAGES for path in paths or ()):
            start_hashing(given)

    def deliver(
        self,
        result: Result,
        json: bool,
        full: bool = False,
        notes: Sequence[Note] = (),
        has_figures: bool = True,
    ) -> None:
        for path, kind in self._wanted:
            if not has_figures and path.suffix.lower() in (*IMAGES, ".csv"):
                continue
            save_report(result, path, kind, lang=self._lang, **self._figure_of(result))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        notes = [*notes, *getattr(result, "notes", ())]
        with speaking(self._lang):
            if json:
                print(as_json(result))
            else:
                terminal.show(
                    result, Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE), full
                )
            terminal.show_notes(notes, Console(stderr=True, soft_wrap=not sys.stderr.isatty()))

    def _figure_of(self, result: Result) -> dict[str, str | None]:
        """From NAME or NAME:OF, where OF is a model, or an experiment's data set or metric."""
        figure, _, of = (self._figure or "").partition(":")
        if not hasattr(result, "records"):
            return {"figure": figure or None, "model": of or None}
        is_of_a_metric = figure in ("critical-difference", "scores")
        return {"figure": figure or None, "metric" if is_of_a_metric else "dataset": of or None}
