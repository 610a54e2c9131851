"""Whether an input must be taken in parts, and the engine that then holds them."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rocwise.core.errors import InputError
from rocwise.evaluation.layout import is_given
from rocwise.evaluation.loading import Columns, Input, names
from rocwise.evaluation.specs import Specs
from rocwise.scale.budget import SURELY_FREE, Budget, read_memory
from rocwise.scale.connecting import connected
from rocwise.scale.local import local_parts
from rocwise.scale.parts import Parts
from rocwise.tables.document import Piece
from rocwise.tables.pieces import pieces, rough_rows
from rocwise.tables.read import input_files
from rocwise.tables.table import ReadOptions, Role

_BYTES_PER_ROW, _BYTES_PER_COLUMN = 30, 90
_IN_PARTS = 1.5  # A part is held in two forms, and a text file's piece as bytes too.
_SURELY_SMALL = 1 << 16


class PartedInput(NamedTuple):
    parts: Parts
    rows: int
    """About how many a part has."""
    paths: tuple[Path, ...]
    options: ReadOptions


class Resources(NamedTuple):
    memory: str | float | None = None
    scheduler: Any = None

    def source(
        self, data: Any, options: ReadOptions, columns: Columns, class_scores: Specs = ()
    ) -> AbstractContextManager[PartedInput] | None:
        """None if the rows can all be held at once."""
        if type(data).__module__.partition(".")[0] == "dask":
            width = _width(columns) + len(data.columns) * is_given(class_scores)
            budget = Budget.of(read_memory(self.memory), 0, _IN_PARTS * _bytes_per_row(width))
            used = [name for specs in columns for name in _listed(specs)]
            is_plain = not is_given(class_scores) and all(name in [*data.columns] for name in used)
            return self._opened(
                data[[*dict.fromkeys(used)]] if is_plain else data, (), options, budget
            )
        files, likely = input_files(data), [(name, Role.TEXT) for name in names(columns.label)]
        if not files or not all(path.is_file() for path in files):
            if self != Resources():
                raise InputError(
                    "--memory and --scheduler (in Python, memory= and scheduler=) are for files "
                    "and Dask data frames, which can be read in parts and more than once."
                )
            return None
        if self == Resources() and sum(path.stat().st_size for path in files) < _SURELY_SMALL:
            return None

        def cut(rows: int) -> Iterator[Piece]:
            for path, partition in files.items():
                yield from pieces(path, partition, likely, options.encoding, rows)

        width = _width(columns)
        if is_given(class_scores):
            width += len(Input(next(cut(sys.maxsize)), options).header(names(columns.label)))
        rows, size = sum(map(rough_rows, files)), _bytes_per_row(width)
        if self == Resources() and rows * size < SURELY_FREE:
            return None
        memory = read_memory(self.memory)
        if self.scheduler is None and rows * size + min(SURELY_FREE, memory // 2) <= memory:
            return None
        budget = Budget.of(memory, rows, _IN_PARTS * size)
        return self._opened(list(cut(budget.rows)), tuple(files), options, budget)

    @contextmanager
    def _opened(
        self, parts: Any, paths: tuple[Path, ...], options: ReadOptions, budget: Budget
    ) -> Iterator[PartedInput]:
        """From the pieces of these files, or a Dask data frame."""
        with connected(self.scheduler, or_current=not paths) as client:
            if client is not None:
                from rocwise.scale.cluster import cluster_parts

                yield PartedInput(cluster_parts(client, parts), budget.rows, paths, options)
                return
            each = parts if paths else parts.to_delayed()

            def part(number: int) -> Any:
                return each[number] if paths else each[number].compute(scheduler="synchronous")

            with local_parts(len(each), part, budget) as local:
                yield PartedInput(local, budget.rows, paths, options)


def _listed(specs: Specs) -> list[Any]:
    if not is_given(specs):
        return []
    return list(specs) if isinstance(specs, list | tuple | Mapping) else [specs]


def _width(columns: Columns) -> int:
    return len(_listed(columns.scores) + _listed(columns.predicted))


def _bytes_per_row(columns: int) -> int:
    return _BYTES_PER_ROW + _BYTES_PER_COLUMN * max(columns, 1)
