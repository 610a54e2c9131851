"""The learners and wrappers that have names."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from rocwise.core.errors import InputError, quoted, suggestion
from rocwise.learners.coded import InnerFolds, on_codes
from rocwise.learners.names import Named
from rocwise.trees.attributes import Attribute
from rocwise.trees.estimators import TreeEstimator


class Entry(NamedTuple):
    module: str
    classifier: str | None
    regressor: str | None = None
    defaults: Mapping[str, Any] = {}
    scale: bool = False


_TREES = "rocwise.trees.estimators"
LEARNERS = {
    "id3": Entry(_TREES, "ID3Classifier"),
    "c45": Entry(_TREES, "C45Classifier"),
    "cart": Entry(_TREES, "CARTClassifier", "CARTRegressor"),
    "oblique": Entry(_TREES, "ObliqueClassifier"),
    "naive-bayes": Entry("rocwise.learners.bayes", "NaiveBayes"),
    "knn": Entry("sklearn.neighbors", "KNeighborsClassifier", "KNeighborsRegressor", scale=True),
    "logistic": Entry("sklearn.linear_model", "LogisticRegression", None, {"max_iter": 1000}, True),
    "linear": Entry("sklearn.linear_model", None, "LinearRegression", scale=True),
    "sgd": Entry("sklearn.linear_model", "SGDClassifier", "SGDRegressor", scale=True),
    "svm": Entry("sklearn.svm", "SVC", "SVR", scale=True),
    "mlp": Entry(
        "sklearn.neural_network", "MLPClassifier", "MLPRegressor", {"max_iter": 500}, True
    ),
    "random-forest": Entry("sklearn.ensemble", "RandomForestClassifier", "RandomForestRegressor"),
    "majority": Entry("sklearn.dummy", "DummyClassifier"),
    "mean": Entry("sklearn.dummy", None, "DummyRegressor"),
}
WRAPPERS = {
    "one-vs-rest": Entry("sklearn.multiclass", "OneVsRestClassifier"),
    "one-vs-one": Entry("sklearn.multiclass", "OneVsOneClassifier"),
    "ecoc": Entry("rocwise.multiclass.classifier", "ECOCClassifier"),
    "calibrated": Entry("sklearn.calibration", "CalibratedClassifierCV", None, {"cv": 5}),
}
_ENTRIES = LEARNERS | WRAPPERS
_ALIASES = {
    "c4.5": "c45",
    "j48": "c45",
    "tree": "cart",
    "bayes": "naive-bayes",
    "nb": "naive-bayes",
    "k-nn": "knn",
    "logistic-regression": "logistic",
    "linear-regression": "linear",
    "neural-network": "mlp",
    "forest": "random-forest",
    "zeror": "majority",
    "ovr": "one-vs-rest",
    "ovo": "one-vs-one",
}


def entry_of(named: Named) -> Entry:
    name = _ALIASES.get(named.name, named.name)
    if name not in _ENTRIES:
        raise InputError(f"Unknown learner {quoted(name)}. {suggestion(name, _ENTRIES)}")
    if name in WRAPPERS and named.inner is None:
        raise InputError(f"{name} wraps another learner. Name that too, as in {name}(logistic).")
    if name in LEARNERS and named.inner is not None:
        raise InputError(f"{name} wraps no other learner. Write parameters as {name}:NAME=VALUE.")
    return _ENTRIES[name]


def build(named: Named, attributes: Sequence[Attribute], is_regression: bool, seed: int) -> Any:
    """An estimator on coded rows."""
    if named.inner is None:
        estimator = plain(named, is_regression, seed)
        return on_codes(estimator, attributes, is_regression, entry_of(named).scale)
    wrapper = plain(named, is_regression, seed, build(named.inner, attributes, False, seed))
    if isinstance(getattr(wrapper, "cv", None), int):
        wrapper.cv = InnerFolds(wrapper.cv, seed)
    return wrapper


def plain(named: Named, is_regression: bool, seed: int, *inner: Any) -> Any:
    entry = entry_of(named)
    if (kind := entry.regressor if is_regression else entry.classifier) is None:
        raise InputError(f"{named.name} predicts {'classes' if is_regression else 'numbers'} only.")
    estimator = getattr(import_module(entry.module), kind)(*inner, **entry.defaults)
    known = estimator.get_params(deep=False).keys() - {"estimator", "nominal"}
    by_folded = {name.lower(): name for name in known}
    for name in named.parameters:
        if name.lower() not in by_folded:
            hint = suggestion(name, sorted(known))
            raise InputError(f"{named.name} has no parameter {quoted(name)}. {hint}")
    given = {by_folded[name.lower()]: value for name, value in named.parameters.items()}
    estimator.set_params(**({"random_state": seed} if "random_state" in known else {}) | given)
    _check(estimator, is_regression)
    return estimator


def _check(estimator: Any, is_regression: bool) -> None:
    if isinstance(estimator, TreeEstimator):
        estimator.check(is_regression)
    elif hasattr(estimator, "_parameter_constraints"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise InputError(str(error)) from None
