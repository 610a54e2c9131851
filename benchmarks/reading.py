"""Reading files, against a bare Polars call for the same columns and against SciPy's ARFF reader.

rocwise's time covers finding the format and header, checking every row's shape, and parsing.
"""

import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.io import arff

import rocwise as rw
from benchmarks.timing import Call, Race
from rocwise.tables.read import Reader
from rocwise.tables.table import ReadOptions, Role

ROWS = 10**7
COLUMNS = ["y", "score"]

_folder = cache(tempfile.TemporaryDirectory)


@cache
def saved(name: str) -> Path:
    """Predictions with an id and a column that is not used."""
    path = Path(_folder().name) / name
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, ROWS)
    table = pl.DataFrame(
        {
            "id": np.arange(ROWS),
            "y": pl.Series(["good", "bad"]).gather(y) if "words" in name else y,
            "score": rng.random(ROWS),
            "other": rng.random(ROWS).round(3),
        }
    )
    with path.open("wb") as file:
        if name.endswith(".parquet"):
            table.write_parquet(file)
        elif "semicolon" in name:
            file.write(b"Validation sample\n")
            file.flush()
            table.write_csv(file, separator=";", decimal_comma=True)
        else:
            table.write_csv(file, quote_style="non_numeric" if "words" in name else "necessary")
    return path


def ours(path: Path) -> list[pl.Series]:
    return Reader(path, ReadOptions()).read([("y", Role.LABEL), ("score", Role.NUMBER)]).columns


def bare(path: Path) -> list[pl.Series]:
    read = pl.read_parquet if path.suffix == ".parquet" else pl.read_csv
    return read(path, columns=COLUMNS).get_columns()


def table(name: str, clean: str | None = None) -> Mapping[str, Call]:
    return {"rocwise": partial(ours, saved(name)), "Polars": partial(bare, saved(clean or name))}


def same_columns(one: list[pl.Series], other: list[pl.Series]) -> None:
    assert all((a == b).all() for a, b in zip(one, other, strict=True))


def arff_file(nominal: int) -> Mapping[str, Call]:
    """100,000 rows of 20 attributes, the last ones nominal, and a class."""
    rng = np.random.default_rng(0)
    numbers = {f"x{i}": rng.normal(size=10**5).round(6) for i in range(20 - nominal)}
    words = {f"c{i}": rng.choice(["low", "mid", "high"], 10**5) for i in range(nominal + 1)}
    header = [f"@attribute {name} numeric" for name in numbers]
    header += [f"@attribute {name} {{low,mid,high}}" for name in words]
    rows = pl.DataFrame(numbers | words).write_csv(include_header=False)
    path = Path(_folder().name) / "data.arff"
    path.write_text("\n".join(["@relation data", *header, "@data", rows]))
    return {"rocwise": lambda: rw.read_dataset(path), "SciPy": lambda: arff.loadarff(path)[0]}


def same_records(dataset: Any, records: Any) -> None:
    for column in dataset[0].with_columns(dataset[1]):
        expected = records[column.name]
        assert (
            column.to_list()
            == (expected if column.dtype.is_float() else expected.astype(str)).tolist()
        )


def remarks() -> str:
    """Each reading in a process of its own: how far it raises the peak, once warm."""

    def growth(reader: str, name: str) -> int:
        command = [sys.executable, "-m", __name__, reader, str(saved(name))]
        return int(subprocess.run(command, check=True, capture_output=True).stdout)

    pairs = [(name, name) for name in ("clean.csv", "words.csv", "clean.parquet")]
    ratios = [
        f"{name} {growth('ours', name) / growth('bare', clean):.2f}"
        for name, clean in [*pairs, ("semicolon.csv", "clean.csv")]
    ]
    return f"Peak memory of reading, over that of the bare Polars call: {', '.join(ratios)}."


RACES = [
    Race("Read CSV, 10M rows", 1 / 1.3, partial(table, "clean.csv"), same_columns),
    Race("Read CSV, quoted words as labels", 1 / 1.3, partial(table, "words.csv"), same_columns),
    Race("Read Parquet, 10M rows", 1 / 1.3, partial(table, "clean.parquet"), same_columns),
    Race(
        "Read CSV with a title, semicolons and decimal commas (peer: the clean file)",
        1 / 2,
        partial(table, "semicolon.csv", "clean.csv"),
        same_columns,
    ),
    Race("Read ARFF, 100,000 x 20, numeric", 5, partial(arff_file, 0), same_records),
    Race("Read ARFF, 100,000 x 20, half nominal", 5, partial(arff_file, 10), same_records),
]


def _peak_kilobytes() -> int:
    """From Linux's own count. getrusage would include the peak of the parent process."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0])


if __name__ == "__main__":
    read, path = {"ours": ours, "bare": bare}[sys.argv[1]], Path(sys.argv[2])
    small = path.with_stem("small")
    write = pl.DataFrame.write_parquet if path.suffix == ".parquet" else pl.DataFrame.write_csv
    write(pl.DataFrame({"y": [1], "score": [0.5]}), small)
    read(small)
    before = _peak_kilobytes()
    read(path)
    print(_peak_kilobytes() - before)
