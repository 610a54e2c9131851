"""An experiment described in a TOML file."""

from pathlib import Path
from typing import Any

from rocwise.core.config import Types, located, read_options

_TYPES: Types = {
    **dict.fromkeys(["data", "learners"], (str, list, dict)),
    **dict.fromkeys(["metrics", "ignore", "nominal"], (str, list)),
    **dict.fromkeys(["protocol", "test_data", "label", "groups", "sample_weight", "time"], (str,)),
    **dict.fromkeys(["task", "test", "baseline", "post_hoc", "results"], (str,)),
    **dict.fromkeys(["encoding", "decimal", "scheduler"], (str,)),
    **dict.fromkeys(["folds", "repeats", "max_splits", "random_state", "n_jobs"], (int,)),
    **dict.fromkeys(["test_size", "margin", "claimed_error", "level"], (float,)),
    **dict.fromkeys(["drop_missing", "learning_curve"], (bool,)),
    "train_sizes": (list,),
    "pos_label": (str, int, bool),
    "sheet": (str, int),
}


def read_experiment(path: Path) -> dict[str, Any]:
    """The files that it names are found from its own folder."""
    options = read_options(path, _TYPES)
    for name in options.keys() & {"data", "test_data", "results"}:
        options[name] = located(options[name], bool, path.parent, True)
    return options
