"""What a result says, in plain sentences."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from rocwise.core.results import Estimate
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.recalibration import Recalibration
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.task_results import TaskEvaluation
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.multiclass.results import Splits
from rocwise.ranking.hull import Hull
from rocwise.report.language import note_text, prose, say
from rocwise.report.names import in_words, metric_named
from rocwise.report.text import joined, measured, number, p_value

_AT_HALF_BY_CHANCE = ("auc", "auc_macro", "ecoc_auc", "hand_till_auc")

# What a pair's verdict says of the leading model, when it stands first and when it stands second.
_OF_LEADER = {
    "better": ("better than {}", "worse than {}"),
    "worse": ("worse than {}", "better than {}"),
    "higher": ("higher than {}", "lower than {}"),
    "lower": ("lower than {}", "higher than {}"),
    "equivalent": ("equivalent to {} within {:g}",) * 2,
    "non-inferior": ("non-inferior to {} within {:g}", "at most {1:g} ahead of {0}"),
    "inconclusive": ("not shown to differ from {} (inconclusive)",) * 2,
}


def verdict(result: Evaluation | Comparison | TaskEvaluation) -> list[str]:
    if isinstance(result, TaskEvaluation):
        return [*_task_verdict(result)]
    if isinstance(result, Comparison):
        return [*leader(result.metric, result.estimates, result.pairs, result.margin)]
    sentences: list[str] = []
    leading = [pair.metric for pair in result.comparisons]
    if not set(leading) - {"auc", "accuracy", "cost"}:
        usual = ["auc" if model.roc else "accuracy" for model in result.models.values()]
        leading = usual + ["cost"] * ("cost" in leading)
    for metric in dict.fromkeys(leading):
        tested = {
            name for p in result.comparisons if p.metric == metric for name in (p.first, p.second)
        }
        shown = {
            name: model.metrics
            for name, model in result.models.items()
            if name in tested or (not tested and metric == ("auc" if model.roc else "accuracy"))
        }
        estimates = {name: metrics[metric] for name, metrics in shown.items()}
        sentences += leader(metric, estimates, result.comparisons, result.margin)
        if metric == "accuracy":
            sentences.append(_baseline(next(iter(shown.values()))))
    return sentences


def _task_verdict(result: TaskEvaluation) -> Iterator[str]:
    tested: dict[str, dict[str, None]] = {}
    for pair in result.comparisons:
        tested.setdefault(pair.metric, {}).update(dict.fromkeys([pair.first, pair.second]))
    for name, model in result.models.items():
        if not any(name in names for names in tested.values()):
            tested.setdefault(model.leading, {})[name] = None
    for metric, names in tested.items():
        estimates = {name: result.models[name].metrics[metric] for name in names}
        yield from leader(metric, estimates, result.comparisons, result.margin)
        if metric == "accuracy":
            yield _baseline(result.models[next(iter(names))].metrics)


def _baseline(metrics: Mapping[str, Estimate]) -> str:
    baseline = number(metrics["majority_accuracy"].value)
    return say("Always predicting the majority class would score {}.", baseline)


def recommendation(result: Recalibration) -> str:
    method = result.calibrator.method
    if method == "none":
        return say("Keep the probabilities as they are: no method clearly improves them.")
    before, after = result.before.metrics.get("brier"), result.after[method].metrics["brier"]
    change = say("to {}", number(after.value))
    change = say("from {} {}", number(before.value), change) if before else change
    if result.recommended:
        return say("Use {}: it takes the Brier score {}.", say(method), change)
    return say("The {} method takes the Brier score {}.", say(method), change)


def calibration_data(result: Recalibration) -> str:
    of = say("{} as the positive class", result.positive)
    of = say("a score for each class") if result.positive is None else of
    told = result.rows, of, result.folds
    return say("{:,} rows, with {}. Each method is judged on held-out rows, in {} folds.", *told)


def data(result: Evaluation | TaskEvaluation) -> str:
    rows = say("{:,} rows", result.rows)
    parts = [rows + say(" ({:,} dropped)", result.dropped) * bool(result.dropped)]
    if result.weight_kind:
        parts.append(say("{} weights from {}", say(result.weight_kind), result.weight))
    if result.groups:
        parts.append(say("in {:,} groups of {}", result.groups, result.group))
    if isinstance(result, Evaluation):
        parts.append(
            say("{:,} positive ({} = {})", result.positives, result.label, result.positive)
        )
        return prose([say("{}.", say(", ").join(parts)), _direction(result)])
    targets, count = joined(result.targets), len(result.classes or result.targets)
    what = {
        "multiclass": say("in {:,} classes of {}", count, targets),
        "multilabel": say("with {:,} labels ({})", count, targets),
        "multioutput": say("with {:,} outputs ({}), which are averaged", count, targets),
        "regression": say("predicting {}", targets),
    }[result.task]
    return say("{}.", say(", ").join([*parts, what]))


def splits(found: Splits) -> str:
    count = say("{:,} sampled", len(found)) if found.is_sampled else say("all {:,}", len(found))
    code = say("your own code") if found.code == "own" else say("the {} code", say(found.code))
    return say("The ECOC-AUC is the mean over {} splits of {}.", count, code)


def joint(test: JointTest) -> str:
    p = p_value(test.p_value)
    stated = p.replace("<", "< ") if "<" in p else f"= {p}"
    return say("Joint test of equal {}: p {}.", in_words(test.metric), stated)


def dominance(hull: Hull) -> str:
    owners = list(dict.fromkeys(name for stretch in hull.stretches for name in stretch.models))
    if not owners:
        return say("No model is above the diagonal.")
    dominated = say("Dominated: {}.", joined(hull.dominated)) if hull.dominated else ""
    return prose([say("On the ROC hull: {}.", joined(owners)), dominated])


def _direction(result: Evaluation) -> str:
    scoring = [name for name, model in result.models.items() if model.roc is not None]
    lower = [name for name in scoring if result.models[name].lower_is_positive]
    if not lower:
        return say("Higher scores mean positive.") * bool(scoring)
    if len(lower) == len(scoring):
        return say("Lower scores mean positive.")
    return say("Higher scores mean positive, but lower ones for {}.", joined(lower))


def leader(
    metric: str, estimates: Mapping[str, Estimate], pairs: Sequence[Pair], margin: float | None
) -> Iterator[str]:
    defined = {name: e for name, e in estimates.items() if not math.isnan(e.value)}
    words = in_words(metric)
    if not defined:
        yield say("The {} is undefined: {}.", words, note_text(metric_named(metric).undefined_when))
        return
    lowest = metric_named(metric).higher_is_better is False
    leader = (min if lowest else max)(defined, key=lambda name: defined[name].value)
    best = defined[leader]
    if len(estimates) == 1:
        chance = _against_chance(best) if metric in _AT_HALF_BY_CHANCE else ""
        article = "an" if re.match(r"[aeiu]|[AEFMR][^a-z]", words) else "a"
        yield say("{} has {} {} of {}{}.", leader, article, words, measured(best), chance)
        return
    told = leader, say("lowest") if lowest else say("highest"), words, measured(best)
    tied = sum(estimate.value == best.value for estimate in defined.values()) > 1
    yield say("{} shares the {} {}, {}.", *told) if tied else say("{} has the {} {}, {}.", *told)
    rivals: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.metric == metric and leader in (pair.first, pair.second):
            second = leader == pair.second
            phrase = _OF_LEADER[pair.verdict][second] if pair.test else "not tested against {}"
            rivals.setdefault(phrase, []).append(pair.first if second else pair.second)
    phrases = [say(phrase, joined(rivals[phrase]), margin) for phrase in sorted(rivals)]
    yield say("It is {}.", say(", and ").join(phrases))


def _against_chance(auc: Estimate) -> str:
    if math.isnan(auc.low):
        return ""
    if auc.low > 0.5:
        return say(": better than chance")
    return say(": worse than chance") if auc.high < 0.5 else say(": not shown to beat chance")
