"""In parts: bad files, a full disk, Ctrl-C and the bound on memory."""

import _thread
import os
import resource
import signal
import tempfile
import tracemalloc

import numpy as np
import polars as pl
import pytest
from parts import write_parts

import rocwise as rw
from rocwise.scale import local
from rocwise.scale.budget import read_memory


def rows(count, seed=0):
    rng = np.random.default_rng(seed)
    return pl.DataFrame({"y": rng.integers(2, size=count), "s": rng.random(count)})


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder. A file in it that has no name is still seen among those open."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))

    def open_files():
        links = (os.path.realpath(f"/proc/self/fd/{one}") for one in os.listdir("/proc/self/fd"))
        return [link for link in links if link.startswith(str(folder))] + os.listdir(folder)

    if not os.path.isdir("/proc/self/fd"):
        pytest.skip("open files cannot be listed here")
    return open_files


@pytest.mark.parametrize("damage", ["cut off", "garbled", "other columns"])
def test_a_bad_part_is_named(cli, tmp_path, scratch, damage):
    folder = write_parts(rows(30_000), tmp_path, [10_000, 20_000])
    data = (part := folder / "1.parquet").read_bytes()
    if damage == "other columns":
        rows(10).rename({"s": "risk"}).write_parquet(part)
    else:
        part.write_bytes(
            data[:-500] if damage == "cut off" else data[:50] + bytes(9000) + data[9050:]
        )
    run = cli("evaluate", folder, "--label y --score s --memory 1MB")
    assert (run.code, "1.parquet" in run.err, scratch()) == (2, True, [])


def test_a_full_disk_is_named(tmp_path, scratch):
    folder, limits = write_parts(rows(50_000), tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    rw.evaluate(folder, "y", "s", memory="1MB")  # Compiling writes files too.
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(rw.InputError, match=r"temporary data to .*scratch.*TMPDIR"):
            rw.evaluate(folder, "y", "s", memory="1MB")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not scratch()


def test_ctrl_c_leaves_nothing(tmp_path, scratch, monkeypatch, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs lack it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    read, seen = local.Spill.read, []

    def interrupting(self, *arguments):
        if not seen:
            seen.append((scratch(), os.fstat(self._file.fileno()).st_mode & 0o777))
            _thread.interrupt_main()
        return read(self, *arguments)

    monkeypatch.setattr(local.Spill, "read", interrupting)
    with pytest.raises(KeyboardInterrupt):
        rw.evaluate(write_parts(rows(50_000), tmp_path), "y", "s", memory="1MB")
    ((files, mode),) = seen
    assert (len(files), mode, scratch()) == (1, 0o600, [])


def test_few_distinct_scores_are_not_spilled(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no such folder"))
    folder = write_parts(rows(500_000).with_columns(pl.col("s").round(2)), tmp_path)
    found = rw.evaluate(folder, "y", "s", memory="40MB")
    assert "in-parts" in {note.code for note in found.notes}
    assert "calibration_slope" in found.models["s"].metrics


def test_one_value_on_most_rows_keeps_the_bound(tmp_path):
    table = rows(2_000_000).with_columns(t=pl.when(pl.col("s") < 0.95).then(0.5).otherwise("s"))
    folder = write_parts(table, tmp_path)
    rw.evaluate(folder, "y", "t", memory="100MB")
    tracemalloc.start()
    found = rw.evaluate(folder, "y", "t", memory="100MB")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(table)
    assert found.models["t"].metrics["auc"].value == pytest.approx(rw.auc(table["y"], table["t"]))


def test_the_path_follows_the_memory(tmp_path, monkeypatch):
    def is_in_parts(**options):
        return "in-parts" in {note.code for note in rw.evaluate(path, "y", "s", **options).notes}

    path = tmp_path / "large.parquet"
    pl.DataFrame({"y": np.arange(3_000_000) % 2, "s": np.arange(3_000_000) % 999}).write_parquet(
        path
    )
    assert not is_in_parts(memory="4GB")
    monkeypatch.setattr("rocwise.scale.budget._SHARE_OF_THE_FREE", 0)
    assert is_in_parts()


def test_sizes_of_memory():
    sizes = [read_memory(one) for one in ("4GB", "1.5 gb", "1,5G", "2MiB", 1000)]
    assert sizes == [4e9, 1.5e9, 1.5e9, 2**21, 1000]
    for text in ("4", "lots", "0GB", "1,500MB"):
        with pytest.raises(rw.InputError, match="unit"):
            read_memory(text)
