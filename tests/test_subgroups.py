import numpy as np
import pytest
from brute_force import binormal
from matplotlib.figure import Figure
from pytest import approx
from scipy.special import expit

import rocwise as rw
from rocwise.evaluation import binary_subgroups
from rocwise.inference.verdicts import holm

Y, S = binormal(900, shift=2)
SITE = np.array(["north", "south", "east"] * 298 + ["$tiny_"] * 6)
P = expit(np.where(SITE == "east", S - 1.6 * Y, S) - 1)
W = np.random.default_rng(0).uniform(0.5, 2, 900)
TABLE = {
    "y": Y,
    "p": P,
    "q": 1 - P,
    "w": W,
    "site": SITE,
    "half": np.arange(900) % 2,
    "id": np.arange(900),
}


@pytest.mark.parametrize(("score", "weight"), [("p", None), ("q", "w")])
def test_each_group_equals_its_own_evaluation_and_is_tested_against_the_rest(score, weight):
    options = {"sample_weight": weight, "lower_is_positive": score == "q"}
    result = rw.evaluate(TABLE, "y", score, by="site", **options)
    groups = result.subgroups["site"]
    assert [(one.group, one.too_small) for one in groups] == [
        ("$tiny_", True),
        ("east", False),
        ("north", False),
        ("south", False),
    ]
    assert "small-subgroups" in [note.code for note in result.notes]
    for one in groups:
        own, rest = (
            rw.evaluate(
                {name: column[rows] for name, column in TABLE.items()}, "y", score, **options
            ).models[score]
            for rows in (one.group == SITE, one.group != SITE)
        )
        assert one.models[score].to_dict()["metrics"] == own.to_dict()["metrics"]
        (found,), (expected,) = (
            one.models[score].against_rest,
            rw.compare_samples({"a": own.roc, "b": rest.roc}).pairs,
        )
        assert (found.difference.value, found.p_value) == approx(
            (expected.difference.value, expected.p_value), nan_ok=True
        )
    pairs = [one.models[score].against_rest[0] for one in groups]
    assert [pair.p_adjusted for pair in pairs] == approx(
        holm([p.p_value for p in pairs]), nan_ok=True
    )
    assert pairs[1].verdict == "worse"


def test_two_groups_make_one_test_of_any_metric():
    result = rw.evaluate(TABLE, "y", "p", by=["half", "site"], compare="recall", by_metrics="f1")
    first, second = (one.models["p"] for one in result.subgroups["half"])
    assert list(first.metrics) == ["recall", "f1"]
    assert first.against_rest[0].p_adjusted == approx(second.against_rest[0].p_value)
    assert result.subgroup_table().height == 2 * (2 + 4)


def test_clusters_that_span_groups_pair_their_rows():
    def difference(groups):
        twice = {
            "y": np.r_[Y, Y],
            "p": np.r_[P, expit(S)],
            "eye": np.repeat([0, 1], 900),
            "id": groups,
        }
        result = rw.evaluate(twice, "y", "p", by="eye", groups="id")
        return result.subgroups["eye"][0].models["p"].against_rest[0].difference

    paired = rw.compare(Y, {"left": P, "right": expit(S)}).pairs[0].difference
    assert difference(np.tile(np.arange(900), 2)).se == approx(paired.se)
    assert difference(np.arange(1800)).se > 1.2 * paired.se


def test_many_groups_are_tested_against_a_coarse_rest(monkeypatch):
    y, s = binormal(30_000)
    table = {"y": y, "s": s, "g": np.arange(30_000) % 250}

    def tests():
        result = rw.evaluate(table, "y", "s", by="g")
        assert result.notes[0].code == "many-subgroups"
        return [one.models["s"].against_rest[0].statistic for one in result.subgroups["g"]]

    exact = tests()
    monkeypatch.setattr(binary_subgroups, "_EXACT_REST_UP_TO_ENTRIES", 0)
    assert tests() == approx(exact, abs=2e-3)


def test_the_forest_plot_and_the_summary(tmp_path):
    result = rw.evaluate(TABLE, "y", "p", by="site")
    ax = rw.plot(result, "forest", Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()][:2] == [
        "All (900)",
        "site = $tiny_ (6)",
    ]
    assert "$tiny_ (too small)" in rw.summary(result)
    rw.save_report(rw.evaluate(TABLE, "y", "p", by="id"), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 500_000


def test_groups_that_differ_only_in_spelling_are_pointed_out():
    result = rw.evaluate(TABLE | {"site": ["North.", *SITE[1:]]}, "y", "p", by="site")
    (note,) = (note for note in result.notes if note.code == "similar-subgroups")
    assert "'north', 'North.'" in note.message
