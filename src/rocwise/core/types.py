"""Type aliases shared by every layer."""

from collections.abc import Hashable
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

ArrayLike: TypeAlias = Any
"""A list, a NumPy array, a pandas or Polars series, an Arrow array or a CPU tensor."""

Label: TypeAlias = Hashable
