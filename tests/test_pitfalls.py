"""Faults that users have met in other tools, through every entry point."""

import math
import warnings

import numpy as np
import polars as pl
import pytest
from pytest import approx

import rocwise as rw

Y, S = [0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5]
D_Y, D_A, D_B = [0] * 4 + [1] * 4, [1, 4, 6, 3, 2, 5, 7, 8], [1, 2, 5, 3, 4, 6, 7, 8]
NAN, INF = math.nan, math.inf


@pytest.fixture(params=["function", "roc", "compare", "evaluate", "csv", "parquet"])
def measure(request, cli, tmp_path):
    """The AUC or average precision through one entry point, with bad input as an InputError."""

    def run(y, s, metric="auc", pos_label=None, w=None, drop_missing=False):
        options = {"pos_label": pos_label, "sample_weight": w, "drop_missing": drop_missing}
        if request.param == "function":
            with warnings.catch_warnings(action="ignore", category=rw.ResultWarning):
                return getattr(rw, metric)(np.array(y), np.array(s), **options)
        if request.param == "compare" and metric == "auc":
            return rw.compare(y, {"s": s, "t": s}, **options).estimates["s"].value
        if request.param in ("roc", "compare"):
            return rw.roc(y, s, **options).metric(metric).value
        table = {"y": y, "s": s} | ({} if w is None else {"w": w})
        if request.param == "evaluate" or len(y) != len(s):
            options["sample_weight"] = w and "w"
            return rw.evaluate(table, "y", "s", **options).models["s"].metrics[metric].value
        file = tmp_path / f"table.{request.param}"
        getattr(pl.DataFrame(table, strict=False), f"write_{request.param}")(file)
        flags = "--weight w " * bool(w) + "--drop-missing " * drop_missing
        flags += "" if pos_label is None else f"--positive {pos_label}"
        outcome = cli("evaluate", file, "--label y --score s --json", flags)
        if outcome.code == 2:
            raise rw.InputError(outcome.err)
        value = outcome.json["models"]["s"]["metrics"][metric]["value"]
        return NAN if value is None else value

    return run


RIGHT = {
    "direction is not taken from the data": ([1, 0, 1, 0, 0], S, {}, 1 / 6),
    "-1 and 1": ([-1, 1, -1, 1, 1], S, {}, 5 / 6),
    "true and false": ([bool(v) for v in Y], S, {}, 5 / 6),
    "yes and no": (["No", "Yes", "No", "Yes", "Yes"], S, {}, 5 / 6),
    "positive class kept": ([1 - v for v in Y], S, {"pos_label": 0}, 5 / 6),
    "no hidden sigmoid": (Y, np.float32([41, 42, 43, 44, 45]), {}, 5 / 6),
    "no tie tolerance": (Y, [k * 1e-20 for k in range(1, 6)], {}, 5 / 6),
    "integers past 2^53": (Y, [2**60 + k for k in range(5)], {}, 5 / 6),
    "tie at the top": ([1, 1, 0, 1, 0], [0.9, 0.9, 0.9, 0.2, 0.1], {}, 2 / 3),
    "no trapezoid": ([1] + [0] * 9, [0.5] * 10, {"metric": "average_precision"}, 1 / 10),
    "steps": ([1, 0] * 3, [0.8, 0.8, 0.8, 0.4, 0.4, 0.1], {"metric": "average_precision"}, 29 / 45),
    "dropped on request": ([0, 0, 1, 1], [0.1, NAN, 0.3, NAN], {"drop_missing": True}, 1),
    "infinite scores": ([0, 1, 0, 1, 0], [-INF, 0.2, 0.3, INF, INF], {}, 7 / 12),
    "one class": ([0, 0, 0], S[:3], {}, NAN),
    "one class, precision": ([0, 0, 0], S[:3], {"metric": "average_precision"}, NAN),
    "weights": (Y, S, {"w": [0.5, 1.5, 2.5, 0.25, 1]}, 6 / 11),
    "zero weight": (
        [0, 1, 0, 1],
        [0.9, 0.7, 0.5, 0.3],
        {"w": [0, 1, 1, 3], "metric": "average_precision"},
        17 / 20,
    ),
    "zero weight deletes": ([*Y, 7], [*S, NAN], {"w": [1] * 5 + [0]}, 5 / 6),
    "one positive": ([0, 0, 0, 0, 1], [0.1, 0.2, 0.3, 0.5, 0.4], {}, 3 / 4),
}
REFUSED = {
    "words": (["control", "case"] * 2, S[:4], {}, "'control' and 'case'.*--positive.*pos_label"),
    "1 and 2": ([v + 1 for v in Y], S, {}, "1 and 2.*--positive"),
    "a third label": ([0, 1, 0, 2, 1], S, {}, "3 classes.*rarest, 2, is first in row 4"),
    "a third label, positive named": ([0, 1, 0, 2, 1], S, {"pos_label": 1}, "3 classes"),
    "a missing label": ([0, 1, NAN, 0, 1], S, {}, "1 missing value, first in row 3"),
    "a fractional label": ([0, 0.9, 0, 1, 1], S, {}, r"0\.9"),
    "an absent positive class": (Y, S, {"pos_label": 2}, "0 and 1, but not the positive class .?2"),
    "unequal lengths": (Y, S[:4], {}, "5 rows but .* has 4"),
    "negative weights": (Y, S, {"w": [1, 1, -1, 1, 1]}, "negative.*row 3"),
    "missing scores": ([0, 0, 1, 1], [0.1, NAN, 0.3, NAN], {}, "2 missing values, first in row 2"),
}


@pytest.mark.parametrize("case", RIGHT)
def test_right_answers(measure, case):
    y, s, options, expected = RIGHT[case]
    assert measure(y, s, **options) == approx(expected, abs=1e-15, nan_ok=True)


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(measure, case):
    y, s, options, message = REFUSED[case]
    with pytest.raises(rw.InputError, match=message):
        measure(y, s, **options)


def evaluated(y, s, **options):
    result = rw.evaluate({"y": y, "s": s}, "y", "s", **options)
    return result.models["s"].metrics, [note.code for note in result.notes]


def test_an_inverted_score_gets_a_note():
    assert "inverted" in rw.roc([1, 0, 1, 0, 0], S).auc().note
    assert "maybe-inverted" in evaluated([1, 0, 1, 0, 0], S)[1]


def test_a_threshold_has_its_own_counts():
    cut = rw.roc(Y, S).at(0.3)
    assert (cut.tp, cut.fp) == (2, 1)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_sums_never_use_a_narrow_type(dtype):
    sizes = [40_000, 10_000, 10_000, 40_000]
    y, s = np.int8([1, 0, 1, 0]).repeat(sizes), dtype([0.75, 0.75, 0.25, 0.25]).repeat(sizes)
    auc = rw.roc(y, s).auc(interval="delong")
    assert (auc.value, auc.se**2) == approx((4 / 5, 2 / 1249975), rel=1e-12)
    assert rw.auc(y, s, sample_weight=np.ones(len(y), dtype)) == 4 / 5


def test_one_class_says_why_and_keeps_what_is_defined():
    for function in (rw.auc, rw.average_precision):
        with pytest.warns(rw.ResultWarning, match="one class only"):
            assert math.isnan(function([1, 1, 1], S[:3]))
    metrics, notes = evaluated([1, 1, 1], [0.9, 0.8, 0.7])
    assert metrics["brier"].value == approx(7 / 150)
    assert math.isnan(metrics["auc"].value)
    assert "one-class" in notes


def test_scores_that_are_not_probabilities_get_no_brier_score():
    assert not {"brier", "log_loss", "accuracy"} & evaluated([0, 1, 1], [-2, 0.5, 3])[0].keys()
    assert "not probabilities" in rw.roc([0, 1, 1], [-2, 0.5, 3]).metric("brier").note
    with pytest.raises(rw.InputError, match="cannot hold probabilities"):
        evaluated([0, 1, 1], [-2, 0.5, 3], score_kind="probability")


def test_a_difference_keeps_its_sign():
    for sign, models in ((1, {"b": D_B, "a": D_A}), (-1, {"a": D_A, "b": D_B})):
        through_evaluate = rw.evaluate({"y": D_Y, **models}, "y", list(models)).comparisons[0]
        for pair in (rw.compare(D_Y, models).pairs[0], through_evaluate):
            assert (pair.difference.value, pair.difference.se**2) == approx(
                (sign * 3 / 16, 7 / 384)
            )
            assert (pair.statistic, pair.p_value) == approx((sign * 1.388730, 0.164915), abs=1e-6)


@pytest.mark.parametrize("interval", ["score", "delong"])
def test_a_model_against_itself(interval):
    result = rw.compare(D_Y, {"a": D_A, "same": D_A, "squared": np.square(D_A)}, interval=interval)
    assert {(p.statistic, p.p_value, p.verdict) for p in result.pairs} == {(0, 1, "inconclusive")}
    assert result.joint.p_value == 1


def test_one_positive_has_no_delong_variance():
    y, s = [0, 0, 0, 0, 1], [0.1, 0.2, 0.3, 0.5, 0.4]
    delong = rw.roc(y, s).auc(interval="delong")
    assert np.isnan([delong.se, delong.low, delong.high]).all()
    assert "two rows of each class" in delong.note
    assert "no-delong-variance" in evaluated(y, s)[1]
    assert "two rows of each class" in rw.compare(y, {"a": s, "b": S}).pairs[0].difference.note


def test_perfect_separation_has_an_interval_with_width():
    auc = rw.roc([0, 0, 0, 1, 1, 1], range(6)).auc()
    assert (auc.value, auc.high) == (1, 1)
    assert auc.low < 0.6


@pytest.mark.parametrize("discordant", [3, 0])
def test_mcnemar_with_equal_discordant_counts(discordant):
    y = [1] * (2 * discordant) + [0, 1]
    first, second = [1, 0] * discordant + [0, 1], [0, 1] * discordant + [0, 1]
    assert rw.compare(y, {"a": first, "b": second}, discrete=True).pairs[0].p_value == 1
