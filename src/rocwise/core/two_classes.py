"""Which of two classes is the positive one. It is named or self-evident, never guessed."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import Labels, canonical, find, folded
from rocwise.core.results import Note
from rocwise.core.types import Label

MISSING_MARKERS = frozenset(
    ["na", "n/a", "#n/a", "#na", "<na>", "n.a.", "?", "null", "nan", "none", "\\n", ".", "-", "#nv"]
)
"""Folded text that stands for a missing value, wherever it cannot be a class."""

_ALSO_CLASSES = frozenset(["none", "-", "."])
SURE_MARKERS = MISSING_MARKERS - _ALSO_CLASSES
_SELF_EVIDENT = [(0, 1), (-1, 1), (False, True), ("no", "yes")]
_AS_FOLDED = [[folded(label) for label in pair] for pair in _SELF_EVIDENT]


def tidy(
    labels: Labels, name: str, pos_label: Label, two_expected: bool = True
) -> tuple[Labels, list[Note]]:
    """Read other spellings and missing-value markers as such, if that leaves two classes.

    Where it does not, `Yes` and `YES` stay apart and `NA` stays a class.
    """
    if not isinstance(pos_label, Hashable):
        raise InputError(f"pos_label must be one class, not a {type(pos_label).__name__}.")
    if not any(isinstance(label, str) for label in labels.classes):
        return labels, []
    present = [label for label in labels.classes if label is not None]
    markers = MISSING_MARKERS - ({folded(pos_label)} if pos_label is not None else set())
    unmarked = [label for label in present if folded(label) not in markers]
    sure = [label for label in present if folded(label) not in markers - _ALSO_CLASSES]
    if evident_pair(unmarked) and len(set(map(folded, unmarked))) == 2:
        return _merged(labels, unmarked, name)
    if evident_pair(present) or (sure and all(isinstance(label, int) for label in sure)):
        return _merged(labels, present if evident_pair(present) else sure, name)
    # Beside other words, NA may be a region and None a grade. Only where a third class could not
    # be evaluated anyway is NA taken for R's mark of a missing value.
    readings = [present, sure] if two_expected else [present]
    for real in readings:
        if len(present) > 2 and len({_spelling_key(label) for label in real}) == 2:
            return _merged(labels, real, name)
    return labels, []


def choose_classes(classes: Sequence[Label], name: str, pos_label: Label) -> tuple[Label, Label]:
    """The negative and the positive class. The negative is None if no row holds or implies it."""
    evident = evident_pair(classes)
    if pos_label is None:
        if evident is None:
            raise InputError(
                f"{name} holds {' and '.join(map(quoted, classes))}, and the positive class is "
                "never guessed. Name it with --positive (in Python, pos_label=)."
            )
        return evident
    known = list(evident or classes)
    wanted = canonical(pos_label)
    index = find(wanted, known)
    if index is not None:
        return (known[1 - index] if len(known) == 2 else None), known[index]
    if len(classes) == 1:
        return classes[0], wanted
    raise InputError(
        f"{name} holds {' and '.join(map(quoted, classes))}, but not the positive class "
        f"{quoted(pos_label)}. {suggestion(str(pos_label), map(str, classes))}"
    )


def evident_pair(classes: Iterable[Label]) -> tuple[Label, Label] | None:
    """The classes as (negative, positive) if they are 0/1, -1/1, true/false or yes/no."""
    spelling = {folded(label): label for label in classes}
    for (negative, positive), keys in zip(_SELF_EVIDENT, _AS_FOLDED, strict=True):
        if spelling.keys() <= {*keys}:
            return spelling.get(keys[0], negative), spelling.get(keys[1], positive)
    return None


def _spelling_key(label: Label) -> str:
    """Equal for yes, Yes, YES and "yes.". Nobody types hId for hid, so that keeps its own."""
    text = re.sub(r"(?<=\w\w[^\W\d])\.$", "", str(label))
    is_usual = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return folded(text) if is_usual or evident_pair([text]) else text


def merge_spellings(
    rows: Mapping[Label, int], real: Collection[Label], name: str, apart: Collection[Label] = ()
) -> tuple[dict[Label, Label], list[Note]]:
    """The commonest spelling of each real class. The other labels of `rows` mean missing."""
    groups: dict[tuple[str, bool], list[Label]] = {}
    fixed = set(apart)
    for label in real:
        key = (str(label), True) if label in fixed else (_spelling_key(label), False)
        groups.setdefault(key, []).append(label)
    commonest: dict[Label, Label] = {}
    notes = []
    for group in groups.values():
        commonest |= dict.fromkeys(group, chosen := max(group, key=rows.__getitem__))
        if len(group) > 1:
            message = f"{name} spells the class {quoted(chosen)} as {listing(group)}: read as one."
            notes.append(Note("merged-labels", message))
    if markers := [label for label in rows if label is not None and label not in commonest]:
        notes.append(Note("missing-labels", f"{name} holds {listing(markers)}, read as missing."))
    return commonest, notes


def _merged(labels: Labels, real: list[Label], name: str) -> tuple[Labels, list[Note]]:
    if len(set(map(_spelling_key, real))) == len(labels.classes) - (None in labels.classes):
        return labels, []
    rows = dict(zip(labels.classes, labels.counts().tolist(), strict=True))
    commonest, notes = merge_spellings(rows, real, name)
    return labels.renamed([commonest.get(label) for label in labels.classes]), notes
