"""The one error for bad input, and helpers that word it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause, the place and the fix."""


class NoRowsError(InputError):
    """Which is no fault in one part of many."""

    dropped = 0


class NotExactError(InputError):
    """For what cannot be computed exactly in parts. Its argument names that."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} cannot be computed exactly on data that is evaluated in parts. Leave "
            "it out, or allow enough --memory (in Python, memory=) to hold all the rows at once."
        )


class ResultWarning(UserWarning):
    """A note on a result that, being a bare float, has nowhere else to carry it."""


def listing(values: Collection[object], limit: int = 8) -> str:
    """Quote up to `limit` values, and count the rest."""
    shown = ", ".join(quoted(value) for value, _ in zip(values, range(limit), strict=False))
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


def quoted(value: object) -> str:
    """A user's value as it appears in a message: escaped, and cut if long."""
    text = repr(str(value)) if isinstance(value, str) else str(value)
    return text if len(text) <= 80 else f"{text[:76]}...{text[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest of the known names or, with none near, all of them."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = [by_folded[match] for match in get_close_matches(name.casefold(), by_folded)]
    if nearest:
        return f"Did you mean {' or '.join(map(quoted, nearest))}?"
    return f"Choose from {listing(by_folded.values(), limit=20)}."


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"Unknown {option} {quoted(value)}. Choose from {listing(choices)}.")
