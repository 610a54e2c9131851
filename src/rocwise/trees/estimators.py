"""The trees as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d

from rocwise.core.arrays import as_array
from rocwise.core.design import Sampling, read_design
from rocwise.core.errors import InputError
from rocwise.core.quantities import Quantities
from rocwise.core.types import Array, ArrayLike
from rocwise.trees import explaining, pruning, wording
from rocwise.trees.attributes import Attribute, category_counts, encoded, learn_attributes
from rocwise.trees.columns import is_named
from rocwise.trees.criteria import CRITERIA
from rocwise.trees.fitting import BY_VALIDATION, Recipe
from rocwise.trees.growing import Data
from rocwise.trees.nodes import Nodes
from rocwise.trees.targets import class_weights, read_targets
from rocwise.trees.tree import Tree


class PruningPath(NamedTuple):
    ccp_alphas: Array
    impurities: Array
    n_leaves: Array


class TreeEstimator(Recipe, BaseEstimator):  # type: ignore[misc]
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike = None,
        *,
        groups: ArrayLike = None,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """`validation` is the X and y to prune by. Rows that are held out keep `groups` whole."""
        is_classifier = isinstance(self, ClassifierMixin)
        self.check(is_regression=not is_classifier)
        if validation is not None and self.pruning not in BY_VALIDATION:
            raise InputError('Validation rows need pruning="reduced-error" or "validation".')
        attributes, columns = learn_attributes(X, self.nominal)
        classes, targets = read_targets(_flat(y), is_classifier)
        data, groups = self._weighted(attributes, columns, classes, targets, sample_weight, groups)
        has_names, held = is_named(X), None
        if validation is not None:
            other = encoded(validation[0], attributes, has_names).T
            known = read_targets(_flat(validation[1]), is_classifier, classes)[1]
            held, _ = self._weighted(attributes, other, classes, known, None, None, targets)
        nodes, self.ccp_alpha_ = self.fitted(data, len(classes), groups, held)
        target = name if isinstance(name := getattr(y, "name", None), str) and name else None
        self.tree_ = self._as_tree(nodes, attributes, classes, has_names, target)
        self.n_features_in_ = len(attributes)
        if is_classifier:
            self.classes_ = classes
        return self

    def tree_of(
        self,
        attributes: Sequence[Attribute],
        columns: Array,
        classes: Array,
        targets: Array,
        weights: Array | None,
        groups: Array | None,
    ) -> Tree:
        """For rows that are numbers already. The estimator itself stays unfitted."""
        data, groups = self._weighted(attributes, columns, classes, targets, weights, groups)
        return self._as_tree(self.fitted(data, len(classes), groups)[0], attributes, classes)

    @property
    def feature_names_in_(self) -> Array:
        if not self._tree.has_names:
            raise AttributeError("The columns that this tree was fitted to had no names.")
        return np.array([one.name for one in self._tree.attributes], object)

    @property
    def n_leaves_(self) -> int:
        return self._tree.n_leaves

    @property
    def depth_(self) -> int:
        return self._tree.depth

    @property
    def feature_importances_(self) -> Array:
        return np.array([self._tree.importances[one.name] for one in self._tree.attributes])

    def to_text(self, max_depth: int | None = None) -> str:
        return self._tree.to_text(max_depth)

    def rules(self) -> list[wording.TreeRule]:
        return self._tree.rules()

    def path(self, X: ArrayLike, row: int = 0) -> wording.Path:
        return self._tree.path(X, row)

    def to_dot(self, max_depth: int | None = None) -> str:
        return self._tree.to_dot(max_depth)

    def to_svg(self, max_depth: int | None = None) -> str:
        return self._tree.to_svg(max_depth)

    def save(self, path: str | PathLike[str]) -> None:
        """Write versioned JSON, which `rw.load` and `rocwise apply` read."""
        self._tree.save(path)

    def explain(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None, max_nodes: int = 200
    ) -> explaining.Explanation:
        """Every candidate's gain, ratio and Gini index at each node, given the training rows."""
        tree, classes = self._tree, getattr(self, "classes_", np.empty(0))
        _, targets = read_targets(_flat(y), bool(tree.classes), classes)
        if tree.classes and targets.max() == len(classes):
            raise InputError("y has a class that the tree does not know. Pass the training rows.")
        columns = self._encoded(X).T
        data, _ = self._weighted(tree.attributes, columns, classes, targets, sample_weight, None)
        return explaining.explain(tree, data, self.growth(data, len(classes)), max_nodes)

    def cost_complexity_pruning_path(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike = None
    ) -> PruningPath:
        """Each price of a leaf at which the unpruned tree loses some, and what is then left."""
        unpruned = type(self)(**self.get_params() | {"pruning": None, "ccp_alpha": None})
        nodes, criterion = unpruned.fit(X, y, sample_weight).tree_.nodes, CRITERIA[self.criterion]
        alphas = pruning.cutting_alphas(nodes, criterion)
        prices = pruning.distinct_prices(alphas)
        each = pruning.node_costs(nodes, criterion), np.ones(len(alphas))
        impurities, leaves = (pruning.path_sums(nodes, alphas, prices, values) for values in each)
        return PruningPath(prices, impurities, leaves.round().astype(int))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _tree(self) -> Tree:
        if "tree_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.tree_

    def _encoded(self, X: ArrayLike) -> Array:
        return encoded(X, self._tree.attributes, self._tree.has_names, type(self).__name__)

    def _as_tree(
        self,
        nodes: Nodes,
        attributes: Sequence[Attribute],
        classes: Array,
        has_names: bool = False,
        target: str | None = None,
    ) -> Tree:
        traits = self.algorithm, self.criterion, tuple(attributes), has_names, target
        return Tree(*traits, tuple(classes.tolist()), bool(getattr(self, "laplace", False)), nodes)

    def _weighted(
        self,
        attributes: Sequence[Attribute],
        columns: Array,
        classes: Array,
        targets: Array,
        sample_weight: ArrayLike,
        groups: ArrayLike,
        balanced_on: Array | None = None,
    ) -> tuple[Data, Array | None]:
        """Weights with a mean under 1 are scaled up to it, since sizes are counted in rows."""
        weights = None if sample_weight is None else _flat_weights(sample_weight, len(targets))
        if (wanted := getattr(self, "class_weight", None)) is not None:
            basis = (targets, weights) if balanced_on is None else (balanced_on, None)
            by_class = class_weights(wanted, classes, *basis)[targets.astype(np.intp)]
            weights = by_class if weights is None else weights * by_class
        checked = [("X", Quantities(np.zeros(columns.shape[1]))), ("y", Quantities(targets))]
        design = read_design(checked, Sampling(weights, groups=groups), [])
        if design.kept is not None:
            columns, targets = columns.take(design.kept, axis=1), targets[design.kept]
        rows = np.ones((len(targets), 2))
        rows[:, 0] = targets
        if design.weights is not None:
            rows[:, 1] = design.weights / min(design.total / design.length, 1)
        columns = np.ascontiguousarray(columns, np.float64)
        return Data(columns, category_counts(attributes), rows), design.groups


def _flat(y: ArrayLike) -> ArrayLike:
    if y is None:
        raise InputError("A tree requires y to be passed, but the target y is None.")
    is_series = type(y).__module__.startswith(("pandas", "polars")) and len(y.shape) == 1
    if is_series:
        return y
    array = as_array(y, "y")
    return array if array.ndim == 1 else column_or_1d(array, warn=True)


def _flat_weights(sample_weight: ArrayLike, rows: int) -> Array:
    weights = as_array(sample_weight, "sample_weight").astype(np.float64)
    if weights.shape != (rows,) or not weights.any():
        raise InputError(
            "sample_weight needs one weight for each row, and they cannot all be zero."
        )
    return weights


@dataclass(kw_only=True, eq=False, repr=False)
class _TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    criterion: str = "gini"
    class_weight: Mapping[Any, float] | str | None = None
    laplace: bool = False

    def predict(self, X: ArrayLike) -> Array:
        places = self._tree.decide(self._encoded(X))
        return np.asarray(self.classes_.take(places))

    def predict_proba(self, X: ArrayLike) -> Array:
        return self._tree.outputs_for(self._encoded(X))


@dataclass(kw_only=True, eq=False, repr=False)
class ID3Classifier(_TreeClassifier):
    """Quinlan's ID3: information gain, with a branch for each category.

    >>> from rocwise.trees import ID3Classifier
    >>> sky = {"sky": ["sun", "sun", "rain", "cloud"]}
    >>> print(ID3Classifier().fit(sky, ["out", "out", "in", "out"]).to_text())
    sky = cloud: out (1)
    sky = rain: in (1)
    sky = sun: out (2)
    """

    algorithm: ClassVar[str] = "id3"
    is_multiway: ClassVar[bool] = True

    criterion: str = "entropy"
    min_samples_leaf: float = 0


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(_TreeClassifier):
    """Quinlan's C4.5, release 8, with the defaults of WEKA's J48."""

    algorithm: ClassVar[str] = "c45"
    is_multiway: ClassVar[bool] = True

    criterion: str = "gain_ratio"
    min_samples_leaf: float = 2
    pruning: str | None = "pessimistic"
    threshold: str = "observed"


@dataclass(kw_only=True, eq=False, repr=False)
class CARTClassifier(_TreeClassifier):
    """Breiman's CART: Gini impurity, and two branches even for categories. It is fully grown."""

    algorithm: ClassVar[str] = "cart"


@dataclass(kw_only=True, eq=False, repr=False)
class ObliqueClassifier(_TreeClassifier):
    """CART with a linear combination at each node where that beats the best single attribute."""

    algorithm: ClassVar[str] = "oblique"


@dataclass(kw_only=True, eq=False, repr=False)
class CARTRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """CART for a number, by squared error."""

    algorithm: ClassVar[str] = "cart"

    criterion: str = "squared_error"

    def predict(self, X: ArrayLike) -> Array:
        return self._tree.decide(self._encoded(X))
