"""The checked options of an experiment, which are the same for all its data sets."""

from dataclasses import dataclass
from numbers import Real

from rocwise.core.errors import InputError, check_choice, quoted
from rocwise.core.options import check_margin
from rocwise.experiments.protocols import Protocol
from rocwise.inference.settings import Settings

REFIT_BUDGET = 63
"""Splits of the classes to refit for: all those of seven."""
TESTS = ("auto", "corrected-t", "paired-t", "5x2-f", "5x2-t", "bayesian")


@dataclass(frozen=True)
class Options:
    protocol: Protocol
    settings: Settings
    metrics: tuple[str, ...] = ()
    test: str = "auto"
    baseline: str | None = None
    """If it is named, only the pairs with it are tested."""
    margin: float | None = None
    claimed_error: float | None = None
    train_sizes: tuple[float, ...] = ()
    max_splits: int = REFIT_BUDGET
    prepare: bool = True

    def __post_init__(self) -> None:
        check_choice("test", self.test, TESTS)
        check_margin(self.margin)
        name, claimed = self.protocol.name, self.claimed_error
        if self.test.startswith("5x2") and name != "5x2":
            raise InputError(f"The test {self.test} needs the protocol 5x2.")
        if self.test != "auto" and name in ("holdout", "test-set"):
            raise InputError(f"The test {self.test} needs several splits, and {name} has one.")
        if claimed is not None and not (isinstance(claimed, Real) and 0 < float(claimed) < 1):
            raise InputError(f"The claimed error is {quoted(claimed)}. Give a share, such as 0.05.")
        if not all(isinstance(size, Real) and 0 < float(size) <= 1 for size in self.train_sizes):
            raise InputError("The training sizes are shares of the training rows, such as 0.25.")
        if self.train_sizes and name == "loo":
            raise InputError("A learning curve needs folds of several rows, not leave-one-out.")
