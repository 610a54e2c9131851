"""The programs and the four jobs in examples/ run as a user would run them."""

import os
import runpy
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("loans", ["Out of sample"]),
        ("faults", ["Passed: 2 of 2"]),
        ("forecasts", ["Passed: 8 of 8"]),
        ("digits", ["accuracy of 0.8987", "It keeps precision>=0.9", "It is better than noisy"]),
    ],
)
def test_programs_run(name, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name])
    with suppress(SystemExit):
        runpy.run_path(EXAMPLES / f"{name}.py")
    printed = capsys.readouterr().out
    assert [line for line in said if line not in printed] == []


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run([sys.executable, EXAMPLES / "sample_data.py"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    ("job", "said", "written"),
    [
        ("credit", "Passed: 5 of 5", "validation.html cut.json"),
        ("markers", "lactate has the highest AUC", "markers.html roc.pdf"),
        ("learners", "3 learners on 10 data sets", "learners.html table.tex ranks.svg"),
        ("detector", "Passed: 2 of 2", "alarm.json gate.xml"),
    ],
)
def test_a_job_takes_at_most_three_commands(job, said, written, samples):
    script = (EXAMPLES / f"{job}.sh").read_text()
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    printed = subprocess.check_output(
        ["sh", "-ec", script], cwd=samples, env=os.environ | {"PATH": path}, text=True
    )
    assert said in printed
    assert all((samples / name).stat().st_size for name in written.split())
    commands = script.split("\n", 2)[2]
    assert commands.count("rocwise ") <= 3
    assert commands in (EXAMPLES.parent / "docs/jobs.md").read_text(encoding="utf-8")
