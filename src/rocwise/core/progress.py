"""A progress bar on standard error, for work of many long steps."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Step = TypeVar("Step")

_WORTH_SHOWING_AFTER_SECONDS = 1.0


def steps(work: Sequence[Step], description: str) -> Iterator[Step]:
    with counting(len(work), description) as advance:
        for step in work:
            yield step
            advance()


@contextmanager
def counting(total: float, description: str) -> Iterator[Callable[..., None]]:
    """Gives a function to call after each step. The bar appears only if the work is slow."""
    start, done, bar = time.monotonic(), 0.0, None

    def advance(amount: float = 1) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and done < total and time.monotonic() > start + _WORTH_SHOWING_AFTER_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(file=sys.stderr), redirect_stdout=False)
            bar.add_task(description, total=total)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield advance
        advance(total - done)
    finally:
        if bar is not None:
            bar.stop()
