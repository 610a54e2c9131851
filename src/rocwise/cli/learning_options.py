"""Options of the commands that train."""

from typing import Annotated

from typer import Option

Label = Annotated[
    str | None, Option("--label", metavar="COLUMN", help="What to predict. By default the last.")
]
Ignore = Annotated[
    list[str] | None, Option("--ignore", metavar="COLUMN", help="No attribute. Repeatable.")
]
Nominal = Annotated[
    list[str] | None,
    Option("--nominal", metavar="COLUMN", help="Its numbers or dates are categories. Repeatable."),
]
Task = Annotated[
    str,
    Option("--task", metavar="classification|regression", help="If the labels could be either."),
]
Metric = Annotated[
    list[str] | None,
    Option(
        "--metric", metavar="NAME", help="Instead of accuracy and auc, or rmse and mae. Repeatable."
    ),
]
Positive = Annotated[
    str | None,
    Option(
        "--positive", metavar="CLASS", help="For metrics such as F1. Otherwise they are averaged."
    ),
]
Repeats = Annotated[
    int | None, Option("--repeats", metavar="N", help="Of the folds, or the splits.")
]
DropMissing = Annotated[bool, Option("--drop-missing", help="Leave out the rows with no label.")]
