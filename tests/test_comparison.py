import math

import numpy as np
import pytest
from brute_force import auc, binormal, delong_covariance, samples
from hypothesis import given
from pytest import approx
from scipy.special import expit
from scipy.stats import chi2, norm

import rocwise as rw
from rocwise.inference.verdicts import holm


def rivals(rows, *noises, seed=0):
    """Labels, and models that see one signal through different amounts of noise."""
    y, signal = binormal(rows, seed, shift=1.5)
    rng = np.random.default_rng(seed + 1)
    return y, {f"m{i}": signal + noise * rng.normal(size=rows) for i, noise in enumerate(noises)}


@given(samples(models=2, least=2))
def test_delong_equals_the_table_of_all_pairs(sample):
    y, a, b, _ = sample
    covariance = delong_covariance(y, a, b)
    result = rw.compare(y, {"a": a, "b": b})
    difference = result.pairs[0].difference
    assert difference.value == approx(auc(y, a) - auc(y, b), abs=1e-14)
    assert difference.se**2 == approx([1, -1] @ covariance @ [1, -1], abs=1e-14)
    assert result.estimates["b"].se ** 2 == approx(covariance[1, 1], abs=1e-14)
    assert difference.low < difference.high
    assert result.pairs[0].p_verdict >= result.pairs[0].p_adjusted


@given(samples())
def test_the_score_interval_always_has_width_and_mirrors(sample):
    y, s, _ = sample
    estimate, mirrored = rw.roc(y, s).auc(), rw.roc(y, -s).auc()
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert estimate.low < estimate.high
    assert (estimate.low, estimate.high) == approx((1 - mirrored.high, 1 - mirrored.low))


def test_the_score_interval_solves_its_equation_and_tends_to_delongs():
    y, s = binormal(60)
    estimate, m, n = rw.roc(y, s).auc(level=0.9), y.sum(), (~y).sum()
    a = estimate.value

    def v(t):
        return t * (1 - t) * (1 + 29 * ((1 - t) / (2 - t) + t / (1 + t))) / (m * n)

    d = 4 * min(m, n) * a * (1 - a)
    c = (d * delong_covariance(y, s) / v(a) + 13) / (d + 10)
    for end in (estimate.low, estimate.high):
        assert (a - end) ** 2 == approx(norm.ppf(0.95) ** 2 * c * v(end))

    roc = rw.roc(*binormal(100_000))
    score, delong = roc.auc(), roc.auc(interval="delong")
    assert (score.low, score.high) == approx((delong.low, delong.high), abs=5e-5)


def test_one_swapped_pair_in_many_rows_keeps_its_tiny_variance():
    y, a = np.arange(200_000) % 2 == 1, np.arange(200_000.0)
    b = np.r_[1, 0, a[2:]]
    difference = rw.compare(y, {"a": a, "b": b}).pairs[0].difference
    assert difference.se == approx(math.sqrt(2) * 1e-10, rel=1e-9)


def test_pairs_come_in_the_order_given_with_holms_adjustment():
    y, models = rivals(400, 0.5, 0, 2)
    pairs = rw.compare(y, models).pairs
    assert [(p.first, p.second) for p in pairs] == [("m0", "m1"), ("m0", "m2"), ("m1", "m2")]
    assert [p.verdict for p in pairs] == ["worse", "better", "better"]
    assert [p.p_adjusted for p in pairs] == holm([p.p_value for p in pairs])
    assert pairs[0].to_dict()["difference"]["adjusted"] is False


def test_holm():
    expected = [0.04, 0.09, 0.09, math.nan, 0.9]
    assert holm([0.01, 0.04, 0.03, math.nan, 0.9]) == approx(expected, nan_ok=True)
    assert holm([0.6, 0.7]) == [1, 1]


def test_the_joint_test_equals_walds_and_ignores_a_duplicate():
    y, models = rivals(200, 0.5, 0.6, 0.9)
    contrasts = np.array([[1, -1, 0], [0, 1, -1]])
    differences = contrasts @ [auc(y, s) for s in models.values()]
    covariance = contrasts @ delong_covariance(y, *models.values()) @ contrasts.T
    expected = differences @ np.linalg.solve(covariance, differences)
    for tested in (models, models | {"copy": models["m1"]}):
        joint = rw.compare(y, tested, interval="delong").joint
        assert (joint.statistic, joint.df, joint.p_value) == approx(
            (expected, 2, chi2.sf(expected, 2))
        )
    assert chi2.sf(expected, 2) < rw.compare(y, models).joint.p_value < 1


@pytest.mark.parametrize(
    ("rows", "noises", "margin", "verdict"),
    [
        (5000, (0.1, 0.1), None, "inconclusive"),
        (5000, (0.1, 0.1), 0.02, "equivalent"),
        (50_000, (0.2, 0), None, "worse"),
        (50_000, (0.2, 0), 0.02, "equivalent"),
        (5000, (0, 1), 0.02, "better"),
        (5000, (1, 0), 0.02, "worse"),
        (150, (0.5, 0.9), 0.06, "non-inferior"),
        (20, (0, 0), 0.02, "inconclusive"),
    ],
)
def test_verdicts(rows, noises, margin, verdict):
    pair = rw.compare(*rivals(rows, *noises), margin=margin).pairs[0]
    assert pair.verdict == verdict
    if margin:  # The word agrees with the interval shown.
        low, high = pair.difference.low, pair.difference.high
        assert (verdict == "equivalent") == (-margin < low and high < margin)
        assert (verdict in ("equivalent", "non-inferior", "better")) == (low > -margin)


def test_the_guard_holds_back_a_verdict_that_rests_on_a_lucky_sample():
    y = np.arange(210) >= 200
    lucky, steady = np.arange(210), np.r_[np.arange(200), np.linspace(185, 199, 10)]
    models = {"lucky": lucky, "steady": steady}
    assert rw.compare(y, models, interval="delong").pairs[0].verdict == "better"
    guarded = rw.compare(y, models)
    assert guarded.pairs[0].verdict == "inconclusive"
    assert "guarded-verdict" in [note.code for note in guarded.notes]


@pytest.mark.parametrize(("rows", "verdict"), [(4, "inconclusive"), (100, "better")])
def test_a_perfect_model_against_a_constant_one(rows, verdict):
    y = np.arange(rows) % 2
    pair = rw.compare(y, {"perfect": y, "constant": np.ones(rows)}, interval="delong").pairs[0]
    assert (pair.difference.value, pair.difference.se, pair.verdict) == (0.5, 0, verdict)
    assert 0 < pair.p_value < 1


def test_mcnemar_is_exact_for_small_counts_only():
    def pair(b, c):
        first, second = [1] * b + [0] * c + [1] * 50, [0] * b + [1] * c + [1] * 50
        return rw.compare([1] * len(first), {"a": first, "b": second}, discrete=True).pairs[0]

    assert (pair(9, 0).test, pair(9, 0).p_value) == ("mcnemar-exact", 2 / 512)
    large = pair(10, 30)
    assert (large.test, large.verdict, large.difference.value) == ("mcnemar", "worse", -20 / 90)
    assert large.p_value == approx(chi2.sf(19**2 / 40, 1))
    assert pair(20, 20).p_value == 1


def test_any_metric_can_be_compared_in_its_own_direction():
    y, models = rivals(2000, 0, 2)
    models = {name: expit(1.5 * s - 1.5) for name, s in models.items()}
    for metric in (
        "brier",
        "log_loss",
        "average_precision",
        "f1",
        "fpr",
        "partial_auc(0,0.2)",
        "ks",
    ):
        result = rw.compare(y, models, metric=metric)
        first, second = (rw.roc(y, s).metric(metric).value for s in models.values())
        assert (result.pairs[0].difference.value, result.pairs[0].verdict) == (
            first - second,
            "better",
        )
        assert "It is better than m1" in rw.summary(result)
    assert rw.compare(y, models, metric="calibration_slope").pairs[0].verdict == "higher"
    assert (
        rw.compare(y, {"a": models["m1"], "b": models["m0"]}, metric="brier", margin=0.01)
        .pairs[0]
        .verdict
        == "worse"
    )
    losses = [(s - y) ** 2 for s in models.values()]
    se = rw.compare(y, models, metric="brier").pairs[0].difference.se
    assert se == approx(np.std(losses[0] - losses[1]) / len(y) ** 0.5, rel=2e-3)


def test_samples_with_opposite_positive_classes_are_refused():
    with pytest.raises(rw.InputError, match="opposite"):
        rw.compare_samples(
            {2023: rw.roc([0, 1], [1, 2]), 2024: rw.roc([0, 1], [1, 2], pos_label=0)}
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": {"a": [1, 2]}}, "two or more"),
        ({"margin": -0.1}, "margin"),
        ({"level": 95}, "such as 0.95"),
        ({"interval": "wald"}, "'delong', 'bootstrap'"),
        ({"lower_is_positive": ["c"]}, "'a', 'b'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.compare(**{"y_true": [0, 1], "models": {"a": [1, 2], "b": [2, 1]}} | options)


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_one_group_gives_no_interval_for_a_compared_model(metric):
    y, models = rivals(60, 0.5, 1.0)
    estimates = rw.compare(y, models, groups=np.zeros(60), metric=metric).estimates
    plain = rw.compare(y, models, metric=metric).estimates
    for name in models:
        assert estimates[name].value == approx(plain[name].value)
        assert np.isnan([estimates[name].low, estimates[name].high]).all()
        assert "one group" in estimates[name].note
