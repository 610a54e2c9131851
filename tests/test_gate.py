"""Rules, and the gate that judges them."""

import json
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from test_tasks import FITS, LABEL_SCORES, LABELS, TRUTH, pets
from test_threshold import binormal

import rocwise as rw
from rocwise.decisions.rules import parse_rule


def caught(hits, misses, **options):
    table = {"y": ["fault"] * (hits + misses) + ["ok"] * 50}
    table["guess"] = ["fault"] * hits + ["ok"] * (misses + 50)
    return rw.check(table, "y", predicted="guess", pos_label="fault", **options)


@pytest.fixture
def scores(tmp_path):
    y, s = binormal(1500)
    noise = np.random.default_rng(1).normal(size=1500)
    site = np.where(np.arange(1500) % 3, "north", "south")
    columns = {"y": y, "new": s, "old": s + 0.15 * noise, "site": site}
    pl.DataFrame(columns | {"local": np.where(site == "north", s, noise)}).write_csv(
        tmp_path / "s.csv"
    )
    return tmp_path / "s.csv"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("auc>=0.8", ("auc", ">=", 0.8, None, None, False)),
        (" recall[<=50K] ≥ 99% ", ("recall[<=50K]", ">=", 0.99, None, None, False)),
        ("mae/mean<.1 overall", ("mae/mean", "<", 0.1, None, None, True)),
        (
            "within(0.8,1.2)>=0.9 by home town",
            ("within(0.8,1.2)", ">=", 0.9, None, "home town", False),
        ),
        ("new - old: recall[1:a]>=-2e-2", ("recall[1:a]", ">=", -0.02, "new - old", None, False)),
    ],
)
def test_rules_are_parsed(text, parts):
    assert parse_rule(text)[1:] == parts


@pytest.mark.parametrize(
    ("rule", "caret", "message"),
    [
        ("recal>=0.9", "  ^^^^^", "Did you mean 'recall'"),
        ("recall=>0.9", "        ^^", "Compare with >="),
        ("recall", "        ^", "put it in quotes"),
        ("recall>=high", "          ^", "must be a number"),
        ("recall>=0,9", "           ^^", "with a point"),
        ("recall>=nan", "          ^", "must be a number"),
        ("recall>=90", "        ^^^^", "percentage"),
        ("recall[falt]>=0.9", "  ^^^^^^^^^^^^", "no class 'falt'"),
        ("gues: recall>=0.9", "  ^^^^", "Did you mean 'guess'"),
        ("recall>=__import__('os').getpid()", "          ^", "must be a number"),
    ],
)
def test_a_typing_error_is_pointed_at(rule, caret, message):
    with pytest.raises(rw.InputError, match=message) as error:
        caught(9, 1, require=rule)
    assert str(error.value).splitlines()[1:3] == [f"  {rule}", caret]


@pytest.mark.parametrize(
    ("hits", "misses", "status"),
    [
        (268, 0, "inconclusive"),
        (298, 0, "inconclusive"),
        (299, 0, "pass"),
        (97, 3, "inconclusive"),
        (96, 4, "fail"),
    ],
)
def test_proportions_have_exact_bounds(hits, misses, status):
    (ruling,) = caught(hits, misses, require="recall[fault]>=0.99").rules
    exact = stats.binomtest(hits, hits + misses).proportion_ci(0.9)
    assert (ruling.status, ruling.low, ruling.high) == (
        status,
        approx(exact.low),
        approx(exact.high),
    )
    assert caught(hits, misses, require="fnr<=0.01").status == status
    assert caught(hits, misses, require="specificity[ok]>=0.99").status == status


def test_the_rows_needed_do_settle_it():
    (ruling,) = caught(100, 0, require="recall>=0.99").rules
    assert (ruling.cases_needed, ruling.rows_needed) == (299, 449)
    y, s = binormal(200)
    limit = rw.auc(y, s) - 0.02
    (ruling,) = rw.check({"y": y, "s": s}, "y", "s", require=f"auc>={limit}").rules
    times = -(-ruling.rows_needed // 200)
    assert rw.check(
        {"y": y.repeat(times), "s": s.repeat(times)}, "y", "s", require=f"auc>={limit}"
    ).passed


def test_point_values_and_undefined_metrics():
    assert caught(9, 1, require=["recall>=0.9", "fnr<=0.1"], confidence=None).passed
    assert caught(9, 1, require="recall>0.9", confidence=None).status == "fail"
    for confidence in (0.95, None):
        (ruling,) = caught(0, 5, require="precision>=0", confidence=confidence).rules
        assert (ruling.status, ruling.reason) == (
            "inconclusive",
            "It is undefined: no row is called positive.",
        )
    with pytest.raises(rw.InputError, match="no rules"):
        caught(9, 1)
    with pytest.raises(rw.InputError, match="needs scores"):
        caught(9, 1, require="auc>=0.5")


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ("auc>=0.8", 0),
        ("auc>=0.9", 3),
        ("auc>=0.95", 1),
        ("auc>=0.9 --require ks>=0.9", 1),
        ("auk>=0.9", 2),
    ],
)
def test_exit_codes(rules, code, scores, cli):
    assert cli("check", scores, "--label y --score new --require", rules).code == code


def test_rules_hold_for_every_group_unless_told(scores):
    def statuses(rule):
        found = rw.check(scores, "y", "local", by="site", require=rule)
        return [(one.group, one.status) for one in found.rules]

    assert statuses("auc>=0.7") == [(None, "pass"), ("north", "pass"), ("south", "fail")]
    assert statuses("auc>=0.7 overall") == [(None, "pass")]
    assert statuses("auc>=0.7 by Site") == [("north", "pass"), ("south", "fail")]
    with pytest.raises(rw.InputError, match="needs --by sex"):
        statuses("auc>=0.7 by sex")


def test_a_challenger_against_a_champion(scores):
    def check(models, **options):
        return rw.check(scores, "y", models, **options)

    (ruling,) = check(["old", "new"], champion="new", margin=0.02).rules
    assert (ruling.rule, ruling.status) == ("old - new: auc>=-0.02", "pass")
    pair = rw.evaluate(scores, "y", ["old", "new"], level=0.9).comparisons[0]
    assert ruling.low == approx(pair.difference.low)
    assert check(["local", "new"], champion="new", margin=0.02).status == "fail"
    assert check(["new", "local"], require="new-local: auc>0.05").passed
    assert check(["new", "local"], champion="local", require="auc>=0.85").passed
    cuts = {"threshold": {"new": 0.5, "old": 3}, "cost": "fn=5,fp=1"}
    assert check(["new", "old"], champion="old", compare=["cost", "fnr"], **cuts).passed


@pytest.mark.parametrize(
    ("table", "options", "kept", "broken"),
    [
        (pets(300), {"class_scores": "p_"}, "ecoc_auc>=0.8", "recall[fox]>=0.95"),
        (pets(300), {"class_scores": "p_", "cost": "cat>dog=9"}, "cost<=1.5", "cost<=0.1"),
        ({"y": LABELS, "p": LABEL_SCORES}, {"scores": "p"}, "auc[y[1]]>=0.6", "hamming_loss<=0.01"),
        (
            {"y": TRUTH[:, 0], "f": FITS[:, 0]},
            {"predicted": "f"},
            "mae/mean<=0.4",
            "within(0.8,1.2)>=0.9",
        ),
        ({"y": TRUTH, "f": FITS}, {"predicted": "f"}, "r2>=0.5", "rmse<=0.1"),
    ],
)
def test_rules_of_every_task(table, options, kept, broken):
    found = rw.check(table, next(iter(table)), require=[kept, broken], **options)
    assert [one.status for one in found.rules] == ["pass", "fail"]
    assert rw.summary(found).startswith("Failed: 1 of 2 checks.")


def test_metrics_of_ones_own(scores, tmp_path, cli):
    rw.register_metric(
        "own_recall",
        counts=lambda tp, fp, fn, tn: abs(tp) / (tp + fn),
        higher_is_better=True,
        bounds=(0, 1),
    )
    rw.register_metric("own_brier", loss=lambda y, p: (y - p) ** 2, higher_is_better=False)
    rw.register_metric(
        "own_mae", loss=lambda y, fit: abs(y - fit), task="regression", higher_is_better=False
    )
    y, s = binormal(300)
    roc = rw.roc(y, stats.norm.cdf(s))
    for name in ("recall", "brier"):
        ours, builtin = roc.metric(f"own_{name}"), roc.metric(name)
        assert (ours.value, ours.se) == approx((builtin.value, builtin.se), rel=1e-4)
    cuts = [
        rw.choose_threshold(y, s, require="flagged<=0.3", maximize=m).threshold
        for m in ("own_recall", "recall")
    ]
    assert cuts[0] == cuts[1]
    table = {"y": TRUTH[:, 0], "f": FITS[:, 0]}
    first, second = rw.check(table, "y", predicted="f", require=["own_mae<=1", "mae<=1"]).rules
    assert (first.value, first.status) == (second.value, "pass")
    with pytest.raises(rw.InputError, match="is taken"):
        rw.register_metric("recall", loss=np.subtract, higher_is_better=True)
    plugin = tmp_path / "ours.py"
    plugin.write_text(
        "import rocwise as rw\n"
        "rw.register_metric('profit', higher_is_better=True,\n"
        "    counts=lambda tp, fp, fn, tn: (3 * tp - fp) / (tp + fp + fn + tn))\n"
    )
    options = "--label y --score new --threshold 1 --require profit>=0.4 --plugin"
    assert cli("check", scores, options, plugin).code == 0


def test_a_config_file(scores, tmp_path, cli):
    rw.choose_threshold(*binormal(1500), maximize="f1").save(tmp_path / "cut.json")
    config = tmp_path / "gate.toml"
    text = 'file = "s.csv"\nlabel = "y"\nscore = ["new"]\n'
    text += 'threshold = "cut.json"\ndrop-missing = true\n'
    config.write_text(text + 'confidence = "none"\nrequire = ["recall>=0.5"]\n')
    found = cli("check --json --require auc>=0.8 --config", config).json
    assert ([one["rule"] for one in found["rules"]], found["confidence"]) == (
        ["recall>=0.5", "auc>=0.8"],
        None,
    )
    assert cli("check --json --confidence 0.95 --config", config).json["confidence"] == 0.95
    assert list(rw.check(scores, scores="old", config=config).models) == ["old"]
    assert "is an input" in cli("check --config", config, "--markdown", config).err
    for line, message in [
        ('requires = ["auc>=0.8"]', "unknown key 'requires'. Did you mean 'require'"),
        ('exact = "no"', "must be true or false"),
        ('scores = "old"', "twice"),
        ("require = [auc]", "not TOML"),
    ]:
        config.write_text(f"{text}{line}\n")
        assert message in cli("check --config", config).err


def test_outputs_keep_names_as_text(tmp_path, cli):
    name, (y, s) = "<b>*a*|&_[x](y)\x01@me", binormal(60)
    path = tmp_path / "s.parquet"
    pl.DataFrame({"y": y, name: s}).write_parquet(path)
    outputs = [
        "--junit",
        tmp_path / "gate.xml",
        "--markdown",
        tmp_path / "summary",
        "-o",
        tmp_path / "gate.html",
    ]
    rules = "--require auc>=0.5 --require auc>=0.9 --require auc<=0.5 --json"
    run = cli("check", path, "--label y --score", name, rules, *outputs)
    assert (run.code, json.loads(run.out)["status"]) == (1, "fail")
    suite = ElementTree.parse(tmp_path / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert [one.get("type") for one in suite.iter("failure")] == ["inconclusive", "fail"]
    assert suite[0].get("classname") == name.replace("\x01", "\\x01")
    markdown = (tmp_path / "summary").read_text(encoding="utf-8")
    assert r"| &lt;b&gt;\*a\*\|&amp;\_\[x\](y)\\x01&#64;me |" in markdown
    page = (tmp_path / "gate.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "Failed: 1 of 3 checks, with 1 inconclusive." in page
