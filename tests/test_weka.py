"""ARFF files and WEKA's prediction output."""

import datetime
import json
import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw

pytestmark = pytest.mark.filterwarnings("ignore::rocwise.ResultWarning")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="file.txt"):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(content.encode())
        return path

    return save


def test_the_reference_sets_have_wekas_counts(reference):
    paths = sorted((reference / "trees").glob("*.arff"))
    assert len(paths) == 13
    for path in paths:
        results = json.loads(path.with_suffix(".weka.json").read_text(encoding="utf-8"))["results"]
        attributes, y = rw.read_dataset(path)
        found = {
            "rows": len(y),
            "nominal": sum(dtype == pl.Enum for dtype in attributes.dtypes),
            "numeric": sum(dtype == pl.Float64 for dtype in attributes.dtypes),
            "missing_cells": sum(attributes.null_count().row(0)),
        }
        found["classes"] = y.dtype.categories.to_list() if y.dtype == pl.Enum else []
        found["class_counts"] = [(y == name).sum() for name in found["classes"]]
        assert found == results["data"]["value"], path.name


def test_the_diabetes_output_gives_wekas_summary(reference, cli):
    path = reference / "weka_output/diabetes_j48_predictions.txt"
    summary = (
        (path.parent / "diabetes_j48_summary.txt").read_text().partition("cross-validation")[2]
    )
    matrix = [int(n) for row in re.findall(r"(\d+) +(\d+) \|", summary) for n in row]
    accuracy = float(re.search(r"Correctly Classified Instances +\d+ +([\d.]+)", summary)[1])

    first = cli("evaluate", path, "--json").json
    second = first.pop("other_positive")
    assert (first["positive"], second["positive"]) == ("1:tested_n", "2:tested_p")
    for result, cells in ((first, matrix), (second, matrix[::-1])):
        (model,) = result["models"].values()
        assert [model["confusion"][cell] for cell in ("tp", "fn", "fp", "tn")] == cells
        assert 100 * model["metrics"]["accuracy"]["value"] == pytest.approx(accuracy, abs=5e-5)
        assert model["metrics"]["auc"]["value"] == pytest.approx(0.751, abs=5e-4)
    for name in ("2", "tested_p", "2:tested_p", "tested_positive"):
        assert rw.evaluate(path, pos_label=name).to_dict() == second
    assert cli("evaluate", path).out.count("has an AUC of") == 2
    with pytest.raises(rw.InputError, match="fits none"):
        rw.evaluate(path, pos_label="tested")


def test_the_iris_output_is_read(reference):
    path = reference / "weka_output/iris_j48_predictions.txt"
    columns, actual = rw.read_dataset(path)
    assert columns.columns == ["predicted", "1:Iris-set", "2:Iris-ver", "3:Iris-vir"]
    assert (columns.row(0), len(actual)) == (("3:Iris-vir", 0, 0.024, 0.976), 150)
    assert (columns["predicted"] == actual).sum() == 144
    assert rw.evaluate(path).task == "multiclass"


EVERY_FEATURE = r"""% A comment before the relation
@RELATION 'all kinds'
@ATTRIBUTE	"size (cm)"	REAL % and after an attribute
@attribute colour{red, 'dark, blue',
   unused, '?'}
@attribute note string
@attribute day date "dd/MM/yy"
@attribute class {no,yes}

@DATA
% and among the rows
1.5, 'dark, blue', 'it\'s 5%\n', 31/01/24, yes % and after one
?	'?'	? ? no, {2.5}
{0 -2e3, 4 yes}
{} {0}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_feature_of_arff(saved, end):
    path = saved("\ufeff" + EVERY_FEATURE.replace("\n", end))
    attributes, y, weights = rw.read_dataset(path, return_weights=True)
    epoch = datetime.datetime(1970, 1, 1)
    assert attributes.to_dict(as_series=False) == {
        "size (cm)": [1.5, None, -2000, 0],
        "colour": ["dark, blue", "?", "red", "red"],
        "note": ["it's 5%\n", None, "", ""],
        "day": [datetime.datetime(2024, 1, 31), None, epoch, epoch],
    }
    assert attributes["colour"].dtype == pl.Enum(["red", "dark, blue", "unused", "?"])
    assert (y.to_list(), weights.to_list()) == (["yes", "no", "yes", "no"], [1, 2.5, 1, 0])
    with pytest.warns(rw.ResultWarning, match="return_weights"):
        rw.read_dataset(path)


def test_instance_weights_are_used(saved):
    rows = "0,.1,{.5}\n1,.2,{1.5}\n0,.3,{2.5}\n1,.4,{.25}\n1,.5\n"
    result = rw.evaluate(
        saved(f"@relation r\n@attribute y {{1,0}}\n@attribute s real\n@data\n{rows}"), "y", "s"
    )
    assert (result.models["s"].metrics["auc"].value, result.weight) == (6 / 11, "instance weights")


START = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (START, "no @data line"),
        (START + "@data\n% nothing\n", "no rows"),
        (
            START + "@data\n1,a\n\n2,c\n",
            r"'c' in column 'y', row 2 \(line 7 .*declared values 'a', 'b'",
        ),
        (START + "@data\nabc,a\n", r"'abc' in column 'x', row 1 \(line 5 .*not a number"),
        (START + "@data\n1,a,b\n", "Line 5 .* 3 values for 2 attributes"),
        (START + "@data\n1,a\n2", "Line 6 .*truncated"),
        (START + "@data\n1,'a\n", "'a"),
        (START + "@data\n{2 1}\n", "not one of 0 to 1"),
        (START + "@data\n{0 1, 0 2}\n", "same index twice"),
        (START + "@data\n{0 1, 1}\n", "pairs of index and value"),
        (START + "@data\n1,a,{-1}\n", "weight of 0 or more"),
        (START + "@attribute x real\n@data\n1,a,2\n", "duplicate column name 'x'"),
        (START + "@attribute z {a,a}\n@data\n", "each value of 'z' once"),
        (START + "@attribute z {a\n@data\n", "closing brace"),
        (START + "@attribute bag relational\n", "the type 'relational'"),
        (START + "@attribute d date 'yyyy ww'\n", "date field"),
        (START + "@attribute d date\n@data\n1,a,yesterday\n", "not a date"),
    ],
)
def test_faults_in_arff(saved, content, message):
    with pytest.raises(rw.InputError, match=message):
        rw.read_dataset(saved(content))


WORDS = st.text(st.sampled_from("ab1 ,'\"\\%{}?\n\t\ré好"), max_size=6)
DATES = st.datetimes(datetime.datetime(1900, 1, 1)).map(lambda d: d.replace(microsecond=0))


def arff_word(value, quote):
    if value is None:
        return "?"
    text = value.isoformat() if isinstance(value, datetime.datetime) else str(value)
    if re.fullmatch(r"[\w.+:-]+", text):
        return text
    escaped = re.sub(r"""['"\\]""", r"\\\g<0>", text).replace("\n", r"\n").replace("\r", r"\r")
    return quote + escaped + quote


@given(st.data())
def test_arff_that_is_written_reads_back(saved, data):
    draw = data.draw
    quote, gap = draw(st.sampled_from("'\"")), draw(st.sampled_from([",", ", ", "\t", " , "]))
    names = draw(st.lists(WORDS.filter(bool), min_size=2, max_size=5, unique=True))
    lines, kinds = ["@relation r"], []
    for name in names:
        declared = draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
        nominal = "{" + gap.join(arff_word(value, quote) for value in declared) + "}"
        kind, values, zero = draw(
            st.sampled_from(
                [
                    ("numeric", st.floats(allow_nan=False), 0.0),
                    ("string", WORDS, ""),
                    ("date", DATES, datetime.datetime(1970, 1, 1)),
                    (nominal, st.sampled_from(declared), declared[0]),
                ]
            )
        )
        lines.append(f"@attribute {arff_word(name, quote)} {kind}")
        kinds.append((values | st.none() | st.just(zero), zero))
    rows = draw(st.lists(st.tuples(*(values for values, _ in kinds)), min_size=1, max_size=6))
    weights = [draw(st.sampled_from([1, 1, 0.5, 3])) for _ in rows]
    lines += ["@attribute class {only}", "@data"]
    for row, weight in zip(rows, weights, strict=True):
        words = [arff_word(value, quote) for value in row]
        pairs = [f"{i} {word}" for i, word in enumerate(words) if row[i] != kinds[i][1]]
        line = "{" + gap.join(pairs) + "}" if draw(st.booleans()) else gap.join([*words, "only"])
        lines.append(
            line + f",{{{weight}}}" * (weight != 1) + draw(st.sampled_from(["", " % it's"]))
        )

    attributes, _, found = rw.read_dataset(saved("\n".join(lines)), return_weights=True)
    assert attributes.rows() == rows
    assert (attributes.columns, found.to_list()) == (names, weights)


LAYOUTS = {
    "command line": (
        " inst#     actual  predicted error {}",
        "{:>6} {:>10} {:>10}   {:1}   {} ",
        ",",
    ),
    "with attributes": (" inst#  actual  predicted error {} (x,y)", "{} {} {} {} {} (6,1:2)", ","),
    "Explorer": (
        "inst#,    actual, predicted, error, probability {}",
        "{:>6} {:>10} {:>10}      {:1}  {}",
        "  ",
    ),
    "CSV with attributes": ("inst#,actual,predicted,error,{},x,y", "{},{},{},{},{},17,'a,b'", ","),
    "CSV": ("inst#,actual,predicted,error,{}", "{},{},{},{},{}", ","),
}
CLASS_NAMES = st.sampled_from(
    ["tested_n", "same cut", "class 1", "0", "1", "+", "-", "<=50K", "好"]
)


@given(
    st.lists(CLASS_NAMES, min_size=2, max_size=4),
    st.sampled_from(list(LAYOUTS)),
    st.booleans(),
    st.data(),
)
def test_predictions_that_are_written_read_back(saved, names, layout, distribution, data):
    header, form, gap = LAYOUTS[layout]
    classes = [f"{index}:{name}" for index, name in enumerate(names, 1)]
    shares = st.tuples(*[st.integers(0, 1000).map(lambda n: n / 1000)] * len(classes))
    actual = [*classes, *data.draw(st.lists(st.sampled_from([*classes, None]), max_size=5))]
    rows = [(data.draw(st.sampled_from(classes)), *data.draw(shares)) for _ in actual]
    lines = [
        "=== Predictions ===",
        "",
        header.format("distribution" if distribution else "prediction"),
    ]
    for number, (truth, (guess, *values)) in enumerate(zip(actual, rows, strict=True), 1):
        starred = (f"{'*' * (name == guess)}{v:g}" for name, v in zip(classes, values, strict=True))
        tail = gap.join(starred) if distribution else f"{max(values):g}"
        lines.append(
            form.format(number, truth or "?", guess, "+" * (truth not in (guess, None)), tail)
        )

    columns, y = rw.read_dataset(saved("\n".join([*lines, "", "=== Summary ===", "Kappa 0.4"])))
    assert (y.to_list(), y.dtype) == (actual, pl.Enum(classes))
    assert columns.rows() == (rows if distribution else [row[:1] for row in rows])


DISCRETE = " inst# actual predicted error prediction\n1 1:1 1:1 0.9\n2 2:0 1:1 + 0.6\n3 2:0 2:0 1\n"


def test_discrete_output_and_its_page(saved, tmp_path):
    result = rw.evaluate(saved(DISCRETE, "j48.txt"))
    assert [
        (one.positive, one.models["j48"].metrics["recall"].value) for one in result.in_turn
    ] == [
        ("1:1", 1),
        ("2:0", 0.5),
    ]
    rw.save_report(result, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<article>") == 2


def test_a_tie_follows_wekas_decision(saved):
    header = " inst# actual predicted error distribution\n"
    result = rw.evaluate(saved(f"{header}1 1:a 1:a *0.5,0.5\n2 2:b 2:b 0.5,*0.5\n"), pos_label="b")
    assert result.models["file"].metrics["accuracy"].value == 1


@pytest.mark.parametrize(
    ("content", "positive", "message"),
    [
        (DISCRETE.replace("1:1", "1:0").replace("2:0", "2:1"), 1, "fits several"),
        (DISCRETE + "4 2:0 2", None, "Line 5 .*truncated"),
        (DISCRETE.partition("\n")[0], None, "no predictions"),
        (" inst# actual predicted error\n1 198 204.5 6.5\n", None, "target numeric"),
    ],
)
def test_faults_in_predictions(saved, content, positive, message):
    with pytest.raises(rw.InputError, match=message):
        rw.evaluate(saved(content), pos_label=positive)
