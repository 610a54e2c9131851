"""A walk through classification on images of ten classes. Figures go to this folder.

Usage: python examples/digits.py [FOLDER]

Without a folder it uses scikit-learn's 1,797 digits (Alpaydin and Kaynak). A folder holds the four
gzipped IDX files of MNIST, or of a set in its format such as Fashion-MNIST.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge, SGDClassifier
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.neighbors import KNeighborsClassifier

import rocwise as rw


def read_idx(folder: Path, name: str, header_bytes: int) -> np.ndarray:
    files = (folder / f"{part}-{name}-ubyte.gz" for part in ("train", "t10k"))
    return np.frombuffer(
        b"".join(gzip.decompress(f.read_bytes())[header_bytes:] for f in files), "u1"
    )


def show(title: str, result: object) -> None:
    print(f"== {title}\n{rw.summary(result)}\n", flush=True)


if sys.argv[1:]:
    digit = read_idx(Path(sys.argv[1]), "labels-idx1", 8)
    pixels = read_idx(Path(sys.argv[1]), "images-idx3", 16).reshape(len(digit), -1)
else:
    pixels, digit = load_digits(return_X_y=True)
pixels = (pixels / pixels.max()).astype(np.float32)

# Every score comes from a model that did not see its row.
is_five, sgd, knn = digit == 5, SGDClassifier(random_state=0), KNeighborsClassifier()
fives = {
    "five": is_five,
    "never": np.zeros_like(is_five),
    "sgd": cross_val_predict(sgd, pixels, is_five, cv=3, method="decision_function"),
    "knn": cross_val_predict(knn, pixels, is_five, cv=3, method="predict_proba")[:, 1],
}
show("Never saying five is right 90% of the time", rw.evaluate(fives, "five", predicted="never"))
show("Five against the rest, by SGD", rw.evaluate(fives, "five", "sgd", threshold=0))

precise = rw.choose_threshold(is_five, fives["sgd"], require="precision>=0.9", maximize="recall")
show("The cut for 90% precision", precise)
rw.save_report(precise, "precision.png")

both = rw.evaluate(fives, "five", ["sgd", "knn"])
show("Against a second model", both)
rw.save_report(both, "roc.png")

ten_passes = "sgd:max_iter=10,tol=none"
learners = {"rest": f"one-vs-rest({ten_passes})", "pairs": f"one-vs-one({ten_passes})"}
ways = rw.experiment((pixels, digit), learners, metrics="accuracy", folds=3)
show("All ten classes: one against the rest, or one against one", ways)

mistakes = rw.evaluate(ways.predictions(), "truth", predicted="pairs", task="multiclass")
show("Where it goes wrong", mistakes)
for figure in ("confusion", "errors"):
    rw.save_report(mistakes, f"{figure}.png", figure=figure)

train, test = train_test_split(np.arange(len(digit)), random_state=0)
traits = np.column_stack([digit >= 7, digit % 2 == 1])
large, odd = (
    one[:, 1] for one in knn.fit(pixels[train], traits[train]).predict_proba(pixels[test])
)
two = {"large": traits[test, 0], "odd": traits[test, 1], "knn_large": large, "knn_odd": odd}
show("Two labels at once", rw.evaluate(two, ["large", "odd"], "knn_*"))

noisy = pixels + np.random.default_rng(0).uniform(0, 0.4, pixels.shape).astype(np.float32)
ridge = Ridge().fit(noisy[train], pixels[train]).predict(noisy[test])
images = {"clean": pixels[test], "noisy": noisy[test], "ridge": ridge}
denoised = rw.evaluate(images, "clean", predicted=["ridge", "noisy"], task="regression")
show("Denoising: an output for each pixel", denoised)
