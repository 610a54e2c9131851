"""What a result says, in plain sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence

from rocwise.core.results import Estimate
from rocwise.evaluation.comparison import Comparison
from rocwise.evaluation.results import Evaluation
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Pair
from rocwise.ranking.hull import Hull
from rocwise.report.text import joined, number, p_value, percent

METRIC_WORDS = {"auc": "AUC", "accuracy": "accuracy"}

# What a pair's verdict says of the leading model, when it stands first and when it stands second.
_OF_LEADER = {
    "better": ("better than {}", "worse than {}"),
    "worse": ("worse than {}", "better than {}"),
    "equivalent": ("equivalent to {} within {margin:g}",) * 2,
    "non-inferior": ("non-inferior to {} within {margin:g}", "at most {margin:g} ahead of {}"),
    "inconclusive": ("not shown to differ from {} (inconclusive)",) * 2,
}


def verdict(result: Evaluation | Comparison) -> list[str]:
    if isinstance(result, Comparison):
        return [*_leader(result.metric, result.estimates, result.pairs, result.margin)]
    sentences: list[str] = []
    if aucs := {n: m.metrics["auc"] for n, m in result.models.items() if m.roc is not None}:
        sentences += _leader("auc", aucs, result.comparisons, result.margin)
    tested = {pair.first for pair in result.comparisons if pair.metric == "accuracy"}
    cut = {n: m.metrics for n, m in result.models.items() if m.roc is None or n in tested}
    if cut:
        accuracies = {name: metrics["accuracy"] for name, metrics in cut.items()}
        sentences += _leader("accuracy", accuracies, result.comparisons, result.margin)
        baseline = next(iter(cut.values()))["majority_accuracy"].value
        sentences.append(f"Always predicting the majority class would score {number(baseline)}.")
    return sentences


def data(result: Evaluation) -> str:
    dropped = f" ({result.dropped:,} dropped)" if result.dropped else ""
    weighted = f", weighted by {result.weight}" if result.weight is not None else ""
    return (
        f"{result.rows:,} rows{dropped}{weighted}, {result.positives:,} positive "
        f"({result.label} = {result.positive}). {_direction(result)}"
    ).strip()


def joint(test: JointTest) -> str:
    equal = "equal AUCs" if test.metric == "auc" else "equal accuracies"
    p = p_value(test.p_value)
    return f"Joint test of {equal}: p {p.replace('<', '< ') if '<' in p else f'= {p}'}."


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


def _leader(
    metric: str, estimates: Mapping[str, Estimate], pairs: Sequence[Pair], margin: float | None
) -> Iterator[str]:
    defined = {name: e for name, e in estimates.items() if not math.isnan(e.value)}
    if not defined:
        yield f"The {METRIC_WORDS[metric]} is undefined: only one class is present."
        return
    leader = max(defined, key=lambda name: defined[name].value)
    best = defined[leader]
    measured = number(best.value)
    if best.level is not None:
        measured += f" ({percent(best.level)} interval {number(best.low)} to {number(best.high)})"
    if len(estimates) == 1:
        chance = _against_chance(best) if metric == "auc" else ""
        yield f"{leader} has an {METRIC_WORDS[metric]} of {measured}{chance}."
        return
    tied = sum(estimate.value == best.value for estimate in defined.values()) > 1
    yield f"{leader} {'shares' if tied else 'has'} the highest {METRIC_WORDS[metric]}, {measured}."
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
