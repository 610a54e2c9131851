"""Fitting trees and predicting with them. Trees that differ by ties must be equally accurate."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import obliquetree
import polars as pl
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.timing import Call, Race, SelfTimed
from rocwise.trees import C45Classifier, CARTClassifier, CARTRegressor, ObliqueClassifier

WEKA = Path("/usr/share/java/weka.jar")
HAS_WEKA = WEKA.exists() and shutil.which("java")
HELD_OUT = 20_000


@cache
def sample(rows: int, width: int = 20, classes: int = 2, kind: str = "smooth") -> tuple[Any, ...]:
    """Rows to fit, and rows to judge by."""
    X, y = make_classification(
        rows + HELD_OUT, width, n_informative=10, n_classes=classes, flip_y=0.05, random_state=0
    )
    X, rng = X.astype(np.float32).astype(np.float64), np.random.default_rng(0)
    if kind == "tied":
        X = X.round()
    elif kind == "number":
        y = np.sin(X[:, 0]) + X[:, 1:6].sum(axis=1) / 3 + rng.normal(size=len(X)) / 3
    elif kind == "nominal":
        X = np.where(rng.random(X.shape) < 0.05, np.nan, X.round().clip(-3, 3) + 3)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def as_words(X: Any) -> pl.DataFrame:
    return pl.DataFrame(X, nan_to_null=True).cast(pl.UInt8).cast(str).cast(pl.Enum([*"0123456"]))


def scored(model: Any, X: Any, y: Any, new: Any, truth: Any) -> Call:
    """Fits, and leaves the judging for later."""

    def score() -> float:
        found = model.predict(new)
        return (
            1 - np.var(found - truth) / np.var(truth)
            if y.dtype == float
            else np.mean(found == truth)
        )

    return lambda: (model.fit(X, y), score)[1]


def as_accurate(ours: Callable[[], float], theirs: Callable[[], float], slack: float) -> None:
    assert ours() >= theirs() - slack, (ours(), theirs())


def cart(*shape: Any, **options: Any) -> Mapping[str, Call]:
    X, y, new, truth = data = sample(*shape, **options)
    if options.get("kind") == "nominal":  # scikit-learn has no categories, and gets their numbers.
        ours = scored(CARTClassifier(), as_words(X), y, as_words(new), truth)
        return {"rocwise": ours, "scikit-learn": scored(DecisionTreeClassifier(), *data)}
    return {
        "rocwise": scored(CARTClassifier(), *data),
        "scikit-learn": scored(DecisionTreeClassifier(), *data),
        "obliquetree": scored(obliquetree.Classifier(use_oblique=False), *data),
    }


def regression(rows: int) -> Mapping[str, Call]:
    data = sample(rows, kind="number")
    return {
        "rocwise": scored(CARTRegressor(), *data),
        "scikit-learn": scored(DecisionTreeRegressor(), *data),
    }


def oblique(rows: int) -> Mapping[str, Call]:
    return {
        "rocwise": scored(ObliqueClassifier(), *sample(rows)),
        "obliquetree": scored(obliquetree.Classifier(random_state=0), *sample(rows)),
    }


def c45(rows: int, kind: str = "smooth") -> Mapping[str, Call]:
    X, y, new, truth = sample(rows, kind=kind)
    X, new = map(as_words if kind == "nominal" else pl.DataFrame, (X, new))

    def j48() -> SelfTimed:
        declared = "{0,1,2,3,4,5,6}" if kind == "nominal" else "numeric"
        header = "".join(f"@attribute {name} {declared}\n" for name in X.columns)
        with tempfile.TemporaryDirectory() as folder:
            for name, table, labels in [("fit", X, y), ("new", new, truth)]:
                body = table.with_columns(y=labels).write_csv(include_header=False, null_value="?")
                text = f"@relation r\n{header}@attribute y {{0,1}}\n@data\n{body}"
                Path(folder, f"{name}.arff").write_text(text)
            command = (
                f"java -Xmx8g -cp {WEKA} weka.classifiers.trees.J48 -o -t fit.arff -T new.arff"
            )
            said = subprocess.check_output(command.split(), cwd=folder, text=True)
        right = float(re.findall(r"Correctly Classified Instances\s+(\d+)", said)[-1])
        seconds = float(re.findall(r"Time taken to build model: ([\d.]+)", said)[0])
        return SelfTimed(lambda: right / HELD_OUT, seconds)

    return {"rocwise": scored(C45Classifier(), X, y, new, truth), "J48": j48}


def prediction(rows: int) -> Mapping[str, Call]:
    X, y, *_ = sample(11 * 10**5)
    new, truth = X[-rows:], y[-rows:]

    def predicting(model: Any) -> Call:
        model.fit(X[: 10**5], y[: 10**5])
        return lambda: partial(lambda found: np.mean(found == truth), model.predict(new))

    return {
        "rocwise": predicting(CARTClassifier()),
        "scikit-learn": predicting(DecisionTreeClassifier()),
    }


def remarks() -> str:
    return "" if HAS_WEKA else "J48 was skipped: it needs Java and Debian's weka package."


_race = partial(Race, check=partial(as_accurate, slack=0.01))
_small_race = partial(Race, check=partial(as_accurate, slack=0.04))

RACES = [
    _race("CART, 100,000 x 20", 15, partial(cart, 10**5)),
    _race("The same, heavy ties", 4, partial(cart, 10**5, kind="tied")),
    _race("The same, 10 classes", 2, partial(cart, 10**5, classes=10)),
    _race("The same, nominal with 5% missing", 2, partial(cart, 10**5, kind="nominal")),
    _small_race("CART, 300 x 20", 2, partial(cart, 300)),
    _race("CART, 1M x 20", 2, partial(cart, 10**6)),
    _race("CART, 10,000 x 784", 2, partial(cart, 10**4, 784)),
    _race("Regression, 100,000 x 20", 10, partial(regression, 10**5)),
    Race("Oblique, 100,000 x 20", 2, partial(oblique, 10**5), partial(as_accurate, slack=0)),
    _race("Prediction, 1M rows", 4, partial(prediction, 10**6)),
    _small_race("Prediction, 300 rows", 2, partial(prediction, 300)),
]
if HAS_WEKA:
    RACES += [
        _race("C4.5 with pruning, 100,000 x 20", 40, partial(c45, 10**5)),
        _race("The same, nominal with 5% missing", 2, partial(c45, 10**5, "nominal")),
        _small_race("C4.5 with pruning, 300 x 20", 2, partial(c45, 300)),
    ]
