"""What an experiment and a ranking say, in plain sentences."""

import math
from collections.abc import Iterator

from rocwise.experiments.results import Experiment
from rocwise.report import sentences
from rocwise.report.language import how_many, prose, say
from rocwise.report.names import in_words
from rocwise.report.text import joined, p_value, percent
from rocwise.stats.ranks import Ranking

_PROTOCOLS = {
    "cv": "{1}-fold cross-validation",
    "holdout": "one hold-out split",
    "subsampling": "{0} random splits",
    "5x2": "5x2 cross-validation",
    "loo": "leave-one-out",
    "bootstrap": "the out-of-bag rows of {0} bootstrap samples",
    "632": "the .632 bootstrap, with {0} samples",
    "632+": "the .632+ bootstrap, with {0} samples",
    "time": "{0} splits in time order",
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
            yield say("By {}, {}", in_words(metric), prose(ranked(ranking)))
        elif not others:
            scores = {n: run.metrics[metric] for n, run in first.learners.items() if not run.error}
            yield from sentences.leader(metric, scores, first.comparisons, result.margin)


def ranked(ranking: Ranking) -> Iterator[str]:
    best = ranking.best_first[0]
    rank = ranking.mean_ranks[best]
    level = [name for name, own in ranking.mean_ranks.items() if own == rank]
    if level[1:]:
        yield say("{} share the best mean rank, {:.2f}.", joined(level), rank)
    else:
        yield say("{} has the best mean rank, {:.2f}.", best, rank)
    beaten: dict[str, list[str]] = {}
    for pair in ranking.pairs:
        if pair.verdict != "inconclusive":
            winner, loser = (pair.first, pair.second)[:: 1 if pair.verdict == "better" else -1]
            beaten.setdefault(winner, []).append(loser)
    for winner in [name for name in ranking.best_first if name in beaten][:3]:
        yield say("{} is better than {}.", winner, joined(beaten[winner]))
    if not beaten:
        yield say("No two learners are shown to differ.")


def ranking_method(ranking: Ranking) -> Iterator[str]:
    chi, f = ranking.friedman, ranking.iman_davenport
    if len(ranking.mean_ranks) > 2:
        yield (
            say(
                "Friedman's chi-square is {:.2f} (p {}), and Iman "
                "and Davenport's F is {:.2f} (p {}).",
                chi.statistic,
                p_value(chi.p_value),
                f.statistic,
                p_value(f.p_value),
            )
        )
    yield post_hoc(ranking)
    if ranking.post_hoc in ("nemenyi", "bonferroni-dunn"):
        yield say("The critical difference is {:.2f}.", critical_difference(ranking))


def post_hoc(ranking: Ranking) -> str:
    return say(
        "Pairs are judged by {}, over {:,} data sets.",
        say(_POST_HOC[ranking.post_hoc]),
        ranking.datasets,
    )


def critical_difference(ranking: Ranking) -> float:
    is_baseline = ranking.post_hoc == "bonferroni-dunn"
    return ranking.baseline_difference if is_baseline else ranking.critical_difference


def design(result: Experiment) -> Iterator[str]:
    largest = max(result.datasets.values(), key=lambda one: one.splits)
    splits, repeats = largest.splits, largest.repeats
    how = say(_PROTOCOLS.get(result.protocol, "{0} splits of your own"), splits, splits // repeats)
    how += say(", repeated {} times", repeats) * (result.protocol == "cv" and repeats > 1)
    on = (
        say("{:,} rows", largest.rows)
        if len(result.datasets) == 1
        else say("{:,} data sets", len(result.datasets))
    )
    learners = how_many(len(result.learners), "learner")
    yield say("{} on {}, judged by {} (seed {}).", learners, on, how, result.seed)
    if result.is_grouped:
        yield say("Groups are kept whole.")
    if len(result.datasets) == 1 and largest.positive is not None:
        yield say("Positive class: {}.", largest.positive)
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
        yield say("With no positive class, these are means over the classes: {}.", joined(averaged))


def pair_tests(result: Experiment, with_marks: bool = True) -> Iterator[str]:
    used = (pair.test for found in result.datasets.values() for pair in found.comparisons)
    if names := list(dict.fromkeys(say(_TESTS[test]) for test in used if test in _TESTS)):
        level = percent(round(1 - result.level, 10))
        yield say(
            "Within a data set, pairs are judged by {} at the {} level.", joined(names), level
        )
        if len(result.learners) > 2 and say(_TESTS["bayesian-t"]) not in names:
            yield say("Holm's adjustment covers its pairs.")
        if with_marks and len(result.datasets) > 1:
            yield say("+ is better than {}, and - is worse.", result.baseline)


def agreement(result: Experiment) -> Iterator[str]:
    if result.agreement is None or math.isnan((degrees := result.agreement.degrees).consistency):
        return
    if len(result.datasets) > 1:
        count = say("{:,} of {:,}", len(result.agreement.disagreements), len(result.datasets))
        yield say("Accuracy and AUC disagree about the winner on {} data sets.", count)
    yield say("Fold by fold, their consistency is {:.2f}.", degrees.consistency)
    yield (
        say(
            "The AUC tells {:,} pairs apart that accuracy does not, and accuracy {:,} "
            "that the AUC does not.",
            degrees.only_first,
            degrees.only_second,
        )
    )
    if math.isfinite(degrees.discriminancy):
        yield say("The AUC's discriminancy is {:.1f}.", degrees.discriminancy)
