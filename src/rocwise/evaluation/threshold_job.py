"""Choosing a cut for the columns of a table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find
from rocwise.core.types import Label
from rocwise.decisions.costs import column_names
from rocwise.evaluation.choice import Choice, UnsupportedRuleError
from rocwise.evaluation.in_parts.opening import Resources
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.loading import Checks, Columns, Input
from rocwise.evaluation.threshold import Wish, choose
from rocwise.tables.table import ReadOptions


def choose_in_table(
    data: Any,
    labels: Any,
    options: ReadOptions,
    resources: Resources,
    columns: Columns,
    pos_label: Label,
    checks: Checks,
    wish: Wish,
    tune_on: str | None,
) -> Choice:
    """`tune_on` is COLUMN=VALUE."""
    part, equals, value = (tune_on or "").partition("=")
    if tune_on is not None and not (part and equals):
        raise InputError(f"--tune-on is {quoted(tune_on)}. Write it as COLUMN=VALUE: part=valid.")
    id, columns = (
        columns.id,
        columns._replace(by=part or (), id=None, amounts=column_names(wish.entries)),
    )
    if large := resources.source(data, options, columns):
        from rocwise.evaluation.in_parts.jobs import choose_in_parts, refuse

        refuse(groups=columns.group, labels=labels, tune_on=tune_on)
        with large as source:

            def lay_out(part: Input) -> Layout:
                return Layout("binary", part.load(columns, pos_label), {})

            return _from_files(source.paths, lambda: choose_in_parts(source, lay_out, checks, wish))
    loaded = Input(data, options, labels, id).load(columns, pos_label)
    sample, tuning = loaded.checked(*checks), None
    for parts in sample.design.subgroups.values():
        place = find(canonical(value), parts.classes)
        if place is None:
            raise InputError(f"No row has {tune_on}. The column holds {listing(parts.classes)}.")
        tuning = parts.codes == place
    return _from_files(loaded.paths, lambda: choose(sample, wish, tuning))


def _from_files(paths: tuple[Path, ...], choosing: Callable[[], Choice]) -> Choice:
    try:
        found = choosing()
    except UnsupportedRuleError as error:
        raise UnsupportedRuleError(replace(error.shortfall, inputs=paths)) from None
    return replace(found, column=found.model, inputs=paths)
