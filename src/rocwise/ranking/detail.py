"""What a result needs of a tally, so that an abridged one can keep just that."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from rocwise.ranking.spans import Span


class Whole(Protocol):
    """What a span may need to know of its tally."""

    @property
    def totals(self) -> tuple[float, float]: ...

    @property
    def lower_is_positive(self) -> bool: ...


class Summand(NamedTuple):
    """Each span's part in a sum over all the entries."""

    name: str
    of: Callable[[Span, Whole], Any]


class Mark(NamedTuple):
    """The place at which a share of the "negatives", the "positives" or all "rows" is flagged."""

    among: str
    share: float


class Detail(NamedTuple):
    """Beyond the totals, the hull and the widest gap between the rates, which are always kept."""

    summands: tuple[Summand, ...] = ()
    cuts: tuple[float, ...] = ()
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of_all(cls, details: Iterable["Detail | None"]) -> "Detail":
        summands, cuts, marks = (
            sum(one, ()) for one in zip(cls(), *filter(None, details), strict=True)
        )
        return cls(tuple({one.name: one for one in summands}.values()), cuts, marks)
