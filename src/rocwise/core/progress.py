"""A progress bar on standard error, for work of many long steps."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Step = TypeVar("Step")

_WORTH_SHOWING_FROM = 3


def steps(work: Sequence[Step], description: str) -> Iterable[Step]:
    if len(work) < _WORTH_SHOWING_FROM:
        return work
    from rich.console import Console
    from rich.progress import track

    return track(work, description, console=Console(file=sys.stderr))
