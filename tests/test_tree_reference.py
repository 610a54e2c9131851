"""The trees against the watermelon book, WEKA's J48 and R's rpart."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import rocwise as rw
from rocwise.trees import C45Classifier, CARTClassifier, CARTRegressor, ID3Classifier, wording

# The book gives a tie between classes to 是, and rocwise to the class that sorts first.
CLASSES = {"是": "good", "否": "poor"}
BOOK_ORDER = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]


@pytest.fixture(scope="module")
def book(answers):
    return answers("watermelon/watermelon.json")


@pytest.fixture(scope="module")
def melons(reference):
    def read(name):
        X, y = rw.read_dataset(reference / f"watermelon/watermelon_{name}.csv")
        return X.drop("编号"), y.replace(CLASSES)

    return read


def tables(X, y):
    nodes = ID3Classifier().fit(X, y).explain(X, y).nodes
    return {one.conditions: {own.attribute: own for own in one.candidates} for one in nodes}


def shape(tree, node=0):
    if not tree.nodes.tests[node]["branches"]:
        return wording.prediction(tree, node)
    branches = enumerate(wording.conditions(tree, node), tree.nodes.tests[node]["first"])
    return {str(condition): shape(tree, child) for child, condition in branches}


def book_shape(node):
    if "split" not in node:
        return CLASSES[node["label"]]
    test = "{split} {0} {threshold}" if "threshold" in node else "{split} = {0}"
    return {test.format(name, **node): book_shape(one) for name, one in node["children"].items()}


@pytest.mark.parametrize(
    ("data", "key", "path", "field"),
    [
        ("2.0", "gain", (), "gain"),
        ("2.0", "gain_within_纹理=清晰", ("纹理 = 清晰",), "gain"),
        ("3.0", "gain", (), "gain"),
        ("3.0", "threshold", (), "threshold"),
        ("2.0_alpha", "gain", (), "gain"),
    ],
)
def test_gains_and_cuts(book, melons, data, key, path, field):
    found, prefix = tables(*melons(data))[path], f"{data}/{key}/"
    expected = {k.removeprefix(prefix): v["recomputed"] for k, v in book.items() if prefix in k}
    assert expected
    assert {name: getattr(found[name], field) for name in expected} == approx(expected, abs=1e-9)


def test_ratios_and_gini_indices(book, melons):
    root = tables(*melons("2.0"))[()]
    for field in ("gain_ratio", "gini_index"):
        assert {name: getattr(one, field) for name, one in root.items()} == approx(
            book[f"2.0/{field}"], abs=1e-9
        )
    assert root["触感"].split_info == approx(book["2.0/intrinsic_value/触感"]["recomputed"])
    assert [name for name, one in root.items() if one.is_chosen] == ["纹理"]


def test_a_missing_value_is_shared_among_the_branches(book, melons):
    X, y = melons("2.0_alpha")
    steps = ID3Classifier().fit(X, y).path(X, 7).steps
    found = {one.condition.removeprefix("纹理 = "): one.share for one in steps if not one.depth}
    assert found == approx(book["2.0_alpha/branch_weights/纹理"])


@pytest.mark.parametrize("data", ["2.0", "3.0", "2.0_alpha"])
def test_whole_trees(book, melons, data):
    fitted, expected = ID3Classifier().fit(*melons(data)), book[f"{data}/tree"]
    assert fitted.n_leaves_ == expected["leaves"]
    assert shape(fitted.tree_) == book_shape(expected["tree"])


@pytest.mark.parametrize("order", ["book_order", "column_order"])
@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("root_only", {"max_depth": 0}),
        ("unpruned", {}),
        ("pre_pruned", {"pruning": "validation"}),
        ("post_pruned", {"pruning": "reduced-error"}),
        ("post_pruned_on_equal", {"pruning": "reduced-error", "prune_ties": True}),
    ],
)
def test_pruning(book, melons, order, case, options):
    (X, y), held_out = melons("2.0_train"), melons("2.0_validation")
    X = X[BOOK_ORDER] if order == "book_order" else X
    fitted = ID3Classifier(**options).fit(
        X, y, validation=held_out if "pruning" in options else None
    )
    expected = book[f"holdout/{order}/{case}"]
    assert shape(fitted.tree_) == book_shape(expected["tree"])
    assert fitted.score(*held_out) == approx(expected["accuracy"])


def held_out_predictions(learner, path):
    X, y = rw.read_dataset(path)
    folds = pl.read_csv(path.with_suffix(".folds.csv"))["fold"].to_numpy()
    found = np.empty(len(y), object)
    for rows in (folds == fold for fold in np.unique(folds)):
        found[rows] = learner.fit(X.filter(~rows), y.filter(~rows)).predict(X.filter(rows))
    return y.to_numpy(), found


@pytest.fixture(scope="module")
def data_sets(reference):
    found = [path for path in sorted(reference.glob("trees/*.arff")) if path.stem != "cpu"]
    assert len(found) == 12
    return found


def test_c45_agrees_with_j48(answers, data_sets):
    gaps, same_size = [], []
    for path in data_sets:
        weka = answers(f"trees/{path.stem}.weka.json")
        y, found = held_out_predictions(C45Classifier(), path)
        gaps.append(np.mean(y == found) - weka["j48/cv"]["accuracy"])
        assert len(y) < 200 or abs(gaps[-1]) <= 0.025, path.stem
        leaves = C45Classifier().fit(*rw.read_dataset(path)).n_leaves_
        same_size.append(leaves == weka["j48/whole"]["leaves"])
    assert np.mean(np.abs(gaps)) <= 0.01
    assert np.mean(same_size) >= 0.75


def test_cart_is_as_accurate_as_rpart(answers, data_sets):
    gaps = [
        np.mean(np.equal(*held_out_predictions(CARTClassifier(), path)))
        - answers(f"trees/{path.stem}.rpart.json")["grown/cv"]["accuracy"]
        for path in data_sets
    ]
    assert abs(np.mean(gaps)) <= 0.01


def test_regression_agrees_with_rpart(reference, answers):
    X, y = rw.read_dataset(reference / "trees/cpu.arff")
    fitted, expected = CARTRegressor().fit(X, y), answers("trees/cpu.rpart.json")["grown/whole"]
    assert fitted.to_text().startswith(expected["root"])
    assert np.sqrt(np.mean((fitted.predict(X) - y.to_numpy()) ** 2)) == approx(
        expected["train_rmse"]
    )
