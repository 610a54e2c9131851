"""The predictions that WEKA prints, from its command line or its Explorer, plain or as CSV."""

import re

import polars as pl

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import MAX_CLASSES, folded
from rocwise.core.results import Note
from rocwise.core.types import Label
from rocwise.tables.document import Document
from rocwise.tables.table import ReadOptions, Request, Table, select

HEADER = re.compile(r"\s*inst#[\s,]+actual[\s,]+predicted[\s,]+error\b")

_GAP = r"[\s,]+"
_CLASS = r"(\?|[1-9][0-9]{0,8}:.+?)"
_NUMBER = r"[0-9]*\.?[0-9]+(?:E-[0-9]+)?"
_START = rf"^\s*[0-9]+{_GAP}{_CLASS}{_GAP}{_CLASS}(?:{_GAP}\+)?"
_SHORTEST_CUT_NAME = 6
_ROUNDED = (
    "WEKA rounds the probabilities that it prints, so their metrics differ a little from its own."
)


def read_weka(document: Document, request: Request, options: ReadOptions) -> Table:
    table, _ = read_predictions(document)
    columns = select(request, table.names, document.name, options)
    table.columns = [table.columns[column.position] for column in columns]
    table.names = [column.name for column in columns]
    return table


def read_predictions(document: Document) -> tuple[Table, list[str]]:
    """The table, and its classes as WEKA prints them: index, colon, and a name perhaps cut short.

    The columns are predicted, with a distribution one named after each class, and actual.
    """
    source = document.name
    header, numbers, lines, notes = _last_block(document)

    def refuse(faulty: pl.Series, fault: str) -> None:
        for row in faulty.arg_true().head(1):
            raise InputError(f"Line {numbers[row]:,} of {source} ({quoted(lines[row])}) {fault}.")

    # The CSV layout puts attribute values in fields of their own, after the probabilities.
    if attributes := sum(map(bool, header.strip().split(",")[5:])) * header.startswith("inst#,a"):
        field = r""",(?:'(?:[^'\\]|\\.)*'|[^,]*)"""
        lines = lines.str.replace(f"(?:{field}){{{attributes}}}$", "")
    width = _distribution_width(lines) if "distribution" in header else 0
    # At the end may come attribute values in brackets, which WEKA's -p option adds.
    pattern = (
        rf"{_START}((?:{_GAP}\*?{_NUMBER}){{{width or 1}}}|(?:{_GAP}\?)+)[\s,]*(?:\(.*\))?\s*$"
    )
    actual, predicted, tail = lines.str.extract_groups(pattern).struct.unnest().get_columns()
    refuse(
        tail.is_null(),
        "is not a prediction of a class. The file may be truncated, or the target numeric",
    )

    printed = pl.concat([actual, predicted]).unique().sort().to_list()
    indices = {
        text: int(text.partition(":")[0])
        for text in printed
        if "?" not in (text, text.partition(":")[2])
    }
    count = width or min(max(indices.values(), default=1), MAX_CLASSES)
    beyond = [text for text, index in indices.items() if index > count]
    refuse(
        actual.is_in(beyond) | predicted.is_in(beyond), f"has a class beyond the {count:,} expected"
    )
    names = {index: text.replace("'", "") for text, index in indices.items()}
    classes = [names.get(index, f"{index}:") for index in range(1, count + 1)]
    labels = {text: classes[indices[text] - 1] if text in indices else None for text in printed}
    columns = [c.replace_strict(labels, return_dtype=pl.Enum(classes)) for c in (predicted, actual)]
    probabilities = tail.str.extract_all(_NUMBER)
    columns[1:1] = [
        probabilities.list.get(i, null_on_oob=True).cast(pl.Float64) for i in range(width)
    ]

    def locate(index: int) -> str:
        return f"row {index + 1:,} (line {numbers[index]:,} of {source})"

    if width:
        notes.append(Note("rounded-scores", _ROUNDED))
    return Table(["predicted", *classes[:width], "actual"], columns, locate, notes), classes


def find_class(wanted: Label, classes: list[str]) -> str:
    """The class with this index, this name (whole or as WEKA cut it), or both."""
    text = folded(wanted)

    def fits(printed: str) -> bool:
        index, _, name = folded(printed).partition(":")
        was_cut = len(name) >= _SHORTEST_CUT_NAME and text.removeprefix(f"{index}:").startswith(
            name
        )
        return was_cut or text in (index, name, f"{index}:{name}")

    fitting = [printed for printed in classes if fits(printed)]
    if len(fitting) != 1:
        raise InputError(
            f"The positive class {quoted(wanted)} fits {'several' if fitting else 'none'} of "
            f"WEKA's classes. Name one of {listing(classes)}."
        )
    return fitting[0]


def _last_block(document: Document) -> tuple[str, list[int], pl.Series, list[Note]]:
    """The header, line numbers and lines of the last table of predictions."""
    blocks: list[tuple[str, dict[int, str]]] = []
    is_open = False
    for number, line in enumerate(document.lines(), 1):
        if HEADER.match(line):
            blocks.append((line, {}))
            is_open = True
        elif line.lstrip().startswith(("===", "Time taken")):
            is_open = False
        elif is_open and line.strip():
            blocks[-1][1][number] = line.rstrip()
    header, lines = blocks[-1]
    if not lines:
        raise InputError(f"{document.name} has WEKA's header but no predictions.")
    message = f"{document.name} has {len(blocks)} tables of predictions. Only the last was read."
    notes = [Note("skipped-lines", message)] if blocks[1:] else []
    return header, list(lines), pl.Series(list(lines.values())), notes


def _distribution_width(lines: pl.Series) -> int:
    """A name can end in a number, so count from the star, which marks the predicted class."""
    starred = lines.str.extract_groups(
        rf"{_START}(?:{_GAP}{_NUMBER})*{_GAP}\*({_NUMBER}(?:{_GAP}{_NUMBER})*)"
    )
    for _, predicted, from_star in starred.struct.unnest().drop_nulls().head(1).rows():
        index = predicted.partition(":")[0]
        if index != "?":
            return min(int(index) - 1 + len(re.findall(_NUMBER, from_star)), MAX_CLASSES)
    return 0
