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
from rocwise.report.names import in_words, metric_named
from rocwise.report.text import joined, measured, number, p_value

_AT_HALF_BY_CHANCE = ("auc", "auc_macro", "ecoc_auc", "hand_till_auc")

# What a pair's verdict says of the leading model, when it stands first and when it stands second.
_OF_LEADER = {
    "better": ("better than {}", "worse than {}"),
    "worse": ("worse than {}", "better than {}"),
    "higher": ("higher than {}", "lower than {}"),
    "lower": ("lower than {}", "higher than {}"),
    "equivalent": ("equivalent to {} within {margin:g}",) * 2,
    "non-inferior": ("non-inferior to {} within {margin:g}", "at most {margin:g} ahead of {}"),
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
    return f"Always predicting the majority class would score {baseline}."


def recommendation(result: Recalibration) -> str:
    method = result.calibrator.method
    if method == "none":
        return "Keep the probabilities as they are: no method clearly improves them."
    before, after = result.before.metrics.get("brier"), result.after[method].metrics["brier"]
    change = f"from {number(before.value)} to" if before else "to"
    lead = f"Use {method}: it" if result.recommended else f"The {method} method"
    return f"{lead} takes the Brier score {change} {number(after.value)}."


def data(result: Evaluation | TaskEvaluation) -> str:
    dropped = f" ({result.dropped:,} dropped)" if result.dropped else ""
    weighted = f", {result.weight_kind} weights from {result.weight}" if result.weight_kind else ""
    weighted += f", in {result.groups:,} groups of {result.group}" if result.groups else ""
    if isinstance(result, Evaluation):
        what = f"{result.positives:,} positive ({result.label} = {result.positive})"
        return f"{result.rows:,} rows{dropped}{weighted}, {what}. {_direction(result)}".strip()
    targets, count = joined(result.targets), len(result.classes or result.targets)
    what = {
        "multiclass": f"in {count:,} classes of {targets}",
        "multilabel": f"with {count:,} labels ({targets})",
        "multioutput": f"with {count:,} outputs ({targets}), which are averaged",
        "regression": f"predicting {targets}",
    }[result.task]
    return f"{result.rows:,} rows{dropped}{weighted}, {what}."


def splits(found: Splits) -> str:
    how_many = f"{len(found):,} sampled" if found.is_sampled else f"all {len(found):,}"
    code = "your own code" if found.code == "own" else f"the {found.code} code"
    return f"The ECOC-AUC is the mean over {how_many} splits of {code}."


def joint(test: JointTest) -> str:
    p = p_value(test.p_value)
    stated = p.replace("<", "< ") if "<" in p else f"= {p}"
    return f"Joint test of equal {in_words(test.metric)}: p {stated}."


def dominance(hull: Hull) -> str:
    owners = list(dict.fromkeys(name for stretch in hull.stretches for name in stretch.models))
    on_hull = f"On the ROC hull: {joined(owners)}." if owners else "No model is above the diagonal."
    return (
        f"{on_hull} Dominated: {joined(hull.dominated)}." if hull.dominated and owners else on_hull
    )


def _direction(result: Evaluation) -> str:
    scoring = [name for name, model in result.models.items() if model.roc is not None]
    lower = [name for name in scoring if result.models[name].lower_is_positive]
    if not scoring:
        return ""
    if len(lower) == len(scoring):
        return "Lower scores mean positive."
    return f"Higher scores mean positive{f', but lower ones for {joined(lower)}' if lower else ''}."


def leader(
    metric: str, estimates: Mapping[str, Estimate], pairs: Sequence[Pair], margin: float | None
) -> Iterator[str]:
    defined = {name: e for name, e in estimates.items() if not math.isnan(e.value)}
    if not defined:
        yield f"The {in_words(metric)} is undefined: {metric_named(metric).undefined_when}."
        return
    lowest = metric_named(metric).higher_is_better is False
    leader = (min if lowest else max)(defined, key=lambda name: defined[name].value)
    best = defined[leader]
    if len(estimates) == 1:
        chance = _against_chance(best) if metric in _AT_HALF_BY_CHANCE else ""
        article = "an" if re.match(r"[aeiu]|[AEFMR][^a-z]", in_words(metric)) else "a"
        yield f"{leader} has {article} {in_words(metric)} of {measured(best)}{chance}."
        return
    tied = sum(estimate.value == best.value for estimate in defined.values()) > 1
    place = f"{'shares' if tied else 'has'} the {'lowest' if lowest else 'highest'}"
    yield f"{leader} {place} {in_words(metric)}, {measured(best)}."
    rivals: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.metric == metric and leader in (pair.first, pair.second):
            second = leader == pair.second
            phrase = _OF_LEADER[pair.verdict][second] if pair.test else "not tested against {}"
            rivals.setdefault(phrase, []).append(pair.first if second else pair.second)
    phrases = [phrase.format(joined(rivals[phrase]), margin=margin) for phrase in sorted(rivals)]
    yield f"It is {', and '.join(phrases)}."


def _against_chance(auc: Estimate) -> str:
    if math.isnan(auc.low):
        return ""
    if auc.low > 0.5:
        return ": better than chance"
    return ": worse than chance" if auc.high < 0.5 else ": not shown to beat chance"
