"""What an engine must do with a numbered collection that is too large to hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from rocwise.core.types import Array

Summary = TypeVar("Summary")


class Parts(Protocol):
    """The pieces of an input, or arrays that were kept. A function gets each with its number."""

    def __len__(self) -> int: ...

    def map(
        self,
        function: Callable[..., Summary],
        title: str,
        only: Sequence[int] | None = None,
        beside: "Parts | None" = None,
    ) -> Iterator[Summary]:
        """In order. With `beside`, the function also gets that one's part of the same number."""

    def keep(
        self, function: Callable[[int, Any], tuple[Array, Summary]], title: str
    ) -> tuple["Parts", list[Summary]]:
        """The arrays stay with the engine, and only the summaries come back."""

    def exchange(self, bounds: Array) -> "Parts":
        """Of kept arrays: the new part j is each array i from `bounds[i, j]` to the next bound."""
