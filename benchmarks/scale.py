"""Data beyond memory, as whole processes. Usage: python -m benchmarks.scale [FOLDER]

It needs 10 GB of disk and about five minutes. Files already in the folder are used again.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from distributed import LocalCluster
from pyarrow import parquet

from benchmarks.timing import duration

MEMORY = "1.5GB"
# Of the exact queries tried, with ranks, counts or groups, these were the fastest.
BY_RANK = """
with ranked as (
    select y, rank() over w low, cume_dist() over w high from '{}' window w as (order by s))
select ((sum(low * y) + sum(high * y) * count(*)) / 2 - sum(y)::double * (sum(y) + 1) / 2)
       / sum(y) / (count(*) - sum(y)) from ranked"""
BY_GROUP = """
with tally as (select s, sum(y)::double p, (count(*) - sum(y))::double n from '{}' group by s),
     running as (select p, n, sum(n) over (order by s rows unbounded preceding) below from tally)
select sum(p * (below - n / 2)) / sum(p) / sum(n) from running"""
DUCKDB = f"""
import duckdb, sys
options = dict(memory_limit="{MEMORY}", preserve_insertion_order=False, temp_directory=sys.argv[2])
connection = duckdb.connect(config=options)
connection.sql("set enable_progress_bar = false")
print(connection.sql(sys.argv[1]).fetchall()[0][0])"""
# A child starts with its parent's peak, so the parent must be small.
WEIGHING = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


class Run(NamedTuple):
    seconds: float
    peak: int
    auc: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.peak / 1e6:,.0f} MB"


def made(folder: Path, millions: int, decimals: int | None = None) -> Path:
    path, rng = folder / f"{millions}-{decimals}.parquet", np.random.default_rng(0)
    schema = pa.schema([("y", pa.int8()), ("s", pa.float64())])
    if not path.exists():
        with parquet.ParquetWriter(path, schema, use_dictionary=bool(decimals) or ["y"]) as writer:
            for start in range(0, millions * 10**6, 1 << 22):
                risk = rng.random(min(1 << 22, millions * 10**6 - start)) ** 2
                columns = [rng.random(len(risk)) < risk, risk.round(decimals) if decimals else risk]
                writer.write_table(pa.table([columns[0].view(np.int8), columns[1]], schema=schema))
    return path


def process(*command: object, times: int) -> Run:
    def once() -> Run:
        start, words = time.perf_counter(), [sys.executable, *map(str, command)]
        said = subprocess.run([words[0], "-c", WEIGHING, *words], capture_output=True, check=True)
        found, peak = json.loads(said.stdout), int(said.stderr.split()[-1]) * 1024
        auc = found["models"]["s"]["metrics"]["auc"]["value"] if isinstance(found, dict) else found
        return Run(time.perf_counter() - start, peak, auc)

    return min(once() for _ in range(times))


def ours(path: Path, *more: str, times: int = 3) -> Run:
    options = f"--label y --score s --json --memory {MEMORY}".split()
    return process("-m", "rocwise", "evaluate", path, *options, *more, times=times)


def duckdb(query: str, path: Path, times: int = 3) -> Run:
    return process("-c", DUCKDB, query.format(path), path.parent / "spill", times=times)


def show(work: str, own: Run, peer: str, theirs: Run, target: float, is_same: bool = True) -> None:
    assert not is_same or abs(own.auc - theirs.auc) < 1e-10
    ratio = theirs.seconds / own.seconds
    verdict = f"{target:.2g}x{' MISSED' * (ratio < target)}"
    print(f"| {work} | {own} | {peer}, {theirs} | {ratio:.3g}x | {verdict} |", flush=True)


def main(folder: Path) -> None:
    large, tied, tenth, fifty = (made(folder, *one) for one in [(400,), (400, 3), (40,), (50,)])
    print("| Work | rocwise | Peer | Ratio | Target |\n|---|---|---|---|---|")
    small, whole = ours(tenth), ours(large, times=2)
    show("400M distinct scores", whole, "DuckDB", duckdb(BY_RANK, large, times=1), 2)
    show("400M scores of three decimals", ours(tied), "DuckDB", duckdb(BY_GROUP, tied), 1)
    show("400M against 40M", whole, "40M", small, 1 / 13, is_same=False)
    alone = ours(fifty)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        shared = ours(fifty, "--scheduler", cluster.scheduler_address)
    show("50M on two Dask workers (the client's memory)", shared, "one machine", alone, 1 / 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
