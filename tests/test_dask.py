"""Evaluation and experiments on a Dask cluster."""

import pickle
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from parts import assert_agree, predictions, write_parts
from sklearn.datasets import load_iris

import rocwise as rw
from rocwise.scale.cluster import ClusterParts

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

OPTIONS = {"scores": ["a", "b"], "by": "site", "memory": 1}


@pytest.fixture(scope="module")
def client():
    options = {"processes": False, "dashboard_address": None, "set_as_default": False}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


def frame_of(table, cuts):
    edges = [0, *sorted(cuts), len(table)]
    return dd.from_map(lambda a, b: table[a:b].to_pandas(), edges[:-1], edges[1:])


def table_of(rows):
    rng = np.random.default_rng(0)
    a, site = rng.random(rows), rng.choice([*"pq"], rows)
    return pl.DataFrame(
        {"y": rng.random(rows) < a, "a": a, "b": a + rng.random(rows), "site": site}
    )


@pytest.mark.usefixtures("small_parts")
@settings(max_examples=12)
@given(predictions())
def test_all_three_paths_agree(client, tmp_path_factory, case):
    table, cuts, weights = case
    whole = rw.evaluate(table, "y", ["a", "b"], by="site", **weights)
    folder = write_parts(table, tmp_path_factory.mktemp("parts"), cuts)
    for data, scheduler in [(folder, None), (folder, client), (frame_of(table, cuts), client)]:
        assert_agree(whole, rw.evaluate(data, "y", scheduler=scheduler, **OPTIONS, **weights))


def test_a_data_frame_with_the_open_client_or_none(client, monkeypatch):
    table, calls, keep = table_of(2000), [], ClusterParts.keep
    monkeypatch.setattr(ClusterParts, "keep", lambda *given: calls.append(1) or keep(*given))
    frame, whole = frame_of(table, [500]), rw.evaluate(table, "y", "a")
    assert_agree(whole, rw.evaluate(frame, "y", "a"))
    assert not calls
    with client.as_current():
        assert_agree(whole, rw.evaluate(frame, "y", "a"))
    assert calls
    table[1500, "a"] = None
    with pytest.raises(rw.InputError, match="In partition 1: Column 'a' has at least 1 missing"):
        rw.evaluate(frame_of(table, [500]), "y", "a", scheduler=client)


def test_the_client_gets_summaries_only(client, tmp_path, monkeypatch):
    received, gathered = [], ClusterParts._gathered

    def weighed(*given):
        received.append(len(pickle.dumps(found := gathered(*given))))
        return found

    monkeypatch.setattr(ClusterParts, "_gathered", weighed)
    table = table_of(2_000_000)
    frame = dd.read_parquet(write_parts(table, tmp_path, [10**6]))
    found = rw.evaluate(frame, "y", ["a", "b"], scheduler=client)
    assert found.comparisons[0].verdict == "better"
    assert 0 < sum(received) < len(table)  # Under a byte a row.


def test_experiments_run_on_the_cluster(client):
    data, learners = {"iris": load_iris(return_X_y=True)}, ["c45", "logistic"]
    with distributed.get_task_stream(client) as stream:
        found = rw.experiment(data, learners, scheduler=client)
    assert stream.data
    assert found.to_frame().equals(rw.experiment(data, learners).to_frame())


def test_a_worker_that_dies_changes_nothing(cli, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1"]
    commands = [[*dask, "scheduler", "--host", address], worker, worker]
    processes = [subprocess.Popen([*command, *local], **quiet) for command in commands]
    table = table_of(400_000)
    folder, options = write_parts(table, tmp_path), "--label y --score a --score b --json"
    try:
        with distributed.Client(address, timeout=60, set_as_default=False) as watcher:
            watcher.wait_for_workers(2, timeout=60)
            with ThreadPoolExecutor(1) as pool:
                more = f"--memory 100MB --scheduler {address}"
                run = pool.submit(cli, "evaluate", folder, options, more)
                while not (run.done() or min(map(len, watcher.has_what().values())) > 10):
                    time.sleep(0.01)
                assert not run.done()
                processes[1].kill()
                found = run.result(timeout=300).json
            assert len(watcher.nthreads()) == 1
    finally:
        for process in processes:
            process.kill()
            process.wait()
    whole = cli("evaluate", folder, options).json

    def numbers(result):
        aucs = [model["metrics"]["auc"] for model in result["models"].values()]
        ends = [auc[key] for auc in aucs for key in ("value", "low", "high")]
        return [*ends, result["comparisons"][0]["statistic"]]

    assert numbers(found) == pytest.approx(numbers(whole), rel=1e-12)
