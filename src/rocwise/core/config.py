"""Options in a TOML file, under the names that the command line or Python has."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError, quoted, suggestion
from rocwise.core.files import user_path

IN_PYTHON = {
    "files": "data",
    "score": "scores",
    "positive": "pos_label",
    "weight": "sample_weight",
    "group": "groups",
    "metric": "metrics",
    "by_metric": "by_metrics",
    "lower_is_positive_for": "lower_is_positive",
    "resamples": "n_resamples",
    "seed": "random_state",
    "learner": "learners",
    "test_file": "test_data",
    "jobs": "n_jobs",
}
"""The options that the command line names otherwise."""

_OTHER_NAMES = IN_PYTHON | {"file": "data", "rules": "require"}
Types = dict[str, tuple[type, ...]]
_KINDS = {str: "text", list: "a list", dict: "a table", bool: "true or false", int: "a number"}


def read_options(path: Path, types: Types) -> dict[str, Any]:
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    options: dict[str, Any] = {}
    for key, value in stored.items():
        name = _OTHER_NAMES.get(key.replace("-", "_"), key.replace("-", "_"))
        if name not in types:
            hint = suggestion(key, [*(k for k, v in _OTHER_NAMES.items() if v in types), *types])
            raise InputError(f"{path} has the unknown key {quoted(key)}. {hint}")
        if type(value) not in types[name]:
            kinds = dict.fromkeys(_KINDS.get(kind, "a number") for kind in types[name])
            raise InputError(
                f"In {path}, {key} is {quoted(value)}. It must be {' or '.join(kinds)}."
            )
        if name in options:
            raise InputError(f"{path} sets {key} twice, under two of its names. Keep one.")
        options[name] = value
    return options


def located(value: Any, is_file: Callable[[str], bool], folder: Path, by_name: bool) -> Any:
    if isinstance(value, list):
        return [located(one, is_file, folder, False) for one in value]
    if isinstance(value, dict) and by_name:
        return {model: located(one, is_file, folder, False) for model, one in value.items()}
    return folder / user_path(value) if isinstance(value, str) and is_file(value) else value
