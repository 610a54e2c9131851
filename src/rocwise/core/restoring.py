"""From what `Result.to_dict` gave back to the result, checked against its annotations."""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from rocwise.core.results import NOT_EXPORTED
from rocwise.core.types import Label


def restored(kind: Any, value: Any) -> Any:
    """Raises TypeError, LookupError or AttributeError where the value does not fit."""
    if kind is float and type(value) in (float, int, NoneType):
        return math.nan if value is None else value
    if type(value) is kind or (kind is Label and not isinstance(value, list | dict)):
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else restored(arguments[0], value)
    if origin is Literal and value in arguments:
        return value
    if origin is tuple and type(value) is list:
        return tuple(restored(arguments[0], item) for item in value)
    if origin is dict:
        return {key: restored(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        known = _exported(kind)
        return kind(
            **{key: restored(known[key], item) for key, item in value.items() if key in known}
        )
    raise TypeError(f"{value!r} is no {kind}")


@cache
def _exported(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {one.name: hints[one.name] for one in fields(kind) if one.metadata != NOT_EXPORTED}
