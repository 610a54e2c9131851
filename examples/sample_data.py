"""Write simulated inputs for the four jobs into this folder. The workbook needs XlsxWriter."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.datasets import make_classification

rng = np.random.default_rng(0)


def loans(rows: int) -> pl.DataFrame:
    """The champion misses part of the risk, which the challenger sees."""
    seen, unseen = rng.normal(size=(2, rows))
    return pl.DataFrame(
        {
            "default": (rng.random(rows) < expit(seen + 0.7 * unseen - 2)).astype(int),
            "champion": expit(0.9 * seen - 1.85).round(4),
            "challenger": expit(seen + 0.5 * unseen - 1.95).round(4),
            "segment": rng.choice(["card", "car", "home"], rows),
        }
    )


def markers(rows: int) -> pl.DataFrame:
    is_poor = rng.random(rows) < 0.35
    return pl.DataFrame(
        {
            "outcome": np.where(is_poor, "Poor", "Good"),
            "lactate": rng.lognormal(0.4 + 0.6 * is_poor, 0.4).round(1),
            "crp": rng.lognormal(3 + 0.5 * is_poor, 0.9).round(),
            "albumin": rng.normal(38 - 5 * is_poor, 5).round(),
        }
    )


def parts(rows: int) -> pl.DataFrame:
    is_faulty = rng.random(rows) < 0.1
    alarm = rng.normal(4 * is_faulty).round(3)
    return pl.DataFrame({"state": np.where(is_faulty, "fault", "ok"), "alarm": alarm})


def arff(seed: int) -> str:
    classes = "abcd"[: 2 + seed % 3]
    X, y = make_classification(300, 8, n_informative=4, n_classes=len(classes), random_state=seed)
    attributes = "".join(f"@attribute x{column} numeric\n" for column in range(X.shape[1]))
    rows = pl.DataFrame(X.round(2)).with_columns(y=np.array([*classes])[y])
    header = f"@relation set{seed}\n{attributes}@attribute class {{{','.join(classes)}}}\n@data\n"
    return header + rows.write_csv(include_header=False)


loans(8000).write_csv("loans.csv")
markers(160).write_excel("markers.xlsx")
parts(10_000).write_csv("parts_january.csv")
parts(50_000).write_csv("parts_february.csv")
Path("sets").mkdir(exist_ok=True)
for seed in range(10):
    Path(f"sets/set{seed}.arff").write_text(arff(seed))
