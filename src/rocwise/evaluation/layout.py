"""Which task a table poses, and which of its columns make up each model."""

from collections.abc import Sequence
from itertools import islice
from numbers import Number
from typing import NamedTuple

from rocwise.core.errors import InputError, check_choice, listing, quoted
from rocwise.core.labels import folded, read_labels
from rocwise.core.sample import has_two_classes
from rocwise.core.two_classes import MISSING_MARKERS, evident_pair
from rocwise.core.types import ArrayLike, Label
from rocwise.evaluation.loading import Columns, Input, Loaded, names
from rocwise.evaluation.specs import Group, Header, Specs, for_targets
from rocwise.tables.numbers import looks_numeric
from rocwise.tables.table import Role

TASKS = ("auto", "binary", "multiclass", "multilabel", "multioutput", "regression")

_CELLS_LOOKED_AT, _COLUMNS_LOOKED_AT = 4000, 40
_CELLS_GLANCED_AT = 32
_FEW_VALUES = 20
_MOST_CODES = 1500
_NUMBERS_FOR_EACH_TYPO = 5


class Members(NamedTuple):
    """A model's columns."""

    scores: Sequence[str] = ()
    predicted: Sequence[str] = ()


class Layout(NamedTuple):
    task: str
    loaded: Loaded
    models: dict[str, Members]
    holds_numbers: bool = False


def lay_out(
    source: Input,
    columns: Columns,
    scores: Specs,
    predicted: Specs,
    class_scores: Specs,
    task: str,
    pos_label: Label,
) -> list[Layout]:
    """Only WEKA's output can give two layouts, one for each positive class."""
    check_choice("task", task, TASKS)
    given = [is_given(specs) for specs in (scores, predicted, class_scores)]
    if not any([*given, *map(names, columns)]) and (weka := source.weka(pos_label)):
        return [_of_weka(loaded) for loaded in weka]
    targets, by_scores, by_calls = _groups(source, columns, scores, predicted, class_scores)
    if task == "regression":  # There, a score is a prediction.
        by_scores, by_calls = [], by_scores + by_calls
    columns = columns._replace(
        label=targets,
        scores=[column for group in by_scores for column in group.columns],
        predicted=[column for group in by_calls for column in group.columns],
        id=columns.id if given[2] else None,
    )
    loaded = source.load(columns, pos_label, Role.NUMBER if task == "regression" else Role.LABEL)
    kind = task
    if task in ("auto", "multioutput"):
        kind = "multiclass" if given[2] else _inferred(loaded, may_be_binary=task == "auto")
        loaded = source.load(columns, pos_label, Role.NUMBER) if kind == "regression" else loaded
    if given[2] and kind != "multiclass":
        raise InputError(f"--class-scores is for the multiclass task, and this one is {kind}.")
    if targets[1:] and (kind == "binary" or (kind == "multiclass" and by_scores)):
        raise InputError(
            f"{listing(targets)} are several targets. Scores for each make the multilabel task; "
            "otherwise give each one's predicted classes or numbers with --predicted."
        )
    task = "multioutput" if targets[1:] and kind != "multilabel" else kind
    return [Layout(task, loaded, _models(loaded, by_scores, by_calls), kind == "regression")]


def is_given(specs: Specs) -> bool:
    return specs is not None and not (hasattr(specs, "__len__") and len(specs) == 0)


def _of_weka(loaded: Loaded) -> Layout:
    (name,) = loaded.predictions
    task = "multiclass" if loaded.classes else "binary"
    return Layout(task, loaded, {name: Members([*loaded.scores], [name])})


def _groups(
    source: Input, columns: Columns, scores: Specs, predicted: Specs, class_scores: Specs
) -> tuple[list[str], list[Group], list[Group]]:
    """The targets, the models that score, and those that predict."""
    targets = names(columns.label)

    def singly(specs: Specs) -> list[Group]:
        return [Group("", [name], True) for name in names(specs)]

    may_expand = any(mark in name for name in targets for mark in ",*") or not source.paths
    if not (targets and (targets[1:] or may_expand or is_given(class_scores))):
        return targets, singly(scores), singly(predicted)
    others = [name for part in columns[1:] for name in names(part)]
    header = Header(source.header([*targets, *others]), others)
    targets = [
        column
        for spec in targets
        for column in (header.group(spec).columns if header.may_expand(spec) else [spec])
    ]
    header.taken |= set(map(folded, targets))
    if not targets[1:]:
        by_calls = singly(predicted)
        header.taken |= {folded(one.columns[0]) for one in by_calls}
        by_class = header.groups(class_scores) if is_given(class_scores) else []
        if lone := [one.columns[0] for one in by_class if not one.columns[1:]]:
            raise InputError(
                f"--class-scores needs a column for each class, and got only {quoted(lone[0])}. "
                "List them with commas, or give their shared prefix, as in 'p_*'."
            )
        return targets, by_class + singly(scores), by_calls
    by_scores, by_calls = (
        [one._replace(columns=for_targets(one, targets)) for one in header.groups(specs or ())]
        for specs in (class_scores or scores, predicted)
    )
    return targets, by_scores, by_calls


def _models(loaded: Loaded, by_scores: list[Group], by_calls: list[Group]) -> dict[str, Members]:
    """A model of one column goes by the table's own spelling of it."""
    models: dict[str, Members] = {}
    for role, groups, read in (
        ("scores", by_scores, iter(loaded.scores)),
        ("predicted", by_calls, iter(loaded.predictions)),
    ):
        for group in groups:
            own = list(islice(read, len(group.columns)))
            name = group.name or own[0]
            name = f"{name} {len(models) + 1}" if name in models else name
            models[name] = Members(**{role: own})
    return models


def _inferred(loaded: Loaded, may_be_binary: bool) -> str:
    """The task that the targets leave no doubt about. Several may be "multiclass" each."""
    truths, calls = list(loaded.truth.values()), list(loaded.predictions.values())
    two_classes = "multilabel" if truths[1:] else "binary"
    if may_be_binary and (loaded.scores or loaded.pos_label is not None):
        return two_classes
    for cells in (_CELLS_GLANCED_AT, _CELLS_LOOKED_AT):
        true, called = (_without_typos(_first_values(side, cells)) for side in (truths, calls))
        are_numbers = all(map(_is_number, true | called))
        are_whole = [all(isinstance(value, int) for value in side) for side in (true, called)]
        if are_numbers and not are_whole[1] and len(true) > (_FEW_VALUES if are_whole[0] else 2):
            return "regression"
    if not are_numbers or len(true) <= _MOST_CODES:
        columns = [read_labels(values, f"Column {quoted(n)}") for n, values in loaded.truth.items()]
        is_evident = not truths[1:] or evident_pair(true) is not None
        if may_be_binary and is_evident and all(map(has_two_classes, columns)):
            return two_classes
        codes = (_present(column.classes) for column in columns)
        if not all(map(_is_number, true)) or (
            all(are_whole) and all(found == set(range(len(found))) for found in codes)
        ):
            return "multiclass"
    raise InputError(
        f"{listing(loaded.truth, 3)} holds numbers ({listing(sorted(true, key=str), 4)}), which "
        "may be classes or quantities. Say which with --task multiclass or --task regression (in "
        "Python, task=). If there should be only two classes, correct the stray labels."
    )


def _without_typos(values: set[Label]) -> set[Label]:
    """A few words among many numbers, such as #DIV/0!, must not turn those into classes."""
    numbers = set(filter(_is_number, values))
    are_codes = len(numbers) <= _FEW_VALUES and all(isinstance(one, int) for one in numbers)
    has_few_words = len(numbers) >= _NUMBERS_FOR_EACH_TYPO * len(values - numbers)
    return numbers if has_few_words and not are_codes else values


def _first_values(columns: Sequence[ArrayLike], cells: int) -> set[Label]:
    columns = columns[:: len(columns) // _COLUMNS_LOOKED_AT + 1]
    rows = max(cells // max(len(columns), 1), 1)
    heads = (column.iloc[:rows] if hasattr(column, "iloc") else column[:rows] for column in columns)
    return {value for head in heads for value in _present(read_labels(head, "A column").classes)}


def _present(values: Sequence[Label]) -> set[Label]:
    marked = {one for one in values if isinstance(one, str) and folded(one) in MISSING_MARKERS}
    return set(values) - marked - {None}


def _is_number(value: Label) -> bool:
    """A leading zero marks a code, such as 007."""
    if isinstance(value, str):
        return looks_numeric(value) and not (value.isdecimal() and value.startswith("0"))
    return isinstance(value, Number) and not isinstance(value, bool)
