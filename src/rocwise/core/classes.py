"""Many classes: their order, their spellings, and the columns that are named after them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product, takewhile

from rocwise.core.errors import InputError, listing
from rocwise.core.labels import Labels, canonical, folded
from rocwise.core.results import Note
from rocwise.core.two_classes import SURE_MARKERS, merge_spellings
from rocwise.core.types import Label

_LONGEST_CODE = 4
_SHORTEST_WORD = 3  # Under that, case tells classes apart: letters a and A, genotypes aa and Aa.
_TRUTHS = {"true": "1", "false": "0"}


def in_order(classes: Iterable[Label]) -> list[Label]:
    """Numbers first, then names, whatever their case."""

    def rank(label: Label) -> tuple[float, str, str]:
        return label if isinstance(label, int | float) else math.inf, folded(label), str(label)

    return sorted(classes, key=rank)


class ClassFinder:
    """Where a class is among many: exactly, or else trimmed and in any case if only one fits."""

    def __init__(self, among: Iterable[Label]) -> None:
        self._exact = {canonical(label): place for place, label in enumerate(among)}
        uses = Counter(map(_loosely, self._exact))
        self._loose = {_loosely(c): i for c, i in self._exact.items() if uses[_loosely(c)] == 1}

    def find(self, label: Label) -> int | None:
        label = canonical(label)
        return self._exact[label] if label in self._exact else self._loose.get(_loosely(label))


def tidy_classes(
    columns: Sequence[tuple[str, Labels]], scored: Collection[str] = ()
) -> tuple[list[Labels], list[Note]]:
    """Columns of the same classes, with one spelling for each, and markers such as NA as missing.

    `scored` are the names of the columns of scores. A class that has one is taken as it stands.
    """
    if not any(isinstance(label, str) for _, column in columns for label in column.classes):
        return [column for _, column in columns], []
    rows: Counter[Label] = Counter()
    for _, column in columns:
        rows.update(dict(zip(column.classes, column.counts().tolist(), strict=True)))
    del rows[None]
    stems = set(bare_names(list(scored))) | set(scored)
    words = [label for label in rows if folded(label) not in SURE_MARKERS or label in stems]
    if all(str(label).isupper() and len(str(label)) <= _LONGEST_CODE for label in words):
        words += ["NA"] * ("NA" in rows and "NA" not in words)  # North America, beside EU and AS.
    apart = [c for c in words if len(str(c)) < _SHORTEST_WORD or c in stems]
    names, notes = merge_spellings(rows, words, columns[0][0], apart)
    return [column.renamed([*map(names.get, column.classes)]) for _, column in columns], notes


def shared_ends(names: Sequence[str]) -> tuple[int, int]:
    """The lengths of the prefix and the suffix that all the names have."""

    def shared(texts: Iterable[str]) -> int:
        by_place = zip(*texts, strict=False)
        return sum(1 for _ in takewhile(lambda chars: len(set(chars)) == 1, by_place))

    return shared(names), shared(name[::-1] for name in names)


def affixes(names: Sequence[str]) -> tuple[str, str]:
    """The shared prefix and suffix, as far as a separator: p_ for p_cat and p_cow."""
    start, end = shared_ends(names)
    first = names[0] if names[1:] else ""
    return re.sub(r"[^\W_]*$", "", first[:start]), re.sub(r"^[^\W_]*", "", first[::-1][:end][::-1])


def bare_names(names: Sequence[str]) -> list[str]:
    prefix, suffix = affixes(names)
    return [name.removeprefix(prefix).removesuffix(suffix) for name in names]


def named_after(columns: Sequence[str], wanted: Collection[Label]) -> list[Label] | None:
    """What each column stands for, if a shared prefix and suffix leave a name for all `wanted`."""
    prefix, suffix = shared_ends(columns)
    for end, start in product(range(suffix + 1), range(prefix + 1)):
        names = [canonical(name[start : len(name) - end]) for name in columns]
        if None in names or len(set(names)) < len(names):
            continue
        finder = ClassFinder(names)
        if all(finder.find(label) is not None for label in wanted):
            return names
    return None


def bind_columns(columns: Sequence[str], classes: Collection[Label], name: str) -> list[Label]:
    """The class that each column scores. Every class needs a column, but not the reverse."""
    if (bound := named_after(columns, classes)) is not None:
        return bound
    finders = ClassFinder(columns), ClassFinder(bare_names(columns))
    lacking = [c for c in classes if all(finder.find(c) is None for finder in finders)]
    raise InputError(
        f"{name} holds {listing(lacking or classes)}, for which there is no column of scores among "
        f"{listing(columns)}. Name one column after each class, with or without a shared prefix."
    )


def _loosely(label: Label) -> str:
    return _TRUTHS.get(folded(label), folded(label))
