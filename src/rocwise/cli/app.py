"""The `rocwise` command and its exit codes."""

import gc
import os
import sys
from typing import Annotated

import typer

from rocwise import __version__
from rocwise.cli.calibrate import apply, calibrate
from rocwise.cli.compare_samples import compare_samples
from rocwise.cli.evaluate import check, evaluate
from rocwise.cli.experiment import experiment, rank
from rocwise.cli.plan import plan
from rocwise.cli.threshold import threshold
from rocwise.cli.tree import tree
from rocwise.core.errors import InputError
from rocwise.core.text import printable

BAD_INPUT, INTERNAL_ERROR = 2, 4
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    evaluate,
    check,
    threshold,
    compare_samples,
    calibrate,
    plan,
    experiment,
    rank,
    tree,
    apply,
):
    app.command(no_args_is_help=True)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rocwise {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Judge classifiers by ROC analysis: how good, how sure, and whether one beats another."""


def main() -> None:
    try:
        app(prog_name="rocwise")
    except InputError as error:
        print(*map(printable, f"Error: {error}".split("\n")), sep="\n", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in Polars is no Exception, and exit code 1 is taken.
        if os.environ.get("ROCWISE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        print(
            f"Internal error: {error!r}. This is a fault in rocwise; set ROCWISE_DEBUG=1 for the "
            "traceback to report.",
            file=sys.stderr,
        )
        sys.exit(INTERNAL_ERROR)


def run() -> None:
    """As a process, in which collecting the libraries' objects would take a third of the time."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        main()
    finally:
        gc.freeze()
