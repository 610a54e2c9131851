"""Text tables as people save and type them give the clean file's result, or name the cause."""

import bz2
import csv
import gzip
import io
import lzma
import re
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw
from rocwise.tables import audit, limits

HEADER = ["id", "outcome", "risk", "points", "remark"]
_rng = np.random.default_rng(0)
ROWS = [
    [f"P{i}", "Poor" if i % 3 == 0 else "Good", f"{p:.3f}", f"{2000 * p + 500:.1f}", "seen"]
    for i, p in enumerate(_rng.uniform(0.01, 0.8, 30) + 0.15 * (np.arange(30) % 3 == 0))
]


def text(rows=ROWS, header=HEADER, separator=",", **options):
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator="\n", **options).writerows(
        [header, *rows]
    )
    return output.getvalue()


def changed(column, change, rows=ROWS):
    at = HEADER.index(column)
    return [[*row[:at], change(row[at]), *row[at + 1 :]] for row in rows]


def with_cell(index, column, cell):
    return [*ROWS[:index], *changed(column, lambda _: cell, [ROWS[index]]), *ROWS[index + 1 :]]


def commas(rows=ROWS):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def with_line(number, line, whole=None):
    lines = (whole or text()).splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]]) + "\n"


@pytest.fixture
def run(tmp_path):
    def evaluate(content, name="table.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        defaults = {"label": "outcome", "scores": ["risk", "points"], "pos_label": "Poor"}
        return rw.evaluate(path, **defaults | options)

    return evaluate


def whole(result):
    """Everything but what the reader had to say."""
    exported = result.to_dict()
    reading = ("skipped-lines", "short-rows", "merged-labels", "sheet", "row-names")
    return exported | {"notes": [n for n in exported["notes"] if n["code"] not in reading]}


CLEAN = text()
SAME = {
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "spaces": text(separator=" "),
    "sep line": "sep=;\n" + text(separator=";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "mark and quotes": "\ufeff" + text(quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 5).replace("\nP20", "\rP20"),
    "no last line end": CLEAN.rstrip(),
    "empty lines at the end": CLEAN + "\n\n,,,,\n",
    "quoted": text(quoting=csv.QUOTE_ALL),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": text(changed("id", lambda c: f"{c}, a")).replace('\n"', '\n "'),
    "stray quotes": CLEAN.replace("seen", '5" disk'),
    "line breaks in cells": text(changed("remark", lambda _: 'one\n"two",\n')),
    "decimal commas": text(commas(), separator=";"),
    "quoted decimal commas": text(commas()),
    "percentages": text(changed("risk", lambda c: f"{100 * float(c):.1f}%")),
    "percentages with commas": text(
        commas(changed("risk", lambda c: f"{100 * float(c):.1f} %")), separator=";"
    ),
    "exponents": text(changed("risk", lambda c: f"{float(c):.3E}")),
    "thousands commas": text(changed("points", lambda c: f"{float(c):,}")),
    "thousands points": text(
        changed(
            "points",
            lambda c: f"{float(c.replace(',', '.')):_}".replace(".", ",").replace("_", "."),
            commas(),
        ),
        separator=";",
    ),
    "thousands spaces": text(
        commas(changed("points", lambda c: f"{float(c):_}".replace("_", "\xa0"))), separator=";"
    ),
    "full-width digits": text(with_cell(0, "risk", ROWS[0][2].replace("0", "\uff10"))),
    "empty columns": text(
        [["", *r[:2], "", *r[2:], ""] for r in ROWS], ["", *HEADER[:2], "", *HEADER[2:], ""]
    ),
    "separator after each row": text([[*row, ""] for row in ROWS]),
    "pandas index": text([[i, *row] for i, row in enumerate(ROWS)], ["", *HEADER]),
    "R row names": text([[str(i), *row] for i, row in enumerate(ROWS)], quoting=csv.QUOTE_ALL),
    "R row names with tabs": text([[i, *row] for i, row in enumerate(ROWS)], separator="\t"),
    "names in another case": text(header=[name.upper() for name in HEADER]),
    "padded names": text(header=[f" {name} " for name in HEADER]),
    "a duplicate name not in use": text(header=["x", *HEADER[1:4], "x"]),
    "NumPy's header": "# " + CLEAN,
    "currency": text(changed("points", lambda c: f"${float(c):,.2f}")),
    "a name like zlib's magic": text(header=["x^2", *HEADER[1:]]),
    "a label in another case": text(with_cell(3, "outcome", "POOR ")),
    "a row that omits its last field": CLEAN.replace(",seen\nP5", "\nP5"),
}
SKIPPED = {
    "title": ("Validation, 2024; final\n\n" + CLEAN, "2 lines above the header"),
    "title with a stray quote": ('The 5" study\n' + CLEAN, "1 line above"),
    "padded title": ("Validation,,,,\n,,,,\n" + CLEAN, "2 lines above"),
    "export details": ("Model:,risk\nDate:,2024-01-31\n" + CLEAN, "2 lines above"),
    "title and decimal commas": ("Bericht, Q1\n" + text(commas(), separator=";"), "1 line above"),
    "starts at C4": (
        ",,,,,,\n" * 3 + text([["", "", *r] for r in ROWS], ["", "", *HEADER]),
        "3 lines",
    ),
    "empty row": (with_line(5, ""), r"1 empty line \(first line 5\)"),
    "row of separators": (with_line(2, ",,,,"), "1 empty line"),
    "row of spaces": (with_line(9, "   "), "1 empty line"),
    "comment": (with_line(9, "# second batch"), "line 9 .a comment"),
    "units": (with_line(2, ",,%,pts,"), "line 2 .units"),
    "header again": (with_line(12, ",".join(HEADER)), "line 12 .the header again"),
    "totals": (CLEAN + "Total,,12.3,40000,\n", "line 32 .a totals row: 'Total'"),
    "totals that pass for data": (CLEAN + "\nTOTAL,Poor,0.5,40000,\n", "line 33 .a totals row"),
    "Chinese totals": (CLEAN + "合计,,12.3,40000,\n平均,,0.4,1300,\n", "line 32.*line 33"),
    "subtotal": (with_line(9, "Subtotal,Poor,0.9,1,"), "line 9 .a totals row"),
    "footer": (CLEAN + "\nSource: the registry", "line 33 .a footer"),
    "summaries": (
        CLEAN + "Total,10,12,9,\nMean,.3,.4,9,\nSD,.5,.2,9,\n",
        "line 32.*line 33.*line 34",
    ),
    "group total": (with_line(9, "North Total,3,2.9,9000,"), "line 9 .a totals row"),
    "footer with a comma": (CLEAN + "Generated on 5 Jan, 2024\n", "line 32 .a footer"),
    "commented-out row": (with_line(9, "# P7,Poor,0.5,9,seen"), "line 9 .a comment"),
    "title as wide as the table": ("Study, site, phase, cohort, 2024\n" + CLEAN, "1 line above"),
    "code fence": (f"```csv\n{CLEAN}```\n", "above the header; line 33 .a footer"),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_that_change_nothing(run, form):
    expected, found = whole(run(CLEAN)), whole(run(SAME[form]))
    if form == "names in another case":
        found, expected = str(found).lower(), str(expected).lower()
    assert found == expected


@pytest.mark.parametrize("form", SKIPPED)
def test_skipped_lines_are_reported(run, form):
    content, message = SKIPPED[form]
    result = run(content)
    assert whole(result) == whole(run(CLEAN))
    assert result.notes[0].code == "skipped-lines"
    assert re.search(message, result.notes[0].message)


@pytest.mark.filterwarnings("ignore::rocwise.ResultWarning")
@pytest.mark.parametrize("form", sorted({*SAME, *SKIPPED} - {"a duplicate name not in use"}))
def test_the_header_is_found_without_names_to_look_for(form, tmp_path):
    (tmp_path / "t.csv").write_bytes((SAME.get(form) or SKIPPED[form][0]).encode())
    attributes, y = rw.read_dataset(tmp_path / "t.csv", "outcome")
    assert y.to_list() == [row[1] for row in ROWS]
    assert attributes.width == 4
    assert attributes[:, 1:3].rows() == [(float(row[2]), float(row[3])) for row in ROWS]


@pytest.mark.parametrize("name", ["a [1]/b (2).CSV", "数据/结果.txt", "no suffix", "wrong.xlsx"])
def test_the_name_does_not_matter(run, name):
    assert whole(run(CLEAN, name)) == whole(run(CLEAN))


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed(run, packer):
    packed = packer.compress(SKIPPED["title and decimal commas"][0].encode())
    assert whole(run(packed, "t.csv.gz")) == whole(run(CLEAN))
    with pytest.raises(rw.InputError, match="truncated"):
        run(packed[:-20])


def test_standard_input(run, cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    piped = cli("evaluate - --label outcome --positive poor --score risk --score points --json")
    assert piped.json == run(CLEAN).to_dict()


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("gb18030", "坏瓜"), ("cp1252", "décès"), ("utf-16", "坏"), ("utf-16-le", "x")],
)
def test_other_encodings_need_naming(run, encoding, word):
    content = CLEAN.replace("Poor", word)
    with pytest.raises(rw.InputError, match=r"--encoding.*gb18030.*cp1252.*utf-16"):
        run(content.encode(encoding), pos_label=word)
    found = run(content.encode(encoding), pos_label=word, encoding=encoding)
    assert whole(found) == whole(run(content, pos_label=word))
    assert found.positive == word


def test_a_bad_byte_far_down_is_placed(run):
    with pytest.raises(rw.InputError, match=r"Line 6,002 of .* not UTF-8"):
        run(text(ROWS * 200).encode() + b"P,Good,0.5,1,caf\xe9\n")


@pytest.mark.parametrize("marker", ["", " ", "NA", "N/A", "?", "null", "#N/A", "NaN", "n/a"])
def test_missing_markers(run, marker):
    content = text(with_cell(4, "risk", marker))
    with pytest.raises(
        rw.InputError, match=r"'risk' has 1 missing value, first in row 5 \(line 6 "
    ):
        run(content)
    assert run(content, drop_missing=True).models["risk"].metrics == (
        run(text(ROWS[:4] + ROWS[5:])).models["risk"].metrics
    )


@pytest.mark.parametrize(("separator", "last"), [(",", "0.635"), (";", "0,635")])
def test_a_first_decimal_on_the_last_line(run, separator, last):
    rows = [[i % 2, i % 3] for i in range(50_000)] + [["1.0", last]]
    result = run(text(rows, ["y", "s"], separator), label="y", scores="s", pos_label=None)
    assert result.models["s"].roc.tally.scores.tolist() == [2, 1, 0.635, 0]
    assert result.positive == 1


def test_an_ambiguous_comma_is_asked_about(run):
    content = "y;s\n0;987\n1;1,234\n"
    options = {"label": "y", "scores": "s", "pos_label": None}
    with pytest.raises(rw.InputError, match=r"'1,234' in column 's', row 2 .*ambiguous.*--decimal"):
        run(content, **options)
    for decimal, auc in (("comma", 0), ("point", 1)):
        assert run(content, decimal=decimal, **options).models["s"].metrics["auc"].value == auc
    with pytest.raises(rw.InputError, match=r"'1.234' .*ambiguous"):
        run("y;s;t\n0;987;0,5\n1;1.234;0,7\n", **options)


@pytest.mark.parametrize(
    ("negative", "positive"),
    [("NA", "None"), ("None", "NA"), ("hid", "hId"), ("01", "1"), ("?", "-"), ("None", "Yes")],
)
def test_classes_that_must_survive(run, negative, positive):
    result = run(CLEAN.replace("Good", negative).replace("Poor", positive), pos_label=positive)
    assert (str(result.negative), str(result.positive), result.positives) == (
        negative,
        positive,
        10,
    )


def test_a_class_called_average_is_no_totals_row(run):
    rows = [["Average", 1], ["Poor", 3], ["Average", 2]]
    assert run(text(rows, ["outcome", "risk"]), scores="risk").rows == 3
    by_class = [["Poor", 3]] * 2000 + [["Average", 2]] * 2
    assert run(text(by_class, ["outcome", "risk"]), scores="risk").rows == 2002


def test_an_unnamed_totals_row_is_pointed_out(run):
    sums = [sum(float(row[at]) for row in ROWS) for at in (2, 3)]
    assert run(text([*ROWS, ["", "Poor", *sums, ""]])).notes[0].code == "maybe-totals"


@pytest.mark.parametrize("name", ["Max", "Total Energies", "North Total"])
def test_a_row_that_may_be_data_is_kept_with_a_note(run, name):
    result = run(CLEAN + f"{name},Poor,0.5,900,seen\n")
    assert (result.rows, result.notes[0].code) == (31, "maybe-totals")


SMALL = "outcome;risk;points;other\nGood;1;950;{}\nPoor;2;{};{}\n".format
FAULTS = {
    "thousands points or decimals": (SMALL("a", "1.200", "b"), "'1.200' .*ambiguous"),
    "codes do not settle a comma": (SMALL("250.01", "1,200", "4.9"), "'1,200' .*ambiguous"),
    "nor do lists": (SMALL('"1,2"', '"1,200"', "3").replace(";", ","), "'1,200' .*ambiguous"),
    "an unnamed last column": (text([[*r, 1] for r in ROWS], separator="\t"), "Line 2 .* 6 fields"),
    "two stray quotes": (
        text(separator="\t").replace("seen\nP4", '"Great\nP4').replace("seen\nP9", '27"\nP9'),
        "Line 5 .* runs to line 10",
    ),
    "a name alone is a row with gaps": (CLEAN + "Al Bo,,,,\n", "missing value, first in row 31"),
    "bad cell": (
        text(with_cell(6, "risk", "approx 0.4")),
        r"'approx 0.4' in column 'risk', row 7 \(line 8 of .*table.csv\)",
    ),
    "bad first cell": (
        text(with_cell(0, "risk", "high")),
        r"'high' in column 'risk', row 1 \(line 2",
    ),
    "bad cell after skipped lines": (
        "Title\n" + with_line(3, "", text(with_cell(6, "risk", "#DIV/0!"))),
        r"'#DIV/0!'.*row 7 \(line 10",
    ),
    "bad cell after line breaks": (
        text(changed("remark", lambda _: "a\nb", with_cell(6, "risk", "x"))),
        r"row 7 \(line 14",
    ),
    "mixed decimal marks": (text(with_cell(6, "risk", "0,4")), "'0,4'.*decimal point"),
    "too many fields": (
        with_line(7, "P99,Good,0,5,700,seen"),
        "Line 7 of .* has 6 fields where the header has 5",
    ),
    "a long row and a short one": (
        with_line(7, "P99,Good,0,5,700,seen\nP98,Good,0.5,700"),
        "Line 7 .* 6 fields",
    ),
    "unquoted decimal commas": (
        "id,outcome,risk,points\n1,Good,0,5,7\n2,Poor,0,6,8\n",
        "Line 2 .* 5 fields",
    ),
    "duplicate name": (
        text(header=[*HEADER[:4], "risk"]),
        "duplicate column name 'risk'.*columns 3, 5",
    ),
    "two names fit": (text(header=["RISK", "outcome", "Risk", "points", "r"]), "'RISK', 'Risk'"),
    "misspelt name": (
        "Title\n" + text(header=["id", "outcome", "risc", "points", "r"], separator=";"),
        "Did you mean 'risc'",
    ),
    "empty": ("", "is empty"),
    "blank": ("\n \n", "is empty"),
    "header only": (text([]), "no rows"),
    "header without a line end": (text([]).rstrip(), "no rows"),
    "truncated": (CLEAN[:-9], "Line 31 .*truncated"),
    "truncated in the first field": (CLEAN + "P3", "Line 32 .*truncated"),
    "open quote": (with_line(7, 'P99,Good,0.5,700,"seen'), "Line 7 .*not closed"),
    "summed labels": (CLEAN + ",10,12.3,40000,\n", "The rarest, 10, is first in row 31 .line 32"),
    "too many columns": (
        "outcome,risk,points" + ",x" * limits.MAX_COLUMNS + "\n1,2,3\n",
        "limit of 100,000",
    ),
    "endless line": (
        CLEAN * 40 + "x" * (limits.MAX_LINE_BYTES + 2**20),
        "Line 1,241 .*limit of 16 MiB",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_named_and_placed(run, fault):
    content, message = FAULTS[fault]
    with pytest.raises(rw.InputError, match=message):
        run(content)


def test_a_compressed_file_that_swells_is_refused(run, monkeypatch):
    monkeypatch.setattr(limits, "ANY_EXPANSION_UP_TO_BYTES", 2**20)
    with pytest.raises(rw.InputError, match="unpacks to more than"):
        run(gzip.compress(b"0,1\n" * 2**21))


CELLS = st.text('ab ,;"\n', max_size=90) | st.just("x")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=2, max_size=30), st.sampled_from(",;\t"), st.data()
)
def test_any_cells_in_any_pieces_are_read_and_placed(tmp_path_factory, cells, separator, data):
    path = tmp_path_factory.mktemp("pieces") / "t.csv"
    rows = [[before, i % 2, i, after] for i, (before, after) in enumerate(cells)]
    header = ["a", "y", "s", "b"]
    at = data.draw(st.integers(0, len(rows) - 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audit, "_PIECE_BYTES", data.draw(st.sampled_from([1, 70, 10_000])))
        path.write_text(text(rows, header, separator))
        assert (
            rw.evaluate(path, "y", "s").models["s"].roc.tally.scores.tolist()
            == [*range(len(rows))][::-1]
        )
        rows[at] = [*rows[at], "extra"]
        path.write_text(text([["z", 0, 0, "z"]] * 40 + rows, header, separator))
        line = 41 + text(rows[:at], header, separator).count("\n")
        with pytest.raises(rw.InputError, match=f"Line {line} .* 5 fields"):
            rw.evaluate(path, "y", "s")


def test_a_data_set_has_numbers_words_and_codes(tmp_path):
    path = tmp_path / "vowels.csv"
    path.write_text("f1,zip,site,grade,class\n1.5,007,NA,1,hid\nNA,120,?,2,hId\n3,120, EU,1,None\n")
    attributes, y = rw.read_dataset(path, nominal="grade")
    assert attributes.rows() == [
        (1.5, "007", "NA", "1"),
        (None, "120", None, "2"),
        (3, "120", "EU", "1"),
    ]
    assert (y.name, y.to_list()) == ("class", ["hid", "hId", "None"])
    assert rw.read_dataset(path, "GRADE")[1].equals(
        pl.Series("grade", [1, 2, 1]), check_dtypes=True
    )


@pytest.mark.parametrize("classes", [["EU", "NA", "AS"], ["NA", "None"], ["hid", "hId", "had"]])
def test_a_data_set_keeps_its_classes(tmp_path, classes):
    (tmp_path / "t.csv").write_text(text(list(enumerate(classes)), ["x", "y"]))
    assert rw.read_dataset(tmp_path / "t.csv")[1].to_list() == classes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(with_cell(6, "risk", "O.4")), "'O.4' in column 'risk'.*nominal="),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "no header"),
        ("p0,5.1,3.5,setosa\np1,4.9,3.0,setosa\n", "no header"),
        ("x,y,,Notes\n1,a,,check\n2,b,,\n3,a,,\n", "'Notes', is mostly empty"),
        ("a,a,b\n1,2,3\n", "duplicate column name"),
    ],
)
def test_faults_in_a_data_set(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(rw.InputError, match=message):
        rw.read_dataset(tmp_path / "t.csv")
