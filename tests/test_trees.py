"""Growing, pruning and predicting, against brute force and scikit-learn."""

import pickle
import re
from datetime import datetime, timedelta
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

import rocwise as rw
from rocwise.trees import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    ID3Classifier,
    ObliqueClassifier,
    fitting,
    wording,
)

CLASSIFIERS = [ID3Classifier, C45Classifier, CARTClassifier, ObliqueClassifier]
LEARNERS = [*CLASSIFIERS, CARTRegressor]
seeds = st.integers(0, 10**6)


def mixed(seed, rows=60, classes=3, gaps=0.0):
    """Smooth, tied and nominal attributes, and a target that depends on them."""
    rng = np.random.default_rng(seed)
    smooth, tied, few, many = rng.normal(size=rows), *rng.integers(0, [[4], [3], [6]], (3, rows))
    signal = smooth + tied / 2 + many % 2 + rng.normal(size=rows)
    X = pl.DataFrame({"smooth": smooth, "tied": tied, "few": few, "many": many})
    X = X.with_columns(pl.col("few", "many").cast(pl.String))
    X = pl.DataFrame([one.set(pl.Series(rng.random(rows) < gaps), None) for one in X])
    return X, (np.floor(signal) % classes).astype(int) if classes else signal


def impurity(y, weights, is_regression):
    """Times the weight."""
    if is_regression:
        return np.sum(weights * (y - np.average(y, weights=weights)) ** 2)
    return weights.sum() - np.sum(np.bincount(y, weights) ** 2) / weights.sum()


def every_split(column):
    values = np.unique(column)
    if column.dtype != object:
        return [column <= value for value in values[:-1]]
    sides = (side for size in range(1, len(values)) for side in combinations(values, size))
    return [np.isin(column, side) for side in sides]


@pytest.mark.parametrize("classes", [0, 2, 4])
@given(seed=seeds, is_weighted=st.booleans())
def test_every_split_of_cart_is_the_best_of_all(classes, seed, is_weighted):
    X, y = mixed(seed, 30, classes)
    weights = 1 + is_weighted * np.random.default_rng(seed).random(30) * 3
    tree = (CARTClassifier if classes else CARTRegressor)().fit(X, y, weights).tree_
    columns, waiting = {one.name: one.to_numpy() for one in X}, [(0, np.arange(30))]

    def fall(rows, left):
        parts = (rows, rows[left], rows[~left])
        whole, *sides = (impurity(y[part], weights[part], not classes) for part in parts)
        return whole - sum(sides)

    while waiting:
        node, rows = waiting.pop()
        falls = [fall(rows, left) for one in columns.values() for left in every_split(one[rows])]
        if not tree.nodes.tests[node]["branches"]:
            assert len(set(y[rows])) == 1 or not falls
            continue
        asked, _ = wording.conditions(tree, node)
        values = columns[asked.subject][rows]
        if asked.categories is None:
            left = values <= asked.high
        else:
            left = np.isin(values, np.take(asked.attribute.categories, asked.categories))
        assert fall(rows, left) == approx(max(falls), abs=1e-9)
        first = tree.nodes.tests[node]["first"]
        waiting += [(first, rows[left]), (first + 1, rows[~left])]


@pytest.mark.parametrize("learner", LEARNERS)
@given(seed=seeds, gaps=st.sampled_from([0, 0.15]))
def test_whole_weights_equal_repeated_rows(learner, seed, gaps):
    X, y = mixed(seed, 50, 3 * (learner is not CARTRegressor), gaps)
    X = X.cast({"few": pl.Enum([*"012"]), "many": pl.Enum([*"012345"])})
    times = np.random.default_rng(seed).integers(0, 4, 50)
    rows = np.arange(50).repeat(times)
    weighted, repeated = learner().fit(X, y, times).tree_, learner().fit(X[rows], y[rows]).tree_
    assert weighted.n_leaves == repeated.n_leaves
    assert weighted.predict(X) == approx(repeated.predict(X))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_accepts_them(learner):
    check_estimator(learner())


def test_they_work_in_pipelines_and_searches():
    X, y = mixed(0, 200, 2)
    search = GridSearchCV(C45Classifier(), {"confidence": [0.1, 0.4]}, scoring="roc_auc")
    assert search.fit(X.to_pandas(), y).best_estimator_.n_leaves_ > 1
    numbers = X["smooth", "tied"].to_numpy()
    piped = make_pipeline(StandardScaler(), CARTClassifier()).fit(numbers, y)
    assert pickle.loads(pickle.dumps(piped)).score(numbers, y) == 1


@pytest.mark.parametrize("is_regression", [False, True])
def test_the_pruning_path_is_scikit_learns(is_regression):
    rng = np.random.default_rng(1)
    X, weights = rng.normal(size=(400, 3)).astype(np.float32), 1 + rng.random(400)
    y = X.sum(axis=1) + rng.normal(size=400)
    y, ours, theirs = (
        (y, CARTRegressor, DecisionTreeRegressor)
        if is_regression
        else (y > 0, CARTClassifier, DecisionTreeClassifier)
    )
    path = ours(max_depth=4).cost_complexity_pruning_path(X, y, weights)
    expected = theirs(max_depth=4, random_state=0).cost_complexity_pruning_path(X, y, weights)
    assert path.ccp_alphas == approx(expected.ccp_alphas)
    assert path.impurities == approx(expected.impurities)
    for alpha, leaves in zip(path.ccp_alphas, path.n_leaves, strict=True):
        assert ours(max_depth=4, ccp_alpha=alpha).fit(X, y, weights).n_leaves_ == leaves


@pytest.mark.parametrize("pruning", fitting.PRUNINGS[1:])
def test_pruning_removes_noise(pruning):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 4))
    y = (X[:, 0] > 0) ^ (rng.random(6000) < 0.1)
    full, pruned = (CARTClassifier(pruning=p).fit(X[:2000], y[:2000]) for p in (None, pruning))
    assert pruned.n_leaves_ < full.n_leaves_ / 3
    assert pruned.score(X[2000:], y[2000:]) > full.score(X[2000:], y[2000:]) + 0.03


@pytest.mark.parametrize("pruning", ["reduced-error", "cost-complexity"])
def test_pruning_keeps_groups_whole(pruning):
    rng = np.random.default_rng(0)
    groups = np.arange(200).repeat(5)
    X, y = rng.normal(size=(200, 3))[groups], (rng.random(200) < 0.3)[groups]
    leaky, whole = (CARTClassifier(pruning=pruning).fit(X, y, groups=g) for g in (None, groups))
    assert whole.n_leaves_ < leaky.n_leaves_ / 2


def test_limits_on_growth():
    X, y = mixed(0, 500)
    assert CARTClassifier(max_depth=3).fit(X, y).depth_ == 3
    assert min(r.support for r in CARTClassifier(min_samples_leaf=20).fit(X, y).rules()) >= 20
    tables = CARTClassifier(min_gain=0.004, min_samples_split=50).fit(X, y).explain(X, y).nodes
    assert min(one.rows for one in tables) >= 50
    assert min(own.gain for one in tables for own in one.candidates if own.is_chosen) >= 0.004


def test_missing_values_leave_no_leaf_lighter_than_a_row():
    X, y = mixed(0, 400, gaps=0.3)
    rules = CARTClassifier().fit(X, y).rules()
    assert min(rule.support for rule in rules) >= 1 - 1e-6
    assert sum(rule.support for rule in rules) == approx(400)


@pytest.mark.parametrize("learner", CLASSIFIERS)
def test_a_row_with_no_values_gets_the_prior(learner):
    X, y = mixed(3, 200, gaps=0.1)
    assert learner().fit(X, y).predict_proba(X.clear(1))[0] == approx(np.bincount(y) / 200)


def test_categories_are_not_split_as_numbers():
    fitted = CARTClassifier(max_depth=1).fit({"x": ["a", "b", "c"]}, [1, 0, 1])
    assert fitted.to_text() == "x in {a, c}: 1 (2)\nx = b: 0 (1)"


@pytest.mark.parametrize("learner", [ID3Classifier, CARTClassifier, ObliqueClassifier])
def test_an_unseen_category_is_missing(learner):
    fitted = learner().fit([["red"], ["red"], ["red"], ["blue"]], [1, 1, 1, 0])
    assert fitted.predict([["green"]]).tolist() == [1]
    assert fitted.predict_proba([["green"], ["BLUE "]]).tolist() == [[0.25, 0.75], [1, 0]]


def test_an_empty_branch_predicts_as_its_parent():
    X = pl.DataFrame({"x": pl.Series([*"aaab"], dtype=pl.Enum([*"abc"]))})
    fitted = ID3Classifier().fit(X, [1, 1, 1, 0])
    assert (fitted.n_leaves_, fitted.predict_proba({"x": ["c"]}).tolist()) == (3, [[0.25, 0.75]])


def test_laplace_and_class_weights():
    X, y = {"x": [*"aaab"]}, [1, 1, 1, 0]
    assert ID3Classifier(laplace=True).fit(X, y).predict_proba(X)[:, 1] == approx(
        [0.8] * 3 + [1 / 3]
    )
    for weight, expected in [("balanced", 0.5), ({0: 9}, 0.25)]:
        stump = CARTClassifier(max_depth=0, class_weight=weight).fit(X, y)
        assert stump.predict_proba(X)[0, 1] == approx(expected)


def test_ties_go_to_the_earlier_column():
    x = [1, 2, 3, 4]
    for learner in CLASSIFIERS:
        assert learner().fit({"b": x, "a": x}, [0, 0, 1, 1]).feature_importances_.tolist() == [1, 0]


@pytest.mark.parametrize(
    "values",
    [
        1.7e9 + np.arange(8) / 1000,
        1_700_000_000_000_000_000 + np.arange(8),
        1 + np.arange(8) * np.finfo(float).eps,
        [datetime(2024, 1, 1) + timedelta(seconds=n) for n in range(8)],
    ],
)
@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_numbers_keep_their_full_precision(values, frame):
    X, y = frame({"t": values}), [0] * 3 + [1] * 5
    fitted = CARTClassifier().fit(X, y)
    assert (fitted.n_leaves_, fitted.predict(X).tolist()) == (2, y)


def test_any_kind_of_table_gives_the_same_tree():
    X, y = mixed(0, gaps=0.1)
    expected = C45Classifier().fit(X, y).predict_proba(X)
    as_pandas = X.to_pandas()
    categorical = as_pandas.astype({"few": "category", "many": "category"})
    for same in (as_pandas, categorical, X.to_arrow(), X.rows(), as_pandas.to_numpy()):
        assert C45Classifier().fit(same, y).predict_proba(same) == approx(expected)
    reordered = X[::, ::-1].with_columns(other=0)
    assert C45Classifier().fit(X, y).predict_proba(reordered) == approx(expected)


def slanted(rows, seed):
    X = np.random.default_rng(seed).normal(size=(rows, 5))
    return X, X @ [1, -1, 0.5, 2, 0] > 0.3


def test_the_oblique_tree_follows_a_slanted_plane():
    cart, oblique = (one().fit(*slanted(2000, 0)) for one in (CARTClassifier, ObliqueClassifier))
    assert oblique.score(*slanted(5000, 1)) > cart.score(*slanted(5000, 1)) + 0.05
    assert oblique.n_leaves_ <= cart.n_leaves_ / 5


def test_units_do_not_change_the_oblique_tree():
    (X, y), (new, _) = slanted(500, 0), slanted(500, 1)
    y ^= np.arange(500) % 9 == 0
    scale, shift = np.array([1e6, 1, 1e-6, 3, 0.1]), np.array([0, 1e3, 0, -5, 7])
    plain, scaled = ObliqueClassifier().fit(X, y), ObliqueClassifier().fit(X * scale + shift, y)
    assert plain.predict(new).tolist() == scaled.predict(new * scale + shift).tolist()


@pytest.mark.parametrize("learner", [C45Classifier, CARTClassifier, ObliqueClassifier])
def test_the_number_of_threads_changes_nothing(learner, monkeypatch):
    X, y = mixed(0, 30_000, gaps=0.02)
    found = []
    for threads in "13":
        monkeypatch.setenv("ROCWISE_THREADS", threads)
        found.append(learner().fit(X, y).tree_.to_dict())
    assert found[0] == found[1]


def test_a_tree_of_5000_levels(tmp_path):
    X, y = np.arange(5001.0)[:, None], np.arange(5001) % 2
    fitted = CARTClassifier().fit(X, y)
    assert fitted.depth_ == 5000
    fitted.save(tmp_path / "deep.json")
    tree = rw.load(tmp_path / "deep.json")
    assert tree.predict(X).tolist() == y.tolist()
    assert tree.predict_proba([[np.nan]])[0] == approx(np.bincount(y) / 5001)
    assert len(tree.rules()) == 5001
    assert max(map(len, (tree.to_text(), tree.to_dot(), tree.to_svg()))) < 3e6
    for pruning in ("pessimistic", "reduced-error"):
        assert CARTClassifier(pruning=pruning).fit(X, y).depth_ < 5000
    assert CARTClassifier(ccp_alpha=0.01).fit(X, y).n_leaves_ == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_column_of_100000_ids(learner):
    rng = np.random.default_rng(0)
    ids = pl.int_range(100_000, eager=True).cast(pl.String)
    X = pl.DataFrame({"id": ids.set(pl.Series(rng.random(100_000) < 0.01), None)})
    fitted = learner().fit(X.with_columns(x=rng.random(100_000)), rng.integers(0, 3, 100_000))
    assert len(fitted.tree_.nodes.tests) + len(fitted.tree_.nodes.terms) < 2_000_000
    assert len(fitted.predict({"id": ["new"] * 10_000, "x": [0.5] * 10_000})) == 10_000


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, [[1], [2]], [0], "X has 2 rows but y has 1"),
        ({}, [[1], [2]], ["a", None], "first in row 2"),
        ({}, {"size": [1, np.inf]}, [0, 1], "'size' is infinite in row 2"),
        ({"nominal": ["sise"]}, {"size": [1, 2]}, [0, 1], "Did you mean 'size'"),
        ({"max_depth": -1}, [[1], [2]], [0, 1], "max_depth is -1"),
        ({"pruning": "hard"}, [[1], [2]], [0, 1], "Unknown pruning 'hard'"),
        ({"class_weight": {"c": 2}}, [[1], [2]], ["a", "b"], "y holds 'a', 'b'"),
    ],
)
def test_bad_input_is_named(options, X, y, message):
    with pytest.raises(rw.InputError, match=message):
        CARTClassifier(**options).fit(X, y)


def test_an_oblique_rule_holds_as_printed():
    X, y = slanted(600, 0)
    X = X[:, :2] * (1, 25_000) + (0, 1.7e9)
    tree = ObliqueClassifier(max_depth=1).fit(X, y)
    rule = tree.rules()[0]
    left, limit = rule.conditions[0].split(" <= ")
    terms = re.findall(r"(-?) ?([\d.e+-]*\d)? ?x(\d)", left.replace("+ ", ""))
    assert len(terms) == 2
    values = sum(float(sign + (size or "1")) * X[:, int(place)] for sign, size, place in terms)
    assert np.mean((values <= float(limit)) == (tree.predict(X) == rule.prediction)) > 0.995


def test_whole_numbers_in_a_file_keep_their_last_digit(tmp_path):
    rows = "1700000000000000001,a\n1700000000000000002,b\n" * 4
    (file := tmp_path / "times.csv").write_text(f"t,y\n{rows}")
    X, y = rw.read_dataset(file)
    assert CARTClassifier().fit(X, y).score(X, y) == 1
