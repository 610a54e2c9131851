"""What each outcome costs, as the user gives it."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.classes import ClassFinder
from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.types import Array, Label

OUTCOMES = ("tp", "fp", "fn", "tn")
_CELLS = {"tp": (1, 1), "fp": (0, 1), "fn": (1, 0), "tn": (0, 0)}
_LARGEST = 1e50

Entries = dict[Any, Any]
"""From an outcome, or a pair of a true and a predicted class, to an amount or a column of them."""


class Costs(NamedTuple):
    """Of two classes. Each is a number, or an array with one for each row."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def vary(self) -> bool:
        return any(isinstance(amount, np.ndarray) for amount in self)

    @property
    def regrets(self) -> tuple[Any, Any]:
        """What being wrong costs beyond being right, for a negative and for a positive."""
        return self.fp - self.tn, self.fn - self.tp

    def take(self, rows: Array) -> "Costs":
        return Costs(*(one[rows] if isinstance(one, np.ndarray) else one for one in self))

    def charged(self, is_positive: Array, called: Any) -> Array:
        if_positive, if_negative = (
            np.where(called, self.tp, self.fn),
            np.where(called, self.fp, self.tn),
        )
        return np.asarray(np.where(is_positive, if_positive, if_negative), np.float64)

    def bayes_cut(self) -> Any:
        """The probability from which calling a row positive is the cheaper."""
        of_negative, of_positive = self.regrets
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(np.divide(of_negative, of_negative + of_positive), nan=0.5)


def cost_entries(cost: Any) -> Entries:
    """From `fn=5,fp=1`, `cat>dog=5`, a dict of such keys, or a dict of dicts by true class."""
    pairs: list[tuple[Any, Any]]
    if isinstance(cost, str):
        items = [item.rpartition("=") for item in cost.split(",")]
        if not all(key.strip() and amount.strip() for key, _, amount in items):
            raise InputError(
                f"The costs are {quoted(cost)}. Write them as fn=5,fp=1, with points for decimals."
            )
        pairs = [(key, _number_or_name(amount.strip())) for key, _, amount in items]
    elif isinstance(cost, Mapping):
        pairs = [
            pair
            for key, value in cost.items()
            for pair in (
                [((key, called), amount) for called, amount in value.items()]
                if isinstance(value, Mapping)
                else [(key, value)]
            )
        ]
    else:
        raise InputError(
            'Costs need names, since their order is never guessed: {"fn": 5, "fp": 1}, or for '
            "many classes {true class: {predicted class: cost}}."
        )
    entries = {_key(key): _checked(key, amount) for key, amount in pairs}
    if len(entries) < len(pairs):
        raise InputError("One outcome is given two costs. Keep one of them.")
    return entries


def column_names(entries: Entries | None) -> list[str]:
    """The amounts that name a column of a table."""
    if not all(isinstance(amount, str | float) for amount in (entries or {}).values()):
        raise InputError("With a table, a cost is a number or the name of a column.")
    return list(dict.fromkeys(one for one in (entries or {}).values() if isinstance(one, str)))


def split_amounts(entries: Entries) -> tuple[Entries, dict[str, Any]]:
    """With a name in place of each array of costs, and those arrays by name."""
    if names := [amount for amount in entries.values() if isinstance(amount, str)]:
        raise InputError(
            f"The cost {listing(names)} is no number. For each row's own, pass an array."
        )
    arrays = {
        key: f"The cost of {key}" for key, one in entries.items() if not isinstance(one, float)
    }
    return entries | arrays, {name: entries[key] for key, name in arrays.items()}


def binary_costs(entries: Entries, negative: Label, positive: Label) -> Costs:
    sides = ClassFinder([negative, positive])
    outcomes = {cell: outcome for outcome, cell in _CELLS.items()}
    named = {
        key if key in OUTCOMES else outcomes[_cell(key, sides, [negative, positive])]: amount
        for key, amount in entries.items()
    }
    if not {"fn", "fp"} <= named.keys():
        raise InputError(
            "Give the cost of both errors, as in fn=5,fp=1. tp and tn are 0 unless given."
        )
    costs = Costs(*(named.get(outcome, 0.0) for outcome in OUTCOMES))
    if any(np.any(regret < 0) for regret in costs.regrets) or not any(map(np.any, costs.regrets)):
        raise InputError(
            "An error must cost at least as much as being right (fn >= tp and fp >= tn), and one "
            "must cost more. Give gains as negative costs."
        )
    return costs


def cost_matrix(entries: Entries, classes: Sequence[Label]) -> Array:
    """True classes in rows. An error that is not listed costs 1, and being right nothing."""
    finder, matrix = ClassFinder(classes), 1 - np.eye(len(classes))
    for key, amount in entries.items():
        if key in OUTCOMES or not isinstance(amount, float):
            raise InputError(
                "With many classes, give a number for each kind of error, as in 'cat>dog=5' for a "
                "cat taken for a dog."
            )
        matrix[_cell(key, finder, classes)] = amount
    return matrix


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None and not (isinstance(prevalence, Real) and 0 < float(prevalence) < 1):
        raise InputError(
            f"The prevalence is {quoted(prevalence)}. Give a share between 0 and 1, such as 0.02."
        )


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _key(key: Any) -> Any:
    if isinstance(key, str) and key.strip().lower() in OUTCOMES:
        return key.strip().lower()
    pair = tuple(key.split(">")) if isinstance(key, str) else key
    if not (isinstance(pair, tuple) and len(pair) == 2):
        raise InputError(
            f"There is no outcome {quoted(key)}. Use fn, fp, tp and tn, or 'TRUE>PREDICTED'."
        )
    return pair


def _checked(key: Any, amount: Any) -> Any:
    if not isinstance(amount, Real):
        return amount
    if not math.fabs(amount) <= _LARGEST:
        raise InputError(f"The cost of {quoted(key)} is {amount}. It must be a finite number.")
    return float(amount)


def _cell(key: Any, finder: ClassFinder, classes: Sequence[Label]) -> tuple[int, int]:
    true, called = map(finder.find, key)
    if true is None or called is None:
        raise InputError(f"A cost is for {listing(key)}, but the classes are {listing(classes)}.")
    return true, called
