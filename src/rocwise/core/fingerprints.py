"""Hashes that say which data a result is of."""

import hashlib
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

Stamp = tuple[int, int]

_ONE_AT_A_TIME = threading.Lock()

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # Before Python 3.12, Path itself cannot be extended.


class ReadPath(_Path):
    """A file's path that remembers its size and time of change when it was read."""

    stamp: Stamp | None = None


def as_read(path: Path) -> Path:
    found = ReadPath(path)
    found.stamp = _stamp(path)
    return found


def of_file(path: Path) -> str | None:
    """The SHA-256, unless the file has changed since it was read, or can be read only once."""
    stamp = _stamp(path)
    if stamp is None or stamp != getattr(path, "stamp", stamp):
        return None
    with _ONE_AT_A_TIME, suppress(OSError):
        return _digest(str(path.absolute()), stamp)
    return None


def start_hashing(paths: Iterable[Path]) -> None:
    """Beside the work, so that a large file's hash is ready when the report wants it."""
    threading.Thread(target=lambda: [*map(of_file, paths)], daemon=True).start()


def of_arrays(arrays: Iterable[Any]) -> str:
    made = hashlib.sha256()
    for array in arrays:
        if array is not None:
            made.update(np.ravel(array, "K").view(np.uint8).data)
    return made.hexdigest()


def _stamp(path: Path) -> Stamp | None:
    with suppress(OSError):
        if path.is_file() and str(path) != "-":
            return (found := path.stat()).st_size, found.st_mtime_ns
    return None


@cache
def _digest(path: str, stamp: Stamp) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
