"""How estimates get their intervals."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypedDict

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.options import check_level

INTERVALS = ("auto", "score", "wilson", "exact", "delong", "bootstrap", "bca")
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 20, 1_000_000


class IntervalOptions(TypedDict, total=False):
    interval: str | None
    level: float
    n_resamples: int
    random_state: int


@dataclass(frozen=True)
class Settings:
    interval: str | None = "auto"
    """The defaults also go by "score" and "wilson". "delong" changes only the AUC and Gini, and
    "exact" only proportions."""
    level: float = 0.95
    n_resamples: int = 2000
    random_state: int = 0

    def __post_init__(self) -> None:
        if self.interval is not None:
            check_choice("interval", self.interval, INTERVALS)
        check_level(self.level)
        resamples, seed = self.n_resamples, self.random_state
        if not (
            isinstance(resamples, Integral) and _FEWEST_RESAMPLES <= resamples <= _MOST_RESAMPLES
        ):
            raise InputError(
                f"The number of resamples is {quoted(resamples)}. Ask for {_FEWEST_RESAMPLES} to "
                f"{_MOST_RESAMPLES:,}."
            )
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"The seed is {quoted(seed)}. Give a whole number, 0 or more.")

    @property
    def resamples(self) -> bool:
        return self.interval in ("bootstrap", "bca")

    @property
    def guarded(self) -> bool:
        return self.interval != "delong"


def split_settings(options: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The settings among these keyword arguments, and the other arguments."""
    own = {key: options[key] for key in options.keys() & IntervalOptions.__optional_keys__}
    return Settings(**own), {key: value for key, value in options.items() if key not in own}
