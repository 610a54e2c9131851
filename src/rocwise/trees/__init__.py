"""ID3, C4.5, CART and oblique trees, as scikit-learn estimators on one engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rocwise.trees.estimators import C45Classifier as C45Classifier
    from rocwise.trees.estimators import CARTClassifier as CARTClassifier
    from rocwise.trees.estimators import CARTRegressor as CARTRegressor
    from rocwise.trees.estimators import ID3Classifier as ID3Classifier
    from rocwise.trees.estimators import ObliqueClassifier as ObliqueClassifier
else:
    __all__ = [
        "C45Classifier",
        "CARTClassifier",
        "CARTRegressor",
        "ID3Classifier",
        "ObliqueClassifier",
    ]

    # They load on first use, since applying a saved tree needs no scikit-learn.
    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'rocwise.trees' has no attribute {name!r}")
        return getattr(import_module("rocwise.trees.estimators"), name)
