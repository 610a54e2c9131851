"""Options that mean the same in every command."""

from typing import Annotated

from typer import Option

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
        metavar="score|delong",
        help="The AUC's interval. With delong, intervals and verdicts are those of pROC.",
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
