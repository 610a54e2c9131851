"""Opening whatever was saved."""

import os
from typing import Any

from rocwise.core.saved import read_saved

# By name, so that opening one kind does not load the code of all.
_KINDS = {
    "calibrator": "rocwise.calibration.calibrators:Calibrator",
    "class-calibrator": "rocwise.calibration.per_class:ClassCalibrator",
    "cut": "rocwise.decisions.cut:Cut",
    "tree": "rocwise.trees.tree:Tree",
    "experiment": "rocwise.experiments.results:Experiment",
}


def load(path: str | os.PathLike[str]) -> Any:
    """Open what `.save` or a command's `--save` wrote."""
    return read_saved(path, _KINDS)
