"""Known and unknown costs, and metrics at another prevalence."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit
from test_multiclass_auc import M, Y
from test_threshold import LOANS, binormal

import rocwise as rw

SCORES = ["s100b", "ndka", "wfns", "p_logistic", "p_bayes", "p_knn"]


@pytest.mark.parametrize("name", SCORES)
def test_the_reference_answers(name, reference, answers):
    table = pl.read_csv(reference / f"binary/asah{'_probs' * name.startswith('p_')}.csv")
    roc, python = rw.roc(table["label"], table[name]), answers("binary/asah.py.json")
    assert roc.metric("h_measure").value == approx(python[f"{name}/h_measure_default"], abs=1e-9)
    assert roc.metric("h_measure(1)").value == approx(python[f"{name}/h_measure_beta22"], abs=1e-9)
    if name.startswith("p_"):
        expected = python[f"{name}/net_benefit"]
        found = roc.decision_curve(expected["threshold"])
        assert found.net_benefit == approx(expected["model"], abs=1e-9)
        assert found.treat_all == approx(expected["treat_all"], abs=1e-9)
        assert np.all((found.low < found.net_benefit) & (found.net_benefit < found.high))
    else:
        x, y = answers("binary/asah.r.json")[f"{name}/expected_cost"].values()
        curve = roc.cost_curve()
        assert np.interp(x, curve.probability_cost, curve.expected_cost) == approx(y, abs=1e-9)
        assert curve.area == approx(np.trapezoid(y, x)) == roc.metric("cost_curve_area").value


def test_the_envelope_and_its_winners_equal_trying_every_cut():
    y, s = binormal(300)
    rocs = {"even": rw.roc(y, s), "wide": rw.roc(y, np.where(y, 2.2 * s - 1.7, s))}
    curve = rw.cost_curve(rocs)
    for x in np.linspace(0.01, 0.99, 41):
        least = {n: np.min(x * (1 - r.tpr) + (1 - x) * r.fpr) for n, r in rocs.items()}
        assert np.interp(x, curve.probability_cost, curve.expected_cost) == approx(
            min(least.values())
        )
        winner = next(win.model for win in curve.wins if x <= win.probability_cost[1])
        assert least.get(winner, min(x, 1 - x)) == approx(min(least.values()))
    assert {"even", "wide"} <= {win.model for win in curve.wins}


def test_pitfall_of_scores_that_are_not_probabilities():
    roc = rw.roc([0, 1, 1], [-2, 0.5, 3])
    assert np.isnan(roc.metric("net_benefit(0.2)").value)
    with pytest.raises(rw.InputError, match="needs probabilities"):
        roc.decision_curve()
    assert (
        rw.evaluate({"y": [0, 1, 1], "s": [-2, 0.5, 3]}, "y", "s").models["s"].decision_curve
        is None
    )


def test_net_benefit_cuts_at_its_own_risk_either_way():
    y, p = [0, 0, 1, 1], np.array([0.1, 0.3, 0.3, 0.9])
    for roc in (rw.roc(y, p), rw.roc(y, (1 - p).round(1), lower_is_positive=True)):
        assert roc.metric("net_benefit(0.3)").value == approx((2 - 3 / 7) / 4)


@pytest.mark.parametrize("rows", [20, 7001])
def test_gains_share_out_tied_rows(rows):
    y, s = binormal(rows)
    s = s.round(0 if rows < 99 else 3)
    rate_at = {score: y[s == score].mean() for score in set(s)}
    spread_out = np.array([rate_at[score] for score in sorted(s, reverse=True)]).repeat(10) / 10
    table = rw.roc(y, s).gains().to_frame()
    assert table["positives"].to_numpy() == approx(spread_out.reshape(10, -1).sum(axis=1))
    assert table["last_score"].to_list() == np.sort(s)[::-1].repeat(10)[rows - 1 :: rows].tolist()
    assert table.row(-1, named=True)["lift"] == approx(1)


def test_a_prevalence_restates_as_reweighting_does():
    y, s = binormal(400)
    weights = np.where(y, 0.02 / y.sum(), 0.98 / (~y).sum())
    table = {"y": y, "s": s, "w": weights}
    options = {"threshold": 1, "cost": LOANS}
    restated = rw.evaluate(table, "y", "s", prevalence=0.02, **options).models["s"]
    weighted = rw.evaluate(table, "y", "s", sample_weight="w", **options).models["s"]
    for name in ("precision", "npv", "accuracy", "f1", "mcc", "flagged", "recall", "cost"):
        assert restated.metrics[name].value == approx(weighted.metrics[name].value)
    assert restated.per_class[False]["precision"].value == approx(restated.metrics["npv"].value)


def test_no_false_alarm_among_few_negatives_promises_little_precision():
    table = {"y": [0, 1] * 100, "guess": [0, 1] * 100}
    found = rw.evaluate(table, "y", predicted="guess", prevalence=0.01).models["guess"].metrics
    false_alarms = 0.99 * found["fpr"].high
    assert found["precision"].low == approx(0.01 / (0.01 + false_alarms))


def test_costs_of_an_evaluation(tmp_path, cli):
    y, s = binormal(500)
    p, path = expit(1.8 * s - 2.47), tmp_path / "loans.csv"
    pl.DataFrame({"y": y, "p": p, "weak": p[::-1], "rule": s > 1}).write_csv(path)
    options = "--label y --score p --score weak --predicted rule --cost fn=5,fp=1"
    found = cli("evaluate", path, options, "--json -o", tmp_path / "out.html").json

    def total(called):
        return 5 * np.sum(y & ~called) + np.sum(~y & called)

    costs = found["costs"]
    assert [one["total"] for one in costs["policies"].values()] == approx([5 * y.sum(), (~y).sum()])
    own = costs["models"]["p"]
    assert (own["at_cut"]["total"], own["bayes"]["total"]) == approx(
        (total(p >= 0.5), total(p >= 1 / 6))
    )
    assert own["cheapest"]["expected"] * 500 == approx(min(total(p >= cut) for cut in p))
    assert found["models"]["rule"]["metrics"]["cost"]["value"] * 500 == approx(total(s > 1))
    assert (costs["cheapest_model"], costs["iso_cost_slope"]) == (
        "p",
        approx((~y).sum() / y.sum() / 5),
    )
    assert next(c["verdict"] for c in found["comparisons"] if c["metric"] == "cost") == "better"
    assert "Line of equal cost" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "accepting all" in cli("evaluate", path, options).out


def test_costs_by_row_follow_the_rows_that_are_kept():
    cost = {"fn": [9, 100, 20, 3], "fp": 1}
    assert rw.cost([1, None, 1, 0], [0, 0, 0, 1], cost, drop_missing=True).total == approx(30)
    named = {"bad": {"good": 5}, "good": {"bad": 1}}
    assert rw.cost(["bad", "good"], ["good", "bad"], named, "bad").total == 6


def test_costs_of_many_classes(tmp_path):
    matrix, path = np.array([[0, 1, 2], [8, 0, 1], [4, 3, -1]]), tmp_path / "costs.csv"
    path.write_text("true,2,0,1\n1,1,8,0\n0,2,0,1\n2,-1,4,3\n")
    costs = rw.evaluate({"y": Y, "p": M}, "y", class_scores="p", cost=path).costs
    cheapest = (M @ matrix).argmin(axis=1)
    assert costs.models["p"].at_cut.total == approx(matrix[Y, M.argmax(axis=1)].sum())
    assert costs.models["p"].bayes.total == approx(matrix[Y, cheapest].sum())
    assert next(iter(costs.policies.items()))[0] == "always 2"
    nested = {true: dict(enumerate(row.tolist())) for true, row in enumerate(matrix)}
    assert (rw.cheapest_class(M, nested, [0, 1, 2]) == cheapest).all()
    assert rw.cost(list("abc"), list("bcc"), "a>b=7").total == 8
