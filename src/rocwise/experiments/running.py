"""Making many fits: those that are kept are not made again, and the rest share the cores."""

import multiprocessing
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

from rocwise.core.lazy import lazy
from rocwise.core.progress import counting
from rocwise.core.threads import parallel_map, thread_count
from rocwise.experiments.fits import Failure, Fit, Job, attempt
from rocwise.experiments.keys import job_key, split_key
from rocwise.experiments.splits import Split
from rocwise.experiments.store import Store

_SECONDS_TO_START_WORKERS = 2.0
_SURELY_SLOW_CELLS = 1 << 19  # Rows times columns, from which a trial fit would only waste a core.
_THREADED_CELLS = 1 << 21


@dataclass(eq=False)
class Series:
    """A job's fits on some splits."""

    job: Job
    splits: Sequence[Split]
    fits: dict[int, Fit] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    @lazy
    def key(self) -> str | None:
        return job_key(self.job)

    @lazy
    def cells(self) -> int:
        return int(np.prod(getattr(self.job.X, "shape", len(self.job.truth))))

    def in_order(self) -> list[Fit]:
        return [self.fits[place] for place in range(len(self.splits))]


Task = tuple[Series, int]


def complete(wanted: Sequence[Series], store: Store | None, n_jobs: int | None) -> int:
    """Fill in their fits, or as far as a failure. Gives how many were made."""
    for series in wanted:
        if store and series.key and (kept := store.fits(series.key, len(series.job.labels) > 0)):
            keys = enumerate(map(split_key, series.splits))
            series.fits = {place: kept[key] for place, key in keys if key in kept}
    tasks = [(s, place) for s in wanted for place in range(len(s.splits)) if place not in s.fits]
    with counting(len(tasks), "Fitting") as advance:
        for (series, place), found in _outcomes(tasks, n_jobs):
            advance()
            if isinstance(found, Failure):
                series.failures[place] = found.message
                continue
            series.fits[place] = found
            if store and series.key:
                store.keep(series.key, split_key(series.splits[place]), found)
    return len(tasks)


def _outcomes(tasks: list[Task], n_jobs: int | None) -> Iterator[tuple[Task, Fit | Failure]]:
    workers = thread_count() if n_jobs is None else effective_n_jobs(n_jobs)
    if type(get_active_backend()[0]).__name__ != "LokyBackend":
        yield from _by_workers(tasks, n_jobs or -1)
        return
    yield from _by_threads([task for task in tasks if task[0].job.is_native], workers)
    tasks = [task for task in tasks if not task[0].job.is_native]
    is_worth_it = workers > 1 and len(tasks) > 1
    if is_worth_it and (n_jobs or multiprocessing.active_children()):
        yield from _by_workers(tasks, workers)
        return
    start = time.perf_counter()
    for done, task in enumerate(tasks):
        remaining = (time.perf_counter() - start) / max(done, 1) * (len(tasks) - done)
        is_slow = remaining * (1 - 1 / workers) > _SECONDS_TO_START_WORKERS
        if (
            is_worth_it
            and tasks[done + 1 :: len(tasks)]
            and (is_slow or task[0].cells >= _SURELY_SLOW_CELLS)
        ):
            yield from _by_workers(tasks[done:], workers)
            return
        if not task[0].failures:
            yield task, _attempt(task)


def _attempt(task: Task) -> Fit | Failure:
    series, place = task
    return attempt(series.job, series.splits[place])


def _by_threads(tasks: list[Task], workers: int) -> Iterator[tuple[Task, Fit | Failure]]:
    """Our own learners need no other process, since their loops run without the GIL."""
    done = 0
    while done < len(tasks):
        count = min(max(_THREADED_CELLS // tasks[done][0].cells, 1), 100) if workers > 1 else 1
        some, done = (
            [task for task in tasks[done : done + count] if not task[0].failures],
            done + count,
        )
        yield from zip(some, parallel_map(_attempt, some), strict=True)


def _by_workers(tasks: list[Task], workers: int) -> Iterator[tuple[Task, Fit | Failure]]:
    calls = (
        delayed(_numbered)(number, series.job, series.splits[place])
        for number, (series, place) in enumerate(tasks)
        if not series.failures
    )
    for number, found in Parallel(workers, return_as="generator_unordered")(calls):
        yield tasks[number], found


def _numbered(number: int, job: Job, split: Split) -> tuple[int, Fit | Failure]:
    return number, attempt(job, split)
