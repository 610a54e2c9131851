"""How loops are compiled.

Kernels release the GIL and never start threads: `parallel=True` does not survive a fork or
foreign threads, so `threads.parallel_map` spreads the work instead. Numba's cache does not notice
a changed callee in another file, so a kernel calls only kernels of its own module, unless it is a
`linked_kernel`.
"""

import logging
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, and keep the result on disk where there is a place for it."""
    compile_ = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, compile_(cache=True)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, compile_(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped, which lets them use vector instructions."""
    return kernel(function, fastmath={"reassoc"})


def linked_kernel(function: Function, **options: Any) -> Function:
    """A kernel that may call those of its whole package, and is compiled anew when any changes."""
    function.__qualname__ += f"_{_stamp(Path(function.__code__.co_filename).parent):x}"
    return kernel(function, **{"_nrt": True} | options)


def linked_lean_kernel(function: Function) -> Function:
    """One that makes no array, and so need count no references. That halves the cost of a call."""
    return linked_kernel(function, _nrt=False)


def linked_summing_kernel(function: Function) -> Function:
    return linked_kernel(function, fastmath={"reassoc"})


@cache
def _stamp(folder: Path) -> int:
    sources = (file.read_bytes() for file in sorted(folder.glob("*.py")))
    return zlib.crc32(b"".join(text for text in sources if b"@linked_" in text))


@cache
def _announce_once(is_kept: bool) -> None:
    how_often = (
        "on first use only"
        if is_kept
        else "on every run until NUMBA_CACHE_DIR names a writable folder"
    )
    logging.getLogger("rocwise").warning(
        "rocwise is compiling for this machine. This takes a few seconds, %s.", how_often
    )


class _CompileNotice(event.Listener):
    def on_start(self, event: Any) -> None:
        compiled = event.data["dispatcher"]
        if str(compiled.py_func.__module__).startswith("rocwise.") and hasattr(compiled, "stats"):
            _announce_once(compiled.stats.cache_path is not None)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
