"""The tests for learners, against SciPy, statsmodels, baycomp, scikit-posthocs, R and Demšar."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rocwise as rw
from rocwise import stats

TABLES = ["demsar_table6", "demsar_table6_untied", "synthetic_no_ties", "synthetic_ties"]


@pytest.fixture
def case(reference, answers):
    def read(name, tool="py"):
        table = pl.read_csv(reference / f"comparison/{name}.csv")
        return table, answers(f"comparison/{name}.{tool}.json")

    return read


def of_pairs(table, expected, test):
    """Each pair's columns, with the answer for them."""
    keys = [key for key in expected if "_vs_" in key and key.endswith(f"/{test}")]
    assert keys
    for key in keys:
        first, second = key.removesuffix(f"/{test}").split("_vs_")
        yield table[first], table[second], expected[key]


def assert_matches(found, expected):
    assert found.p_value == approx(expected["p"], rel=1e-8)
    assert found.statistic == approx(expected.get("statistic", found.statistic), rel=1e-9)


@pytest.mark.parametrize("name", ["cv10", "cv10x10", "resampled30"])
def test_t_tests(case, name):
    table, expected = case(name)
    ratio = table["n_test"].mean() / table["n_train"].mean()
    for first, second, answer in of_pairs(table, expected, "paired_t"):
        assert_matches(found := stats.paired_t(first, second), answer)
        assert [found.estimate.low, found.estimate.high] == approx(answer["ci95"])
    for test in ("corrected_t", "corrected_t_weka"):
        for first, second, answer in of_pairs(table, expected, test):
            assert_matches(stats.corrected_t(first, second, ratio), answer)


@pytest.mark.parametrize(("name", "margin"), [*product(["cv10", "cv10x10"], [0, 0.01])])
def test_the_bayesian_t(case, name, margin):
    for first, second, answer in of_pairs(*case(name), f"bayesian_rope{margin}"):
        found = stats.bayesian_t(first, second, 1 / 9, margin=margin)
        assert (found.first_higher, found.equivalent, found.second_higher) == approx(
            (answer["first_better"], answer.get("equivalent", 0), answer["second_better"]), abs=1e-9
        )


@pytest.mark.parametrize(("test", "function"), [("t", stats.cv5x2_t), ("f", stats.cv5x2_f)])
def test_five_by_two(case, test, function):
    for first, second, answer in of_pairs(*case("cv5x2"), test):
        assert_matches(function(first, second), answer)


def test_one_test_set(case):
    table, expected = case("predictions")
    y, models = table["label"], table.drop("label").to_dict()
    assert_matches(stats.cochran_q(y, models), expected["cochran_q"])
    for first, second, answer in of_pairs(table, expected, "mcnemar_exact"):
        assert stats.mcnemar(y, first, second, exact=True).p_value == approx(answer["p"])
    for first, second, answer in of_pairs(*case("predictions", "r"), "mcnemar_chi2_corrected"):
        assert_matches(stats.mcnemar(y, first, second, exact=False), answer)
    for (name, called), side in product(models.items(), ["two-sided", "greater", "less"]):
        found = stats.binomial((called != y).sum(), len(y), 0.05, alternative=side)
        assert_matches(found, expected[f"{name}/binomial_errors_{side}"])
        ends = [1 - found.estimate.high, 1 - found.estimate.low]
        assert ends == approx(expected[f"{name}/accuracy_ci95_beta"])


@pytest.mark.parametrize("name", ["demsar_table2", *TABLES])
def test_two_learners_on_many_sets(case, name):
    table, expected = case(name)
    for theirs, ties in {"wilcox": "drop", "zsplit": "split", "pratt": "pratt"}.items():
        for first, second, answer in of_pairs(table, expected, f"wilcoxon_{theirs}_normal"):
            assert_matches(stats.wilcoxon(first, second, ties=ties, method="normal"), answer)
    exact = "wilcoxon_default_unrounded" if name == "synthetic_no_ties" else "wilcoxon_enumerated"
    for first, second, answer in of_pairs(table, expected, exact):
        assert_matches(stats.wilcoxon(first, second), answer)
    for first, second, answer in of_pairs(table, expected, "sign_test_ties_dropped"):
        assert_matches(stats.sign(first, second), answer)
    method = "exact" if name == "synthetic_no_ties" else "corrected"
    for first, second, answer in of_pairs(*case(name, "r"), "wilcoxon"):
        assert stats.wilcoxon(first, second, method=method).p_value == approx(answer["p"])


@pytest.mark.parametrize("name", TABLES)
def test_friedman_and_what_follows(case, name):
    table, expected = case(name)
    for correct, suffix in [(True, "tie_corrected"), (False, "no_tie_correction")]:
        found = rw.rank(table, correct_ties=correct)
        assert_matches(found.friedman, expected[f"friedman_{suffix}"])
        assert_matches(found.iman_davenport, expected[f"iman_davenport_{suffix}"])
    assert found.mean_ranks == approx(expected["mean_ranks"])
    for pair in found.pairs:
        assert pair.p_adjusted == approx(expected["nemenyi_p"][pair.first][pair.second], abs=1e-9)
    for alpha in (0.05, 0.1):
        found = rw.rank(table, level=1 - alpha)
        assert found.critical_difference == approx(expected[f"nemenyi_cd_{alpha}"]["cd"])
        assert found.baseline_difference == approx(expected[f"bonferroni_dunn_cd_{alpha}"]["cd"])


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    ("post_hoc", "theirs"),
    [
        ("auto", "holm"),
        ("bonferroni-dunn", "bonferroni"),
        ("hochberg", "simes-hochberg"),
        ("hommel", "hommel"),
    ],
)
def test_against_a_baseline(case, name, post_hoc, theirs):
    table, expected = case(name)
    pairs = rw.rank(table, post_hoc=post_hoc, baseline=table.columns[1]).pairs
    for field, key in {"statistic": "z", "p_value": "p", "p_adjusted": theirs}.items():
        assert {one.first: getattr(one, field) for one in pairs} == approx(
            expected[f"control_{key}"]
        )


def test_demsars_printed_figures(case, cli, reference):
    table, expected = case("demsar_table2")
    columns = table["C4.5"], table["C4.5+m"]
    assert stats.wilcoxon(*columns, ties="split").statistic == expected["printed"]["r_minus"]
    assert_matches(stats.sign(*columns, ties="split"), expected["sign_test_ties_split"])
    path = reference / "comparison/demsar_table6_untied.csv"
    found = cli("rank", path, "--no-tie-correction --json").json
    assert round(found["friedman"]["statistic"], 2) == 9.28
    assert round(found["iman_davenport"]["statistic"], 2) == 3.69
    assert round(found["critical_difference"], 2) == 1.25


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=9))
def test_wilcoxons_exact_p_counts_every_pattern_of_signs(gaps):
    sizes = np.abs([gap for gap in gaps if gap])
    ranks = np.array([np.sum(sizes < one) + (np.sum(sizes == one) + 1) / 2 for one in sizes])
    seen = abs(ranks @ np.sign([gap for gap in gaps if gap]))
    sums = [abs(ranks @ signs) for signs in product([-1, 1], repeat=len(ranks))]
    assert stats.wilcoxon(gaps, [0] * len(gaps)).p_value == approx(np.mean(np.array(sums) >= seen))


@pytest.mark.parametrize("side", ["two-sided", "greater", "less"])
def test_a_claimed_mean(side):
    from scipy.stats import ttest_1samp

    errors = [0.1, 0.14, 0.08, 0.2, 0.13]
    expected = ttest_1samp(errors, 0.1, alternative=side)
    found = stats.one_sample_t(errors, 0.1, alternative=side)
    assert_matches(found, {"statistic": expected.statistic, "p": expected.pvalue})


def test_equal_scores_do_not_differ():
    scores = [0.1 + 0.2, 0.5, 0.7]
    for test in (stats.paired_t, stats.sign, stats.wilcoxon):
        assert test(scores, [0.3, 0.5, 0.7]).p_value == 1
    assert rw.rank({"a": scores, "b": scores, "c": scores}).friedman.p_value == 1


def test_degrees_of_agreement():
    found = stats.degrees_of_agreement([[1, 2, 3], [1, 2, 2]], [[1, 1, 0], [1, 2, 3]])
    assert (found.agree, found.disagree, found.only_first, found.only_second) == (2, 2, 1, 1)


def test_rank_reads_a_table_as_people_type_it(cli, tmp_path):
    path = tmp_path / "errors.csv"
    path.write_text(
        "Errors\n\nset;a;b;c\nx;0,1;0,2;0,3\ny;0,2;0,3;0,4\nz;0,1;0,5;0,3\nMean;0;0;0\n"
    )
    found = cli("rank", path, "--lower-is-better --json").json
    assert found["mean_ranks"] == approx({"a": 1, "b": 7 / 3, "c": 8 / 3})
    path.write_text("a,Remarks,Data set,b\n1,ok,x,2\n2,ok,y,3\n")
    assert cli("rank", path, "--json").json["mean_ranks"] == {"a": 2, "b": 1}
    path.write_text("set,a,b\nx,1,2\ny,,3\nz,1,5\n")
    assert "missing in 1 row" in cli("rank", path).err
