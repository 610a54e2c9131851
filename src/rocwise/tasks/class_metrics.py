"""Metrics of many classes."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.types import Array
from rocwise.inference.intervals import unit_of
from rocwise.inference.measured import Measured
from rocwise.metrics.kinds import derivatives
from rocwise.metrics.of_probabilities import BRIER, LOG_LOSS, safe_log
from rocwise.metrics.of_scores import AUC
from rocwise.metrics.registry import Family, Registry, find_metric
from rocwise.multiclass.aucs import Mean, over_pairs, over_splits
from rocwise.multiclass.codes import Code, one_vs_rest
from rocwise.multiclass.results import Pairs, Splits
from rocwise.multiclass.volume import volume
from rocwise.tasks.averages import averaged, combined, derived, of_binary
from rocwise.tasks.classes import Classes
from rocwise.tasks.predictions import Need, TaskMetric, left_out


def ecoc(model: Classes) -> Mean:
    found: Mean = model.once(
        "splits", lambda: over_splits(model.contest, model.code.signs, model.with_influence)
    )
    return found


def hand_till(model: Classes) -> Mean:
    found: Mean = model.once("pairs", lambda: over_pairs(model.contest, model.with_influence))
    return found


def against_rest(model: Classes) -> Mean:
    signs = one_vs_rest(range(len(model.names)), len(model.names))
    found: Mean = model.once(
        "classes", lambda: over_splits(model.contest, signs, model.with_influence)
    )
    return found


def splits_of(model: Classes) -> Splits:
    code = model.code
    return Splits(code.name, model.names, code.signs.T, ecoc(model).parts, code.size)


def pairs_of(model: Classes) -> Pairs:
    return Pairs(model.names, hand_till(model).parts)


def of_aucs(model: Classes, mean: Mean, note: str | None = None) -> Measured:
    """As in DeLong's variance, the influence allows for each class's mean being estimated."""
    if math.isnan(mean.value) or not model.with_influence:
        return Measured(mean.value, note=note)
    sizes = model.totals * model.rows_per_weight

    def influence() -> Array:
        if model.design.groups is not None:
            return mean.gradient
        return np.asarray(mean.gradient * delong_factors(model)[model.truth])

    present = sizes[sizes > 0]
    deciding = combined(np.full(len(present), 1 / len(present)), present)
    return Measured(mean.value, influence, rests_on=deciding, note=note)


def delong_factors(model: Classes) -> Array:
    sizes = model.totals * model.rows_per_weight
    rows = sizes.sum()
    return np.asarray(np.sqrt(np.maximum(sizes, 2) / np.maximum(sizes - 1, 1) * (rows - 1) / rows))


def of_splits(model: Classes, mean: Mean, code: Code) -> Measured:
    defined = int(np.count_nonzero(~np.isnan(mean.parts)))
    note = left_out(len(mean.parts) - defined, len(mean.parts), "splits")
    if not code.is_sampled or defined < 2:
        return of_aucs(model, mean, note)
    sampled = (
        f"It is the mean of {len(code.signs):,} splits sampled with the seed "
        f"{model.splitting.seed}, and its interval includes that error."
    )
    unseen = 1 - len(code.signs) / code.size
    errors = (mean.parts - mean.value) * math.sqrt(unseen / (defined * (defined - 1)))
    return of_aucs(model, mean, f"{sampled} {note}" if note else sampled)._replace(sample=errors)


def over_classes(model: Classes, mean: Mean) -> Measured:
    absent = int(np.count_nonzero(model.totals == 0))
    return of_aucs(model, mean, left_out(absent, len(model.names), "classes"))


def _volume(model: Classes) -> Measured:
    return of_aucs(model, volume(*model.ordered(), model.design.weights))


def _log_loss(model: Classes) -> Measured:
    """An unseen row is taken to cost what a wrong label would, on average."""

    def losses(classes: Array) -> Array:
        return -safe_log(model.table.of(classes).astype(np.float64))

    if_wrong = model.average(losses((model.truth + 1) % len(model.names)))
    return model.mean(lambda: losses(model.truth))._replace(unit=max(unit_of(LOG_LOSS), if_wrong))


def _agreement(formula: Callable[..., tuple[Any, Any]]) -> Callable[[Classes], Measured]:
    """From the share that is right, and the sums of products of the classes' shares."""

    def ratio(sums: Array) -> Any:
        numerator, denominator = formula(*sums)
        return numerator / denominator

    def measure(model: Classes) -> Measured:
        (fp, tp), (_, fn) = model.cells
        true, called = ((tp + errors) / np.sum(tp + errors) for errors in (fn, fp))
        right = tp.sum() / np.sum(tp + fn)
        sums = np.array([right, np.sum(true * called), np.sum(true**2), np.sum(called**2)])
        if not formula(*sums)[1] > 0:
            return Measured(math.nan)

        def influence() -> Array:
            i, j, _ = model.confused
            moves = np.array([i == j, called[i] + true[j], 2 * true[i], 2 * called[j]])
            centred = moves - (sums * (1, 2, 2, 2))[:, None]
            slopes = derivatives(ratio, sums)[:, None]
            return model.at_cells((slopes * centred).sum(axis=0) / model.design.total)

        rarer_side = (1 - true.max()) * model.rows.sizes[0]
        return Measured(float(np.clip(ratio(sums), -1, 1)), influence, rests_on=rarer_side)

    return measure


def top_k_accuracy(k: float) -> TaskMetric:
    if not (k >= 1 and float(k).is_integer()):
        raise InputError(f"Top-k accuracy needs a whole number from 1 up, not {k:g}.")
    return TaskMetric(
        f"top{k:.0f}_accuracy",
        f"Top-{k:.0f} accuracy",
        f"The share of rows whose true class is among the {k:.0f} with the highest scores",
        lambda model: model.share(
            model.once("ahead", lambda: model.table.ahead_of(model.truth)) < min(k, 1 << 14)
        ),
        needs="scores",
        is_of_means=True,
    )


def _as_binary(
    like: str, definition: str, measure: Callable[[Classes], Measured], needs: Need, **more: Any
) -> TaskMetric:
    binary = find_metric(like)
    same = derived(binary, binary.name, binary.title, measure, needs)
    return replace(same, **{"definition": definition, "aliases": binary.aliases, **more})


_auc = partial(TaskMetric, needs="a ranking")

ECOC_AUC = _auc(
    "ecoc_auc",
    "ECOC-AUC",
    "The mean AUC over the splits of a code, each scored by the sum of one side's probabilities",
    lambda model: of_splits(model, ecoc(model), model.code),
    needs="splits",
    aliases=("ecoc",),
    undefined_when="no split has rows on both sides",
)

CLASS_METRICS = Registry(
    [
        ECOC_AUC,
        _auc(
            "hand_till_auc",
            "Hand-Till AUC",
            "The mean AUC over all pairs of classes, each pair scored by either class in turn",
            lambda model: over_classes(model, hand_till(model)),
            aliases=("hand_till", "ovo_auc", "ovo"),
        ),
        _auc(
            "hand_till_auc_weighted",
            "Hand-Till AUC, weighted",
            "The same with each pair weighted by its rows",
            lambda model: of_aucs(model, over_pairs(model.contest, model.with_influence, True)),
            aliases=("hand_till_weighted", "ovo_auc_weighted", "ovo_weighted"),
        ),
        _auc(
            "ovr_auc",
            "One-vs-rest AUC",
            "The plain mean of each class's AUC against the rest",
            lambda model: over_classes(model, against_rest(model)),
            aliases=("ovr", "ovr_auc_macro", "ovr_macro", "auc_macro"),
        ),
        *(
            replace(
                averaged(AUC, how),
                name=f"ovr_auc_{how}",
                title=f"One-vs-rest AUC, {how}",
                definition=definition,
                aliases=(f"ovr_{how}", f"auc_{how}"),
            )
            for how, definition in [
                ("weighted", "The same with each class weighted by its rows"),
                ("micro", "One AUC over every pair of a row and a class"),
            ]
        ),
        _auc(
            "vus",
            "Volume under the ROC surface",
            "The chance that one row of each of three ordered classes is ranked in order",
            _volume,
            needs="an order",
            undefined_when="one of the three classes is absent",
        ),
        _as_binary(
            "accuracy",
            "The share of rows whose predicted class is right",
            lambda model: model.share(model.truth == model.called),
            "calls",
        ),
        _as_binary(
            "majority_accuracy",
            "The accuracy of always predicting the largest class",
            lambda model: model.share(model.truth == model.totals.argmax()),
            "calls",
            bounds=(0.0, 1.0),
        ),
        _as_binary(
            "error_rate",
            "The share of rows whose predicted class is wrong",
            lambda model: model.share(model.truth != model.called),
            "calls",
        ),
        _as_binary(
            "balanced_accuracy",
            "The mean recall of the classes that are present",
            averaged(find_metric("recall"), "macro").measure,
            "calls",
        ),
        _as_binary(
            "kappa",
            "Cohen's agreement beyond chance",
            _agreement(lambda right, chance, *_: (right - chance, 1 - chance)),
            "calls",
        ),
        _as_binary(
            "mcc",
            "Gorodkin's correlation between the true and the predicted class",
            _agreement(
                lambda right, chance, true, called: (
                    right - chance,
                    np.sqrt((1 - true) * (1 - called)),
                )
            ),
            "calls",
        ),
        _as_binary("log_loss", LOG_LOSS.definition, _log_loss, "probabilities", is_of_means=True),
        _as_binary(
            BRIER.name,
            "The mean of the squared errors of the probabilities, summed over the classes",
            lambda model: model.mean(lambda: model.table.squared_errors(model.truth)),
            "probabilities",
            bounds=(0.0, 2.0),
            is_of_means=True,
        ),
        _as_binary(
            "ece",
            "The expected calibration error of the confidence in the predicted class",
            lambda model: of_binary(model.top_label, find_metric("ece")),
            "probabilities",
            name="top_label_ece",
            title="Top-label calibration error",
            aliases=(),
        ),
    ],
    {"top_k_accuracy": Family(top_k_accuracy, {"k": 2})},
)
