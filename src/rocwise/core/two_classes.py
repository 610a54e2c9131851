"""Which of two classes is the positive one. It is named or self-evident, never guessed."""

from collections.abc import Hashable, Iterable, Sequence

from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import Labels, canonical, find, folded
from rocwise.core.results import Note
from rocwise.core.types import Label

MISSING_MARKERS = frozenset(
    ["na", "n/a", "#n/a", "#na", "<na>", "n.a.", "?", "null", "nan", "none", "\\n", ".", "-", "#nv"]
)
"""Folded text that stands for a missing value, wherever it cannot be a class."""

_SELF_EVIDENT = [(0, 1), (-1, 1), (False, True), ("no", "yes")]


def tidy(labels: Labels, name: str, pos_label: Label) -> tuple[Labels, list[Note]]:
    """Read other spellings and missing-value markers as such, if that leaves two classes.

    Where it does not, `hid` and `hId` stay apart and `NA` stays a class.
    """
    if not isinstance(pos_label, Hashable):
        raise InputError(f"pos_label must be one class, not a {type(pos_label).__name__}.")
    if not any(isinstance(label, str) for label in labels.classes):
        return labels, []
    present = [label for label in labels.classes if label is not None]
    # "None" is a grade or a category more often than a marker, beside anything but 0/1 or yes/no.
    for markers, enough in (
        (frozenset(), 2),
        (MISSING_MARKERS - {"none"}, 2),
        (MISSING_MARKERS, 0),
    ):
        markers -= {folded(pos_label)} if pos_label is not None else set()
        real = [label for label in present if folded(label) not in markers]
        spellings = {folded(label) for label in real}
        if real and _evident_pair(real):
            return _merged(labels, real, name)
        if len(spellings) == enough and len(present) > 2:
            return _merged(labels, real, name)
    return labels, []


def choose_classes(classes: Sequence[Label], name: str, pos_label: Label) -> tuple[Label, Label]:
    """The negative and the positive class. The negative is None if no row holds or implies it."""
    if len(classes) > 2:
        raise InputError(
            f"{name} has {len(classes):,} classes ({listing(classes)}), where two are needed. "
            "Correct the stray labels, or recode the column to the class of interest and the rest."
        )
    evident = _evident_pair(classes)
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
        f"The positive class {quoted(pos_label)} is not in {name}, which holds "
        f"{' and '.join(map(quoted, classes))}. {suggestion(str(pos_label), map(str, classes))}"
    )


def _evident_pair(classes: Iterable[Label]) -> tuple[Label, Label] | None:
    """The classes as (negative, positive) if they are 0/1, -1/1, true/false or yes/no."""
    spelling = {folded(label): label for label in classes}
    for pair in _SELF_EVIDENT:
        if spelling.keys() <= set(map(folded, pair)):
            negative, positive = (spelling.get(folded(label), label) for label in pair)
            return negative, positive
    return None


def _merged(labels: Labels, real: list[Label], name: str) -> tuple[Labels, list[Note]]:
    groups: dict[str, list[Label]] = {}
    for label in real:
        groups.setdefault(folded(label), []).append(label)
    markers = [label for label in labels.classes if label is not None and label not in real]
    if not markers and len(groups) == len(real):
        return labels, []
    rows = dict(zip(labels.classes, labels.counts(), strict=True))
    commonest = {key: max(group, key=rows.__getitem__) for key, group in groups.items()}
    notes = [
        Note(
            "merged-labels", f"In {name}, {listing(group)} are one class, {quoted(commonest[key])}."
        )
        for key, group in groups.items()
        if len(group) > 1
    ]
    names = [commonest[folded(label)] if label in real else None for label in labels.classes]
    return labels.renamed(names), notes
