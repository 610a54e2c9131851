"""Containers, label types and score types."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocwise as rw

Y, S = [0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5]
WORDS = ["good", "bad", "good", "bad", "bad"]


class Tensor:
    """The part of PyTorch's protocol that matters: no `__array__` while it tracks gradients."""

    def __init__(self, values, device="cpu"):
        self.values, self.device = np.array(values), type("Device", (), {"type": device})()

    def detach(self):
        return self

    def is_floating_point(self):
        return self.values.dtype.kind == "f"

    def element_size(self):
        return self.values.itemsize

    def numpy(self):
        return self.values


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "numpy": np.array,
    "object": lambda v: np.array(v, object),
    "column": lambda v: np.array(v)[:, None],
    "strided": lambda v: np.repeat(v, 2)[::2],
    "pandas": lambda v: pd.Series(v, index=range(len(v), 0, -1)),
    "pandas nullable": lambda v: pd.Series(pd.array(v)),
    "pandas categorical": lambda v: pd.Series(v, dtype="category"),
    "pandas array": pd.Categorical,
    "pandas arrow": lambda v: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(v))),
    "pandas frame": lambda v: pd.DataFrame({"v": v}),
    "polars": pl.Series,
    "polars frame": lambda v: pl.DataFrame({"v": v}),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([v[:2], v[2:]]),
    "arrow dictionary": lambda v: pa.array(v).dictionary_encode(),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(name):
    wrap = CONTAINERS[name]
    assert rw.auc(wrap(Y), wrap(S), sample_weight=wrap([0.5, 1.5, 2.5, 0.25, 1.0])) == 6 / 11
    assert rw.auc(wrap(WORDS), wrap([1, 2, 3, 4, 5]), "bad") == 5 / 6
    assert rw.auc(wrap([bool(v) for v in Y]), wrap(S)) == 5 / 6


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize(("y", "positive"), [(Y, 1), (WORDS, "bad"), ([v == 1 for v in Y], True)])
def test_missing_values_in_containers(name, y, positive):
    wrap = CONTAINERS[name]
    y, s = wrap([*y, None, y[0]]), wrap([*S, 0.9, None])
    with pytest.raises(rw.InputError, match=r"y_true has 1 .* row 6 .* y_score has 1 .* row 7"):
        rw.auc(y, s, positive)
    with pytest.warns(rw.ResultWarning, match="Dropped 2 of 7 rows"):
        assert rw.auc(y, s, positive, drop_missing=True) == 5 / 6


def test_masked_values_are_missing():
    with pytest.raises(rw.InputError, match="1 missing value, first in row 2"):
        rw.auc(Y, np.ma.array(S, mask=[0, 1, 0, 0, 0]))


def test_tensors():
    assert rw.auc(Tensor(Y), Tensor(S)) == 5 / 6
    with pytest.raises(rw.InputError, match=r"\.cpu\(\)"):
        rw.auc(Y, Tensor(S, "cuda"))


BIG = [2**62 + k for k in range(5)]


@pytest.mark.parametrize(
    "scores",
    [
        *(np.arange(5, dtype=t) for t in ("i1", "u1", "i4", "u8", "f2", ">f8", np.longdouble)),
        np.array(BIG),
        np.array([2**64 - 5 + k for k in range(5)], np.uint64),
        np.array([-(2**63) + k for k in range(5)]),
        1 + np.arange(5) * np.finfo(np.longdouble).eps,
        [10**400 + k for k in range(5)],
        [0.5, *BIG[1:]],
        [Decimal(1) + Decimal(k).scaleb(-25) for k in range(5)],
        [Fraction(k, 3) for k in range(5)],
        pl.Series(BIG, dtype=pl.Int128),
        pl.Series([Decimal(k).scaleb(-2) for k in range(5)]),
    ],
    ids=lambda scores: str(getattr(scores, "dtype", type(scores[0]).__name__)),
)
def test_scores_of_any_type_keep_their_order(scores):
    assert rw.auc(Y, scores) == 5 / 6
    assert rw.roc(Y, scores, lower_is_positive=True).auc().value == 1 / 6
    roc = rw.roc(Y, scores)
    assert [roc.at(threshold).tp for threshold in roc.thresholds] == [0, 1, 2, 2, 3, 3]
    assert roc.table()["threshold"].n_unique() == 6


@pytest.mark.parametrize("wrap", [list, pl.Series, pa.array, lambda v: pd.Series(v, dtype="Int64")])
def test_a_null_does_not_round_large_integers(wrap):
    assert rw.roc([*Y, 0], wrap([*BIG, None]), drop_missing=True).auc().value == 5 / 6


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_cut_is_compared_as_numpy_compares_it(dtype):
    s = dtype([0.1, 0.7, 0.9])
    for cut in (0.1, 0.7, 0.9):
        assert rw.roc([1, 1, 1], s).at(cut).tp == np.sum(s >= cut)


@pytest.mark.parametrize(
    ("negative", "positive", "named"),
    [
        ("0", "1", None),
        (0.0, 1.0, "1"),
        ("0.0", "1.000000e+00", 1),
        ("FALSE", "TRUE", None),
        (False, True, "true"),
        (b"n", b"y", "y"),
        ("hid", "hId", "hId"),
        ("EU", "NA", "NA"),
        ("Some", "None", "none"),
        ("007", "7", "7"),
        (0.5, 1.5, "1.5"),
        ("好", "坏", "坏"),
        (datetime.date(2020, 1, 1), datetime.date(2021, 1, 1), "2021-01-01"),
    ],
)
def test_labels_of_any_type(negative, positive, named):
    y = [positive if v else negative for v in Y]
    for wrap in (list, np.array, pl.Series, pd.Series):
        assert rw.auc(wrap(y), S, named) == 5 / 6


def test_one_number_however_written_is_one_label():
    assert rw.auc([0, 1.0, "0", "1", True], S) == 5 / 6


def test_spellings_of_two_classes_are_merged_with_a_note():
    roc = rw.roc(["No", "Yes", "no ", "YES", "Yes"], S)
    assert (roc.auc().value, roc.positive) == (5 / 6, "Yes")
    assert [note.code for note in roc.notes] == ["merged-labels"] * 2


@pytest.mark.parametrize(("y", "marker"), [(WORDS, "NA"), (WORDS, " "), (Y, "None"), (Y, "?")])
def test_a_marker_beside_two_classes_is_missing(y, marker):
    with pytest.raises(rw.InputError, match="1 missing value, first in row 6"):
        rw.auc([*y, marker], [*S, 1], y[1])


def test_a_third_class_called_none_is_not_dropped():
    with pytest.raises(rw.InputError, match="3 classes"):
        rw.auc(["Mild", "Severe", "None"], [1, 2, 3], "Severe", drop_missing=True)


def test_predictions_may_hold_a_class_that_the_truth_lacks():
    confusion = rw.confusion(["well", "well"], ["ill", "WELL"], "ill")
    assert (confusion.fp, confusion.tn) == (1, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rw.auc([], []), "empty"),
        (lambda: rw.auc(np.array([]), np.array([])), "empty"),
        (lambda: rw.auc(Y, np.c_[S, S]), r"shape \(5, 2\).*\[:, 1\]"),
        (lambda: rw.auc(Y, 0.5), "is a float"),
        (lambda: rw.auc(Y, None), "is a NoneType"),
        (lambda: rw.auc(Y, set(S)), "is a set"),
        (lambda: rw.auc([0, 1], [[1], [1, 2]]), "unequal shape"),
        (lambda: rw.auc(Y, WORDS), "row 1 .* is 'good'.*--predicted"),
        (lambda: rw.auc(Y, np.array(S) * 1j), "real numbers"),
        (lambda: rw.auc(Y, S, sample_weight=[1, 1, np.inf, 1, 1]), "infinite.*row 3"),
        (lambda: rw.auc(Y, S, sample_weight=[1, 1, np.nan, 1, 1]), "missing.*row 3"),
        (lambda: rw.auc(Y, S, sample_weight=[0] * 5), "No row is left"),
        (lambda: rw.auc(Y, S, sample_weight=[1]), "sample_weight has 1"),
        (lambda: rw.auc(Y, S, np.ones(5)), "pos_label must be one class"),
        (lambda: rw.auc(WORDS, S, "bda"), "Did you mean 'bad'"),
        (lambda: rw.auc(np.arange(20_000) / 7, np.zeros(20_000)), "wrong way round"),
        (lambda: rw.confusion(WORDS, Y, "bad"), "predicts 0, 1, but y_true holds"),
        (lambda: rw.confusion(Y, S), "--score"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rw.InputError, match=message):
        call()


def test_a_group_is_the_same_as_an_integer_or_a_float():
    ids = np.array([0, 0.0, 1, 1.0, "a", "a"], object)
    assert rw.evaluate({"y": [0, 1] * 3, "s": range(6), "g": ids}, "y", "s", groups="g").groups == 3


@pytest.mark.parametrize("rows", [50, 200_000])
@pytest.mark.parametrize("step", [1, -1])
def test_rows_in_order_of_their_scores_give_the_same(rows, step):
    rng = np.random.default_rng(0)
    y, w = rng.integers(2, size=rows), rng.random(rows)
    s = (rng.normal(y) * rows / 20).round() * (1 + 1e-15 * rng.integers(2, size=rows))
    order = np.argsort(s)[::step]
    for weights in (None, w):
        sorted_ = y[order], s[order], None, None if weights is None else weights[order]
        assert rw.auc(*sorted_) == pytest.approx(rw.auc(y, s, None, weights), abs=1e-13)
        assert rw.roc(*sorted_).tpr == pytest.approx(rw.roc(y, s, None, weights).tpr, abs=1e-12)


@pytest.mark.parametrize("dtype", ["str", "string", "category"])
def test_long_pandas_text_whose_classes_come_late(dtype):
    codes = np.random.default_rng(0).integers(2, size=600_000)
    codes[:200_000], codes[[300_000, -1]] = 0, 2
    words = pd.Series(np.array(["repaid", "default", "?"])[codes], dtype=dtype)
    scores, is_known = np.arange(len(codes)) % 1000 + 100 * codes, codes < 2
    with pytest.warns(rw.ResultWarning, match="Dropped 2 of 600,000 rows"):
        found = rw.auc(words.where(is_known), scores, "default", drop_missing=True)
    assert found == rw.auc(codes[is_known], scores[is_known])
