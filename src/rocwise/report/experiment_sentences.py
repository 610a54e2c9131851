"""What an experiment and a ranking say, in plain sentences."""

import math
from collections.abc import Iterator

from rocwise.core.errors import counted
from rocwise.experiments.results import Experiment
from rocwise.report import sentences
from rocwise.report.names import in_words
from rocwise.report.text import joined, p_value, percent
from rocwise.stats.ranks import Ranking

_PROTOCOLS = {
    "cv": "{folds}-fold cross-validation",
    "holdout": "one hold-out split",
    "subsampling": "{splits} random splits",
    "5x2": "5x2 cross-validation",
    "loo": "leave-one-out",
    "bootstrap": "the out-of-bag rows of {splits} bootstrap samples",
    "632": "the .632 bootstrap, with {splits} samples",
    "632+": "the .632+ bootstrap, with {splits} samples",
    "time": "{splits} splits in time order",
    "test-set": "a fixed test set",
}
_TESTS = {
    "corrected-t": "the corrected resampled t test",
    "paired-t": "the paired t test",
    "5x2-f": "the 5x2cv F test",
    "5x2-t": "the 5x2cv t test",
    "bayesian-t": "the Bayesian correlated t test",
    "mcnemar": "McNemar's test",
    "mcnemar-exact": "McNemar's test",
    "delong": "DeLong's test",
    "wald": "a paired test on the rows",
}
_POST_HOC = {
    "nemenyi": "Nemenyi's test",
    "bonferroni-dunn": "the Bonferroni-Dunn test",
    "hochberg": "Hochberg's procedure",
    "hommel": "Hommel's procedure",
    "holm": "Holm's test",
    "wilcoxon": "Wilcoxon's signed-ranks test",
    "sign": "the sign test",
}


def verdict(result: Experiment) -> Iterator[str]:
    (first, *others) = result.datasets.values()
    for metric in result.metrics:
        if ranking := result.rankings.get(metric):
            yield f"By {in_words(metric)}, {' '.join(ranked(ranking))}"
        elif not others:
            scores = {n: run.metrics[metric] for n, run in first.learners.items() if not run.error}
            yield from sentences.leader(metric, scores, first.comparisons, result.margin)


def ranked(ranking: Ranking) -> Iterator[str]:
    best = ranking.best_first[0]
    rank = ranking.mean_ranks[best]
    level = [name for name, own in ranking.mean_ranks.items() if own == rank]
    yield f"{joined(level)} {'share' if level[1:] else 'has'} the best mean rank, {rank:.2f}."
    beaten: dict[str, list[str]] = {}
    for pair in ranking.pairs:
        if pair.verdict != "inconclusive":
            winner, loser = (pair.first, pair.second)[:: 1 if pair.verdict == "better" else -1]
            beaten.setdefault(winner, []).append(loser)
    for winner in [name for name in ranking.best_first if name in beaten][:3]:
        yield f"{winner} is better than {joined(beaten[winner])}."
    if not beaten:
        yield "No two learners are shown to differ."


def ranking_method(ranking: Ranking) -> Iterator[str]:
    chi, f = ranking.friedman, ranking.iman_davenport
    if len(ranking.mean_ranks) > 2:
        yield (
            f"Friedman's chi-square is {chi.statistic:.2f} (p {p_value(chi.p_value)}), and Iman "
            f"and Davenport's F is {f.statistic:.2f} (p {p_value(f.p_value)})."
        )
    yield f"Pairs are judged by {_POST_HOC[ranking.post_hoc]}, over {ranking.datasets:,} data sets."
    if ranking.post_hoc in ("nemenyi", "bonferroni-dunn"):
        yield f"The critical difference is {critical_difference(ranking):.2f}."


def critical_difference(ranking: Ranking) -> float:
    is_baseline = ranking.post_hoc == "bonferroni-dunn"
    return ranking.baseline_difference if is_baseline else ranking.critical_difference


def design(result: Experiment) -> Iterator[str]:
    largest = max(result.datasets.values(), key=lambda one: one.splits)
    splits, repeats = largest.splits, largest.repeats
    how = _PROTOCOLS.get(result.protocol, "{splits} splits of your own")
    how = how.format(splits=splits, folds=splits // repeats)
    how += f", repeated {repeats} times" * (result.protocol == "cv" and repeats > 1)
    on = (
        f"{largest.rows:,} rows"
        if len(result.datasets) == 1
        else f"{len(result.datasets):,} data sets"
    )
    learners = counted(len(result.learners), "learner")
    yield f"{learners} on {on}, judged by {how} (seed {result.seed})."
    if result.is_grouped:
        yield "Groups are kept whole."
    if len(result.datasets) == 1 and largest.positive is not None:
        yield f"Positive class: {largest.positive}."
    averaged = [
        in_words(metric)
        for metric in result.metrics
        if any(
            score.measured_as in (f"{metric}_macro", f"ovr_{metric}")
            for found in result.datasets.values()
            for run in found.learners.values()
            if (score := run.metrics.get(metric))
        )
    ]
    if averaged:
        yield f"With no positive class, these are means over the classes: {joined(averaged)}."


def tests(result: Experiment) -> Iterator[str]:
    used = (pair.test for found in result.datasets.values() for pair in found.comparisons)
    if names := list(dict.fromkeys(_TESTS[test] for test in used if test in _TESTS)):
        level = percent(round(1 - result.level, 10))
        yield f"Within a data set, pairs are judged by {joined(names)} at the {level} level."
        if len(result.learners) > 2 and _TESTS["bayesian-t"] not in names:
            yield "Holm's adjustment covers its pairs."
        if len(result.datasets) > 1:
            yield f"+ is better than {result.baseline}, and - is worse."


def agreement(result: Experiment) -> Iterator[str]:
    if result.agreement is None or math.isnan((degrees := result.agreement.degrees).consistency):
        return
    if len(result.datasets) > 1:
        count = f"{len(result.agreement.disagreements):,} of {len(result.datasets):,}"
        yield f"Accuracy and AUC disagree about the winner on {count} data sets."
    yield f"Fold by fold, their consistency is {degrees.consistency:.2f}."
    yield (
        f"The AUC tells {degrees.only_first:,} pairs apart that accuracy does not, and accuracy "
        f"{degrees.only_second:,} that the AUC does not."
    )
    if math.isfinite(degrees.discriminancy):
        yield f"The AUC's discriminancy is {degrees.discriminancy:.1f}."
