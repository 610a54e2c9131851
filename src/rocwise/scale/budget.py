"""How much memory may be used, and the size of part and number of threads that follow."""

import re
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from rocwise.core.errors import InputError, quoted
from rocwise.core.threads import thread_count

SURELY_FREE = 256 << 20

_OF_THE_PROCESS = 450 << 20  # The libraries, compiled code, summaries and the allocator's slack.
_MOST_ROWS, _FEWEST_ROWS = 1 << 20, 1 << 12
_PARTS_WANTED_AT_MOST = 3000  # Every part has a slice of every range, so their index is a square.
_SHARE_OF_THE_FREE = 0.8
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Budget(NamedTuple):
    rows: int
    """In a part."""
    workers: int
    unspilled: int
    """How many bytes may wait in memory before they go to disk."""

    @classmethod
    def of(cls, memory: int, rows: int, bytes_per_row: float) -> "Budget":
        usable = max(memory - _OF_THE_PROCESS, memory // 8)
        at_once = int(0.9 * usable / bytes_per_row)
        wanted = max(min(at_once // min(thread_count(), 2), _MOST_ROWS), _FEWEST_ROWS)
        size = 1 << (max(wanted, 2 * rows // _PARTS_WANTED_AT_MOST).bit_length() - 1)
        return cls(
            size, max(min(at_once // size, thread_count()), 1), min(usable // 16, 1 << 27) + 1
        )


def read_memory(memory: str | float | None) -> int:
    """In bytes: as given, or else most of what is free here or in this container."""
    if memory is None:
        import psutil

        free = [psutil.virtual_memory().available]
        for file in _LIMIT_FILES:
            with suppress(OSError, ValueError):
                free.append(int(Path(file).read_text()) - psutil.Process().memory_info().rss)
        return int(max(min(free) * _SHARE_OF_THE_FREE, SURELY_FREE))
    if isinstance(memory, Real) and 1 <= float(memory) < 1e30:
        return int(float(memory))
    found = re.fullmatch(
        r"(\d+(?:[.,]\d\d?)?|\d*\.\d+) ?([kmgt])(i?)b?", str(memory).strip().lower()
    )
    if found is None or not (amount := float(found[1].replace(",", "."))):
        raise InputError(
            f"The memory is {quoted(memory)}. Give it with a unit, as in 4GB or 500MB."
        )
    return int(amount * (1024 if found[3] else 1000) ** ("kmgt".index(found[2]) + 1))
