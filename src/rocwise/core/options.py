"""Checks of the numeric options that several jobs share."""

from decimal import Decimal
from numbers import Real

from rocwise.core.errors import InputError, quoted

SCORE_KINDS = ("auto", "probability", "score")


def check_level(level: float) -> None:
    if not (isinstance(level, Real) and 0.5 <= level < 1):
        raise InputError(
            f"The level is {quoted(level)}. Give a share from 0.5 to under 1, such as 0.95."
        )


def check_confidence(confidence: float) -> None:
    if not (isinstance(confidence, Real) and 0.75 <= confidence < 1):
        raise InputError(
            f"The confidence is {quoted(confidence)}. Give a share from 0.75 to under 1, such as "
            "0.95, or none for the values as observed."
        )


def check_margin(margin: float | None) -> None:
    if margin is not None and not (isinstance(margin, Real) and 0 < float(margin) < 1e300):
        raise InputError(
            f"The margin is {quoted(margin)}. Give the least difference that matters, such as 0.02."
        )


def check_threshold(threshold: float) -> None:
    if not isinstance(threshold, Real | Decimal) or threshold != threshold:
        raise InputError(
            f"The threshold is {quoted(threshold)}. Give a number on the scores' scale."
        )
