"""For the tests of evaluation in parts."""

import shutil
from itertools import pairwise

import numpy as np
import polars as pl
from hypothesis import strategies as st
from pytest import approx

from rocwise.metrics.kinds import ScoreMetric
from rocwise.metrics.registry import BINARY

LEFT_OUT = {"calibration_slope", "calibration_intercept"}

_WEIGHTS = [{}, {"sample_weight": "w"}, {"sample_weight": "n", "weight_kind": "frequency"}]
_UNCERTAINTY = ("low", "high", "se", "rows_needed")


@st.composite
def predictions(draw):
    """A table, where to cut it into files, and options for its weights."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    rows = draw(st.sampled_from([1500, 3000, 400, 3]))
    a = rng.random(rows)
    y = rng.random(rows) < a * draw(st.sampled_from([1, 0.02, 1, 0]))
    b = (a + rng.normal(size=rows) / 3).astype(draw(st.sampled_from([np.float64, np.float32])))
    ties = {"none": a, "some": a.round(3), "one heavy": np.where(a < 0.9, 0.25, a), "all": a * 0}
    table = pl.DataFrame(
        {
            "y": y.astype(int),
            "a": ties[draw(st.sampled_from(list(ties)))],
            "b": np.where(b > 1.5, np.inf, b),
            "guess": (b > 0.6).astype(int),
            "w": np.append(1, rng.exponential(size=rows - 1) * (rng.random(rows - 1) < 0.9)),
            "n": rng.integers(1, 4, rows),
            "site": rng.choice([*"pqr"], rows),
            "sex": rng.integers(2, size=rows),
        }
    )
    order = draw(st.sampled_from([None, "y", "a", "site"]))
    cuts = draw(st.lists(st.sampled_from([0, 1, rows // 3, rows // 2, rows]), max_size=4))
    return table.sort(order) if order else table, cuts, draw(st.sampled_from(_WEIGHTS))


def write_parts(table, folder, cuts=()):
    shutil.rmtree(folder := folder / "parts", ignore_errors=True)
    folder.mkdir()
    for number, (start, stop) in enumerate(pairwise([0, *sorted(cuts), len(table)])):
        table[start:stop].write_parquet(folder / f"{number}.parquet", row_group_size=500)
    return folder


def assert_agree(whole, parts, absent=()):
    """To 1e-12, but for the standard errors that both paths take from a coarse tally."""

    def check(one, other, path):
        name = path[-1]
        if name in ("notes", *absent):
            return
        if isinstance(one, dict):
            assert other.keys() <= one.keys(), path
            assert "metrics" in path or "per_class" in path or other.keys() == one.keys(), path
            metric = BINARY.get(one.get("metric", name)) if "method" in one else None
            is_coarse = isinstance(metric, ScoreMetric) and metric.name not in ("auc", "gini")
            for key in other:
                if not (key in _UNCERTAINTY and (is_coarse or "operating_points" in path)):
                    check(one[key], other[key], (*path, key))
        elif isinstance(one, list):
            assert len(one) == len(other), path
            for place, both in enumerate(zip(one, other, strict=True)):
                check(*both, (*path, str(place)))
        else:
            expected = approx(one, rel=1e-12, abs=1e-12) if isinstance(one, float) else one
            assert other == expected, path

    check(whole.to_dict(), parts.to_dict(), ("",))
