"""The multiclass AUCs, against brute force, other tools' answers and each other."""

import math
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_auc_score

import rocwise as rw
from rocwise.multiclass.aucs import over_pairs, over_splits
from rocwise.multiclass.codes import make_code
from rocwise.multiclass.contest import Contest
from rocwise.multiclass.volume import volume

GLASS = {"glass_logistic": 1e-12, "glass_knn": 3e-3, "glass_bayes": 2e-3}
METHODS = ["ecoc", "hand_till", "hand_till_weighted", "ovr", "ovr_weighted", "ovr_micro"]
Y = [0, 0, 1, 1, 2, 2]
M = np.array([[6, 3, 1], [3, 4, 3], [4, 5, 1], [2, 3, 5], [1, 2, 7], [3, 3, 4]]) / 10


def softmax_sample(rows, count, seed=0, shift=1.5):
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % count
    scores = np.exp(rng.normal(size=(rows, count)) + shift * (y[:, None] == np.arange(count)))
    return y, scores / scores.sum(axis=1, keepdims=True)


def pair_auc(scores, is_positive, is_negative, weights):
    pairs = list(product(np.flatnonzero(is_positive), np.flatnonzero(is_negative)))
    wins = [(scores[i] > scores[j]) + (scores[i] == scores[j]) / 2 for i, j in pairs]
    return (
        np.average(wins, weights=[weights[i] * weights[j] for i, j in pairs]) if pairs else np.nan
    )


def split_auc(y, votes, signs, weights):
    """From whole numbers of votes, whose sums have no rounding error."""
    both_ways = [signs, -signs] if 0 in signs else [signs if signs.sum() <= 0 else -signs]
    return np.mean(
        [pair_auc(votes[:, s > 0].sum(axis=1), s[y] > 0, s[y] < 0, weights) for s in both_ways]
    )


@st.composite
def votes(draw):
    count, rows, voters = (
        draw(st.integers(2, 5)),
        draw(st.integers(2, 14)),
        draw(st.integers(1, 10)),
    )
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    weights = rng.integers(1, 5, rows) / 4 if draw(st.booleans()) else None
    return rng.integers(0, count, rows), rng.multinomial(voters, [1 / count] * count, rows), weights


@given(
    votes(),
    st.sampled_from(["exhaustive", "one-vs-rest", "one-vs-one", "random(3)"]),
    st.booleans(),
)
def test_every_split_equals_counting_its_pairs(case, code, single):
    y, counts, weights = case
    scores = (counts / counts[0].sum()).astype(np.float32 if single else np.float64)
    found = rw.multiclass_auc(y, scores, range(counts.shape[1]), code=code, sample_weight=weights)
    ones = np.ones(len(y)) if weights is None else weights
    expected = [split_auc(y, counts, signs, ones) for signs in found.splits.matrix.T]
    assert found.splits.aucs == approx(expected, nan_ok=True)
    defined = [auc for auc in expected if not math.isnan(auc)]
    assert found.value == approx(np.mean(defined) if defined else math.nan, nan_ok=True)


@given(votes())
def test_predicted_classes_score_zero_or_one(case):
    y, counts, weights = case
    classes, called = range(counts.shape[1]), counts.argmax(axis=1)
    for method in ("ecoc", "hand_till", "ovr"):
        hard, one_hot = (
            rw.multiclass_auc(y, scores, classes, method, sample_weight=weights)
            for scores in (called, np.eye(len(classes))[called])
        )
        assert (hard.value, hard.se) == approx((one_hot.value, one_hot.se), nan_ok=True, abs=1e-8)


@pytest.mark.parametrize(
    "transform",
    [
        lambda z: z,
        lambda z: z * 1e-300,
        lambda z: np.exp(40 * z),
        lambda z: 1 + z * 1e-13,
        lambda z: z * 1e300,
        lambda z: np.where(z > 1, np.inf, np.where(z < -1, -np.inf, z)),
        lambda z: np.round(z) * 0.0,
        lambda z: np.round(z, 1).astype(np.float32),
        lambda z: (z * 100).astype(np.int64),
    ],
)
def test_scores_of_any_scale_keep_their_order(transform):
    y, probabilities = softmax_sample(3000, 3)
    scores = transform(np.log(probabilities) + 1.5)
    found = rw.multiclass_auc(y, scores, method="ovr").per_class
    assert list(found.values()) == approx(
        [rw.auc(y == c, scores[:, c]) for c in range(3)], abs=1e-13
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_against_scikit_learn_across_threads(weighted, monkeypatch):
    y, scores = softmax_sample(70_000, 4)
    y[:9000] = 0
    weights = np.random.default_rng(1).lognormal(size=len(y)) if weighted else None
    expected = {
        f"ovr{suffix}": roc_auc_score(
            y, scores, multi_class="ovr", average=how, sample_weight=weights
        )
        for suffix, how in (("", "macro"), ("_weighted", "weighted"), ("_micro", "micro"))
    }
    if not weighted:
        expected["hand_till"] = roc_auc_score(y, scores, multi_class="ovo")
    for method, value in expected.items():
        found = rw.multiclass_auc(y, scores, method=method, sample_weight=weights)
        assert found.value == approx(value, abs=1e-12)
    shared = rw.multiclass_auc(y, scores, sample_weight=weights)
    monkeypatch.setenv("ROCWISE_THREADS", "1")
    assert rw.multiclass_auc(y, scores, sample_weight=weights).to_dict() == shared.to_dict()


@pytest.mark.parametrize("name", GLASS)
def test_the_reference_answers(name, reference, answers):
    table = pl.read_csv(reference / f"multiclass/{name}.csv")
    python, r = (answers(f"multiclass/{name}.{tool}.json") for tool in ("py", "r"))
    found = {m: rw.multiclass_auc(table["label"], table[:, 2:], method=m) for m in METHODS}
    keys = ["hand_till", "ovo_weighted", "ovr_macro", "ovr_weighted", "ovr_micro"]
    assert [found[m].value for m in METHODS[1:]] == approx([python[k] for k in keys], abs=1e-9)
    assert list(found["ovr"].per_class.values()) == approx(python["ovr_per_class"], abs=1e-9)
    pairs = found["hand_till"].pairs
    for i, j in combinations(range(6), 2):
        both = r["pairs"][f"{pairs.classes[i]}/{pairs.classes[j]}"]
        assert [pairs.directed[i, j], pairs.directed[j, i]] == approx(both, abs=1e-9)
    ecoc = python["ecoc_auc"]
    assert found["ecoc"].value == approx(ecoc["mean"], abs=GLASS[name])
    exact = {"glass_logistic": "auc", "glass_knn": "rounded"}.get(name)
    splits = found["ecoc"].splits
    by_code = {
        "".join(map(str, (signs > 0) * 1)): auc
        for signs, auc in zip(splits.matrix.T, splits.aucs, strict=True)
    }
    assert len(by_code) == ecoc["n_splits"]
    for split in ecoc["splits"]:
        expected = split[exact or "auc"]
        assert by_code[split["code"]] == approx(expected, abs=1e-12 if exact else 0.0092)


@given(st.integers(0, 1000), st.integers(1, 3))
def test_two_complementary_columns_give_the_binary_auc(seed, decimals):
    y, scores = softmax_sample(30, 2, seed)
    p = scores[:, 1].round(decimals)
    binary = rw.roc(y, p).auc()
    for method in ("ecoc", "hand_till", "ovr"):
        found = rw.multiclass_auc(y, np.column_stack([1 - p, p]), method=method)
        assert (found.value, found.se) == approx((binary.value, binary.se))


@given(votes())
def test_the_named_codes_give_the_other_aucs(case):
    y, counts, weights = case
    given_ = y, counts / counts[0].sum(), range(counts.shape[1])
    for code, method in (("one-vs-rest", "ovr"), ("one-vs-one", "hand_till")):
        coded = rw.multiclass_auc(*given_, code=code, sample_weight=weights)
        named = rw.multiclass_auc(*given_, method, sample_weight=weights)
        assert (coded.value, coded.se) == approx((named.value, named.se), nan_ok=True, abs=1e-8)


@pytest.mark.parametrize(
    "options", [{}, {"code": "random(5)"}, *({"method": m} for m in METHODS[1:])]
)
def test_the_order_of_the_columns_changes_nothing(options):
    y, scores = softmax_sample(200, 6)
    names, scores = np.array(list("fbdace")), scores.round(2)
    order = [3, 0, 5, 1, 4, 2]
    first = rw.multiclass_auc(names[y], scores, names, **options)
    assert (
        rw.multiclass_auc(names[y], scores[:, order], names[order], **options).to_dict()
        == first.to_dict()
    )
    frame = pd.DataFrame(scores[:, order], columns=[f"p_{name}" for name in names[order]])
    assert rw.multiclass_auc(names[y], frame, **options).to_dict() == first.to_dict()


def test_rounding_errors_tie_and_tiny_probabilities_do_not():
    code = {"a": [1], "b": [1], "c": [-1], "d": [-1], "e": [-1]}

    def auc(first, second):
        rows = [[*row, 1 - sum(row), 0, 0] for row in (first, second)]
        return rw.multiclass_auc(["a", "c"], rows, list("abcde"), code=code).value

    assert auc([0.1, 0.2], [0.3, 0]) == 0.5
    assert auc([2e-200, 1e-200], [1e-200, 1e-200]) == 1
    lone = [[np.nextafter(0.3, 1), 0.3, 0.4], [0.3, 0.3, 0.4]]
    assert rw.multiclass_auc([0, 1], lone, range(3)).splits.aucs[0] == 1


def test_sums_of_decimals_tie_exactly():
    rng = np.random.default_rng(0)
    counts, y = rng.multinomial(1000, rng.dirichlet([1] * 6, 20_000)), rng.integers(0, 6, 20_000)
    splits = rw.multiclass_auc(y, counts / 1000).splits
    expected = [rw.auc(s[y] > 0, counts[:, s > 0].sum(axis=1)) for s in splits.matrix.T]
    assert splits.aucs == approx(expected, abs=1e-13)


def test_pitfalls_of_absent_classes_and_margins():
    found = rw.multiclass_auc(Y[:4], M[:4], [0, 1, 2], "ovr")
    assert found.value == approx(11 / 16)
    assert math.isnan(found.per_class[2])
    assert "1 of 3 classes" in found.note
    assert rw.multiclass_auc(Y, M * 10 - 4, method="ovr").value == approx(13 / 16)
    with pytest.raises(rw.InputError, match="not probabilities"):
        rw.multiclass_auc(Y, M * 10 - 4)
    alone = rw.multiclass_auc([0, 0], M[:2], [0, 1, 2])
    assert math.isnan(alone.value)
    assert "undefined" in alone.note


@pytest.mark.parametrize(
    ("y", "scores", "options", "message"),
    [
        (list("aabbcc"), M, {}, "never guessed"),
        ([1, 1, 2, 2, 3, 3], M, {}, "never guessed"),
        (list("aabbcd"), M, {"classes": list("abc")}, "'d', for which there is no column"),
        (Y, M, {"classes": [0, 1]}, "shape"),
        (Y, M, {"classes": [0, 1, 1]}, "all be different"),
        (Y[:5], M, {}, "5 rows"),
        (Y, M[:, 0], {}, "one score a row"),
        (Y, np.where(M == 0.7, np.nan, M), {}, "1 missing value, first in row 5"),
        (Y, M, {"method": "ovo2"}, "Unknown method"),
        (Y, M, {"code": "exhaustve"}, "Did you mean 'exhaustive'"),
        (Y, M, {"code": [[1, 1], [-1, 1], [-1, 1]]}, "Column 2 of the code is constant"),
        (Y, M, {"code": [[1, 1], [-1, -1], [0, 0]]}, "Column 2 of the code repeats column 1"),
        (Y, M, {"code": [[1, -1], [-1, 1], [-1, 1]]}, "complement of column 1"),
        (Y, M, {"code": [[1], [2], [-1]]}, "holds 1, -1 and 0"),
        (Y, M, {"code": [[1], [-1]]}, "a row for each of the 3"),
        (Y, M, {"method": "vus"}, "needs the order"),
    ],
)
def test_bad_input(y, scores, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.multiclass_auc(y, scores, **options)


def test_codes_and_their_distances():
    y, scores = softmax_sample(70, 7)
    found = {
        code: rw.multiclass_auc(y, scores, code=code).splits
        for code in ("exhaustive", "one-vs-rest", "one-vs-one")
    }
    assert [(len(s), s.least_distance) for s in found.values()] == [(63, 32), (7, 2), (21, 1)]
    assert len({tuple(signs * signs[0]) for signs in found["exhaustive"].matrix.T}) == 63
    draws = [make_code("random(10)", range(7), None, seed).signs.tolist() for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]
    hardest = found["exhaustive"].hardest(2)
    assert [split.auc for split in hardest] == sorted(found["exhaustive"].aucs)[:2]
    assert sorted(hardest[0].one + hardest[0].other) == list(range(7))


def test_a_matrix_follows_the_classes_as_given():
    code = [[1], [-1], [0]]
    found = rw.multiclass_auc(Y, M[:, ::-1], [2, 1, 0], code=code).splits[0]
    assert (found.one, found.other) == ((2,), (1,))


def test_splits_are_sampled_past_the_budget(capsys, monkeypatch):
    monkeypatch.setattr("rocwise.core.progress._WORTH_SHOWING_AFTER_SECONDS", 0)
    assert not rw.multiclass_auc(*softmax_sample(60, 12)).splits.is_sampled
    y, scores = softmax_sample(150, 15)
    exact = rw.multiclass_auc(y, scores, exact=True)
    assert len(exact.splits) == 2**14 - 1
    assert "16,383 splits" in capsys.readouterr().err
    sampled = [rw.multiclass_auc(y, scores, random_state=seed) for seed in range(30)]
    assert "2,048 splits sampled with the seed 0" in sampled[0].note
    assert sampled[0].value == rw.multiclass_auc(y, scores).value
    scatter = np.std([one.value - exact.value for one in sampled])
    assert scatter == approx(exact.splits.aucs.std() * math.sqrt(7 / 8 / 2048), rel=0.35)
    assert np.mean([one.value for one in sampled]) == approx(exact.value, abs=scatter)
    with pytest.raises(rw.InputError, match="limit for doing them all"):
        rw.multiclass_auc(*softmax_sample(80, 40), exact=True)


def test_the_interval_includes_the_error_of_sampling_splits():
    """With identical rows in each class, nothing else varies."""
    y, scores = softmax_sample(14, 14)
    found = rw.multiclass_auc(y, scores, sample_weight=[10**9] * 14, weight_kind="frequency")
    expected = found.splits.aucs.std(ddof=1) * math.sqrt((1 - 2048 / 8191) / 2048)
    assert found.se == approx(expected, rel=1e-3)
    assert found.high - found.low == approx(2 * 1.96 * expected, rel=0.01)


@pytest.mark.parametrize(
    "mean",
    [
        lambda contest: over_splits(
            contest, make_code("exhaustive", range(4), None, 0).signs, True
        ),
        lambda contest: over_splits(
            contest, np.array([[1, 1, -1, 0], [1, -1, -1, -1]], np.int8), True
        ),
        lambda contest: over_pairs(contest, True),
        lambda contest: over_pairs(contest, True, by_prevalence=True),
    ],
)
@pytest.mark.parametrize("is_hard", [False, True])
def test_gradients_are_the_change_with_each_weight(mean, is_hard):
    y, scores = softmax_sample(21, 4)
    weights = np.random.default_rng(2).uniform(0.5, 2, len(y))

    def at(w):
        if is_hard:
            return mean(Contest.of_calls(y, scores.argmax(axis=1), 4, w))
        return mean(Contest.of_scores(y, scores.round(1), np.arange(4), w))

    steps = np.eye(len(y)) * 1e-6
    expected = [(at(weights + step).value - at(weights - step).value) / 2e-6 for step in steps]
    assert at(weights).gradient == approx(expected, abs=1e-8)


def test_weights_and_groups():
    y, scores = softmax_sample(60, 3)
    times = np.arange(60) % 3
    for method in METHODS:
        counted = rw.multiclass_auc(
            y, scores, method=method, sample_weight=times, weight_kind="frequency"
        )
        repeated = rw.multiclass_auc(
            y.repeat(times), scores.repeat(times, axis=0), range(3), method
        )
        assert (counted.value, counted.low) == approx((repeated.value, repeated.low))
        plain = rw.multiclass_auc(y, scores, method=method)
        scaled = rw.multiclass_auc(y, scores, method=method, sample_weight=[7] * 60)
        assert (scaled.value, scaled.low) == approx((plain.value, plain.low))
        copies = y.repeat(5), scores.repeat(5, axis=0)
        grouped = rw.multiclass_auc(*copies, method=method, groups=np.arange(60).repeat(5))
        assert grouped.se == approx(plain.se, rel=0.03)


def test_the_bootstrap_agrees_with_the_closed_form():
    y, scores = softmax_sample(300, 3)
    closed = rw.multiclass_auc(y, scores)
    for interval in ("bootstrap", "bca"):
        drawn = rw.multiclass_auc(y, scores, interval=interval, n_resamples=400)
        assert drawn.method == interval
        assert (drawn.low, drawn.high) == approx((closed.low, closed.high), abs=0.008)
    assert math.isnan(rw.multiclass_auc(y, scores, interval=None).low)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(1, 3)), max_size=9))
def test_the_volume_equals_counting_triples(rows):
    ranks, scores, weights = np.array([(0, 1, 1), (1, 1, 2), (2, 2, 1), *rows]).T

    def credit(a, b, c):
        return Fraction(int(a <= b <= c), {3: 1, 2: 2, 1: 6}[len({a, b, c})])

    triples = list(product(*(np.flatnonzero(ranks == rank) for rank in range(3))))
    expected = np.average(
        [float(credit(*scores[list(one)])) for one in triples],
        weights=[weights[list(one)].prod() for one in triples],
    )
    order = ["mild", "fair", "bad"]
    found = rw.multiclass_auc(np.array(order)[ranks], scores, order, "vus", sample_weight=weights)
    assert found.value == approx(expected)
    steps = np.eye(len(ranks)) * 1e-6
    slopes = [
        np.subtract(*(volume(ranks, scores, weights + s).value for s in (d, -d))) for d in steps
    ]
    assert volume(ranks, scores, weights).gradient == approx(np.divide(slopes, 2e-6), abs=1e-7)


def test_the_volume_of_probabilities_ranks_by_the_mean_class():
    found = rw.multiclass_auc(Y, M, [0, 1, 2], "vus")
    assert found.value == rw.multiclass_auc(Y, (M * 10).round() @ [0, 1, 2], [0, 1, 2], "vus").value
