"""Reaching a Dask cluster. Dask is imported only if one is named."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rocwise.core.errors import InputError, quoted

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 60


@contextmanager
def connected(scheduler: Any, or_current: bool = False) -> Iterator[Any]:
    """A client from an address or a client; else the one that the user has open, or None."""
    if isinstance(scheduler, str):
        with _client(scheduler) as client:
            yield client
        return
    if scheduler is None and or_current and "distributed" in sys.modules:
        with suppress(ValueError):
            scheduler = sys.modules["distributed"].get_client()
    yield scheduler


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install rocwise with its [dask] extra.") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {quoted(address)}. Check that it runs, and give the "
            "address that it printed, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"The scheduler at {quoted(address)} has no workers.") from None
        yield client
