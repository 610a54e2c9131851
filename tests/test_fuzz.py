"""Damaged files are read or refused, and nothing else. ROCWISE_FUZZ_RUNS asks for a longer run."""

import contextlib
import os
import random

import pytest
from test_delimited import SAME, SKIPPED
from test_weka import DISCRETE, EVERY_FEATURE

import rocwise as rw

DISTRIBUTION = (
    " inst# actual predicted error distribution\n1 1:a 1:a *0.9,0.1\n2 2:b 1:a + *0.6,0.4\n"
)
RECORDS = '{"outcome": "Poor", "risk": 0.5}\n{"outcome": "Good", "risk": "0,25", "x": [null]}\n'
SEEDS = {
    "arff": [
        EVERY_FEATURE,
        "@relation r\n@attribute risk real\n@attribute outcome {Good,Poor}\n@data\n1,Good\n2,Poor",
    ],
    "weka": [DISCRETE, DISTRIBUTION],
    "csv": [
        "\n".join(t.split("\n")[:6]) for t in (*SAME.values(), *(t for t, _ in SKIPPED.values()))
    ],
    "json": [RECORDS, f"[{RECORDS}]"],
}
SPLICES = [*b"\n\r\t ,;:'\"\\%{}[]()?*+-.09eE@#\0\xff"]
WORDS = [
    b"@data",
    b"@attribute",
    b" date ",
    b"99999999999999999999",
    b"\xe2\x80\xa8",
    b"nan",
    b"Total",
    b"\\ud800",
]


def damaged(content, rng):
    data = bytearray(content.encode())
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 3, 20, 1000])
        copied = data[(at := rng.randrange(len(data) + 1)) : at + 15]
        data[start:stop] = rng.choice(
            [b"", bytes([rng.choice(SPLICES)]), rng.choice(WORDS), copied]
        )
    return data


@pytest.mark.filterwarnings("ignore::rocwise.ResultWarning")
@pytest.mark.parametrize("kind", SEEDS)
def test_input_error_is_the_only_failure(kind, tmp_path, capfd):
    path, read = tmp_path / "damaged", 0
    runs = int(os.environ.get("ROCWISE_FUZZ_RUNS", 100))
    columns = {} if kind == "weka" else {"label": "outcome", "scores": "risk", "pos_label": "Poor"}
    for seed in range(runs):
        rng = random.Random(seed)
        path.write_bytes(damaged(rng.choice(SEEDS[kind]), rng))
        with contextlib.suppress(rw.InputError):
            read += len(rw.read_dataset(path)[1]) > 0
        with contextlib.suppress(rw.InputError):
            rw.summary(rw.evaluate(path, **columns))
        assert "panicked" not in capfd.readouterr().err, path.read_bytes()
    assert 0 < read < runs
