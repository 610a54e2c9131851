"""How far two metrics agree about which of two models is better, after Huang and Ling."""

import math
from dataclasses import dataclass

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.results import Result
from rocwise.core.types import ArrayLike
from rocwise.stats.outcomes import differences


@dataclass(frozen=True)
class Degrees(Result):
    agree: int
    disagree: int
    only_first: int
    """Pairs that the first metric tells apart, and the second does not."""
    only_second: int
    consistency: float
    """Of the pairs that both tell apart, the share on which they agree."""
    discriminancy: float
    """`only_first` over `only_second`."""


def degrees_of_agreement(first: ArrayLike, second: ArrayLike) -> Degrees:
    """From two metrics' tables, with a row for each test set and a column for each model.

    Higher is better in both. A pair of models with an undefined value is left out.
    """
    tables = [np.atleast_2d(np.asarray(table, np.float64)) for table in (first, second)]
    if tables[0].shape != tables[1].shape or tables[0].ndim != 2:
        raise InputError("The two metrics need tables of the same shape.")
    left, right = np.triu_indices(tables[0].shape[1], 1)
    one, other = (np.sign(differences(table[:, left], table[:, right])) for table in tables)
    agree, disagree = (int(np.sum(one * other == side)) for side in (1, -1))
    only_first, only_second = (
        int(np.sum((np.abs(a) == 1) & (b == 0))) for a, b in [(one, other), (other, one)]
    )
    return Degrees(
        agree,
        disagree,
        only_first,
        only_second,
        agree / (agree + disagree) if agree or disagree else math.nan,
        only_first / only_second if only_second else math.inf if only_first else math.nan,
    )
