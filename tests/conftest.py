import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from rocwise.cli.app import main

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"


@pytest.fixture(scope="session")
def reference():
    """The folder of other tools' answers, which is kept outside the project."""
    if not REFERENCE.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "the reference answers are not in ../shared/reference"
        )
    return REFERENCE


@pytest.fixture(scope="session")
def answers(reference):
    def read(name):
        results = json.loads((reference / name).read_text(encoding="utf-8"))["results"]
        return {key: result["value"] for key, result in results.items()}

    return read


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command with paths, and with strings of arguments that are split at spaces."""

    def run(*parts):
        words = [w for part in parts for w in (part.split() if type(part) is str else [str(part)])]
        monkeypatch.setattr(sys, "argv", ["rocwise", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def small_parts(monkeypatch):
    """So that a few thousand rows make many parts and ranges, and an abridged tally."""
    monkeypatch.setattr("rocwise.scale.budget._FEWEST_ROWS", 256)
    monkeypatch.setattr("rocwise.evaluation.in_parts.gathering.WHOLE_UP_TO", 128)
