"""Choosing a cut: against trying every cut, other tools' answers, and its promises."""

import json
import math

import numpy as np
import polars as pl
import pytest
from brute_force import samples
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import rocwise as rw
from rocwise.decisions.guarantee import Promise, shown_ranges, starting_cuts
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.rules import parse_rules
from rocwise.decisions.wishes import read_limits
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import Counts

MERITS = [metric.name for metric in CUT_METRICS if metric.higher_is_better] + ["f2"]
RULES = ["recall>=0.8", "precision>=0.7", "flagged<=0.3", "fpr<0.25", "npv>=0.7", "mcc>=0.2"]
LOANS = {"fn": 5, "fp": 1}


def binormal(rows, prevalence=0.3, shift=1.8, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < prevalence
    return y, rng.normal(size=rows) + shift * y


def every_cut(y, s, weights=None):
    return rw.roc(y, s, sample_weight=weights).table([*(m.name for m in CUT_METRICS), "f2"])


def meeting(table, rules):
    for rule in parse_rules(rules):
        table = table.filter(rule.is_met(table[rule.metric].to_numpy()))
    return table


def check_against_every_cut(y, s, weights, merit, rules):
    able = meeting(every_cut(y, s, weights), rules).filter(pl.col(merit).is_not_nan())
    options = {"maximize": merit, "require": rules, "confidence": None, "sample_weight": weights}
    if able.is_empty():
        with pytest.raises(rw.UnsupportedRuleError):
            rw.choose_threshold(y, s, **options)
        return
    chosen = able.filter(threshold=rw.choose_threshold(y, s, **options).threshold).row(
        0, named=True
    )
    assert chosen[merit] == approx(able[merit].max(), rel=1e-11)
    as_good = able.filter(pl.col("tp") >= chosen["tp"], pl.col("fp") <= chosen["fp"])
    assert len(as_good) == 1


@given(
    samples(st.integers(0, 6)),
    st.sampled_from(MERITS),
    st.lists(st.sampled_from(RULES), max_size=2),
)
def test_the_best_cut_of_small_samples(sample, merit, rules):
    check_against_every_cut(*sample, merit, rules)


@given(st.integers(0, 99), st.sampled_from(MERITS), st.lists(st.sampled_from(RULES), max_size=2))
def test_the_best_cut_of_large_samples(seed, merit, rules):
    y, s = binormal(9000, [0.003, 0.3, 0.9][seed % 3], [0, 2][seed % 2], seed)
    weights = np.random.default_rng(seed).integers(1, 4, 9000) / 2 if seed % 5 == 0 else None
    check_against_every_cut(y, s.round(3), weights, merit, rules)


@given(
    st.integers(0, 99), st.sampled_from([12, 5000]), st.booleans(), st.sampled_from([None, 0.05])
)
def test_the_cheapest_cut(seed, rows, by_row, prevalence):
    rng, (y, s) = np.random.default_rng(seed), binormal(rows, seed=seed)
    y[:2], w = [False, True], rng.uniform(0.5, 2, rows)
    cost = {"fn": rng.uniform(1, 9, rows) if by_row else 4, "fp": 1, "tn": -0.5}
    share = w / w.sum()
    if prevalence:
        share = np.where(y, prevalence * w / w[y].sum(), (1 - prevalence) * w / w[~y].sum())
    if_passed = share * np.where(y, cost["fn"], -0.5)
    order = np.argsort(-s)
    costs = if_passed.sum() + np.append(0, np.cumsum((share * ~y - if_passed)[order]))
    found = rw.choose_threshold(y, s, sample_weight=w, cost=cost, prevalence=prevalence)
    assert found.tuned["cost"] == approx(costs.min())
    assert costs[np.count_nonzero(found.predict(s))] == approx(costs.min())


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_the_reference_cuts(marker, reference, answers):
    table, expected = pl.read_csv(reference / "binary/asah.csv"), answers("binary/asah.r.json")
    for key, options in {
        "youden": {"maximize": "youden"},
        "youden_cost3_prevalence0.2": {"cost": {"fn": 3, "fp": 1}, "prevalence": 0.2},
    }.items():
        found, best = (
            rw.choose_threshold(table["label"], table[marker], **options),
            expected[f"{marker}/best/{key}"],
        )
        assert [found.tuned["recall"], found.tuned["specificity"]] == approx(
            [*best["sensitivity"], *best["specificity"]]
        )
    options = {"minimize": "distance_to_corner"}
    found, best = (
        rw.choose_threshold(table["label"], table[marker], **options),
        expected[f"{marker}/best/closest.topleft"],
    )
    assert [found.tuned["recall"]] == approx(best["sensitivity"])


def test_pitfall_of_a_dominated_point(reference, cli):
    options = "--label label --score s100b --require specificity>=0.9 --confidence none --json"
    found = cli("threshold", reference / "binary/asah.csv", options).json
    assert (found["threshold"], found["tuned"]["recall"]) == (0.44, approx(0.390, abs=5e-4))


@pytest.mark.parametrize(("positives", "least"), [(299, 0.99), (1000, 0.99), (40_000, 0.9)])
def test_a_promised_recall_is_the_order_statistic(positives, least):
    y = np.arange(2 * positives) % 2
    s = np.random.default_rng(1).normal(size=len(y)) + 3 * y
    misses = int(
        np.flatnonzero(stats.binom.cdf(np.arange(positives), positives, 1 - least) <= 0.05)[-1]
    )
    found = rw.choose_threshold(y, s, require=f"recall>={least}")
    assert np.count_nonzero(s[y == 1] < found.threshold) <= misses
    last_allowed = np.sort(s[y == 1])[misses]
    assert np.count_nonzero(s[y == 0] >= found.threshold) == np.count_nonzero(
        s[y == 0] >= last_allowed
    )
    assert (found.rules[0].method, found.rules[0].approximate) == ("order-statistic", False)
    mirrored = rw.choose_threshold(y, -s, require=f"fnr<={1 - least}", lower_is_positive=True)
    assert mirrored.threshold == -found.threshold


@pytest.mark.parametrize(
    "rule", ["precision>=0.8", "npv>=0.95", "accuracy>=0.8", "specificity>=0.9"]
)
@pytest.mark.parametrize("seed", range(3))
def test_the_walk_equals_testing_each_cut_in_turn(rule, seed):
    y, s = binormal(6000, seed=seed)
    (limit,), ladder = read_limits(parse_rules(rule), None), Ladder.of(rw.roc(y, s).tally)
    promise, from_lenient = Promise(limit, 0.05), rule.startswith("npv")
    table = every_cut(y, s)[:: -1 if from_lenient else 1]
    hits, rows = limit.metric.fraction(Counts(*table[:, 1:5].to_numpy().T))
    p_values = stats.binom.sf(hits - 1, rows, limit.rule.limit)
    last = int(ladder.rungs[-1])
    starts = sorted(last - cut if from_lenient else cut for cut in starting_cuts(ladder, promise))
    expected, risk = [], 0.0
    for place, p_value in enumerate(p_values):
        risk += 0.05 / len(starts) * (place in starts)
        risk *= p_value <= risk
        expected.append(risk > 0)
    shown = shown_ranges(ladder, promise).searchsorted(np.arange(len(table)), "right") % 2 == 1
    assert any(expected)
    assert shown[:: -1 if from_lenient else 1].tolist() == expected


@pytest.mark.parametrize("rule", ["recall>=0.9", "precision>=0.7", "f1>=0.6"])
def test_promises_are_kept_where_the_empirical_cut_breaks_them(rule):
    def is_kept(seed, confidence):
        y, s = binormal(500, seed=seed)
        cut = rw.choose_threshold(y, s, require=rule, confidence=confidence, folds=2).threshold
        tp, fp = 0.3 * stats.norm.sf(cut - 1.8), 0.7 * stats.norm.sf(cut)
        true = {"r": tp / 0.3, "p": tp / (tp + fp), "f": 2 * tp / (tp + fp + 0.3)}[rule[0]]
        return true >= float(rule.partition("=")[2])

    def kept_share(confidence):
        outcomes = []
        for seed in range(100):
            try:
                outcomes.append(is_kept(seed, confidence))
            except rw.UnsupportedRuleError:
                continue
        assert len(outcomes) > 80
        return np.mean(outcomes)

    assert kept_share(0.95) >= 0.93
    assert kept_share(None) < 0.8


def test_too_few_cases_say_how_many_it_takes(tmp_path, cli):
    y = np.arange(596) % 2
    with pytest.raises(
        rw.UnsupportedRuleError, match="needs 299 positives, none missed, and there are 298"
    ):
        rw.choose_threshold(y, y + np.arange(596) / 999, require="recall>=0.99")
    path, saved = tmp_path / "parts.csv", tmp_path / "cut.json"
    pl.DataFrame({"y": y, "s": y + np.arange(596) / 999}).write_csv(path)
    run = cli("threshold", path, "--label y --score s --require recall>=0.99 --json --save", saved)
    assert (run.code, json.loads(run.out)["cases_needed"], saved.exists()) == (3, 299, False)
    assert cli("plan --require recall>=0.99 --json").json["needed"] == 299


def test_a_shortfall_in_precision_estimates_the_rows():
    y, s = binormal(300, shift=1.2)
    rules = ["precision>=0.5", "recall>=0.7"]
    with pytest.raises(rw.UnsupportedRuleError, match="rows like these 300") as error:
        rw.choose_threshold(y, s, require=rules)
    times = [math.ceil(error.value.shortfall.rows_needed / 300)] * 300
    assert rw.choose_threshold(
        y, s, sample_weight=times, weight_kind="frequency", require=rules
    ).rules


def test_a_plan_with_power():
    plan = rw.plan_rule("fnr<=0.05", expected=0.02)
    misses = np.flatnonzero(stats.binom.cdf(np.arange(50), plan.needed, 0.05) <= 0.05)[-1]
    assert stats.binom.cdf(misses, plan.needed, 0.02) >= 0.8
    assert (plan.cases, plan.by_misses[0], plan.by_misses[1]) == ("positives", 59, 93)
    with pytest.raises(rw.InputError, match="Only a proportion"):
        rw.plan_rule("mcc>=0.5")


@pytest.mark.parametrize("options", [{}, {"groups": np.arange(200) // 2}])
def test_the_reported_performance_is_out_of_sample(options):
    found = [
        rw.choose_threshold(*binormal(200, shift=0, seed=seed), maximize="youden", **options)
        for seed in range(60)
    ]
    assert np.mean([one.tuned["youden_j"] for one in found]) > 0.08
    assert np.mean([one.metrics["youden_j"].value for one in found]) == approx(0, abs=0.03)


def test_the_choice_among_models_is_cross_fitted_too():
    def held_out(seed):
        noise = dict(enumerate(np.random.default_rng(seed).normal(size=(12, 120))))
        return rw.choose_threshold(np.arange(120) % 2, noise, maximize="youden").metrics["youden_j"]

    assert np.mean([held_out(seed).value for seed in range(30)]) == approx(0, abs=0.05)


def test_cross_fitting_keeps_groups_whole():
    def optimism(seed, grouped):
        y, s = (column.repeat(10) for column in binormal(40, 0.5, 0, seed))
        groups = np.arange(400) // 10 if grouped else None
        return rw.choose_threshold(y, s, maximize="youden", groups=groups).metrics["youden_j"].value

    assert np.mean([optimism(seed, False) for seed in range(40)]) > 0.12
    assert np.mean([optimism(seed, True) for seed in range(40)]) < 0.04


def test_small_folds_reuse_the_quantile_and_row_order_changes_nothing():
    y, s = binormal(1100)
    found = rw.choose_threshold(y, s, require="recall>=0.99")
    assert found.threshold == s[y].min()
    assert "reused-quantile" in [note.code for note in found.notes]
    assert 0.98 < found.metrics["recall"].value < 1
    assert (
        rw.choose_threshold(y[::-1], s[::-1], require="recall>=0.99").to_dict() == found.to_dict()
    )


def test_copies_of_a_row_add_no_confidence():
    y, s = (column.repeat(10) for column in binormal(150))
    assert rw.choose_threshold(y, s, require="recall>=0.99").threshold
    with pytest.raises(rw.UnsupportedRuleError, match="these are worth"):
        rw.choose_threshold(y, s, require="recall>=0.99", groups=np.arange(1500) // 10)
    found = rw.choose_threshold(y, s, require="recall>=0.8", groups=np.arange(1500) // 10)
    assert found.rules[0].approximate


def test_tuning_on_one_part(tmp_path, cli):
    (y, s), part = binormal(400), np.arange(400) % 2 == 0
    path = tmp_path / "loans.csv"
    columns = {"y": y, "s": s, "part": np.where(part, "valid", "test"), "id": np.arange(400) // 2}
    pl.DataFrame(columns | {"amount": np.arange(400) % 7 + 1.0}).write_csv(path)
    options = "--label y --score s --cost fn=amount,fp=1 --tune-on part=valid --json"
    found, amount = cli("threshold", path, options).json, np.arange(400) % 7 + 1
    alone = rw.choose_threshold(y[part], s[part], cost={"fn": amount[part], "fp": 1})
    assert found["threshold"] == alone.threshold
    rest = rw.cost(y[~part], alone.predict(s[~part]), {"fn": amount[~part], "fp": 1})
    assert found["cost"]["total"] == approx(rest.total)
    assert found["policies"]["reject_all"]["total"] == approx(np.count_nonzero(~y[~part]))
    assert "share 200 groups" in cli("threshold", path, options, "--group id").err


def test_the_cheapest_of_several_models():
    y, s = binormal(500)
    found = rw.choose_threshold(y, {"noise": binormal(500, seed=1)[1], "real": s}, cost=LOANS)
    assert (found.model, found.threshold) == (
        "real",
        rw.choose_threshold(y, s, cost=LOANS).threshold,
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
@pytest.mark.parametrize("lower", [False, True])
def test_saved_and_printed_cuts_make_the_same_decisions(dtype, lower, tmp_path, cli):
    y, s = binormal(300, seed=4)
    s = (
        (-s if lower else s).astype(dtype)
        if dtype != np.int64
        else (s * (-99 if lower else 99)).astype(dtype) + 2**60
    )
    table = pl.DataFrame({"outcome": np.where(y, "bad", "good"), "s": s})
    data, saved, out = (tmp_path / name for name in ("in.parquet", "cut.json", "out.csv"))
    table.write_parquet(data)
    options = f"--label outcome --positive bad --score s {'--lower-is-positive' * lower}"
    printed = (
        cli("threshold", data, options, "--maximize f1 --save", saved).out.split()[5].rstrip(".")
    )
    expected = rw.choose_threshold(y, s, maximize="f1", lower_is_positive=lower).predict(s)
    assert (rw.load(saved).predict(s) == expected).all()
    table.write_csv(text := tmp_path / "in.csv")
    for source in (data, text):
        assert cli("apply", saved, source, "-o", out).code == 0
        assert ((pl.read_csv(out)["s_predicted"] == "bad").to_numpy() == expected).all()
        for arguments in (
            [options, "--threshold", printed],
            ["--label outcome --threshold", saved],
        ):
            counts = cli("evaluate", source, *arguments, "--json").json["models"]["s"]["confusion"]
            assert counts["tp"] + counts["fp"] == expected.sum()
    assert (
        "is an input"
        in cli("evaluate", data, "--label outcome --threshold", saved, "-o", saved).err
    )
    assert (
        "is for the positive class 'bad'"
        in cli("evaluate", data, "--label outcome --positive good --threshold", saved).err
    )


def test_a_cut_that_flags_nothing_is_saved(tmp_path):
    found = rw.choose_threshold([1, 0, 1, 0], [1, 2, 3, 4], cost={"fn": 1, "fp": 9})
    found.save(tmp_path / "cut.json")
    assert rw.load(tmp_path / "cut.json").threshold == found.threshold == math.inf
    assert rw.summary(found).startswith("Never predict 1.")


def test_a_saved_cut_of_format_1_opens(tmp_path):
    path = tmp_path / "cut.json"
    text = (
        '{"kind": "cut", "format": 1, "threshold": %s, "lower_is_positive": true, '
        '"positive": "bad", "negative": "good", "score": "points"}'
    )
    path.write_text(text % "620.5")
    assert rw.load(path).predict([620.5, 621]).tolist() == [True, False]
    for damaged in ("null", "NaN", '"high"', "[1]", "true"):
        path.write_text(text % damaged)
        with pytest.raises(rw.InputError, match="damaged"):
            rw.load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what the cut is for"),
        ({"maximize": "auc"}, "does not depend on the cut"),
        ({"maximize": "fpr"}, "Use --minimize"),
        ({"cost": {"fn": 5}}, "both errors"),
        ({"cost": {"fn": 5, "fp": -1}}, "at least as much"),
        ({"cost": {"fn": 5, "fq": 1}}, "no outcome 'fq'"),
        ({"cost": [[0, 1], [5, 0]]}, "never guessed"),
        ({"cost": {"fn": [1, 2], "fp": 1}}, "40 rows but"),
        ({"cost": {"fn": math.nan, "fp": 1}}, "finite"),
        ({"cost": LOANS, "prevalence": 2}, "between 0 and 1"),
        ({"require": "recall>=99"}, "percentage"),
        ({"require": "recall>=0.5", "confidence": 95}, "confidence is 95"),
        ({"maximize": "f1", "tune_on": [True] * 40}, "leave others out"),
        ({"require": ["recall>=0.99", "flagged<=0.01"], "confidence": None}, "No cut meets"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.choose_threshold(*binormal(40), **options)


def test_reports_of_a_choice(tmp_path):
    found = rw.choose_threshold(*binormal(400), cost=LOANS, require="flagged<=0.6")
    for suffix in ("html", "md", "svg", "png", "json", "csv"):
        rw.save_report(found, tmp_path / f"cut.{suffix}")
    assert f"y_score &gt;= {found.threshold}" in (tmp_path / "cut.html").read_text(encoding="utf-8")
    assert "The chosen cut" in (tmp_path / "cut.svg").read_text(encoding="utf-8")


def test_no_output_replaces_the_costs(cli, tmp_path):
    data, costs = tmp_path / "data.csv", tmp_path / "costs.txt"
    data.write_text("y,s\n0,1\n1,2\n0,3\n1,4\n")
    costs.write_text(table := "true,0,1\n0,0,1\n1,5,0\n")
    asked = "--label y --score s --require recall>=0.999 --cost"
    assert cli("threshold", data, asked, costs).code == 3
    assert cli("threshold", data, asked, costs, "-o", costs).code == 2
    assert costs.read_text() == table


def test_a_shared_cut_is_for_every_model(cli, tmp_path):
    table = {"y": [0, 1], "none": [0.1, 0.4], "b": [0.2, 0.4]}
    found = rw.evaluate(table, "y", ["none", "b"], threshold=0.3)
    assert [model.threshold for model in found.models.values()] == [0.3, 0.3]
    pl.DataFrame(table).write_csv(file := tmp_path / "data.csv")
    twice = cli(
        "evaluate", file, "--label y --score none --score b --threshold 0.3 --threshold 0.7"
    )
    assert "MODEL=CUT" in twice.err


@pytest.mark.parametrize("option", ["metrics", "compare", "by_metrics"])
def test_a_cost_that_cannot_be_given_is_refused(option):
    with pytest.raises(rw.InputError, match="cost"):
        rw.evaluate({"y": [0, 1], "s": [1, 2]}, "y", "s", **{option: "cost"})


def test_a_cut_at_infinity_flags_infinite_scores():
    y, s = [0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, *[np.inf] * 3]
    assert "Predict 1 when y_score >= inf" in rw.summary(rw.choose_threshold(y, s, maximize="f1"))
    assert "Never predict 1" in rw.summary(rw.choose_threshold(y, [1] * 6, cost={"fn": 1, "fp": 9}))
