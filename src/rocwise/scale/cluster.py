"""The engine for a Dask cluster. Its shuffle, spilling and retries are Dask's own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any
from uuid import uuid4

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, as_completed

from rocwise.core.progress import counting
from rocwise.core.threads import working_alone
from rocwise.core.types import Array
from rocwise.scale.parts import Parts, Summary


@dataclass(frozen=True)
class ClusterParts:
    client: Client
    parts: Sequence[Any]
    """Each a piece of a file, a `Delayed` or a `Future`."""
    dtype: Any = None

    def __len__(self) -> int:
        return len(self.parts)

    def map(
        self,
        function: Callable[..., Summary],
        title: str,
        only: Sequence[int] | None = None,
        beside: Parts | None = None,
    ) -> Iterator[Summary]:
        calls = self._calls(function, only, beside)
        return iter(self._gathered(self.client.compute(calls), title))

    def keep(
        self, function: Callable[[int, Any], tuple[Array, Summary]], title: str
    ) -> tuple[Parts, list[Summary]]:
        both = self._calls(function, None, None)
        wanted = [both[0][0].dtype, *(one[1] for one in both), *(one[0] for one in both)]
        futures = self.client.compute(wanted)
        dtype, *summaries = self._gathered(futures[: len(both) + 1], title)
        return ClusterParts(self.client, futures[len(both) + 1 :], dtype), summaries

    def exchange(self, bounds: Array) -> Parts:
        """A row of the shuffled frame is one slice as bytes, so that Dask handles few rows."""
        frames = self.client.map(_sliced, range(len(self)), self.parts, list(bounds), pure=False)
        divisions, meta = list(range(bounds.shape[1])), _sliced(0, np.empty(0), np.zeros(1))
        with dask.config.set({"dataframe.convert-string": False}), self.client.as_current():
            slices = dd.from_delayed(frames, meta, verify_meta=False)
            moved = slices.set_index("to", divisions=divisions, shuffle_method="p2p").to_delayed()
            joined = self.client.compute([dask.delayed(_joined)(one, self.dtype) for one in moved])
        return ClusterParts(self.client, joined)

    def _calls(
        self, function: Callable[..., Any], only: Sequence[int] | None, beside: Parts | None
    ) -> list[Any]:
        sources = [one.parts for one in (self, beside) if isinstance(one, ClusterParts)]
        # As a node of the graph, the function is sent once rather than with every task.
        shared = dask.delayed(partial(_alone, function), f"rocwise-{uuid4().hex}", traverse=False)
        numbers = range(len(self)) if only is None else only
        return [dask.delayed(call)(shared, n, *(parts[n] for parts in sources)) for n in numbers]

    def _gathered(self, futures: list[Any], title: str) -> list[Any]:
        with counting(len(futures), title) as advance:
            for future in as_completed(futures, loop=self.client.loop):
                if future.status == "error":
                    future.result()
                advance()
        return list(self.client.gather(futures))


def cluster_parts(client: Client, parts: Any) -> Parts:
    """From a data frame, or a list of the pieces of files."""
    if isinstance(parts, list):
        return ClusterParts(client, [dask.delayed(one, traverse=False) for one in parts])
    return ClusterParts(client, parts.to_delayed())


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with working_alone(True):
        return function(*arguments)


def _sliced(number: int, array: Array, bounds: Array) -> pd.DataFrame:
    targets = np.flatnonzero(np.diff(bounds))
    slices = [array[bounds[target] : bounds[target + 1]].tobytes() for target in targets]
    source = np.full(len(targets), number)
    return pd.DataFrame({"to": targets, "source": source, "bytes": pd.Series(slices, dtype=object)})


def _joined(slices: pd.DataFrame, dtype: Any) -> Array:
    return np.frombuffer(b"".join(slices.sort_values("source")["bytes"]), dtype)
