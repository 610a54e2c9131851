"""The refitted ECOC-AUC, and the classifier that shares its codes."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_wine, make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import rocwise as rw

X, Y = make_classification(160, 6, n_informative=4, n_classes=4, random_state=0)


@pytest.mark.parametrize("learner", [GaussianNB(), RidgeClassifier()])
def test_each_split_is_a_cross_validated_binary_auc(learner):
    folds = StratifiedKFold(4)
    found = rw.ecoc_refit_auc(learner, X, Y, cv=folds)
    expected = [
        cross_val_score(learner, X, s[Y] > 0, cv=list(folds.split(X, Y)), scoring="roc_auc").mean()
        for s in found.splits.matrix.T
    ]
    assert found.splits.aucs == approx(expected)
    assert found.low < found.value == approx(np.mean(expected))


def test_a_class_left_out_is_neither_trained_on_nor_tested():
    code, kept = [[1], [-1], [0], [0]], Y < 2
    changed = np.where(kept[:, None], X, 1e6)
    first, second = (rw.ecoc_refit_auc(GaussianNB(), data, Y, code=code) for data in (X, changed))
    assert first.value == second.value > 0.6


def test_groups_stay_whole():
    rng = np.random.default_rng(0)
    groups = np.arange(90).repeat(3)
    data, y = rng.normal(size=(90, 3))[groups], (np.arange(90) % 3)[groups]
    memory = KNeighborsClassifier(1)
    assert rw.ecoc_refit_auc(memory, data, y).value > 0.95
    honest = rw.ecoc_refit_auc(memory, data, y, groups=groups)
    assert honest.low < 0.5 < honest.high


def test_the_interval_allows_for_the_folds_sharing_their_training_rows():
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    found = [
        rw.ecoc_refit_auc(KNeighborsClassifier(1), rng.normal(size=(90, 2)), y, cv=3)
        for _ in range(60)
    ]
    assert np.mean([one.se for one in found]) > np.std([one.value for one in found])


def test_frames_names_workers_and_the_budget():
    names = np.array(list("dcba"))[Y]
    found = rw.ecoc_refit_auc(GaussianNB(), pd.DataFrame(X), names, max_splits=3, cv=3, n_jobs=2)
    assert "3 splits sampled" in found.note
    assert found.value == rw.ecoc_refit_auc(GaussianNB(), X, names, max_splits=3, cv=3).value


def test_loss_decoding_of_one_vs_rest_picks_the_highest_margin():
    ours = rw.ECOCClassifier(RidgeClassifier(), code="one-vs-rest").fit(X, Y)
    assert (ours.predict(X) == OneVsRestClassifier(RidgeClassifier()).fit(X, Y).predict(X)).all()


def test_hamming_decoding_counts_disagreements():
    data, y = load_wine(return_X_y=True)
    model = rw.ECOCClassifier(GaussianNB(), decoding="hamming").fit(X, Y)
    answers = np.column_stack([one.predict(X) * 2 - 1 for one in model.estimators_])
    assert (model.distances(X) == (answers[:, None] != model.code_book_).sum(axis=2)).all()
    with pytest.raises(rw.InputError, match="parts two of the classes"):
        rw.ECOCClassifier(GaussianNB(), code=[[1], [1], [-1]]).fit(data, y)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [rw.ECOCClassifier(LogisticRegression(tol=1e-10, solver="newton-cholesky"))]
)
def test_the_estimator_protocol(estimator, check):
    check(estimator)
