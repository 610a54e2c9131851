"""Experiments: protocols, learners and what is measured."""

import math

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn import model_selection as splitters
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris, make_classification, make_regression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import rocwise as rw
from rocwise import stats
from rocwise.learners.catalogue import LEARNERS, WRAPPERS

TWO = make_classification(90, 5, class_sep=1.5, random_state=0)
IRIS = load_iris(return_X_y=True)
NUMBERS = make_regression(80, 3, noise=5, random_state=0)
PROTOCOLS = ["cv", "holdout", "subsampling", "5x2", "loo", "bootstrap", "632+", "632", "time"]


def only(data, learners, **options):
    (found,) = rw.experiment(data, learners, **options).datasets.values()
    return found


def codes(found):
    return {note.code for note in found.notes}


class Given(ClassifierMixin, BaseEstimator):
    """Its first attribute is its probability of the first class."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.column_stack([np.asarray(X)[:, 0], 1 - np.asarray(X)[:, 0]])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class NeedsTwoClasses(GaussianNB):
    def fit(self, X, y):
        if len(set(y)) > 2:
            raise RuntimeError("too many classes")
        return super().fit(X, y)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("data", [TWO, IRIS], ids=["two classes", "three"])
def test_every_protocol_tells_a_learner_from_the_baseline(protocol, data):
    order = np.random.default_rng(0).permutation(len(data[1]))
    found = only((data[0][order], data[1][order]), ["majority", "nb"], protocol=protocol)
    for metric in ("accuracy", "auc"):
        score = found.learners["nb"].metrics[metric]
        assert 0.5 < score.low < score.value <= score.high <= 1
        assert found.verdict("nb", "majority", metric) == "better"
    assert found.value("majority", "auc") == approx(0.5)


@pytest.mark.parametrize(
    ("protocol", "metric", "test"),
    [
        ("cv", "auc", "corrected-t"),
        ("5x2", "auc", "5x2-f"),
        ("holdout", "accuracy", "mcnemar"),
        ("holdout", "auc", "delong"),
    ],
)
def test_the_test_fits_the_design(protocol, metric, test):
    data = make_classification(150, 5, flip_y=0.2, random_state=0)
    found = only(data, ["cart", "nb"], protocol=protocol, metrics=metric)
    assert found.comparisons[0].test.startswith(test)


def test_folds_are_scikit_learns_and_so_are_the_values():
    theirs = {"accuracy": "accuracy", "auc": "roc_auc", "f1": "f1", "brier": "neg_brier_score"}
    learners = {"bayes": GaussianNB(), "logistic": LogisticRegression()}
    found = only(TWO, learners, metrics=list(theirs), repeats=2)
    folds = splitters.RepeatedStratifiedKFold(n_splits=10, n_repeats=2, random_state=0)
    each = {}
    for name, learner in learners.items():
        each[name] = splitters.cross_validate(learner, *TWO, cv=folds, scoring=theirs)
        for metric, score in found.learners[name].metrics.items():
            if metric in theirs:
                assert score.folds == approx(np.abs(each[name][f"test_{metric}"]))
    expected = stats.corrected_t(*(one["test_brier"] for one in each.values()), 1 / 9)
    assert next(c for c in found.comparisons if c.metric == "brier").p_value == approx(
        expected.p_value
    )


@pytest.mark.parametrize("name", [name for name, one in LEARNERS.items() if one.classifier])
def test_every_classifier_takes_words_and_gaps(name):
    X, y = TWO
    table = {"a": np.where(X[:, 1] > 1.5, np.nan, X[:, 0]), "b": np.where(y, "up", "down")}
    found = only((pl.DataFrame(table), np.where(y, "left", "right")), name, folds=3).learners[name]
    assert found.metrics["auc"].value == approx(0.5 if name == "majority" else 1, abs=0.02)
    assert min(found.fit_seconds, found.predict_seconds) > 0
    assert math.isnan(found.leaves) != (name in ("id3", "c45", "cart", "oblique"))


@pytest.mark.parametrize("name", [name for name, one in LEARNERS.items() if one.regressor])
def test_every_regressor(name):
    found = only((NUMBERS[0], NUMBERS[1] / 100), name, folds=3, metrics="r2")
    assert (found.value(name, "r2") > 0.4) == (name != "mean")


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_every_wrapper(wrapper):
    name = f"{wrapper}(svm:C=2)"
    assert only(IRIS, name, folds=3).value(name, "accuracy") > 0.9


def test_naive_bayes_agrees_with_weka(reference, answers):
    gaps = []
    for path in sorted(set(reference.glob("trees/*.arff")) - {reference / "trees/cpu.arff"}):
        folds = splitters.PredefinedSplit(pl.read_csv(path.with_suffix(".folds.csv"))["fold"])
        run = only(path, "nb", protocol=folds, metrics="accuracy").learners["nb"]
        expected = answers(f"trees/{path.stem}.weka.json")["naive_bayes/cv"]["accuracy"]
        gaps.append(abs(run.pooled["pooled_accuracy"] - expected))
    assert len(gaps) == 12
    assert np.mean(gaps) < 0.01


def test_metrics_that_need_a_positive_class_are_given_for_each():
    found = only((TWO[0], np.where(TWO[1], "left", "right")), "nb", metrics="recall")
    recall = found.learners["nb"].metrics["recall"]
    assert recall.measured_as == "recall_macro"
    assert recall.value == approx(np.mean([recall.per_class["left"], recall.per_class["right"]]))


def test_both_ecoc_aucs_on_both_kinds_of_output():
    found = only(IRIS, "logistic", metrics=["ecoc_auc", "ecoc_refit_auc"], folds=3)
    values = {name: one.value for name, one in found.learners["logistic"].metrics.items()}
    assert len(set(values.values())) == 4
    assert values["ecoc_auc"] > values["ecoc_auc_discrete"]
    # No line parts the middle species from both others.
    assert values["ecoc_auc"] > 0.98 > values["ecoc_refit_auc"] > values["ecoc_refit_auc_discrete"]


def test_the_positive_class_is_not_lost():
    X, y = np.tile([0.1, 0.2, 0.3, 0.4, 0.5], 2)[:, None], np.tile([1, 0, 1, 0, 0], 2)
    assert rw.scorer("auc", pos_label=0)(Given().fit(X, y), X, y) == approx(5 / 6)
    halves = splitters.PredefinedSplit([0] * 5 + [1] * 5)
    found = only((X, y), {"it": Given()}, protocol=halves, pos_label=0, metrics=["auc", "recall"])
    assert (found.value("it", "auc"), found.value("it", "recall")) == approx((5 / 6, 1 / 3))


def test_pooled_rows_are_never_the_auc():
    found = only((np.zeros((8, 1)), [0, 1] * 4), "majority", protocol="loo").learners["majority"]
    assert (found.metrics["auc"].value, found.metrics["auc"].basis) == (0.5, "leave-pair-out")
    assert found.pooled["pooled_auc"] == 0


@pytest.mark.parametrize("protocol", PROTOCOLS[:-1])
def test_no_group_is_on_both_sides(protocol):
    x = np.tile(np.arange(8), 2)
    found = only((x[:, None], x % 2), "knn:n_neighbors=1", protocol=protocol, groups=x)
    # A leak would be right on every row. A neighbour is always of the other class.
    assert found.value("knn:n_neighbors=1", "accuracy") < 0.7


def test_inner_folds_keep_groups_whole():
    rng = np.random.default_rng(0)
    X, y, rows = rng.normal(size=(60, 3)), rng.integers(2, size=60), np.arange(60).repeat(4)
    name = "it=calibrated(knn:n_neighbors=1)"
    found = only((X[rows], y[rows]), name, groups=rows, metrics="log_loss", folds=3)
    assert found.value("it", "log_loss") < 0.9  # With a leak it would trust the neighbour.


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_leaks_is_refused():
    with pytest.raises(rw.InputError, match="on both sides"):
        only(TWO, "nb", protocol=splitters.KFold(3), groups=np.arange(90) % 10)


def test_time_trains_on_the_past_only():
    days = np.random.default_rng(0).permutation(60)
    result = rw.experiment((days[:, None], days + 0.5), "cart", time=days, folds=5)
    held = result.predictions()
    assert (held["cart"] < held["truth"]).all()


def test_a_rare_class_does_not_drop_folds_in_silence():
    y = np.arange(40) < 3
    small = only((TWO[0][:40], y), "nb")
    assert (small.splits, "fewer-folds" in codes(small)) == (3, True)
    found = only((TWO[0][:40], y), "nb", protocol=splitters.KFold(4, shuffle=True, random_state=0))
    auc = found.learners["nb"].metrics["auc"]
    assert auc.undefined_folds == np.isnan(auc.folds).sum() > 0
    assert "undefined-folds" in codes(found)


def test_the_bootstrap_estimates_on_random_labels():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(400, 5)), rng.permutation(400) % 2
    found = [only(data, "cart", protocol=p).value("cart", "accuracy") for p in PROTOCOLS[5:8]]
    assert found == approx([0.5, 0.5, 0.68], abs=0.04)


def test_accidents_of_random_labels_get_a_guarded_verdict():
    def pairs(**options):
        for seed in range(40):
            rng = np.random.default_rng(seed)
            data = rng.normal(size=(40, 2)), np.arange(40) % 2
            yield from only(
                data, ["nb", "majority"], metrics="auc", repeats=5, **options
            ).comparisons

    guarded, plain = list(pairs()), list(pairs(test="corrected-t"))
    assert [one.p_value for one in guarded] == [one.p_value for one in plain]
    found = [sum(one.verdict != "inconclusive" for one in own) for own in (guarded, plain)]
    assert found[0] <= 4 < found[1]


def test_a_learner_that_fails_loses_nothing_else():
    result = rw.experiment({"two": TWO, "iris": IRIS}, {"nb": "nb", "picky": NeedsTwoClasses()})
    assert "too many classes" in result.datasets["iris"].learners["picky"].error
    assert result.datasets["two"].value("picky", "auc") > 0.9
    assert "learner-failed" in codes(result)


def test_decision_values_are_not_taken_for_probabilities():
    found = only(TWO, {"svm": LinearSVC()}, metrics=["auc", "brier"])
    assert found.value("svm", "auc") > 0.9
    assert math.isnan(found.value("svm", "brier"))
    assert "needs-probabilities" in codes(found)


def test_curves_and_claims():
    result = rw.experiment(TWO, "knn", train_sizes=[0.2, 1], claimed_error=0.001, folds=5)
    (run,) = next(iter(result.datasets.values())).learners.values()
    few, every = run.learning_curve
    assert (few.rows, every.rows) == approx((14.4, 72), abs=1)
    assert every.metrics["auc"].value == approx(run.metrics["auc"].value)
    errors = run.metrics["error_rate"].folds
    expected = stats.one_sample_t(errors, 0.001, test_to_train=1 / 4, alternative="greater")
    assert run.claim.p_value == approx(expected.p_value)
    vertical, by_cut = (result.mean_curve(average=way) for way in ("vertical", "threshold"))
    assert np.trapezoid(vertical.tpr, vertical.fpr) == approx(run.metrics["auc"].value, abs=0.01)
    assert (by_cut.fpr[[0, -1]].tolist(), by_cut.tpr[[0, -1]].tolist()) == ([0, 1], [0, 1])
    assert by_cut.tpr_spread.max() > 0


@pytest.mark.parametrize(
    ("ours", "theirs", "learner", "data"),
    [
        ("auc", "roc_auc", LinearSVC(), TWO),
        ("average_precision", "average_precision", GaussianNB(), TWO),
        ("log_loss", "neg_log_loss", GaussianNB(), IRIS),
        ("hand_till_auc", "roc_auc_ovo", GaussianNB(), IRIS),
        ("f1", "f1_macro", GaussianNB(), IRIS),
        ("mae", "neg_mean_absolute_error", LinearRegression(), NUMBERS),
    ],
)
def test_scorers_agree_with_scikit_learn(ours, theirs, learner, data):
    found = splitters.cross_validate(learner, *data, scoring={"a": rw.scorer(ours), "b": theirs})
    assert found["test_a"] == approx(found["test_b"])


@pytest.mark.parametrize(
    ("learners", "options", "message"),
    [
        ("knnn", {}, "Did you mean"),
        ("knn:k=3", {}, "no parameter 'k'"),
        ("ecoc", {}, "wraps another"),
        (["logistic", "linear"], {}, "one task"),
        ("nb", {"protocol": "loo", "folds": 3}, "folds is for"),
        ("nb", {"baseline": "c45"}, "no learner"),
        ("nb", {"pos_label": "yes"}, "no class"),
    ],
)
def test_bad_input_is_named(learners, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.experiment(IRIS, learners, **options)
