from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rocwise.cli import learning_options as learning
from rocwise.cli import options


def tree(
    file: Annotated[Path, Argument(metavar="DATA", help="A table of attributes and labels.")],
    algorithm: Annotated[
        str,
        Option(metavar="id3|c45|cart|oblique", help="With any parameters: c45:confidence=0.1."),
    ] = "c45",
    label: learning.Label = None,
    ignore: learning.Ignore = None,
    nominal: learning.Nominal = None,
    weight: options.Weight = None,
    group: options.Group = None,
    task: learning.Task = "auto",
    drop_missing: learning.DropMissing = False,
    max_depth: Annotated[int | None, Option(metavar="N", help="The most levels.")] = None,
    min_leaf: Annotated[float | None, Option(metavar="ROWS", help="The least in a leaf.")] = None,
    min_gain: Annotated[float | None, Option(metavar="GAIN", help="The least of a split.")] = None,
    pruning: Annotated[
        str | None,
        Option(
            metavar="NAME", help="none, validation, reduced-error, pessimistic or cost-complexity."
        ),
    ] = None,
    validation: Annotated[
        Path | None, Option(metavar="FILE", help="Rows to prune by. Otherwise a third is held out.")
    ] = None,
    laplace: Annotated[bool, Option("--laplace", help="Smooth the leaves, for ranking.")] = False,
    explain: Annotated[bool, Option("--explain", help="Show each candidate at each node.")] = False,
    rules: Annotated[bool, Option("--rules", help="Show the tree as if-then rules.")] = False,
    path: Annotated[int | None, Option(metavar="ROW", help="Show this row's way down.")] = None,
    metric: learning.Metric = None,
    positive: learning.Positive = None,
    folds: Annotated[int, Option(metavar="N", help="For the evaluation. 0 leaves it out.")] = 10,
    repeats: learning.Repeats = None,
    level: options.Level = 0.95,
    seed: options.Seed = 0,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    plugin: options.Plugin = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output", "-o", metavar="FILE", help="Write .svg, .dot, .txt, .html, .csv or .json."
        ),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the tree, for rocwise apply.")
    ] = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Grow a decision tree, show it, and say how well it predicts held-out rows.

    \b
    Example:
      rocwise tree vote.arff --algorithm c45 -o tree.svg --save tree.json
    """
    from rocwise.cli.output import Outputs
    from rocwise.experiments.options import Options
    from rocwise.experiments.protocols import Protocol
    from rocwise.experiments.sources import Reading
    from rocwise.experiments.tree_job import Showing, grow_tree
    from rocwise.inference.settings import Settings
    from rocwise.learners.names import parse
    from rocwise.tables.table import ReadOptions

    options.run_plugins(plugin)
    outputs = Outputs(output, [file, validation], lang, figure, saved=[save])
    given = {
        "max_depth": max_depth,
        "min_samples_leaf": min_leaf,
        "min_gain": min_gain,
        "pruning": pruning,
        "laplace": laplace or None,
    }
    learner, settings, judging = parse(algorithm), Settings(level=level, random_state=seed), None
    learner.parameters.update({name: one for name, one in given.items() if one is not None})
    learner.parameters.setdefault("random_state", seed)
    if folds:
        protocol = Protocol.read("cv", seed, folds=folds, repeats=repeats)
        judging = Options(protocol, settings, tuple(metric or ()))
    result = grow_tree(
        file,
        learner,
        Reading(
            label,
            group,
            weight,
            None,
            ignore or (),
            ReadOptions(sheet, encoding, decimal, nominal or ()),
        ),
        validation,
        (task, positive, drop_missing),
        judging,
        Showing(explain, rules, path),
    )
    if save is not None:
        result.tree.save(save)
    outputs.deliver(result, json, full)
