"""Judge classifiers by ROC analysis: how good, how sure, and whether one beats another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rocwise.calibration.calibrators import Calibrator as Calibrator
    from rocwise.calibration.fitting import calibrate as calibrate
    from rocwise.calibration.per_class import ClassCalibrator as ClassCalibrator
    from rocwise.calibration.step import CalibrationStep as CalibrationStep
    from rocwise.core.errors import InputError as InputError
    from rocwise.core.errors import NotExactError as NotExactError
    from rocwise.core.errors import ResultWarning as ResultWarning
    from rocwise.core.results import Estimate as Estimate
    from rocwise.core.results import Note as Note
    from rocwise.decisions.cut import Cut as Cut
    from rocwise.decisions.sizing import plan_rule as plan_rule
    from rocwise.evaluation.accumulator import Accumulator as Accumulator
    from rocwise.evaluation.applying import apply as apply
    from rocwise.evaluation.checking import check as check
    from rocwise.evaluation.choice import Choice as Choice
    from rocwise.evaluation.choice import UnsupportedRuleError as UnsupportedRuleError
    from rocwise.evaluation.class_confusion import ClassConfusion as ClassConfusion
    from rocwise.evaluation.comparison import Comparison as Comparison
    from rocwise.evaluation.comparison import compare as compare
    from rocwise.evaluation.comparison import compare_samples as compare_samples
    from rocwise.evaluation.confusion import Confusion as Confusion
    from rocwise.evaluation.confusion import confusion as confusion
    from rocwise.evaluation.cost_functions import bayes_threshold as bayes_threshold
    from rocwise.evaluation.cost_functions import cheapest_class as cheapest_class
    from rocwise.evaluation.cost_functions import cost as cost
    from rocwise.evaluation.custom import register_metric as register_metric
    from rocwise.evaluation.hull import cost_curve as cost_curve
    from rocwise.evaluation.hull import roc_hull as roc_hull
    from rocwise.evaluation.job import evaluate as evaluate
    from rocwise.evaluation.multiclass import multiclass_auc as multiclass_auc
    from rocwise.evaluation.planning import plan as plan
    from rocwise.evaluation.planning import plan_from_pilot as plan_from_pilot
    from rocwise.evaluation.recalibration import compare_calibrators as compare_calibrators
    from rocwise.evaluation.refit import ecoc_refit_auc as ecoc_refit_auc
    from rocwise.evaluation.results import Evaluation as Evaluation
    from rocwise.evaluation.roc import Roc as Roc
    from rocwise.evaluation.roc import roc as roc
    from rocwise.evaluation.saved import load as load
    from rocwise.evaluation.task_results import TaskEvaluation as TaskEvaluation
    from rocwise.evaluation.threshold import choose_threshold as choose_threshold
    from rocwise.evaluation.values import auc as auc
    from rocwise.evaluation.values import average_precision as average_precision
    from rocwise.experiments.job import experiment as experiment
    from rocwise.experiments.ranking_job import rank as rank
    from rocwise.experiments.results import Experiment as Experiment
    from rocwise.experiments.scoring import scorer as scorer
    from rocwise.multiclass.classifier import ECOCClassifier as ECOCClassifier
    from rocwise.report.figures import plot as plot
    from rocwise.report.figures import plot_data as plot_data
    from rocwise.report.saving import save_report as save_report
    from rocwise.report.terminal import summary as summary
    from rocwise.tables.dataset import read_dataset as read_dataset

# Names load on first use, so that importing rocwise costs nothing.
_MODULES = {
    "calibration.calibrators": ("Calibrator",),
    "calibration.fitting": ("calibrate",),
    "calibration.per_class": ("ClassCalibrator",),
    "calibration.step": ("CalibrationStep",),
    "core.errors": ("InputError", "NotExactError", "ResultWarning"),
    "core.results": ("Estimate", "Note"),
    "decisions.cut": ("Cut",),
    "decisions.sizing": ("plan_rule",),
    "evaluation.accumulator": ("Accumulator",),
    "evaluation.applying": ("apply",),
    "evaluation.checking": ("check",),
    "evaluation.choice": ("Choice", "UnsupportedRuleError"),
    "evaluation.class_confusion": ("ClassConfusion",),
    "evaluation.comparison": ("Comparison", "compare", "compare_samples"),
    "evaluation.confusion": ("Confusion", "confusion"),
    "evaluation.cost_functions": ("bayes_threshold", "cheapest_class", "cost"),
    "evaluation.custom": ("register_metric",),
    "evaluation.hull": ("cost_curve", "roc_hull"),
    "evaluation.job": ("evaluate",),
    "evaluation.multiclass": ("multiclass_auc",),
    "evaluation.planning": ("plan", "plan_from_pilot"),
    "evaluation.recalibration": ("compare_calibrators",),
    "evaluation.refit": ("ecoc_refit_auc",),
    "evaluation.results": ("Evaluation",),
    "evaluation.roc": ("Roc", "roc"),
    "evaluation.saved": ("load",),
    "evaluation.task_results": ("TaskEvaluation",),
    "evaluation.threshold": ("choose_threshold",),
    "evaluation.values": ("auc", "average_precision"),
    "experiments.job": ("experiment",),
    "experiments.ranking_job": ("rank",),
    "experiments.results": ("Experiment",),
    "experiments.scoring": ("scorer",),
    "multiclass.classifier": ("ECOCClassifier",),
    "report.figures": ("plot", "plot_data"),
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
