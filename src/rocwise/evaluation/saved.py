"""Opening whatever was saved."""

import os
from typing import Any

from rocwise.calibration.calibrators import Calibrator
from rocwise.core.saved import Saved, read_saved
from rocwise.decisions.cut import Cut


def _class_calibrator() -> type[Saved]:
    from rocwise.calibration.per_class import ClassCalibrator

    return ClassCalibrator


def _tree() -> type[Saved]:
    from rocwise.trees.tree import Tree

    return Tree


_KINDS = {
    "calibrator": lambda: Calibrator,
    "class-calibrator": _class_calibrator,
    "cut": lambda: Cut,
    "tree": _tree,
}


def load(path: str | os.PathLike[str]) -> Any:
    """Open what `.save` or a command's `--save` wrote."""
    return read_saved(path, _KINDS)
