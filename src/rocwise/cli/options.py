"""Options that mean the same in every command."""

import runpy
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rocwise.core.errors import InputError

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="A table, in one file or several; - for standard input."),
]
Labels = Annotated[
    Path | None, Option("--labels", metavar="FILE", help="Another file, with the --label column.")
]
Id = Annotated[
    str | None,
    Option("--id", metavar="COLUMN", help="Names the rows, and matches them with --labels."),
]
Label = Annotated[str | None, Option("--label", metavar="COLUMN", help="The true classes.")]
Positive = Annotated[
    str | None,
    Option(
        "--positive",
        metavar="CLASS",
        help="The positive class. Only 0/1, -1/1, true/false and yes/no need none.",
    ),
]
Weight = Annotated[str | None, Option("--weight", metavar="COLUMN", help="Row weights.")]
LowerIsPositive = Annotated[
    bool, Option("--lower-is-positive", help="Lower scores mean more likely positive.")
]
DropMissing = Annotated[
    bool, Option("--drop-missing", help="Leave out, for all models, rows with a missing value.")
]
Margin = Annotated[
    float | None,
    Option(
        "--margin",
        metavar="SIZE",
        help="The least difference that matters, for the verdicts non-inferior and equivalent.",
    ),
]
Interval = Annotated[
    str,
    Option(
        "--interval",
        metavar="auto|exact|delong|bootstrap|bca",
        help="Closed forms; with Clopper-Pearson's; with pROC's for the AUC; or resampling.",
    ),
]
Resamples = Annotated[int, Option("--resamples", metavar="N", help="Bootstrap replicates.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="For resampling and folds.")]
Folds = Annotated[int, Option("--folds", metavar="N", help="For judging on held-out rows.")]
WeightKind = Annotated[
    str,
    Option("--weight-kind", metavar="sampling|frequency", help="Frequency weights count rows."),
]
Group = Annotated[
    str | None,
    Option(
        "--group", metavar="COLUMN", help="Marks rows that are not independent: a patient's id."
    ),
]
Level = Annotated[float, Option("--level", metavar="SHARE", help="The confidence level.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of the summary.")]
All = Annotated[bool, Option("--all", help="Show every metric and every pair.")]
Sheet = Annotated[
    str | None,
    Option("--sheet", metavar="NAME", help="A workbook's sheet, if more than one has the columns."),
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding", metavar="NAME", help="For text that is not UTF-8: gb18030, cp1252, utf-16."
    ),
]
Decimal = Annotated[
    str | None,
    Option("--decimal", metavar="point|comma", help="The decimal mark, where 1,234 is ambiguous."),
]
Output = Annotated[
    list[Path] | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write .html, .md, .tex, .json, .csv, .svg, .png or .pdf. Repeatable.",
    ),
]
Lang = Annotated[str, Option("--lang", metavar="en|zh", help="The language of what is written.")]
Figure = Annotated[
    str | None,
    Option(
        "--figure",
        metavar="NAME[:OF]",
        help="For an image or its .csv: pr, errors:MODEL or roc:DATASET.",
    ),
]
Cost = Annotated[
    str | None,
    Option(
        "--cost",
        metavar="fn=5,fp=1|FILE",
        help="What each outcome costs: a number or a column. For many classes, 'cat>dog=5'.",
    ),
]
Prevalence = Annotated[
    float | None,
    Option("--prevalence", metavar="SHARE", help="The share of positives where it will be used."),
]
Require = Annotated[
    list[str] | None,
    Option("--require", metavar="RULE", help="A rule, such as 'recall>=0.99'. Repeatable."),
]
Confidence = Annotated[
    str,
    Option(
        "--confidence", metavar="SHARE|none", help="That a rule holds. With none, as observed only."
    ),
]
PostHoc = Annotated[
    str,
    Option(
        "--post-hoc",
        metavar="NAME",
        help="nemenyi, bonferroni-dunn, holm, hochberg, hommel, wilcoxon or sign.",
    ),
]
Memory = Annotated[
    str | None,
    Option("--memory", metavar="SIZE", help="Such as 4GB. Larger files are taken in parts."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
]
Plugin = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this first, to register metrics of your own."),
]


def run_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        try:
            runpy.run_path(str(path))
        except (Exception, SystemExit) as error:
            raise InputError(f"The plugin {path} failed: {error!r}") from error
