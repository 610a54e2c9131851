"""Whatever holds a column of values, as a NumPy vector."""

from collections.abc import Mapping, Set

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.types import Array, ArrayLike

LARGEST_EXACT_INTEGER = 2**53
_PLAIN_IN_POLARS = frozenset(["Boolean", "Float32", "Float64"]) | {
    f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def as_vector(values: ArrayLike, name: str) -> Array:
    """One dimension, with no value rounded or turned into text. Copies only where it must."""
    array = as_array(values, name)
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 0:
        raise InputError(
            f"{name} is a {type(values).__name__}. Pass a list or array, one value a row."
        )
    raise InputError(
        f"{name} has shape {array.shape}, but one value a row is needed. For the output of "
        "predict_proba, pass the column of the positive class, such as probabilities[:, 1]."
    )


def read_only(array: Array) -> Array:
    """A contiguous view that kernels cannot write to. They then compile for no other kind."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def is_missing(value: object) -> bool:
    """None, NaN, NaT and pandas' NA."""
    unequal = value != value
    return (
        value is None
        or type(value).__name__ == "NAType"
        or (isinstance(unequal, bool | np.bool_) and bool(unequal))
    )


def held_array(values: ArrayLike) -> Array | None:
    """An array itself, or the plain numbers of a pandas or Polars series with no copy."""
    if type(values) is np.ndarray:
        return values
    if type(values).__name__ != "Series":
        return None
    library = type(values).__module__.partition(".")[0]
    if library == "polars" and str(values.dtype) in _PLAIN_IN_POLARS and not values.has_nulls():
        return np.asarray(values.to_numpy())
    if library == "pandas" and type(held := values.values) is np.ndarray:
        return held if held.dtype.kind in "biuf" else None
    return None


def as_array(values: ArrayLike, name: str) -> Array:
    if (numbers := held_array(values)) is not None:
        return numbers
    if isinstance(values, Mapping | Set):
        raise InputError(
            f"{name} is a {type(values).__name__}. Pass a list or array, one value a row."
        )
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.array(values.tolist(), object)
    if hasattr(values, "detach"):
        return _from_tensor(values, name)
    if str(getattr(values, "dtype", "")) in ("Int128", "UInt128"):  # Polars; NumPy has neither.
        return _objects(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of unequal shape. Pass one value a row.") from None
    is_list = isinstance(values, list | tuple)
    if is_list and array.dtype.kind in "US":  # NumPy has made text of any numbers and NaNs.
        return np.array(values, object)
    if array.dtype == np.float64 and array.ndim == 1 and (is_list or _holds_integers(values)):
        # Integers turn into floats beside a float or a null, and the largest lose their order.
        magnitudes = np.abs(array)
        if np.any((magnitudes >= LARGEST_EXACT_INTEGER) & (magnitudes < np.inf)):
            return _objects(values)
    return array


def _holds_integers(values: ArrayLike) -> bool:
    return "int" in str(getattr(values, "dtype", getattr(values, "type", ""))).lower()


def _objects(values: ArrayLike) -> Array:
    return np.array(values.to_pylist() if hasattr(values, "to_pylist") else list(values), object)


def _from_tensor(tensor: ArrayLike, name: str) -> Array:
    if tensor.device.type != "cpu":
        raise InputError(f"{name} is a tensor on {tensor.device}. Move it first with .cpu().")
    tensor = tensor.detach()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16.
        tensor = tensor.float()
    return np.asarray(tensor.numpy())
