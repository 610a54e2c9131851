"""The engine for one machine: threads, and a temporary file for what memory cannot hold."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.progress import counting
from rocwise.core.threads import working_alone
from rocwise.core.types import Array
from rocwise.scale.budget import Budget
from rocwise.scale.parts import Parts, Summary


class Spill:
    """Bytes in one file that has no name, so that nobody can open it and nothing can leave it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def write(self, array: Array) -> int:
        try:
            with self._lock:
                start = self._file.seek(0, 2)
                self._file.write(array.view(np.uint8).data)
                self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot write temporary data to {tempfile.gettempdir()}: {error.strerror}. Make "
                "room there, or name another folder in TMPDIR."
            ) from None
        return start

    def read(self, starts: Array, lengths: Array, dtype: np.dtype[Any]) -> Array:
        found = np.empty(lengths.sum(), dtype)
        room, sizes = found.view(np.uint8).data, lengths * dtype.itemsize
        with self._lock:
            for start, size in zip(
                starts[sizes > 0].tolist(), sizes[sizes > 0].tolist(), strict=True
            ):
                self._file.seek(start)
                self._file.readinto(room[:size])  # type: ignore[attr-defined]
                room = room[size:]
        return found


@dataclass(frozen=True)
class LocalParts:
    pool: ThreadPoolExecutor
    spill: Spill
    count: int
    part: Callable[[int], Any]
    starts: Array | None = None
    dtype: Any = None

    def __len__(self) -> int:
        return self.count

    def map(
        self,
        function: Callable[..., Summary],
        title: str,
        only: Sequence[int] | None = None,
        beside: Parts | None = None,
    ) -> Iterator[Summary]:
        sources = [one for one in (self, beside) if isinstance(one, LocalParts)]
        numbers = range(self.count) if only is None else only

        def run(number: int) -> Summary:
            with working_alone(len(numbers) > 1):
                return function(number, *(one.part(number) for one in sources))

        with counting(len(numbers), title) as advance:
            for summary in self.pool.map(run, numbers):
                advance()
                yield summary

    def keep(
        self, function: Callable[[int, Any], tuple[Array, Summary]], title: str
    ) -> tuple[Parts, list[Summary]]:
        def spilled(number: int, part: Any) -> tuple[int, int, Any, Summary]:
            array, summary = function(number, part)
            return self.spill.write(array), len(array), array.dtype, summary

        offsets, sizes, (dtype, *_), summaries = zip(*self.map(spilled, title), strict=True)
        starts, lengths = np.array(offsets), np.array(sizes)

        def part(number: int) -> Array:
            return self.spill.read(starts[[number]], lengths[[number]], dtype)

        return replace(self, part=part, starts=starts, dtype=dtype), list(summaries)

    def exchange(self, bounds: Array) -> Parts:
        def part(number: int) -> Array:
            firsts, stops = bounds[:, number : number + 2].T.astype(np.int64)
            starts = self.starts + firsts * self.dtype.itemsize
            return self.spill.read(starts, stops - firsts, self.dtype)

        return LocalParts(self.pool, self.spill, bounds.shape[1] - 1, part)


@contextmanager
def local_parts(count: int, part: Callable[[int], Any], budget: Budget) -> Iterator[Parts]:
    pool, file = ThreadPoolExecutor(budget.workers), tempfile.SpooledTemporaryFile(budget.unspilled)  # noqa: SIM115
    try:
        yield LocalParts(pool, Spill(file), count, part)
    finally:
        pool.shutdown(cancel_futures=True)
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            file.close()
