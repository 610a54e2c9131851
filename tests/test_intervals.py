"""Variances under weights and clusters, the bootstrap, bands and operating points."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from brute_force import binormal, samples, wins
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import expit
from test_metrics import EVERY_METRIC

import rocwise as rw
from rocwise.inference import evidence
from rocwise.inference.bootstrap import _poisson_table
from rocwise.metrics.kinds import CutMetric
from rocwise.ranking.tally import Tally

Y, S = binormal(300, shift=1.3)
P, OTHER = expit(1.2 * S - 1), expit(S + np.random.default_rng(3).normal(size=300) - 1)
W = np.random.default_rng(4).integers(1, 5, 300)
GROUPS = np.random.default_rng(5).integers(0, 70, 300)


def everything(rows=slice(None), w=None, groups=None, **options):
    """Every value, interval and test of a whole evaluation, as a flat list of numbers."""
    table = {
        "y": Y[rows],
        "p": P[rows].round(2),
        "q": OTHER[rows],
        "a": S[rows] > 0.5,
        "b": OTHER[rows] > 0.5,
    }
    table |= {"w": w, "g": groups, "site": GROUPS[rows] % 3}
    result = rw.evaluate(
        table, "y", ["p", "q"], predicted=["a", "b"], by="site", at_specificity=0.8,
        sample_weight=None if w is None else "w", groups=None if groups is None else "g", **options,
    )  # fmt: skip

    def numbers(node):
        if isinstance(node, dict):
            counts = ("confusion", "positives", "negatives", "rows")
            return [x for key, value in node.items() if key not in counts for x in numbers(value)]
        if isinstance(node, list):
            return [x for one in node for x in numbers(one)]
        return [node] if isinstance(node, float) else []

    return numbers([result.to_dict()[key] for key in ("models", "comparisons", "subgroups")])


def test_the_unit_of_sampling_weights_changes_no_interval():
    assert everything(w=10 * W) == approx(everything(w=W), rel=1e-8)
    assert everything(w=10 * W, groups=GROUPS) == approx(everything(w=W, groups=GROUPS), rel=1e-8)


def test_equal_sampling_weights_are_no_weights():
    compared = {"compare": ["auc", "brier"]}
    assert everything(w=np.full(300, 7.0), **compared) == approx(everything(**compared), rel=1e-8)


def test_frequency_weights_are_repeated_rows():
    rows = np.arange(300).repeat(W)
    assert everything(w=W, weight_kind="frequency") == approx(everything(rows), rel=1e-8)
    clustered = everything(w=W, groups=GROUPS, weight_kind="frequency")
    assert clustered == approx(everything(rows, groups=GROUPS[rows]), rel=1e-8)
    counted = rw.roc(Y, P, sample_weight=W, weight_kind="frequency").auc(interval="bootstrap")
    assert counted == rw.roc(Y[rows], P[rows]).auc(interval="bootstrap")
    with pytest.raises(rw.InputError, match="counts of rows"):
        rw.roc(Y, P, sample_weight=W / 2, weight_kind="frequency")


def test_merged_tallies_keep_their_squared_weights():
    first, second = (
        rw.roc(Y[r], P[r].round(1), sample_weight=W[r]) for r in (slice(99), slice(99, None))
    )
    assert first.merge(second).auc().se == approx(rw.roc(Y, P.round(1), sample_weight=W).auc().se)


def test_repeating_rows_within_their_groups_adds_no_precision():
    rows = np.arange(300).repeat(4)
    repeated, plain = rw.roc(Y[rows], S[rows], groups=rows).auc(), rw.roc(Y, S).auc()
    assert repeated.se == approx(plain.se)
    assert (repeated.low, repeated.high) == approx((plain.low, plain.high), abs=1e-3)  # t for z.
    pair = rw.compare(Y[rows], {"p": P[rows], "q": OTHER[rows]}, groups=rows.astype(str)).pairs[0]
    assert pair.p_value == approx(rw.compare(Y, {"p": P, "q": OTHER}).pairs[0].p_value)


def test_the_clustered_variance_is_obuchowskis():
    def variance(table):
        m, n = table.shape
        v10, v01 = (
            np.bincount(GROUPS[c], table.mean(axis=a) - table.mean(), 70)
            for c, a in ((Y, 1), (~Y, 0))
        )
        i10, i01, i = (len(set(GROUPS[c])) for c in (Y, ~Y, Y | ~Y))
        s10, s01 = i10 / (i10 - 1) / m * v10 @ v10, i01 / (i01 - 1) / n * v01 @ v01
        return s10 / m + s01 / n + 2 * i / (i - 1) * (v10 @ v01) / (m * n)

    assert rw.roc(Y, P, groups=GROUPS).auc().se ** 2 == approx(variance(wins(Y, P)))
    models = {"p": P, "q": OTHER}
    through_evaluate = rw.evaluate({"y": Y, "g": GROUPS, **models}, "y", list(models), groups="g")
    for pair in (rw.compare(Y, models, groups=GROUPS).pairs[0], through_evaluate.comparisons[0]):
        assert pair.difference.se**2 == approx(variance(wins(Y, P) - wins(Y, OTHER)))


SMOOTH = [metric for metric in EVERY_METRIC if "_at(" not in metric.name]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("metric", SMOOTH, ids=lambda metric: metric.name)
def test_gradients_equal_finite_differences(metric, lower):
    scores = (1 - P if lower else P).round(2)
    roc = rw.roc(Y, scores, sample_weight=W + P, lower_is_positive=lower)
    tally = (roc.at(0.4).evidence if isinstance(metric, CutMetric) else roc).tally
    direction = np.random.default_rng(0).normal(size=tally.weights.shape) * tally.weights
    up, down = (
        metric.of(Tally(tally.scores, tally.weights + h * direction, lower)) for h in (1e-6, -1e-6)
    )
    assert np.sum(metric.gradient(tally) * direction) == approx(
        (up - down) / 2e-6, rel=1e-4, abs=1e-8
    )


def test_a_coarse_tally_gives_the_same_standard_errors(monkeypatch):
    y, s = binormal(200_000, prevalence=0.01)
    names = ["average_precision", "brier", "log_loss", "calibration_slope", "partial_auc(0,0.01)"]
    coarse = [rw.roc(y, expit(s - 5)).metric(name).se for name in names]
    monkeypatch.setattr(evidence, "_COARSE_ENTRIES", 10**6)
    assert coarse == approx([rw.roc(y, expit(s - 5)).metric(name).se for name in names], rel=2e-3)


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
@pytest.mark.parametrize("groups", [None, "g"])
def test_a_perfect_sample_has_no_interval_without_width(interval, groups):
    y = np.arange(40) % 2
    result = rw.evaluate(
        {"y": y, "s": y, "g": np.arange(40) // 4},
        "y",
        "s",
        groups=groups,
        interval=interval,
        n_resamples=50,
    )
    defined = {name: e for name, e in result.models["s"].metrics.items() if e.value == e.value}
    assert len(defined) > 25
    assert [name for name, e in defined.items() if not e.low < e.high] == []


DESIGNS = {"rows": {}, "weights": {"sample_weight": W}, "groups": {"groups": GROUPS}}


@pytest.mark.parametrize("copies", [1, 8], ids=["multinomial", "poisson"])
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("metric", ["auc", "average_precision", "brier", "mcc"])
def test_the_bootstrap_agrees_with_the_closed_form(metric, design, copies):
    y, s = binormal(300 * copies, shift=1.3)
    models = {"p": expit(s).round(3), "q": expit(s + np.random.default_rng(1).normal(size=len(y)))}
    options = {
        k: np.concatenate([v + 70 * i * (k == "groups") for i in range(copies)])
        for k, v in DESIGNS[design].items()
    }
    roc = rw.roc(y, models["p"], **options)
    resampled = roc.metric(metric, interval="bootstrap", n_resamples=1000)
    assert (resampled.method, resampled.se) == ("bootstrap", approx(roc.metric(metric).se, rel=0.1))
    exact, found = (
        rw.compare(y, models, metric=metric, interval=i, n_resamples=1000, **options).pairs[0]
        for i in ("auto", "bca")
    )
    assert (found.test, found.difference.se) == ("bootstrap", approx(exact.difference.se, rel=0.1))


@pytest.mark.parametrize(("ours", "theirs"), [("bootstrap", "percentile"), ("bca", "BCa")])
def test_the_bootstrap_equals_scipys_and_does_not_fix_the_prevalence(ours, theirs):
    y, s = binormal(400, prevalence=0.05)
    p = expit(s - 3.5)
    expected = stats.bootstrap([(p - y) ** 2], np.mean, method=theirs, n_resamples=20_000, rng=0)
    found = rw.roc(y, p).metric("brier", interval=ours, n_resamples=20_000)
    assert (found.low, found.high) == approx(expected.confidence_interval, abs=found.se / 10)


def test_the_poisson_table_has_poissons_mean_and_variance():
    table, rates = _poisson_table()[1:].astype(float), np.arange(1, 64)
    assert table.mean(axis=1) == approx(rates, rel=1e-3)
    assert table.var(axis=1) == approx(rates, rel=3e-3)


def test_the_bootstrap_is_seeded_and_blind_to_threads(monkeypatch):
    roc, found = rw.roc(*binormal(5000)), []
    for threads in "13":
        monkeypatch.setenv("ROCWISE_THREADS", threads)
        found.append(roc.average_precision(interval="bca", n_resamples=130))
    assert (
        found[0]
        == found[1]
        != roc.average_precision(interval="bca", n_resamples=130, random_state=1)
    )


def test_bca_does_not_collapse_on_a_metric_that_noise_raises():
    rng = np.random.default_rng(0)
    p = rng.random(400)
    roc = rw.roc(rng.random(400) < p, p)
    found, usual = (roc.metric("brier_miscalibration", interval=one) for one in ("bca", "auto"))
    assert (found.low, found.high) == (usual.low, usual.high)
    assert "default one" in found.note


def test_undefined_replicates_are_counted():
    result = rw.evaluate(
        {"y": [1, 1, 0, 0, 0, 0] * 3, "p": [1, 1] + [0] * 15 + [1]},
        "y",
        predicted="p",
        interval="bootstrap",
    )
    undefined = int(result.models["p"].metrics["precision"].note.split()[4])
    assert undefined == approx(2000 * (15 / 18) ** 18, abs=30)
    assert "undefined-replicates" in [note.code for note in result.notes]


def test_the_bootstraps_memory_does_not_grow_with_replicates():
    roc, peaks = rw.roc(*binormal(20_000)), []
    for resamples in (100, 100, 1500):
        tracemalloc.start()
        roc.auc(interval="bootstrap", n_resamples=resamples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


@pytest.mark.parametrize("kind", ["roc", "pr", "det", "gain", "lift"])
def test_bands_hold_their_curve_and_a_simultaneous_one_is_wider(kind):
    roc = rw.roc(Y, S)
    pointwise, simultaneous = (
        roc.band(kind, simultaneous=s, n_resamples=200) for s in (False, True)
    )
    assert np.all((pointwise.low <= pointwise.y) & (pointwise.y <= pointwise.high))
    assert np.all(simultaneous.high - simultaneous.low > pointwise.high - pointwise.low)
    curve = roc.curve(kind)
    assert pointwise.y == approx(np.interp(pointwise.x, curve.x, curve.y), abs=0.06)
    assert pointwise.to_frame().height == len(pointwise.to_dict()["x"])


@given(samples(st.integers(0, 8)), st.sampled_from([0, 0.5, 0.75, 0.8, 0.9, 1]))
def test_an_operating_point_is_the_best_of_all_cuts(sample, least):
    y, s, _ = sample
    rates = {t: (np.mean(s[y] >= t), np.mean(s[~y] < t)) for t in (np.inf, *s)}
    roc = rw.roc(y, s)
    for point, kept in ((roc.sensitivity_at(least), 1), (roc.specificity_at(least), 0)):
        best = max(
            (r for r in rates.values() if r[kept] >= least), key=lambda r: (r[1 - kept], r[kept])
        )
        assert (point.sensitivity.value, point.specificity.value) == approx(best)
        assert rates[point.threshold] == approx(best)


def test_options_from_the_command_line(cli, tmp_path):
    table = {"y": Y.astype(int), "p": P, "q": OTHER, "w": W, "g": GROUPS}
    pl.DataFrame(table).write_csv(tmp_path / "t.csv")
    options = (
        "--weight w --weight-kind frequency --group g --level 0.9 --interval bca --resamples 40"
    )
    more = "--seed 3 --compare brier --at-sensitivity 0.8 --interpolate --band pointwise -o"
    found = cli(
        "evaluate",
        tmp_path / "t.csv",
        "--label y --score p --score q --json",
        options,
        more,
        tmp_path / "r.html",
    ).json
    expected = rw.evaluate(
        table, "y", ["p", "q"], sample_weight="w", weight_kind="frequency", groups="g", level=0.9,
        interval="bca", n_resamples=40, random_state=3, compare="brier", at_sensitivity=0.8,
        interpolate=True, band="pointwise",
    )  # fmt: skip
    assert found == expected.to_dict()
    assert (found["weight_kind"], found["groups"], found["rows"]) == (
        "frequency",
        len(set(GROUPS)),
        W.sum(),
    )
    assert found["models"]["p"]["operating_points"][0]["interpolated"] is True


def test_few_clusters_never_pass_for_many_rows():
    plain, two = (rw.roc(Y, P, groups=g).auc() for g in (None, np.arange(300) % 2))
    assert two.high - two.low > 2 * (plain.high - plain.low)
    result = rw.evaluate({"y": Y, "p": P, "g": GROUPS % 3}, "y", "p", groups="g", by="g")
    for group in result.subgroups["g"]:
        assert group.too_small
        assert all(np.isnan(e.low) and e.note for e in group.models["p"].metrics.values())


def test_the_bootstrap_does_not_judge_by_one_positive():
    models = {"a": [*range(30), 27.5], "b": [*range(30), 10.5]}
    result = rw.compare([0] * 30 + [1], models, interval="bootstrap")
    assert (result.pairs[0].verdict, result.estimates["a"].method) == ("inconclusive", "score")


@pytest.mark.parametrize("interval", ["bootstrap", "bca"])
def test_a_bootstrap_verdict_follows_its_interval(interval):
    def pair(level):
        return rw.compare(
            Y[:40], {"p": P[:40], "q": OTHER[:40]}, interval=interval, level=level
        ).pairs[0]

    p = pair(0.95).p_verdict
    inside, outside = pair(1 - 0.8 * p), pair(1 - 1.2 * p)
    assert (inside.verdict, outside.verdict) == ("inconclusive", "better")
    assert inside.difference.low < 0 < outside.difference.low
