"""What users save: versioned JSON, which is checked before anything is computed from it."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

from rocwise.core.errors import InputError
from rocwise.core.files import replacing, user_path
from rocwise.core.results import NOT_EXPORTED, Result

_MOST_BYTES = 1 << 30


@dataclass(frozen=True)
class Saved(Result):
    kind: ClassVar[str]
    format: ClassVar[int]

    inputs: tuple[Path, ...] = field(
        default=(), metadata=NOT_EXPORTED, compare=False, repr=False, kw_only=True
    )
    """The files that it came from, which no output may replace."""

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self | None:
        """None, or any error that odd contents may raise, if they are not sound."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "format": self.format, **super().to_dict()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, which `rw.load` and `rocwise apply` read."""
        with replacing(user_path(path), self.inputs) as temporary:
            temporary.write_text(self._as_text() + "\n")

    def _as_text(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)


def read_saved(path: str | os.PathLike[str], kinds: Mapping[str, str]) -> Saved:
    file = user_path(path)
    try:
        with file.open("rb") as stream:
            is_json = stream.peek(1).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"
            saved = json.loads(stream.read(min(file.stat().st_size, _MOST_BYTES) * is_json))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{file} is not a saved {_any(kinds)}, or is damaged: it is not whole JSON."
        ) from None
    if not isinstance(saved.get("kind"), str) or saved["kind"] not in kinds:
        raise InputError(f"{file} is not a saved {_any(kinds)}. Make one with --save.")
    kind: type[Saved] = resolve_name(kinds[saved["kind"]])
    version = saved.get("format")
    if type(version) is int and version > kind.format:
        raise InputError(
            f"{file} has format version {version}, and this rocwise reads up to {kind.format}. "
            "Upgrade rocwise to a newer version."
        )
    try:
        found = kind.from_dict(saved) if version == kind.format else None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        found = None
    if found is None:
        raise InputError(f"{file} is damaged: its contents make no {kind.kind}. Save it again.")
    return replace(found, inputs=(file,))


def _any(kinds: Mapping[str, object]) -> str:
    return " or ".join(kind for kind in kinds if "-" not in kind)
