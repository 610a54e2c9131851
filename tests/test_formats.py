"""Parquet, Arrow, JSON Lines and workbooks, and labels in a file of their own."""

import datetime
import json
import zipfile
from decimal import Decimal
from uuid import UUID

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from test_delimited import whole

import rocwise as rw

_rng = np.random.default_rng(1)
TABLE = pl.DataFrame(
    {
        "id": np.arange(40) + 100,
        "outcome": _rng.choice(["Good", "Poor"], 40),
        # Fifteen digits, which a spreadsheet keeps, and sizes that nine decimals would erase.
        "risk": [float(f"{x:.14e}") for x in 10 ** _rng.uniform(-15, 0, 40)],
        "weight": _rng.integers(1, 4, 40) / 2,
    }
)


def evaluate(data, **options):
    return rw.evaluate(data, "outcome", "risk", pos_label="Poor", **options)


@pytest.fixture(scope="module")
def expected():
    return whole(evaluate(TABLE))


def write_xlsx(path, sheets, corner=(0, 0)):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
    return path


def write_ods(table, path):
    def cell(value):
        kind = 'string"' if isinstance(value, str) else f'float" office:value="{value}"'
        shown = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}>{shown}</table:table-cell>'

    rows = (f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in cells(table))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        body = f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{body}</office:spreadsheet>")


def cells(table=TABLE):
    return [table.columns, *table.rows()]


def json_lines(table, end="\n"):
    return end.join(map(json.dumps, table.to_dicts()))


WRITERS = {
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "arrows": pl.DataFrame.write_ipc_stream,
    "jsonl": pl.DataFrame.write_ndjson,
    "json": pl.DataFrame.write_json,
    "xlsx": pl.DataFrame.write_excel,
    "ods": write_ods,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_formats(suffix, tmp_path, expected):
    path = tmp_path / f"table [1].{suffix}"
    WRITERS[suffix](TABLE, path)
    assert whole(evaluate(path)) == expected
    attributes, y = rw.read_dataset(path, "outcome")
    assert (attributes.rows(), y.to_list()) == (
        TABLE.drop("outcome").rows(),
        TABLE["outcome"].to_list(),
    )

    unnamed = tmp_path / "no suffix"
    unnamed.write_bytes(path.read_bytes())
    assert whole(evaluate(unnamed)) == expected
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(rw.InputError, match="truncated"):
        evaluate(path)


@pytest.mark.parametrize("suffix", WRITERS)
def test_numbers_stored_as_text(suffix, tmp_path, expected):
    path = tmp_path / f"table.{suffix}"
    as_text = TABLE.with_columns(pl.col("risk").cast(pl.String).str.replace(".", ",", literal=True))
    WRITERS[suffix](as_text, path)
    assert whole(evaluate(path)) == expected
    WRITERS[suffix](as_text.with_columns(as_text["risk"].scatter(2, "high")), path)
    with pytest.raises(rw.InputError, match=r"'high' in column 'risk', row [34] "):
        evaluate(path)


def test_several_files_a_pattern_and_a_folder(tmp_path, expected, cli):
    parts = [tmp_path / "a.parquet", tmp_path / "b.parquet"]
    TABLE[:15].write_parquet(parts[0])
    TABLE[15:].select(pl.col("outcome").cast(pl.Categorical), "risk").write_parquet(parts[1])
    (tmp_path / "_unfinished.parquet").write_text("")
    for source in (parts, tmp_path, tmp_path / "?.parquet"):
        assert whole(evaluate(source)) == expected
    assert (
        cli("evaluate", *parts, "--label outcome --positive Poor --score risk --json").json
        == expected
    )
    with pytest.raises(rw.InputError, match="named twice"):
        evaluate([tmp_path, parts[0]])
    TABLE.with_columns(risk=pl.when(pl.col("id") != 104).then("risk")).write_parquet(parts[1])
    with pytest.raises(rw.InputError, match=r"row 5 of .*b.parquet"):
        evaluate(tmp_path)


def test_a_folder_partitioned_by_the_label(tmp_path, expected):
    for (outcome,), part in TABLE.group_by("outcome"):
        part.drop("outcome").write_parquet(
            tmp_path / f"outcome={outcome}" / "0.parquet", mkdir=True
        )
    assert whole(evaluate(tmp_path)) == expected


def test_what_is_not_a_table_is_named(tmp_path):
    with pytest.raises(rw.InputError, match="holds no Parquet files"):
        evaluate(tmp_path)
    TABLE.write_csv(tmp_path / "scores.csv")
    with pytest.raises(rw.InputError, match=r"no file .*Did you mean 'scores.csv'"):
        evaluate(tmp_path / "score.csv")
    with pytest.raises(rw.InputError, match="Unknown encoding"):
        evaluate(tmp_path / "scores.csv", encoding="zip")
    with pytest.raises(rw.InputError, match="Cannot read a ndarray"):
        evaluate(np.eye(2))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + json_lines(TABLE, "\r\n"),
        json_lines(TABLE, "\r"),
        json_lines(TABLE, "\n \n"),
        "// exported\n" + json_lines(TABLE, ",\n"),
        json.dumps(TABLE.to_dicts(), indent=2),
        json_lines(TABLE.with_columns(weight=np.nan, nested=pl.struct("id"))),
    ],
    ids=["mark", "CR", "empty lines", "comment and commas", "indented", "NaN elsewhere"],
)
def test_json_as_it_is_written(content, tmp_path, expected):
    (tmp_path / "t.jsonl").write_bytes(content.encode())
    assert whole(evaluate(tmp_path / "t.jsonl")) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"outcome": "Good", "risk": NaN}', r"1 missing value, first in row 41 \(line 42 "),
        ('{"outcome": "Good"}', r"1 missing value, first in row 41 \(line 42 "),
        ('{"outcome": "Good", "risk": [0.5]}', r"'\[0.5\]' in column 'risk', row 41 \(line 42 "),
        ("{'outcome': 'Good'}", "line 42 .* not valid JSON"),
        ("7", "Line 42 .* not a JSON object"),
    ],
)
def test_json_faults(line, message, tmp_path):
    (tmp_path / "t.jsonl").write_text(f"{json_lines(TABLE)}\n\n{line}\n")
    with pytest.raises(rw.InputError, match=message):
        evaluate(tmp_path / "t.jsonl")


def test_a_sheet_as_people_lay_it_out(tmp_path, expected):
    header, *rows = cells()
    laid_out = [
        ["Validation"],
        [],
        header,
        *rows[:9],
        [],
        *rows[9:],
        ["Total", None, 3.5],
        ["By the desk"],
    ]
    path = write_xlsx(
        tmp_path / "t.xlsx", {"Notes": [["Read me"]], "Data": laid_out}, corner=(3, 2)
    )
    result = evaluate(path)
    assert whole(result) == expected
    assert "sheet 'Data'" in result.notes[0].message
    assert "first row 16); row 48 (a totals row" in result.notes[1].message
    with pytest.warns(rw.ResultWarning):
        assert rw.read_dataset(path)[0].rows() == TABLE.drop("weight").rows()


def test_sheets_are_chosen_not_guessed(tmp_path, expected, cli):
    path = write_xlsx(tmp_path / "t.xlsx", {"Train": cells(TABLE[:20]), "Test": cells()})
    with pytest.raises(rw.InputError, match=r"'Train', 'Test'.*--sheet"):
        evaluate(path)
    assert whole(evaluate(path, sheet=2)) == expected
    assert (
        cli(
            "evaluate", path, "--label outcome --positive Poor --score risk --sheet test --json"
        ).json
        == expected
    )
    with pytest.raises(rw.InputError, match="Did you mean 'Test'"):
        evaluate(path, sheet="Tset")


@pytest.mark.parametrize(
    ("cell", "shown"), [(datetime.date(2024, 3, 1), "2024-03-01"), (True, "true")]
)
def test_a_date_or_truth_value_in_a_sheet_is_no_score(cell, shown, tmp_path):
    path = write_xlsx(tmp_path / "t.xlsx", {"S": [*cells(), [1, "Good", cell]]})
    with pytest.raises(rw.InputError, match=f"'{shown}.* row 42 of .*t.xlsx, sheet 'S'"):
        evaluate(path)


def test_number_cells_and_typed_decimal_commas_mix(tmp_path):
    rows = [["outcome", "risk"], ["Good", 1.234], ["Good", "0,5"], ["Poor", "1.234"]]
    result = evaluate(write_xlsx(tmp_path / "t.xlsx", {"S": rows}))
    assert result.models["risk"].roc.tally.scores.tolist() == [1234, 1.234, 0.5]


@pytest.mark.parametrize("value", [None, "stray"])
def test_a_far_cell_is_refused_unless_it_is_only_formatted(value, tmp_path, expected):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        TABLE.write_excel(book, "S")
        book.get_worksheet_by_name("S").write("XFD1048576", value, book.add_format({"bold": True}))
    if value is None:
        assert whole(evaluate(tmp_path / "t.xlsx")) == expected
    else:
        with pytest.raises(rw.InputError, match="over the limit"):
            evaluate(tmp_path / "t.xlsx")


def test_labels_in_another_file_are_matched_by_id(tmp_path, expected, cli):
    scores, truth = tmp_path / "scores.csv", tmp_path / "truth.xlsx"
    TABLE.select(pl.col("id").cast(pl.Float64), "risk").write_csv(scores)
    shuffled = TABLE.drop("risk").sample(fraction=1, shuffle=True, seed=0)
    shuffled.write_excel(truth)
    arguments = "--id ID --label outcome --positive Poor --score risk --json"
    assert cli("evaluate", scores, "--labels", truth, arguments).json == expected
    weighted = whole(evaluate(TABLE, sample_weight="weight"))
    for data, labels in ((scores, shuffled.to_pandas()), (TABLE, shuffled.drop("weight"))):
        assert whole(evaluate(data, labels=labels, id="id", sample_weight="weight")) == weighted
    TABLE.write_csv(truth := tmp_path / "truth.csv")
    assert "is an input" in cli("evaluate", scores, "--labels", truth, arguments, "-o", truth).err


def test_labels_and_scores_may_share_a_name():
    truth, submission = (
        {"id": [1, 2, 3], "target": [0, 1, 1]},
        {"id": [3, 1, 2], "target": [9, 1, 5]},
    )
    result = rw.evaluate(submission, "target", "target", labels=truth, id="id")
    assert result.models["target"].metrics["auc"].value == 1


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["a", "b", "b", "a"], r"2 duplicate ids \('a', 'b'\), first repeated in row 3"),
        (["a", "b", "c", "x"], r"1 id that .* lacks \('x'\).*1 id that .* lacks \('d'\)"),
        (["a", "b"], r"2 ids that the table lacks \('c', 'd'\)"),
        (["a", "b", None, " "], "2 missing ids, first in row 3"),
    ],
)
def test_ids_that_do_not_pair_up(ids, message):
    truth = {"id": list("abcd"), "outcome": ["Good", "Poor"] * 2}
    with pytest.raises(rw.InputError, match=message):
        evaluate({"id": ids, "risk": range(len(ids))}, labels=truth, id="id")


def test_rows_are_never_matched_by_position():
    with pytest.raises(rw.InputError, match="never by position"):
        evaluate(TABLE, labels=TABLE)


def test_only_folders_below_the_one_named_are_columns(tmp_path, expected):
    path = tmp_path / "risk=5" / "outcome=Good" / "part.parquet"
    TABLE.write_parquet(path, mkdir=True)
    assert whole(evaluate(path)) == whole(evaluate(tmp_path)) == expected
    assert rw.read_dataset(path)[1].name == "weight"


def test_what_pandas_writes_by_default(tmp_path, expected):
    frame = TABLE.to_pandas()
    (tmp_path / "t.json").write_text(json.dumps(frame.to_dict()))
    assert whole(evaluate(tmp_path / "t.json")) == expected
    frame.set_index("id").to_parquet(tmp_path / "t.parquet")
    assert rw.read_dataset(tmp_path / "t.parquet")[1].name == "weight"
    frame.assign(y=frame.id % 2, p=frame.id % 2 == 1).to_csv(tmp_path / "t.csv")
    assert rw.evaluate(tmp_path / "t.csv", "y", predicted="p").models["p"].confusion.tp == 20


def test_an_empty_part_among_several_is_passed_over(tmp_path, expected):
    TABLE.write_csv(tmp_path / "a.csv")
    TABLE.clear().write_csv(tmp_path / "b.csv")
    assert whole(evaluate(tmp_path / "*.csv")) == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["1e+05", "7"], [7, 100_000]),
        ([Decimal("1.00"), Decimal("2.00")], [2, 1]),
        ([datetime.datetime(2024, 1, day) for day in (1, 2)], ["2024-01-02", "2024-01-01"]),
        ([UUID(int=1), UUID(int=2)], [str(UUID(int=2)), str(UUID(int=1))]),
    ],
)
def test_ids_match_however_they_are_stored(ours, theirs):
    result = rw.evaluate(
        {"id": ours, "s": [9, 1]}, "y", "s", labels={"id": theirs, "y": [0, 1]}, id="id"
    )
    assert result.models["s"].metrics["auc"].value == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate(""),
        lambda: evaluate("~$locked.xlsx"),
        lambda: evaluate(TABLE.with_columns(risk=pl.concat_list("risk", "weight"))),
        lambda: evaluate(TABLE, labels={"id": TABLE["id"], "outcome": ["Poor"] * 41}, id="id"),
    ],
)
def test_slips_are_input_errors(call):
    with pytest.raises(rw.InputError):
        call()
