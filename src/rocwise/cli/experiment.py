from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import rocwise as rw
from rocwise.cli import learning_options as learning
from rocwise.cli import options
from rocwise.cli.evaluation_options import as_arguments

_SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)
_OF_OUTPUT = ("files", "config", "output", "predictions", "save", "figure", "lang", "json", "full")


def experiment(
    context: Context,
    files: Annotated[
        list[Path] | None, Argument(metavar="DATA...", help="Data sets, or folders of them.")
    ] = None,
    learner: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Such as c45, knn:n_neighbors=3 or 'ecoc(svm)'. Repeatable."),
    ] = None,
    metric: learning.Metric = None,
    protocol: Annotated[
        str | None,
        Option(
            metavar="NAME", help="cv, holdout, subsampling, 5x2, loo, bootstrap, 632+, 632 or time."
        ),
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="By default 10.")] = None,
    repeats: learning.Repeats = None,
    test_size: Annotated[float | None, Option(metavar="SHARE", help="By default a third.")] = None,
    test_file: Annotated[Path | None, Option(metavar="FILE", help="A fixed test set.")] = None,
    label: learning.Label = None,
    positive: learning.Positive = None,
    group: options.Group = None,
    weight: options.Weight = None,
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="Train on earlier rows only.")
    ] = None,
    ignore: learning.Ignore = None,
    nominal: learning.Nominal = None,
    task: learning.Task = "auto",
    drop_missing: learning.DropMissing = False,
    test: Annotated[
        str, Option(metavar="NAME", help="corrected-t, paired-t, 5x2-f, 5x2-t or bayesian.")
    ] = "auto",
    baseline: Annotated[
        str | None, Option(metavar="LEARNER", help="Test the others against this one only.")
    ] = None,
    margin: options.Margin = None,
    post_hoc: options.PostHoc = "auto",
    claimed_error: Annotated[
        float | None, Option(metavar="SHARE", help="Test whether the error rate is higher.")
    ] = None,
    learning_curve: Annotated[
        bool, Option("--learning-curve", help="Also train on parts of the training rows.")
    ] = False,
    max_splits: Annotated[
        int, Option(metavar="N", help="Of the classes, for ecoc_refit_auc.")
    ] = 63,
    level: options.Level = 0.95,
    seed: options.Seed = 0,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers. By default, as pays.")] = None,
    scheduler: options.Scheduler = None,
    results: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep finished fits here, and resume from them.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A TOML file of options.")] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    plugin: options.Plugin = None,
    output: options.Output = None,
    predictions: Annotated[
        Path | None,
        Option(metavar="FILE|FOLDER", help="Write the held-out predictions, for rocwise evaluate."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the whole result, for rw.load.")
    ] = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Run learners on data sets, and test which is better.

    \b
    Learners: id3, c45, cart, oblique, naive-bayes, knn, logistic, linear, sgd, svm, mlp,
    random-forest, majority, mean. Wrappers: one-vs-rest, one-vs-one, ecoc, calibrated.

    \b
    Example:
      rocwise experiment data/*.arff --learner c45 --learner naive-bayes -o report.html
    """
    given = {k: v for k, v in locals().items() if k not in ("context", *_OF_OUTPUT)}
    from rocwise.cli.output import Outputs
    from rocwise.experiments.config import read_experiment
    from rocwise.experiments.exporting import check_export, export

    arguments: dict[str, Any] = {"data": (), "learners": ()}
    arguments |= read_experiment(config) if config else {}
    arguments |= as_arguments(context, given) | ({"data": files} if files else {})
    if arguments.pop("learning_curve", False):
        arguments.setdefault("train_sizes", _SHARES)
    inputs = [*(files or ()), config, test_file]
    outputs = Outputs(output, inputs, lang, figure, saved=[save, check_export(predictions)])
    result = rw.experiment(**arguments)
    if save is not None:
        result.save(save)
    if predictions is not None:
        export(result, predictions)
    outputs.deliver(result, json, full)


def rank(
    files: Annotated[
        list[Path], Argument(metavar="SCORES", help="Data sets in rows, and learners in columns.")
    ],
    learner: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="By default all of them. Repeatable.")
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="For errors and losses.")
    ] = False,
    post_hoc: options.PostHoc = "auto",
    baseline: Annotated[
        str | None, Option(metavar="LEARNER", help="Test the others against this one only.")
    ] = None,
    tie_correction: Annotated[bool, Option(help="In Friedman's test. Demšar has none.")] = True,
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out the data sets with a missing score.")
    ] = False,
    level: options.Level = 0.95,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    output: options.Output = None,
    figure: options.Figure = None,
    lang: options.Lang = "en",
    json: options.Json = False,
    full: options.All = False,
) -> None:
    """Rank learners by a table of their scores on many data sets, and test which differ.

    \b
    Example:
      rocwise rank errors.csv --lower-is-better -o ranks.svg
    """
    from rocwise.cli.output import Outputs

    outputs = Outputs(output, files, lang, figure)
    result = rw.rank(
        files,
        learner,
        lower_is_better=lower_is_better,
        post_hoc=post_hoc,
        baseline=baseline,
        correct_ties=tie_correction,
        drop_missing=drop_missing,
        level=level,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
    )
    outputs.deliver(result, json, full)
