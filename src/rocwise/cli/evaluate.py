from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import rocwise as rw
from rocwise.cli import options
from rocwise.cli.evaluation_options import as_arguments, evaluating


@evaluating
def evaluate(
    context: Context,
    files: options.Files,
    output: options.Output = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
    **shared: Any,
) -> None:
    """Say how good each model is, how sure that is, and whether one beats another.

    \b
    Examples:
      rocwise evaluate scores.csv --label outcome --positive Poor \\
              --score new --score old -o report.html
      rocwise evaluate pets.csv --label animal --class-scores cat,dog,fox
      rocwise evaluate houses.csv --label price --predicted fit --task regression
    """
    from rocwise.cli.output import Outputs

    outputs = Outputs(output, files, lang, figure)
    result = rw.evaluate(files, **as_arguments(context, shared))
    outputs.deliver(result, json, full)


@evaluating
def check(
    context: Context,
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE...", help="The predictions, unless in --config.")
    ] = None,
    require: options.Require = None,
    champion: Annotated[
        str | None,
        Option(metavar="MODEL", help="The other models must be no worse than this, by --margin."),
    ] = None,
    confidence: options.Confidence = "0.95",
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of rules and options.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write Markdown, for a pull request.")
    ] = None,
    output: options.Output = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
    **shared: Any,
) -> None:
    """Say whether a model may ship. Exits with 0 if so, 1 if a rule fails, 3 if it is unclear.

    \b
    Example:
      rocwise check scores.csv --label fault --score risk --threshold cut.json \\
              --require 'recall>=0.99' --require 'auc>=0.9' --junit gate.xml
    """
    from rocwise.cli.output import Outputs
    from rocwise.evaluation.config import read_confidence

    outputs = Outputs(output, files or [], lang, figure, xml=junit, md=markdown)
    own = {"champion": champion, "confidence": read_confidence(confidence)}
    arguments = as_arguments(context, shared | own)
    result = rw.check(files or None, require=require, config=config, **arguments)
    outputs.deliver(result, json, full)
    raise Exit(options.EXIT_CODES[result.status or "pass"])
