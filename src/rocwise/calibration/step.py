"""A calibrator as a scikit-learn estimator."""

from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rocwise.calibration.calibrators import Calibrator
from rocwise.calibration.fitting import calibrate
from rocwise.core.arrays import as_vector
from rocwise.core.errors import InputError, listing
from rocwise.core.labels import canonical
from rocwise.core.types import Array, ArrayLike, Label


class CalibrationStep(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A step whose input is one column of scores: a transformer, or a pipeline's classifier.

    Fit it to scores that the model behind them was not trained on.

    >>> import rocwise as rw
    >>> step = rw.CalibrationStep("isotonic").fit([[1], [2], [3], [4]], [0, 1, 0, 1])
    >>> step.predict_proba([[3.5]]).tolist()
    [[0.25, 0.75]]
    """

    def __init__(
        self,
        method: str = "sigmoid",
        *,
        pos_label: Label = None,
        bins: int = 10,
        binning: str = "width",
        weight_kind: str = "sampling",
        lower_is_positive: bool = False,
    ) -> None:
        self.method = method
        self.pos_label = pos_label
        self.bins = bins
        self.binning = binning
        self.weight_kind = weight_kind
        self.lower_is_positive = lower_is_positive

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None) -> Self:
        fitted = calibrate(y, X, sample_weight=sample_weight, **self.get_params())
        self.calibrator_ = cast(Calibrator, fitted)
        self.classes_ = np.unique(as_vector(y, "y"))
        if len(self.classes_) != 2:
            raise InputError(
                f"y holds {listing(self.classes_)}. Spell each of its two classes one way."
            )
        self.n_features_in_ = 1
        named = [canonical(label) for label in self.classes_]
        self._positive_column = named.index(self.calibrator_.positive)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """The probability of the positive class, as a column."""
        check_is_fitted(self)
        return self.calibrator_.predict(X)[:, None]

    def predict_proba(self, X: ArrayLike) -> Array:
        positive = self.transform(X)
        return np.hstack([1 - positive, positive][:: 1 if self._positive_column else -1])

    def predict(self, X: ArrayLike) -> Any:
        is_positive = self.transform(X)[:, 0] >= 0.5
        return self.classes_[
            np.where(is_positive, self._positive_column, 1 - self._positive_column)
        ]

    def get_feature_names_out(self, input_features: ArrayLike = None) -> Array:
        return np.array(["probability"], object)
