"""Choosing a cut for the columns of a table."""

from dataclasses import replace

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find
from rocwise.core.types import Label
from rocwise.decisions.costs import column_names
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.loading import Columns, Input
from rocwise.evaluation.threshold import Wish, choose


def choose_in_table(
    source: Input,
    columns: Columns,
    pos_label: Label,
    checks: tuple[bool | list[str], bool, str],
    wish: Wish,
    tune_on: str | None,
) -> Choice:
    """`tune_on` is COLUMN=VALUE."""
    part, equals, value = (tune_on or "").partition("=")
    if tune_on is not None and not (part and equals):
        raise InputError(f"--tune-on is {quoted(tune_on)}. Write it as COLUMN=VALUE: part=valid.")
    columns = columns._replace(by=part or (), amounts=column_names(wish.entries))
    loaded = source.load(columns, pos_label)
    sample, tuning = loaded.checked(*checks), None
    for parts in sample.subgroups.values():
        place = find(canonical(value), parts.classes)
        if place is None:
            raise InputError(f"No row has {tune_on}. The column holds {listing(parts.classes)}.")
        tuning = parts.codes == place
    found = choose(sample, wish, tuning)
    return replace(found, column=found.model, inputs=loaded.paths)
