"""What is timed, and against what."""

import json
from functools import partial
from typing import Any, NamedTuple

import MLstatkit
import numpy as np
import rapidstats
import scors
from sklearn import metrics
from sklearn.calibration import _SigmoidCalibration
from sklearn.isotonic import IsotonicRegression
from sklearn.tree import DecisionTreeClassifier

import rocwise as rw
from benchmarks.process import python
from benchmarks.sweep import peers
from benchmarks.sweep.inputs import CLASS_SCORES, CLASSES, KINDS, Entrants, Input
from rocwise.trees import CARTClassifier

SOME_KINDS = ("NumPy", "Polars strings", "heavy ties")  # For what takes minutes.


class Feature(NamedTuple):
    name: str
    entrants: Entrants
    most_rows: int = 10**7
    tolerance: float = 1e-6
    kinds: tuple[str, ...] = KINDS


def scored(t: Input) -> tuple[Any, Any, Any]:
    return t["y"], t["a"], t.positive


def accumulated(t: Input) -> float:
    seen, step = rw.Accumulator(t.positive), len(t.plain) // 10
    for start in range(0, len(t.plain), step):
        seen.update(t["y"][start : start + step], t["a"][start : start + step])
    return seen.result().auc(interval=None).value


def evaluated(metric: str, label: Any, *scores: Any, **options: Any) -> Any:
    def call(t: Input) -> float:
        positive = {} if label in ("kind", "amount") else {"pos_label": t.positive}
        result = rw.evaluate(t.table, label, *scores, **positive, **options)
        return next(iter(result.models.values())).metrics[metric].value

    return call


def twenty_models(t: Input) -> float:
    table = {"y": t["y"]} | {f"m{n}": t[["a", "b", *CLASS_SCORES][n % 6]] for n in range(20)}
    return rw.evaluate(table, "y", [*table][1:]).models["m0"].metrics["auc"].value


def tree_accuracy(learner: Any, t: Input) -> float:
    return learner(max_depth=8).fit(t.matrix, t["kind"]).score(t.matrix, t["kind"])


def command(words: str, keys: str, t: Input) -> float:
    name, *options = words.format(t.file.parent).split()
    options += ["--label=y", "--score=a", f"--positive={t.positive}", "--json"]
    found = json.loads(python("-m", "rocwise", name, t.file, *options))
    for key in keys.split("."):
        found = found[key]
    return found


def script(work: str, t: Input) -> float:
    start = "import sys, pandas\nfrom sklearn.metrics import *\n"
    start += "t = pandas.read_parquet(sys.argv[1], columns=['y', 'a'])\n"
    return float(python("-c", f"{start}y = t.y == {t.positive!r}\n{work}", t.file))


def process(name: str, words: str, keys: str, work: str) -> Feature:
    entrants = {"rocwise": partial(command, words, keys), "script": partial(script, work)}
    return Feature(name, entrants, kinds=SOME_KINDS)


def pair(ours: Any, **others: Any) -> Entrants:
    return {"rocwise": ours, **others}


def on_arrays(measure: Any, *names: str) -> Any:
    return lambda t: measure(*t.arrays(*names))


AUC, PRINT_AUC = "models.a.metrics.auc.value", "print(roc_auc_score(y, t.a))"
FUNCTIONS = [
    Feature(
        "`auc`",
        pair(
            lambda t: rw.auc(*scored(t)),
            scors=partial(peers.with_scors, scors.roc_auc),
            rapidstats=on_arrays(rapidstats.metrics.roc_auc, "y", "a"),
            polars_ds=peers.with_polars_ds,
        ),
    ),
    Feature(
        "`auc`, weighted",
        pair(
            lambda t: rw.auc(*scored(t), t["w"]),
            scors=partial(peers.with_scors, scors.roc_auc, weight="w"),
            rapidstats=on_arrays(rapidstats.metrics.roc_auc, "y", "a", "w"),
        ),
    ),
    Feature(
        "`average_precision`",
        pair(
            lambda t: rw.average_precision(*scored(t)),
            scors=partial(peers.with_scors, scors.average_precision),
            rapidstats=on_arrays(rapidstats.metrics.average_precision, "y", "a"),
        ),
    ),
    Feature(
        "`roc`: the curve",
        pair(
            lambda t: rw.roc(*scored(t)).tpr.mean(),
            sklearn=lambda t: metrics.roc_curve(*t.arrays("y", "a"), drop_intermediate=False)[
                1
            ].mean(),
        ),
    ),
    Feature(
        "`roc`: 200 bootstrap replicates",
        pair(
            lambda t: rw.roc(*scored(t)).auc(interval="bootstrap", n_resamples=200).value,
            rapidstats=lambda t: rapidstats.Bootstrap(200).roc_auc(*t.arrays("y", "a"))[1],
        ),
        most_rows=10**5,
    ),
    Feature(
        "`compare`",
        pair(
            lambda t: rw.compare(t["y"], {n: t[n] for n in "ab"}, t.positive).pairs[0].statistic,
            MLstatkit=lambda t: -MLstatkit.Delong_test(*t.arrays("y", "a", "b"))[0],
        ),
        most_rows=10**5,
    ),
    Feature(
        "`confusion`: MCC",
        pair(
            lambda t: rw.confusion(t["y"], t["call"], t.positive).metric("mcc").value,
            rapidstats=lambda t: rapidstats.metrics.confusion_matrix(*t.arrays("y", "call")).mcc,
        ),
    ),
    Feature(
        "`confusion`: many classes",
        pair(
            lambda t: rw.confusion(t["kind"], t["guess"]).metric("kappa").value,
            sklearn=lambda t: metrics.cohen_kappa_score(t.codes("kind"), t.codes("guess")),
        ),
    ),
    Feature(
        "`choose_threshold`, cross-fitted",
        pair(
            lambda t: rw.choose_threshold(*scored(t), cost={"fn": 5, "fp": 1}).tuned["cost"],
            sklearn=peers.least_cost,
        ),
    ),
    *(
        Feature(
            f"`calibrate`: {method}",
            pair(
                lambda t, method=method: rw.calibrate(
                    t["y"], t["a"], method, pos_label=t.positive
                ).predict([0.5]),
                sklearn=lambda t, peer=peer: peer().fit(*t.arrays("a", "y")).predict(np.r_[0.5]),
            ),
            tolerance=1e-4,
        )
        for method, peer in {"isotonic": IsotonicRegression, "sigmoid": _SigmoidCalibration}.items()
    ),
    Feature(
        "`multiclass_auc`: ECOC",
        pair(
            lambda t: rw.multiclass_auc(t["kind"], t.matrix, t.classes, interval=None).value,
            scors=peers.ecoc_in_a_loop,
        ),
        tolerance=1e-3,  # Rounding parts sums that should tie.
    ),
    Feature(
        "`Accumulator`: ten batches",
        pair(accumulated, sklearn=on_arrays(metrics.roc_auc_score, "y", "a")),
    ),
    Feature(
        "CART: fit and predict",
        pair(
            partial(tree_accuracy, CARTClassifier),
            sklearn=partial(tree_accuracy, DecisionTreeClassifier),
        ),
        most_rows=10**5,
        tolerance=5e-3,  # Equal gains are settled differently.
    ),
]
EVALUATIONS = [
    Feature(
        "`evaluate`: a score", pair(evaluated("auc", "y", "a"), rapidstats=peers.usual_metrics)
    ),
    Feature(
        "`evaluate`: 20 models",
        pair(twenty_models, rapidstats=lambda t: min(peers.usual_metrics(t) for _ in range(20))),
        kinds=("NumPy", "heavy ties"),
    ),
    Feature(
        "`evaluate`: by ten groups",
        pair(
            evaluated("auc", "y", "a", by="site"),
            rapidstats=peers.by_group,
        ),
    ),
    Feature(
        "`evaluate`: predicted classes",
        pair(
            evaluated("accuracy", "y", predicted="call"),
            sklearn=lambda t: metrics.classification_report(
                *t.arrays("y", "call"), output_dict=True
            )["accuracy"],
        ),
    ),
    Feature(
        f"`evaluate`: {CLASSES} classes",
        pair(evaluated("ovr_auc", "kind", class_scores="p_*"), sklearn=peers.class_report),
        kinds=SOME_KINDS,
    ),
    Feature(
        "`evaluate`: two labels",
        pair(evaluated("auc_macro", ["y", "other"], "a,p_3"), sklearn=peers.label_report),
        kinds=SOME_KINDS,
    ),
    Feature(
        "`evaluate`: regression",
        pair(evaluated("mae", "amount", predicted="fit"), sklearn=peers.usual_errors),
        kinds=("NumPy", "pandas", "Polars", "float32"),
        tolerance=1e-5,  # scikit-learn sums float32 as such.
    ),
]
PROCESSES = [
    process("`rocwise evaluate`", "evaluate", AUC, PRINT_AUC),
    process("`rocwise check`", "check --require=auc>=0.1", AUC, PRINT_AUC),
    process(
        "`rocwise evaluate -o report.html`",
        "evaluate -o {}/report.html",
        AUC,
        "shown = RocCurveDisplay.from_predictions(y, t.a)\n"
        "shown.figure_.savefig(sys.argv[1] + '.svg')\nprint(shown.roc_auc)",
    ),
    process(
        "`rocwise threshold`",
        "threshold --maximize=youden",
        "tuned.youden_j",
        "fpr, tpr, _ = roc_curve(y, t.a)\nprint(max(tpr - fpr))",
    ),
    process(
        "`rocwise calibrate`",
        "calibrate --method=isotonic",
        "before.metrics.brier.value",
        "from sklearn.isotonic import IsotonicRegression as Isotonic\n"
        "from sklearn.model_selection import cross_val_predict\n"
        "cross_val_predict(Isotonic(out_of_bounds='clip'), t.a, y)\n"
        "print(brier_score_loss(y, t.a))",
    ),
]
FEATURES = [*FUNCTIONS, *EVALUATIONS, *PROCESSES]
