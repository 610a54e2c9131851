"""The TOML file of a check: its rules and options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rocwise.core.config import Types, located, read_options
from rocwise.core.errors import InputError, quoted

_TYPES: Types = {
    **dict.fromkeys(["data", "label", "require", "by", "order"], (str, list)),
    **dict.fromkeys(["metrics", "by_metrics", "compare"], (str, list)),
    **dict.fromkeys(["scores", "predicted", "class_scores", "code"], (str, list, dict)),
    **dict.fromkeys(["task", "sample_weight", "weight_kind", "groups", "score_kind"], (str,)),
    **dict.fromkeys(
        ["champion", "band", "interval", "labels", "id", "encoding", "decimal"], (str,)
    ),
    **dict.fromkeys(["drop_missing", "interpolate", "exact"], (bool,)),
    **dict.fromkeys(["margin", "prevalence", "level"], (float, int)),
    **dict.fromkeys(["at_specificity", "at_sensitivity"], (float, int)),
    **dict.fromkeys(["n_resamples", "random_state"], (int,)),
    "pos_label": (str, int, bool),
    "lower_is_positive": (bool, list),
    "threshold": (float, int, str, dict),
    "cost": (str, dict),
    "confidence": (float, str),
    "sheet": (str, int),
    "memory": (str, int),
    "scheduler": (str,),
}


def read_config(path: Path) -> dict[str, Any]:
    """As arguments for `rw.check`. The files that it names are found from its own folder."""
    options = read_options(path, _TYPES)
    is_file: dict[str, Callable[[str], bool]] = {
        "data": lambda name: name != "-",
        "labels": bool,
        "threshold": lambda name: name.endswith(".json"),
        "code": lambda name: "." in name,
        "cost": lambda name: "=" not in name,
    }
    for name in options.keys() & is_file:
        options[name] = located(options[name], is_file[name], path.parent, name == "threshold")
    if "confidence" in options:
        options["confidence"] = read_confidence(options["confidence"])
    return options


def read_confidence(text: str | float) -> float | None:
    try:
        return None if str(text).strip().lower() == "none" else float(text)
    except ValueError:
        raise InputError(
            f"The confidence is {quoted(text)}. Give a share such as 0.95, or none."
        ) from None
