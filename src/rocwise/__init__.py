"""Judge classifiers by ROC analysis: how good, how sure, and whether one beats another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rocwise.core.errors import InputError as InputError
    from rocwise.core.errors import ResultWarning as ResultWarning
    from rocwise.core.results import Estimate as Estimate
    from rocwise.core.results import Note as Note
    from rocwise.evaluation.comparison import Comparison as Comparison
    from rocwise.evaluation.comparison import compare as compare
    from rocwise.evaluation.comparison import compare_samples as compare_samples
    from rocwise.evaluation.confusion import Confusion as Confusion
    from rocwise.evaluation.confusion import confusion as confusion
    from rocwise.evaluation.hull import roc_hull as roc_hull
    from rocwise.evaluation.job import evaluate as evaluate
    from rocwise.evaluation.results import Evaluation as Evaluation
    from rocwise.evaluation.roc import Roc as Roc
    from rocwise.evaluation.roc import roc as roc
    from rocwise.evaluation.values import auc as auc
    from rocwise.evaluation.values import average_precision as average_precision
    from rocwise.report.figures import plot as plot
    from rocwise.report.saving import save_report as save_report
    from rocwise.report.terminal import summary as summary
    from rocwise.tables.dataset import read_dataset as read_dataset

# Names load on first use, so that importing rocwise costs nothing.
_MODULES = {
    "core.errors": ("InputError", "ResultWarning"),
    "core.results": ("Estimate", "Note"),
    "evaluation.comparison": ("Comparison", "compare", "compare_samples"),
    "evaluation.confusion": ("Confusion", "confusion"),
    "evaluation.hull": ("roc_hull",),
    "evaluation.job": ("evaluate",),
    "evaluation.results": ("Evaluation",),
    "evaluation.roc": ("Roc", "roc"),
    "evaluation.values": ("auc", "average_precision"),
    "report.figures": ("plot",),
    "report.saving": ("save_report",),
    "report.terminal": ("summary",),
    "tables.dataset": ("read_dataset",),
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> Any:
        if name not in _HOME:
            raise AttributeError(f"module 'rocwise' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"rocwise.{_HOME[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
