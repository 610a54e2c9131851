"""What the tests take and give."""

import math
from dataclasses import dataclass

import numpy as np

from rocwise.core.design import Source
from rocwise.core.errors import InputError
from rocwise.core.quantities import read_quantities
from rocwise.core.results import Estimate, Result
from rocwise.core.types import Array, ArrayLike

ALTERNATIVES = ("two-sided", "greater", "less")
_DIGITS = 11


@dataclass(frozen=True)
class Outcome(Result):
    test: str
    statistic: float
    p_value: float
    df: tuple[float, ...] = ()
    estimate: Estimate | None = None
    """Of what was tested: a mean, a share, or the first minus the second."""

    def __str__(self) -> str:
        return f"{self.test}: statistic {self.statistic:.4g}, p = {self.p_value:.4g}"


def scores(values: ArrayLike, name: str) -> Array:
    read = read_quantities(values, name, Source().row)
    if (missing := read.missing()) is not None:
        raise InputError(f"{name} is missing in {Source().row(int(missing.argmax()))}.")
    if len(read.values) < 2:
        raise InputError(f"{name} needs two or more values.")
    return read.values.astype(np.float64)


def paired_scores(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array]:
    one, other = scores(first, "first"), scores(second, "second")
    if len(one) != len(other):
        raise InputError(f"first has {len(one):,} values and second {len(other):,}. Pair them up.")
    return one, other


def tied(values: Array, scale: Array | float) -> Array:
    """Rounded so that errors of subtraction and averaging at this scale part no ties."""
    exponent = np.ceil(np.log10(np.where(np.isfinite(scale) & (scale > 0), scale, 1.0)))
    unit = 10.0 ** np.maximum(exponent - _DIGITS, math.log10(np.finfo(float).tiny) + 1)
    return np.asarray(np.round(values / unit) * unit)


def differences(first: Array, second: Array) -> Array:
    """Each is rounded at the scale of its own pair, but equal ones stay equal."""
    rounded = tied(first - second, np.maximum(np.abs(first), np.abs(second)))
    return tied(rounded, np.abs(rounded) * 1.5)
