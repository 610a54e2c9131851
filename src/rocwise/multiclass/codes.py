"""Output codes. Here a code has a row of signs for each split: 1, -1, or 0 for a class left out."""

import math
import random
import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.classes import ClassFinder
from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.types import Array, Label

BUDGET = 2048
"""The most splits that are done in full by default: all those of twelve classes."""

_MOST_SPLITS = 1 << 22
_RANDOM = re.compile(r"random(?:\(([1-9][0-9]{0,5})\))?")
_RANDOM_TRIES = 20
_NAMES = ("exhaustive", "one-vs-rest", "one-vs-one", "random")
_SHORT_NAMES = {"ovr": "one-vs-rest", "ovo": "one-vs-one"}

Numbered = Callable[[Sequence[int], int], Array]
"""From the numbers of some of a code's splits and the number of classes, to their signs."""


class Code(NamedTuple):
    name: str
    signs: Array
    size: int
    """The splits of the whole code, of which `signs` may be a sample."""

    @property
    def is_sampled(self) -> bool:
        return len(self.signs) < self.size


def make_code(code: Any, classes: Sequence[Label], budget: int | None, seed: int) -> Code:
    """A named code, or a dict from each class to its word. Past the budget, a sample of it."""
    count, draws = len(classes), random.Random(int(seed))
    if count < 2:
        raise InputError(f"A code needs two or more classes, and there is only {listing(classes)}.")
    if budget is not None and not (isinstance(budget, Integral) and budget >= 2):
        raise InputError(f"The budget of splits is {quoted(budget)}. Allow 2 or more.")
    numbered: Numbered
    name = code.strip().lower().replace("_", "-") if isinstance(code, str) else "own"
    name = _SHORT_NAMES.get(name, name)
    if name == "exhaustive":
        size, numbered = 2 ** (count - 1) - 1, _exhaustive
    elif name == "one-vs-rest":
        size, numbered = count, one_vs_rest
    elif name == "one-vs-one":
        size, numbered = math.comb(count, 2), _one_vs_one
    else:
        whole = _random(name, count, draws) if isinstance(code, str) else _checked(code, classes)
        size, numbered = len(whole), lambda numbers, _: whole[list(numbers)]
    wanted = size if budget is None else min(size, budget)
    if wanted > _MOST_SPLITS:
        raise InputError(
            f"The {name} code of {count:,} classes has more than {_MOST_SPLITS:,} splits, the "
            "limit for doing them all. Leave --exact (in Python, exact=) out to sample them."
        )
    numbers = range(size) if wanted == size else _sample(size, wanted, draws)
    return Code(name, numbered(numbers, count), size)


def by_class(code: Any, classes: Sequence[Label]) -> Any:
    """A matrix with a row for each of these classes as a dict, which no reordering can upset."""
    if isinstance(code, str | Mapping):
        return code
    words = np.asarray(code, object)
    if words.ndim != 2 or len(words) != len(classes):
        raise InputError(
            f"The code has shape {words.shape}. It needs a row for each of the {len(classes):,} "
            "classes, and a column for each split."
        )
    return dict(zip(classes, words, strict=True))


def least_distance(signs: Array) -> int:
    """The fewest splits that put two classes on opposite sides."""
    apart = np.zeros((signs.shape[1],) * 2, np.float32)
    for start in range(0, len(signs), BUDGET):
        some = signs[start : start + BUDGET]
        apart += (some.T > 0).astype(np.float32) @ (some < 0).astype(np.float32)
    apart += apart.T
    np.fill_diagonal(apart, np.inf)
    return int(apart.min())


def one_vs_rest(numbers: Sequence[int], count: int) -> Array:
    signs = np.full((len(numbers), count), -1, np.int8)
    signs[np.arange(len(numbers)), numbers] = 1
    return signs


def _exhaustive(numbers: Sequence[int], count: int) -> Array:
    """The first class has the sign 1, and the others follow the binary digits of the number."""
    width = count // 8 + 1
    digits = np.frombuffer(b"".join(n.to_bytes(width, "little") for n in numbers), np.uint8)
    bits = np.unpackbits(digits.reshape(-1, width), axis=1, count=count - 1, bitorder="little")
    return np.column_stack([np.ones(len(bits), np.int8), bits.view(np.int8) * 2 - 1])


def _one_vs_one(numbers: Sequence[int], count: int) -> Array:
    signs = np.zeros((len(numbers), count), np.int8)
    for split, number in zip(signs, numbers, strict=True):
        second = (1 + math.isqrt(1 + 8 * number)) // 2
        split[number - math.comb(second, 2)], split[second] = 1, -1
    return signs


def _sample(size: int, wanted: int, draws: random.Random) -> list[int]:
    """As `random.sample`, for sizes of any number of digits."""
    chosen: set[int] = set()
    for top in range(size - wanted, size):
        number = draws.randrange(top + 1)
        chosen.add(top if number in chosen else number)
    return sorted(chosen)


def _random(name: str, count: int, draws: random.Random) -> Array:
    """Of several draws of distinct splits, the one that keeps the classes furthest apart."""
    asked = _RANDOM.fullmatch(name)
    if asked is None:
        raise InputError(f"Unknown code {quoted(name)}. {suggestion(name, _NAMES)}")
    size = 2 ** (count - 1) - 1
    length = min(int(asked[1] or math.ceil(10 * math.log2(count))), size)
    tries = (_exhaustive(_sample(size, length, draws), count) for _ in range(_RANDOM_TRIES))
    return max(tries, key=least_distance)


def _checked(words: Mapping[Label, Any], classes: Sequence[Label]) -> Array:
    finder, rows = ClassFinder(words), list(words.values())
    places = [finder.find(label) for label in classes]
    if None in places or len(words) != len(classes):
        raise InputError(
            f"The code is for the classes {listing(words)}, but they are {listing(classes)}."
        )
    try:
        matrix = np.array([rows[place] for place in places if place is not None], np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.size or not np.isin(matrix, (-1, 0, 1)).all():
        raise InputError("A code holds 1, -1 and 0 (class left out), equally many for each class.")
    signs = np.ascontiguousarray(matrix.T, np.int8)
    seen: dict[bytes, int] = {}
    for number, split in enumerate(signs, 1):
        if split.max() - split.min() < 2:
            raise InputError(
                f"Column {number} of the code is constant: it needs a class at 1 and one at -1. "
                "A 0 leaves its class out."
            )
        for twin, relation in ((split, "repeats"), (-split, "is the complement of")):
            if twin.tobytes() in seen:
                raise InputError(
                    f"Column {number} of the code {relation} column {seen[twin.tobytes()]}, so "
                    "that split would count twice. Remove one of them."
                )
        seen[split.tobytes()] = number
    return signs
