"""Reading a saved calibrator, which is checked before anything is computed from it."""

import json
import os
from typing import Any

import numpy as np

from rocwise.calibration.calibrators import SAVED_FORMAT, Calibrator
from rocwise.calibration.maps import METHODS
from rocwise.core.errors import InputError
from rocwise.core.files import user_path

_MOST_BYTES = 64 << 20


def load(path: str | os.PathLike[str]) -> Calibrator:
    """Open what `Calibrator.save` or `rocwise calibrate --save` wrote."""
    file = user_path(path)
    try:
        with file.open("rb") as stream:
            saved = json.loads(stream.read(_MOST_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{file} is not a saved calibrator, or is damaged: it is not whole JSON."
        ) from None
    if not isinstance(saved, dict) or saved.get("kind") != "calibrator":
        raise InputError(
            f"{file} is not a saved calibrator. Make one with rocwise calibrate --save."
        )
    version = saved.get("format")
    if type(version) is int and version > SAVED_FORMAT:
        raise InputError(
            f"{file} has format version {version}, and this rocwise reads up to {SAVED_FORMAT}. "
            "Upgrade rocwise to a newer version."
        )
    if version != SAVED_FORMAT or not _is_sound(saved):
        raise InputError(
            f"{file} is damaged: its contents make no calibrator. Fit and save it again."
        )
    return Calibrator(
        saved["method"], saved["parameters"], saved["positive"], saved["score"], inputs=(file,)
    )


def _is_sound(saved: dict[str, Any]) -> bool:
    try:
        numbers = {name: np.array(value) for name, value in saved["parameters"].items()}
        finite = all(one.dtype.kind in "if" and np.isfinite(one).all() for one in numbers.values())
        named = isinstance(saved["score"], str | None) and "positive" in saved
        return finite and named and METHODS[saved["method"]].is_sound(numbers)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
