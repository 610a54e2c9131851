"""How work is shared among threads.

Callers cut their work by the size of the input alone and combine the parts in order, so no result
depends on the number of threads.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numba

from rocwise.core.errors import InputError
from rocwise.core.types import Array

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MIN_CHUNK = 1 << 17
_MAX_CHUNKS = 32
_IS_ALONE = ContextVar("is_alone", default=False)


def thread_count() -> int:
    """`ROCWISE_THREADS`, or else Numba's count, which follows CPU affinity and joblib's limits."""
    setting = os.environ.get("ROCWISE_THREADS") or str(vars(numba.config)["NUMBA_NUM_THREADS"])
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"ROCWISE_THREADS is {setting!r}. Set it to a whole number from 1 up.")
    return int(setting)


@contextmanager
def working_alone(is_wanted: bool) -> Iterator[None]:
    """For a thread whose fellows keep the other cores busy: it shares nothing out."""
    before = _IS_ALONE.set(is_wanted)
    try:
        yield
    finally:
        _IS_ALONE.reset(before)


def is_alone() -> bool:
    return _IS_ALONE.get()


def chunks(length: int) -> list[slice]:
    """Cut `range(length)` into a power of two of near-equal slices, each worth a thread's while."""
    if length < 2 * _MIN_CHUNK:
        return [slice(0, length)]
    count = min(1 << ((length // _MIN_CHUNK).bit_length() - 1), _MAX_CHUNKS)
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


def over_chunks(function: Callable[..., Outcome], *columns: Array) -> list[Outcome]:
    """`function` of each chunk of these equally long columns."""
    if len(columns[0]) < 2 * _MIN_CHUNK:
        return [function(*columns)]
    return parallel_map(lambda rows: function(*(c[rows] for c in columns)), chunks(len(columns[0])))


def parallel_map(
    function: Callable[[Item], Outcome], items: Sequence[Item], rows_each: int = _MIN_CHUNK
) -> list[Outcome]:
    """`[function(item) for item in items]`, on several threads. Calls may nest."""
    if len(items) <= 1 or rows_each * len(items) < _MIN_CHUNK or _IS_ALONE.get():
        return [function(item) for item in items]
    outcomes: dict[int, Outcome] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                outcomes[index] = function(items[index])
        finally:
            for _ in waiting:  # After an error or Ctrl-C, leave the others nothing to start.
                pass

    threads = thread_count()
    helpers = [_pool(threads).submit(work) for _ in range(min(threads, len(items)) - 1)]
    # The caller works too and never waits for a helper that has not started, so a busy pool
    # cannot deadlock.
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [outcomes[index] for index in range(len(items))]


def meanwhile(function: Callable[[], Outcome], rows: int) -> Callable[[], Outcome]:
    """Start `function` beside the caller's work, if that pays. Call the result for its value."""
    if rows < _MIN_CHUNK // 4 or _IS_ALONE.get() or (threads := thread_count()) == 1:
        return function
    started = _pool(threads).submit(function)
    return lambda: function() if started.cancel() else started.result()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads - 1, thread_name_prefix="rocwise")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
