"""What a finished fit is kept under: a digest of all that could change it."""

import hashlib
import platform
import sys
import sysconfig
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from types import FunctionType
from typing import Any

import joblib
import numpy as np

import rocwise
from rocwise.experiments.fits import Job
from rocwise.experiments.splits import Split
from rocwise.learners.coded import OnCodes

_PACKAGE = Path(rocwise.__file__).parent
_OURS = ("trees", "learners", "experiments", "multiclass", "tasks", "metrics", "core")
_ALWAYS = ("numpy", "scipy", "sklearn")


class _UnknownCode(Exception):
    pass


def digest(*parts: Any) -> str:
    """Of arrays, and of anything whose `repr` is all that it holds."""
    made = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray) and part.dtype != object
        made.update(repr((part.dtype, part.shape) if is_array else part).encode() + b"\0")
        made.update(np.ascontiguousarray(part).data if is_array else b"")
    return made.hexdigest()


def split_key(split: Split) -> str:
    return digest(*(None if rows is None else np.asarray(rows, np.int64) for rows in split))[:32]


def job_key(job: Job) -> str | None:
    """None for code that is in no file, as in a notebook, since a change to it would go unseen."""
    modules = set(_ALWAYS)
    try:
        described = _described(job.estimator, modules)
        stamps = sorted(map(_stamp, modules))
    except _UnknownCode:
        return None
    is_plain = isinstance(job.X, np.ndarray) and job.X.dtype != object
    rows = job.X if is_plain else joblib.hash(job.X), job.truth, job.labels.tolist()
    return digest(described, stamps, _own_stamp(), *rows, job.design.weights, job.design.groups)


def _described(value: Any, modules: set[str]) -> Any:
    each = partial(_described, modules=modules)
    if isinstance(value, str | int | float | bool | None):
        return value
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(each, value)]
    if isinstance(value, dict):
        return [(each(key), each(item)) for key, item in value.items()]
    kind = value if isinstance(value, type | FunctionType) else type(value)
    modules.add(kind.__module__)
    if isinstance(value, OnCodes):
        inside: Any = [
            each(value.estimator),
            repr(value.attributes),
            value.is_regression,
            value.scale,
        ]
    elif isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        inside = [
            value.__code__.co_firstlineno,
            value.__code__.co_code,
            each([value.__defaults__, cells]),
        ]
    elif isinstance(value, partial):
        inside = each([value.func, value.args, value.keywords])
    elif hasattr(value, "get_params") and kind is not value:
        inside = each(
            [value.get_params(deep=False), getattr(value, "_sklearn_output_config", None)]
        )
        inside += [joblib.hash(value)] * (kind.__name__ == "FrozenEstimator")
    else:
        inside = None if kind is value else joblib.hash(value)
    return [kind.__module__, kind.__qualname__, inside]


def _stamp(module: str) -> str:
    """A library's version. For the user's own code, all of it that is loaded."""
    top = module.partition(".")[0]
    if top == "rocwise" or top in sys.stdlib_module_names - {"__main__"}:
        return platform.python_version()
    if (file := getattr(sys.modules.get(module) or sys.modules.get(top), "__file__", None)) is None:
        raise _UnknownCode
    if _is_installed(file):
        return f"{top} {getattr(sys.modules[top], '__version__', None) or _version(top)}"
    files = {getattr(one, "__file__", None) for one in list(sys.modules.values())}
    own = sorted(one for one in files if isinstance(one, str) and not _is_installed(one))
    if not Path(file).is_file():
        raise _UnknownCode
    return digest(*(Path(one).read_bytes() for one in own if Path(one).is_file()))


def _is_installed(file: str) -> bool:
    return "-packages" in file or file.startswith((sysconfig.get_path("stdlib"), str(_PACKAGE)))


def _version(package: str) -> str:
    try:
        return version(packages_distributions()[package][0])
    except (KeyError, PackageNotFoundError):
        raise _UnknownCode from None


@cache
def _own_stamp() -> str:
    files = (file for folder in _OURS for file in sorted((_PACKAGE / folder).glob("*.py")))
    return digest(rocwise.__version__, *(np.fromfile(file, np.uint8) for file in files))
