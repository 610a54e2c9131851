"""Many classes, several labels or outputs, and regression, through `evaluate`."""

import math
import warnings

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk
from test_multiclass_auc import GLASS, M, Y, softmax_sample

import rocwise as rw
from rocwise.core.design import Sampling
from rocwise.tasks.arrays import class_model
from rocwise.tasks.outputs import Outputs
from rocwise.tasks.reading import Given, read_label_sets, read_numbers
from rocwise.tasks.registry import task_metrics
from rocwise.tasks.usual import usual_metrics

RNG = np.random.default_rng(0)
PETS = np.array(["cat", "dog", "fox"])
LABELS = RNG.random((80, 4)) < [0.2, 0.4, 0.5, 0.7]
LABEL_SCORES = (0.35 * LABELS + 0.65 * RNG.random((80, 4))).round(1)
TRUTH = RNG.lognormal(size=(80, 3))
FITS = TRUTH + RNG.normal(0.1, 0.4, (80, 3))
WEIGHTS = [None, RNG.uniform(0.2, 3, 80)]


def values(metrics):
    return {name: estimate.value for name, estimate in metrics.items()}


def only(result):
    (model,) = result.models.values()
    return model


def codes(result):
    return {note.code for note in result.notes}


def weighted(table, weights, **options):
    column = {} if weights is None else {"w": weights}
    return rw.evaluate(table | column, sample_weight=next(iter(column), None), **options)


def pets(rows=90, seed=0):
    y, scores = softmax_sample(rows, 3, seed)
    return {"pet": PETS[y], **{f"p_{name}": scores[:, i] for i, name in enumerate(PETS)}}


@pytest.mark.parametrize("name", GLASS)
def test_the_reference_answers(name, reference, answers, cli):
    path, expected = reference / f"multiclass/{name}.csv", answers(f"multiclass/{name}.py.json")
    options = "--label label --class-scores type --predicted predicted --json"
    scoring, discrete = cli("evaluate", path, options).json["models"].values()
    for key, theirs in [("hand_till_auc", "hand_till"), ("log_loss",) * 2, ("brier",) * 2]:
        assert scoring["metrics"][key]["value"] == approx(expected[theirs], abs=1e-9)
    for model in (scoring, discrete):
        found = {key: one["value"] for key, one in model["metrics"].items()}
        assert model["confusion"]["matrix"] == expected["confusion"]
        for key in ("accuracy", "balanced_accuracy", "kappa", "mcc"):
            assert found[key] == approx(expected[key], abs=1e-9)
        for how in ("macro", "weighted", "micro"):
            theirs = expected[f"prf_{how}"]
            assert {key: found[f"{key}_{how}"] for key in theirs} == approx(theirs, abs=1e-9)
        names = {"TPR": "recall", "TNR": "specificity", "PPV": "precision", "NPV": "npv"}
        for theirs, key in (names | {"F1": "f1", "MCC": "mcc"}).items():
            ours = [one[key]["value"] for one in model["per_class"].values()]
            assert ours == approx(expected["pycm"]["per_class"][theirs], abs=1e-9)


def test_wekas_iris_summary(reference):
    summary = (reference / "weka_output/iris_j48_summary.txt").read_text().split("Stratified")[1]
    lines = [line.split() for line in summary.splitlines()]
    model = only(rw.evaluate(reference / "weka_output/iris_j48_predictions.txt"))
    assert model.confusion.matrix.tolist() == [[*map(int, w[:3])] for w in lines if "|" in w]
    keys = ["recall", "fpr", "precision", "recall", "f1", "auc"]
    by_class = [
        [*map(float, w[:6])] for w in lines if len(w) == 7 and "|" not in w and "Iris" in w[6]
    ]
    ours = [[one[key].value for key in keys] for one in model.per_class.values()]
    assert np.array(ours) == approx(np.array(by_class), abs=5.1e-4)
    (average,) = [[*map(float, w[2:])] for w in lines if w[:1] == ["Weighted"]]
    names = [f"{key}_weighted".replace("auc", "ovr_auc") for key in keys]
    assert [model.metrics[name].value for name in names] == approx(average, abs=5.1e-4)
    (kappa,) = [float(w[2]) for w in lines if w[:1] == ["Kappa"]]
    assert model.metrics["kappa"].value == approx(kappa)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_classes_against_scikit_learn(weights):
    y, scores = softmax_sample(80, 4)
    y[:12], w = 0, {"sample_weight": weights}
    called, one_hot = scores.argmax(axis=1), np.eye(4)[y]
    model = only(weighted({"y": y, "p": scores}, weights, label="y", class_scores="p"))
    expected = {
        "accuracy": sk.accuracy_score(y, called, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called, **w),
        "kappa": sk.cohen_kappa_score(y, called, **w),
        "mcc": sk.matthews_corrcoef(y, called, **w),
        "log_loss": sk.log_loss(y, scores, **w),
        "top2_accuracy": sk.top_k_accuracy_score(y, scores, **w),
        "average_precision_macro": sk.average_precision_score(one_hot, scores, **w),
        "jaccard_weighted": sk.jaccard_score(y, called, average="weighted", **w),
        "f1_micro": sk.f1_score(y, called, average="micro", **w),
    }
    assert {name: model.metrics[name].value for name in expected} == approx(expected)
    assert model.confusion.matrix == approx(sk.confusion_matrix(y, called, **w))
    for label, found in model.per_class.items():
        roc = rw.roc(y == label, scores[:, label], **w)
        assert found["auc"] == roc.auc()
        assert found["ece"].low == approx(roc.metric("ece").low)
        cut = rw.confusion(y == label, called == label, **w)
        assert found["precision"].low == approx(cut.metric("precision").low)
    top = rw.roc(called == y, scores.max(axis=1), **w)
    assert model.metrics["top_label_ece"].high == approx(top.metric("ece").high)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_labels_against_scikit_learn(weights):
    table, w = {"y": LABELS, "p": LABEL_SCORES}, {"sample_weight": weights}
    result, called = weighted(table, weights, label="y", scores="p"), LABEL_SCORES >= 0.5
    found = values(only(result).metrics)
    assert result.task == "multilabel"
    assert found["hamming_loss"] == approx(sk.hamming_loss(LABELS, called, **w))
    assert found["subset_accuracy"] == approx(sk.accuracy_score(LABELS, called, **w))
    for how in ("macro", "micro", "weighted", "samples"):
        for name in ("precision", "recall", "f1"):
            score = getattr(sk, f"{name}_score")
            expected = score(LABELS, called, average=how, zero_division=np.nan, **w)
            assert found[f"{name}_{how}"] == approx(expected)
        held = (LABELS | called).any(axis=1) | (how != "samples")
        own = {"average": how, "sample_weight": None if weights is None else weights[held]}
        assert found[f"jaccard_{how}"] == approx(
            sk.jaccard_score(LABELS[held], called[held], **own)
        )
        held = (LABELS.any(axis=1) & ~LABELS.all(axis=1)) | (how != "samples")
        own["sample_weight"] = None if weights is None else weights[held]
        for name, score in [
            ("auc", sk.roc_auc_score),
            ("average_precision", sk.average_precision_score),
        ]:
            assert found[f"{name}_{how}"] == approx(score(LABELS[held], LABEL_SCORES[held], **own))
    hard = weighted({"y": LABELS, "c": called}, weights, label="y", predicted="c")
    assert only(hard).metrics["f1_macro"] == only(result).metrics["f1_macro"]


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("outputs", [0, slice(None)])
def test_numbers_against_scikit_learn(weights, outputs):
    truth, fit, w = TRUTH[:, outputs], FITS[:, outputs], {"sample_weight": weights}
    result = weighted({"y": truth, "fit": fit}, weights, label="y", predicted="fit")
    assert result.task == ("regression" if truth.ndim == 1 else "multioutput")

    def mean(values):
        return np.average(values, axis=0, weights=weights)

    assert values(only(result).metrics) == approx(
        {
            "mae": sk.mean_absolute_error(truth, fit, **w),
            "mse": sk.mean_squared_error(truth, fit, **w),
            "rmse": sk.root_mean_squared_error(truth, fit, **w),
            "r2": sk.r2_score(truth, fit, **w),
            "median_error": sk.median_absolute_error(truth, fit, **w),
            "bias": mean(fit - truth).mean(),
            "mae_over_mean": np.mean(mean(abs(fit - truth)) / mean(truth)),
            "within(0.8,1.2)": mean(abs(fit / truth - 1) <= 0.2).mean(),
        }
    )


@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_numbers_in_chunks_and_on_any_threads(is_weighted, monkeypatch):
    rng = np.random.default_rng(0)
    truth, noise, w = rng.lognormal(size=(3, 300_001))
    table, w = {"y": truth, "fit": truth * noise**0.2, "w": w}, w if is_weighted else w**0
    results = []
    for threads in "13":
        monkeypatch.setenv("ROCWISE_THREADS", threads)
        weight = "w" if is_weighted else None
        results.append(rw.evaluate(table, "y", predicted="fit", sample_weight=weight))
    assert results[0].to_dict() == results[1].to_dict()
    assert results[0].rows_hash == results[1].rows_hash
    assert len(results[0].rows_hash) == 64
    found, errors = only(results[1]).metrics, abs(table["fit"] - truth)
    mae, is_near = np.average(errors, weights=w), errors <= 0.2 * truth
    assert found["mae"].value == approx(mae)
    assert found["mae"].se == approx(np.linalg.norm(w * (errors - mae)) / w.sum(), rel=1e-4)
    assert found["within(0.8,1.2)"].value == approx(np.average(is_near, weights=w))
    median = sk.median_absolute_error(truth, table["fit"], sample_weight=w)
    assert found["median_error"].value == approx(median)


def test_each_output_is_evaluated_as_if_alone():
    truth = np.column_stack([TRUTH[:, 0], np.ones(80)])
    result = rw.evaluate(
        {"y": truth, "fit": FITS[:, :2]}, "y", predicted="fit", metrics="mae[y[1]]"
    )
    alone = only(rw.evaluate({"y": TRUTH[:, 0], "fit": FITS[:, 0]}, "y", predicted="fit"))
    model = only(result)
    assert model.per_output["y[0]"] == alone.metrics
    assert model.metrics["r2"].value == alone.metrics["r2"].value
    assert "1 of 2 outputs" in model.metrics["r2"].note
    assert model.metrics["mae[y[1]]"] == model.per_output["y[1]"]["mae"]


def test_several_class_targets():
    table = {"size": list("smlsml"), "hue": list("rgbbgr")}
    table |= {"hue_guess": list("rgbbgg"), "size_guess": list("smmsml")}
    result = rw.evaluate(table, "size,hue", predicted="*_guess")
    found = values(result.models["guess"].metrics)
    assert result.task == "multioutput"
    assert (found["accuracy"], found["subset_accuracy"]) == approx((5 / 6, 4 / 6))


def models_at(weights):
    sampling = Sampling(weights)
    y, scores = softmax_sample(24, 3)
    labels, numbers = dict(enumerate(LABELS[:24].T)), dict(enumerate(TRUTH[:24].T))
    fits = {"": Given({}, dict(zip("abc", FITS[:24].T, strict=True)))}
    outputs = read_numbers(numbers, fits, sampling)[""]
    given = {"": Given(dict(enumerate(LABEL_SCORES[:24].T)), {})}
    return [
        class_model(y, scores, None, sampling)[0],
        read_label_sets(labels, given, sampling, None, "auto", None)[""],
        outputs[0],
        Outputs(outputs[0].design, dict(zip("abc", outputs, strict=True))),
    ]


@pytest.mark.parametrize("task", range(4))
def test_influence_is_the_change_with_each_weight(task):
    weights = np.random.default_rng(3).uniform(0.5, 2, 24)
    model = models_at(weights)[task]
    asked = [["brier_weighted", "recall[1]", "average_precision_micro"], ["log_loss_macro"]]
    metrics = usual_metrics(model) + task_metrics(asked[task] if task < 2 else [], model)
    # The multiclass AUCs' gradients have their own test, and a median has none.
    metrics = [m for m in metrics if not m.name.endswith(("_auc", "median_error"))]

    def at(w):
        changed = models_at(w)[task]
        return np.array([changed.measure(metric).value for metric in metrics])

    slopes = [(at(weights + step) - at(weights - step)) / 2e-6 for step in np.eye(24) * 1e-6]
    for metric, expected in zip(metrics, np.transpose(slopes), strict=True):
        assert model.measure(metric).influence() == approx(expected, abs=1e-7), metric.name


@pytest.mark.parametrize(
    "table",
    [
        lambda rows: (
            {k: v[rows] for k, v in pets(80).items()},
            {"label": "pet", "class_scores": "p_"},
        ),
        lambda rows: ({"y": LABELS[rows], "p": LABEL_SCORES[rows]}, {"label": "y", "scores": "p"}),
        lambda rows: ({"y": TRUTH[rows], "fit": FITS[rows]}, {"label": "y", "predicted": "fit"}),
    ],
)
def test_counts_equal_repeated_rows_and_scaling_weights_changes_nothing(table):
    def estimates(result):
        return np.array([(e.value, e.low, e.high) for e in only(result).metrics.values()])

    times, (data, options) = np.arange(80) % 3, table(slice(None))
    counted = weighted(data, times, weight_kind="frequency", **options)
    repeated = rw.evaluate(table(np.arange(80).repeat(times))[0], **options)
    assert (counted.rows, counted.classes) == (repeated.rows, repeated.classes)
    assert estimates(counted) == approx(estimates(repeated), nan_ok=True)
    small, large = (estimates(weighted(data, times * k, **options)) for k in (0.01, 50))
    assert small == approx(large, nan_ok=True)


def test_regression_tests_are_the_t_tests():
    table = {"y": TRUTH[:, 0], "a": FITS[:, 0], "b": FITS[:, 0] + FITS[:, 1] / 9, "g": LABELS[:, 2]}
    result = rw.evaluate(table, "y", predicted=["a", "b"], by="g")
    a, b = (abs(table[name] - table["y"]) for name in "ab")
    assert result.models["a"].metrics["mae"].se == approx(stats.sem(a))
    assert result.comparisons[0].statistic == approx(stats.ttest_rel(a, b).statistic)
    assert result.comparisons[0].verdict == "better"
    welch = stats.ttest_ind(a[~table["g"]], a[table["g"]], equal_var=False)
    (pair,) = result.subgroups["g"][0].models["a"].against_rest
    assert (pair.statistic, pair.p_value) == approx((welch.statistic, welch.pvalue))


def test_the_rest_of_one_of_many_groups_is_exact_for_a_mean():
    errors, groups = RNG.exponential(size=600), np.arange(600) % 30
    table = {"y": np.zeros(600), "fit": errors, "g": groups}
    result = rw.evaluate(table, "y", predicted="fit", task="regression", by="g")
    for one in result.subgroups["g"]:
        own = groups == one.group
        difference = one.models["fit"].against_rest[0].difference.value
        assert difference == approx(errors[own].mean() - errors[~own].mean())


def test_subgroups_that_share_clusters_are_tested_as_pairs():
    errors = RNG.exponential(5, 40).repeat(2) + np.tile([0, 0.3], 40) + RNG.random(80) / 9
    table = {
        "y": np.zeros(80),
        "fit": errors,
        "eye": ["left", "right"] * 40,
        "id": np.arange(80) // 2,
    }
    options = {"predicted": "fit", "task": "regression", "by": "eye"}
    left = rw.evaluate(table, "y", groups="id", **options).subgroups["eye"][0]
    expected = stats.ttest_rel(errors[::2], errors[1::2]).statistic
    assert left.models["fit"].against_rest[0].statistic == approx(expected)


def test_models_are_compared_by_what_both_have():
    y, scores = softmax_sample(300, 3)
    noisy = softmax_sample(300, 3, shift=0)[1]
    table = {"y": y, "a": scores, "b": noisy, "same": scores.copy(), "margins": np.log(scores)}
    table["guess"] = noisy.argmax(axis=1)
    result = rw.evaluate(table, "y", class_scores=["a", "b", "same", "margins"], predicted="guess")
    pairs = {(pair.first, pair.second): pair for pair in result.comparisons}
    assert (pairs["a", "b"].metric, pairs["a", "b"].verdict) == ("ecoc_auc", "better")
    assert pairs["a", "same"].p_value == 1
    assert pairs["a", "margins"].metric == "hand_till_auc"
    assert (pairs["a", "guess"].metric, pairs["a", "guess"].test) == ("accuracy", "mcnemar")
    assert "ecoc_auc" not in result.models["margins"].metrics
    assert "no-ecoc-auc" in codes(result)
    asked = rw.evaluate(
        table, "y", class_scores=["a", "b"], compare="recall[2]", interval="bca", n_resamples=50
    )
    assert (asked.comparisons[0].metric, asked.comparisons[0].test) == ("recall[2]", "bootstrap")


def test_a_paired_test_of_two_columns_is_delongs():
    y, first = softmax_sample(60, 2)
    second = np.roll(first, 1, axis=0) / 3 + first * 2 / 3
    (pair,) = rw.evaluate(
        {"y": y, "a": first, "b": second}, "y", class_scores=["a", "b"]
    ).comparisons
    (binary,) = rw.compare(y, {"a": first[:, 1], "b": second[:, 1]}).pairs
    assert pair.statistic == approx(binary.statistic)


def test_pitfall_of_a_sorted_class_list():
    table = {"y": ["spam", "ham", "spam"], "spam": [0.8, 0.3, 0.6], "ham": [0.2, 0.7, 0.4]}
    found = only(rw.evaluate(table, "y", class_scores="spam,ham")).metrics["log_loss"]
    assert found.value == approx(0.363548, abs=1e-6)


def test_pitfalls_of_an_absent_class_and_of_margins():
    result = rw.evaluate({"y": Y[:4], "p": M[:4]}, "y", class_scores="p")
    assert only(result).metrics["ovr_auc"].value == approx(11 / 16)
    assert math.isnan(only(result).per_class[2]["recall"].value)
    assert {"absent-class", "left-out"} <= codes(result)
    margins = only(rw.evaluate({"y": Y, "p": M * 10 - 4}, "y", class_scores="p")).metrics
    assert margins["ovr_auc"].value == approx(13 / 16)
    assert not {"ecoc_auc", "log_loss", "brier"} & set(margins)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("truth", "fit", "inside"),
    [(3, 2.4, 1), (3, 3.6, 1), (3, 2.399, 0), (-3, -2.4, 1), (-3, 3, 0), (0, 0, 1), (0, 1e-30, 0)],
)
def test_pitfall_of_the_bands_ends(truth, fit, inside, dtype):
    table = {"y": np.array([truth], dtype), "fit": np.array([fit], dtype)}
    found = only(rw.evaluate(table, "y", predicted="fit", task="regression")).metrics
    assert found["within(0.8,1.2)"].value == inside


def test_the_confusion_of_many_classes():
    matrix = rw.confusion(list("aaabbc"), list("abbbbb"))
    assert matrix.matrix.tolist() == [[1, 2, 0], [0, 2, 0], [0, 1, 0]]
    assert matrix.metric("precision", pos_label="b").value == 0.4
    assert matrix.metric("fbeta", beta=2, pos_label="b") == matrix.metric("f2[b]")
    assert math.isnan(matrix.metric("precision", pos_label="c").value)
    assert matrix.metric("precision_macro").value == approx(0.7)
    worst = matrix.most_confused(1)[0]
    assert (worst.true, worst.predicted, worst.count, worst.share) == ("a", "b", 2, 2 / 3)
    assert matrix.table()["recall"].to_list() == [1 / 3, 1, 0]
    assert matrix.to_dict()["metrics"]["accuracy"]["method"] == "wilson"
    assert math.isnan(rw.confusion(list("abc"), list("aaa")).metric("mcc").value)
    assert rw.confusion(["a"], ["b"], classes=list("abc")).matrix.sum() == 1
    with pytest.raises(rw.InputError, match=r"recall_macro.*recall\[NAME\]"):
        matrix.metric("recall")
    with pytest.raises(rw.InputError, match="look like scores"):
        rw.confusion([0, 0.9, 0, 1, 1], [0, 1, 0, 1, 1])
    with pytest.raises(rw.InputError, match="same classes"):
        rw.confusion(list("abc"), [0, 1, 2])


def test_spellings_and_markers():
    messy = rw.confusion(["cat", "Cat ", "dog", "FOX", "fox"], ["CAT", "cat", "Dog", "fox", "fox"])
    assert messy.metric("accuracy").value == 1
    assert len(rw.confusion(["AA", "Aa", "aa"], ["AA", "Aa", "aa"]).classes) == 3
    assert len(rw.confusion(["EU", "NA", "AS", "SA"], ["EU", "NA", "AS", "AS"]).classes) == 4
    with pytest.raises(rw.InputError, match="missing"):
        rw.confusion(["cat", "dog", "fox", "NA"], ["cat", "dog", "fox", "fox"])


def test_the_most_confident_mistakes(tmp_path, cli):
    path = tmp_path / "pets.csv"
    path.write_text("id,pet,cat,dog,fox\nx,cat,,,\ny,cat,.2,.7,.1\nz,dog,.1,.8,.1\nw,fox,.9,.1,0\n")
    options = "--label pet --class-scores cat,dog,fox --id id --drop-missing --json"
    found = cli("evaluate", path, options).json["models"]["model"]["mistakes"]
    assert [(one["row"], one["id"], one["predicted"], one["score"]) for one in found] == [
        (4, "w", "cat", 0.9),
        (2, "y", "dog", 0.7),
    ]


@pytest.mark.parametrize(
    ("spec", "name"),
    [("p_cat,p_dog,p_fox", "p"), ("p_fox, P_CAT,p_dog", "p"), ("p_", "p"), ("new=p_*", "new")],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_ways_to_name_the_columns(spec, name, separator, tmp_path):
    path, table = tmp_path / "pets.csv", pl.DataFrame(pets())
    text = table.write_csv(separator=separator, decimal_comma=separator == ";")
    path.write_text(f"Results of the run\n\n{text}")
    expected = only(rw.evaluate(table, "pet", class_scores=["p_cat", "p_dog", "p_fox"])).metrics
    assert rw.evaluate(path, "pet", class_scores=spec).models[name].metrics == expected


def test_labels_in_another_file(tmp_path):
    table = pl.DataFrame(pets()).with_row_index("id")
    table.drop("pet").write_csv(tmp_path / "scores.csv")
    table.select("id", "pet").reverse().write_csv(tmp_path / "truth.csv")
    joined = rw.evaluate(
        tmp_path / "scores.csv", "pet", class_scores="p_", labels=tmp_path / "truth.csv", id="id"
    )
    assert (
        only(joined).to_dict()
        == only(rw.evaluate(table, "pet", class_scores="p_", id="id")).to_dict()
    )


def test_targets_find_their_columns_by_name_or_else_by_place():
    table = {"big": [0, 1, 1, 0], "odd": [1, 0, 1, 0], "p_odd": [4, 1, 3, 2], "p_big": [1, 3, 4, 2]}
    table |= {"u": table["p_big"], "v": table["p_odd"]}
    for spec in ("p_odd,p_big", "p_*", "u,v"):
        assert only(rw.evaluate(table, ["big", "odd"], spec)).metrics["auc_macro"].value == 1


@pytest.mark.parametrize(
    ("truth", "guess", "task"),
    [
        (list("abc"), list("abb"), "multiclass"),
        ([0, 1, 2], [0, 1, 1], "multiclass"),
        (["007", "008", "009"], ["007", "008", "008"], "multiclass"),
        ([0.5, 1.5, 2.25], [0.4, 1.1, 2], "regression"),
        (range(30), np.arange(30) + 0.5, "regression"),
        ([0, 1, 1], [0, 1, 0], "binary"),
        ([*"123456", "other"], [*"1234566"], "multiclass"),
        ([1, 2, 5], [1, 2, 2], None),
        ([0, 1, 2], [0.2, 1.1, 1.8], None),
        ([0, 0.9, 0, 1], [0, 1, 0, 1], None),
    ],
)
def test_the_task_is_inferred_only_beyond_doubt(truth, guess, task):
    table = {"y": list(truth), "guess": guess}
    if task is not None:
        assert rw.evaluate(table, "y", predicted="guess").task == task
        return
    with pytest.raises(rw.InputError, match="--task multiclass or --task regression"):
        rw.evaluate(table, "y", predicted="guess")
    assert rw.evaluate(table, "y", predicted="guess", task="regression").task == "regression"


@pytest.mark.parametrize("row", [0, 50])
@pytest.mark.parametrize(
    ("step", "message"),
    [(0.25, "'#DIV/0!' in column 'y'.*not a number"), (1, "--task multiclass or --task regr")],
)
def test_a_stray_word_makes_no_classes_of_numbers(row, step, message, tmp_path):
    lines = [f"{place * step},{place // 2 * 2 * step}" for place in range(60)]
    lines[row] = "#DIV/0!,0"
    (tmp_path / "fits.csv").write_text("\n".join(["y,fit", *lines]))
    with pytest.raises(rw.InputError, match=message):
        rw.evaluate(tmp_path / "fits.csv", "y", predicted="fit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_scores": "p_cat,p_dog"}, "'fox', for which there is no column"),
        ({"class_scores": "p_cat"}, "a column for each class"),
        ({"class_scores": "p_cat,p_dgo,p_fox"}, "Did you mean 'p_dog'"),
        ({"class_scores": "q_*"}, "No column fits"),
        ({"scores": "p_cat"}, "--class-scores"),
        ({"scores": "p_cat", "task": "multiclass"}, "--order"),
        ({"class_scores": "p_", "threshold": 0.5}, "--threshold is for"),
        ({"class_scores": "p_", "pos_label": "cat"}, "--positive is for"),
        ({"class_scores": "p_", "task": "regression"}, "is for the multiclass task"),
        ({"class_scores": "p_", "metrics": "ecoc_acu"}, "Did you mean 'ecoc_auc'"),
        ({"class_scores": "p_", "metrics": "recall[cow]"}, "no 'cow' among"),
        ({"class_scores": "p_", "metrics": "vus"}, "--order"),
        ({"class_scores": "p_", "order": "cat,dog"}, "three classes in order"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.evaluate(pets(), "pet", **options)


def test_infinite_predictions_are_refused():
    with pytest.raises(rw.InputError, match="inf in row 2"):
        rw.evaluate({"y": [1, 2], "fit": [1, math.inf]}, "y", predicted="fit", task="regression")


def test_ordered_classes_and_a_code_from_a_file(tmp_path, cli):
    path, code = tmp_path / "pets.csv", tmp_path / "code.csv"
    pl.DataFrame(table := pets()).write_csv(path)
    found = cli("evaluate", path, "--label pet --score p_fox --order cat,dog,fox --json").json
    expected = rw.multiclass_auc(table["pet"], table["p_fox"], PETS, "vus")
    assert found["models"]["p_fox"]["metrics"]["vus"]["low"] == approx(expected.low)
    code.write_text("class,first,second\nfox,1,0\ncat,-1,1\ndog,-1,-1\n")
    options = "--label pet --class-scores p_ --json --code"
    splits = cli("evaluate", path, options, code).json["models"]["p"]["splits"]
    assert (splits["sides"], splits["least_distance"]) == (["--+", "+-0"], 1)
    assert "is an input" in cli("evaluate", path, options, code, "-o", code).err


RESULTS = {
    "multiclass": lambda: rw.evaluate(
        pets() | {"g": np.arange(90) % 2}, "pet", class_scores="p_", by="g"
    ),
    "many classes": lambda: rw.evaluate(
        dict(zip("yp", softmax_sample(420, 210), strict=True)), "y", class_scores="p"
    ),
    "one class": lambda: rw.evaluate({"y": Y[:2], "p": M[:2]}, "y", class_scores="p"),
    "marker": lambda: rw.evaluate(pets(), "pet", ["p_fox", "p_cat"], order=PETS.tolist()),
    "multilabel": lambda: rw.evaluate(
        {"y": LABELS, "p": LABEL_SCORES, "c": LABELS}, "y", "p", predicted="c"
    ),
    "regression": lambda: rw.evaluate({"y": TRUTH[:, 0], "fit": TRUTH[:, 0]}, "y", predicted="fit"),
    "multioutput": lambda: rw.evaluate({"y": TRUTH, "fit": FITS}, "y", predicted="fit"),
}


@pytest.mark.parametrize("task", RESULTS)
def test_every_output(task, tmp_path):
    result = RESULTS[task]()
    for suffix in ("html", "json", "csv"):
        rw.save_report(result, tmp_path / f"out.{suffix}")
    first_line = rw.summary(result, full=True, width=200).splitlines()[0]
    assert first_line == rw.summary(result, width=200).splitlines()[0]
    assert first_line in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert (tmp_path / "out.html").stat().st_size < 1e6
    assert len(pl.read_csv(tmp_path / "out.csv")) == len(result.to_frame()) + len(
        result.part_table()
    )


def test_class_names_stay_text(tmp_path):
    names = np.array(["<script>x", "$a_b^$", "=_猫"])
    y, scores = softmax_sample(60, 3)
    table = {"y": names[y], **dict(zip(names.tolist(), scores.T, strict=True))}
    result = rw.evaluate(table | {"g": names[y[::-1]]}, "y", class_scores=names.tolist(), by="g")
    for suffix in ("html", "csv"):
        rw.save_report(result, tmp_path / f"out.{suffix}")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert all(f">{name}</text>" in page for name in ("&lt;script&gt;x", "$a_b^$", "=_猫"))
    assert "'=_猫" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_the_error_map_has_a_blank_diagonal():
    from matplotlib.figure import Figure

    matrix = rw.confusion(list("aaaabc"), list("abbcbc"))
    with warnings.catch_warnings(action="error"):
        ax = rw.plot(matrix, "errors", ax=Figure().add_subplot())
    shown = ax.collections[0].get_array()
    assert shown.mask.diagonal().all()
    assert shown[0, 1:].tolist() == [0.5, 0.25]


def test_a_calibrator_for_each_class(tmp_path, cli):
    y, scores = softmax_sample(900, 3)
    sharp = scores**5 / (scores**5).sum(axis=1, keepdims=True)
    fitted = rw.calibrate(PETS[y], sharp[:, ::-1], "isotonic", classes=PETS[::-1])
    alone = np.column_stack(
        [rw.calibrate(y == c, sharp[:, c], "isotonic").predict(sharp[:, c]) for c in range(3)]
    )
    expected = alone / alone.sum(axis=1, keepdims=True)
    assert fitted.classes == ["fox", "dog", "cat"]
    assert fitted.predict(sharp[:, ::-1]) == approx(expected[:, ::-1])
    table = pl.DataFrame({"pet": PETS[y], **dict(zip(PETS.tolist(), sharp.T, strict=True))})
    assert fitted.predict(table.drop("pet")) == approx(expected[:, ::-1])

    path, saved, out = (tmp_path / name for name in ("pets.csv", "saved.json", "out.csv"))
    table.write_csv(path)
    options = "--label pet --class-scores cat,dog,fox --method isotonic --json --save"
    found = cli("calibrate", path, options, saved).json
    assert found["comparisons"][0]["verdict"] == "better"
    assert cli("apply", saved, path, "-o", out).code == 0
    assert pl.read_csv(out)[:, 4:].to_numpy() == approx(expected)


def test_class_calibrators_are_judged_on_unseen_rows():
    y, noise = softmax_sample(150, 3, shift=0)
    result = rw.compare_calibrators(y, noise, "isotonic", classes=range(3))
    assert result.after["isotonic"].metrics["brier"].value > 2 / 3
    assert "isotonic" in rw.summary(result)


def test_a_saved_class_calibrator_of_format_1_opens(tmp_path):
    def part(label, slope):
        parameters = f'{{"centre": 0.5, "intercept": 0.0, "slope": {slope}}}'
        return (
            '{"kind": "calibrator", "format": 1, "method": "sigmoid", '
            f'"parameters": {parameters}, "positive": "{label}", "score": "p_{label}"}}'
        )

    path = tmp_path / "saved.json"
    text = '{"kind": "class-calibrator", "format": 1, "method": "sigmoid", "calibrators": [%s]}'
    path.write_text(text % f"{part('a', 0.0)}, {part('b', 1000.0)}")
    assert rw.load(path).predict([[0.1, 0.9]]) == approx(np.array([[1 / 3, 2 / 3]]))
    path.write_text(text % f"{part('a', 0.0)}, {part('a', 1.0)}")
    with pytest.raises(rw.InputError, match="damaged"):
        rw.load(path)


def test_a_pattern_finds_the_columns_of_a_matrix():
    truth = np.random.default_rng(0).normal(size=(30, 3))
    table = {"clean": truth, "fit": truth + 1}
    named, matched = (rw.evaluate(table, f"clean{end}", predicted=f"fit{end}") for end in ("", "*"))
    assert matched.models["fit"].metrics["mae"].value == approx(1)
    assert matched.to_dict() == named.to_dict()
