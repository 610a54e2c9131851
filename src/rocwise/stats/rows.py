"""Tests on the rows of one test set."""

from collections.abc import Mapping
from numbers import Integral

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import Estimate
from rocwise.core.types import Array, ArrayLike
from rocwise.inference import contrasts, joint
from rocwise.inference.exact import exact_interval
from rocwise.stats.outcomes import ALTERNATIVES, Outcome
from rocwise.tasks.reading import Given, read_classes


def binomial(errors: int, rows: int, claimed: float, *, alternative: str = "two-sided") -> Outcome:
    """The exact test of a claimed error rate. "greater" asks whether the true one is higher.

    >>> from rocwise import stats
    >>> round(stats.binomial(20, 285, 0.05, alternative="greater").p_value, 4)
    0.0818
    """
    from scipy.stats import binomtest

    check_choice("alternative", alternative, ALTERNATIVES)
    are_counts = isinstance(errors, Integral) and isinstance(rows, Integral)
    if not (are_counts and 0 <= errors <= rows and rows and 0 <= claimed <= 1):
        raise InputError("Give the count of errors, the count of rows, and a rate from 0 to 1.")
    rate, p_value = errors / rows, binomtest(errors, rows, claimed, alternative).pvalue
    found = Estimate(rate, *exact_interval(rate, rows, 0.95), level=0.95, method="clopper-pearson")
    return Outcome("binomial", rate, float(p_value), estimate=found)


def mcnemar(
    y_true: ArrayLike, first: ArrayLike, second: ArrayLike, *, exact: bool | None = None
) -> Outcome:
    """Of two models' predicted classes. By default it is exact below 25 discordant rows."""
    one, other = _are_right(y_true, {"first": first, "second": second})
    found = contrasts.mcnemar(int((one > other).sum()), int((other > one).sum()), len(one), exact)
    return Outcome(str(found.test), found.statistic, found.p_value, estimate=Estimate(found.value))


def cochran_q(y_true: ArrayLike, predictions: Mapping[str, ArrayLike]) -> Outcome:
    """Whether several models' predicted classes differ in accuracy."""
    found = joint.cochran_q(_are_right(y_true, predictions), None)
    return Outcome(found.test, found.statistic, found.p_value, (found.df,))


def _are_right(y_true: ArrayLike, predictions: Mapping[str, ArrayLike]) -> list[Array]:
    if len(predictions) < 2:
        raise InputError("Give the predictions of two or more models, by name.")
    given = {name: Given({}, {name: values}) for name, values in predictions.items()}
    models = read_classes({"y_true": y_true}, given, Sampling())
    return [model.truth == model.called for (model,) in models.values()]
