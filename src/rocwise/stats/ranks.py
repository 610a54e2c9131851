"""Several learners over many data sets: Friedman's test, and which of them differ."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from rocwise.core.errors import InputError, check_choice, quoted, suggestion
from rocwise.core.options import check_level
from rocwise.core.results import NOT_EXPORTED, Note, Result, Versioned, frame
from rocwise.core.types import Array, ArrayLike
from rocwise.inference.distributions import chi_square_tail, critical_value, f_tail, upper_tail
from rocwise.inference.verdicts import holm
from rocwise.stats.adjustments import ADJUSTMENTS
from rocwise.stats.outcomes import Outcome, differences, scores, tied
from rocwise.stats.signs import mid_ranks, sign, wilcoxon

POST_HOC = ("auto", "nemenyi", "bonferroni-dunn", "holm", "hochberg", "hommel", "wilcoxon", "sign")
MOST_LEARNERS = 200


@dataclass(frozen=True)
class RankedPair(Result):
    first: str
    second: str
    wins: int
    ties: int
    losses: int
    """Of the first, over the data sets."""
    statistic: float
    p_value: float
    p_adjusted: float
    verdict: str


@dataclass(frozen=True)
class Ranking(Versioned):
    datasets: int
    lower_is_better: bool
    level: float
    mean_ranks: dict[str, float]
    """Rank 1 is the best."""
    friedman: Outcome
    iman_davenport: Outcome
    critical_difference: float
    """Nemenyi's, between any two mean ranks."""
    baseline_difference: float
    """Bonferroni and Dunn's, from the baseline's."""
    post_hoc: str
    baseline: str | None
    pairs: tuple[RankedPair, ...]
    notes: tuple[Note, ...] = ()
    inputs: tuple[Path, ...] = field(default=(), metadata=NOT_EXPORTED)

    @property
    def best_first(self) -> list[str]:
        return sorted(self.mean_ranks, key=self.mean_ranks.__getitem__)

    def to_frame(self) -> Any:
        return frame({"learner": n, "mean_rank": self.mean_ranks[n]} for n in self.best_first)


def friedman(
    table: Mapping[str, ArrayLike], *, correct_ties: bool = True
) -> tuple[Outcome, Outcome]:
    """From each learner's scores: the chi-square, and Iman and Davenport's F."""
    return _friedman(_ranks(_matrix(table)), correct_ties)


def rank_scores(
    table: Mapping[str, ArrayLike],
    *,
    lower_is_better: bool = False,
    post_hoc: str = "auto",
    baseline: str | None = None,
    correct_ties: bool = True,
    level: float = 0.95,
) -> Ranking:
    """Rank learners by their scores on the same data sets, and test each pair.

    Two learners get Wilcoxon's test. More get Nemenyi's or, against a `baseline`, Holm's. They
    differ only if Iman and Davenport's test finds that some do.
    """
    check_choice("post-hoc test", post_hoc, POST_HOC)
    check_level(level)
    names, values = list(map(str, table)), _matrix(table) * (-1 if lower_is_better else 1)
    if baseline is not None and baseline not in names:
        raise InputError(f"There is no learner {quoted(baseline)}. {suggestion(baseline, names)}")
    (sets, count), ranks = values.shape, _ranks(values)
    if post_hoc == "auto":
        post_hoc = "wilcoxon" if count == 2 else "nemenyi" if baseline is None else "holm"
    if post_hoc in ADJUSTMENTS and baseline is None:
        baseline = names[0]
    means, se = ranks.mean(axis=0), math.sqrt(count * (count + 1) / (6 * sets))
    chi_square, f = _friedman(ranks, correct_ties)
    places = list(combinations(range(count), 2))
    if baseline is not None:
        places = [(i, names.index(baseline)) for i, name in enumerate(names) if name != baseline]

    def test(i: int, j: int) -> Outcome:
        if post_hoc in ("wilcoxon", "sign"):
            return (wilcoxon if post_hoc == "wilcoxon" else sign)(values[:, i], values[:, j])
        z = float(means[j] - means[i]) / se
        return Outcome("z", z, 2 * upper_tail(abs(z)))

    tests = [test(*pair) for pair in places]
    if post_hoc == "nemenyi":
        adjusted = [_range_tail(abs(one.statistic), count) for one in tests]
    else:
        adjusted = ADJUSTMENTS.get(post_hoc, holm)([one.p_value for one in tests])

    def judged(i: int, j: int, own: Outcome, p_adjusted: float) -> RankedPair:
        gaps = differences(values[:, i], values[:, j])
        record = (int(np.sum(np.sign(gaps) == side)) for side in (1, 0, -1))
        votes = np.sign(gaps) * (mid_ranks(np.abs(gaps)) if post_hoc == "wilcoxon" else 1)
        lead = own.statistic if own.test == "z" else votes.sum()
        differs = p_adjusted < 1 - level and (count == 2 or f.p_value < 1 - level)
        verdict = "inconclusive" if not differs else "better" if lead > 0 else "worse"
        wins, ties, losses = record
        tested = own.statistic, own.p_value, p_adjusted
        return RankedPair(names[i], names[j], wins, ties, losses, *tested, verdict)

    return Ranking(
        sets,
        bool(lower_is_better),
        level,
        dict(zip(names, means.tolist(), strict=True)),
        chi_square,
        f,
        _range_quantile(level, count) * se,
        critical_value(1 - (1 - level) / (count - 1)) * se,
        post_hoc,
        baseline,
        tuple(judged(*pair, own, p) for pair, own, p in zip(places, tests, adjusted, strict=True)),
    )


def _matrix(table: Mapping[str, ArrayLike]) -> Array:
    columns = [scores(table[name], quoted(name)) for name in table]
    if not 2 <= len(columns) <= MOST_LEARNERS or len(set(map(len, columns))) > 1:
        raise InputError(f"Ranking takes 2 to {MOST_LEARNERS} learners, on the same data sets.")
    return np.column_stack(columns)


def _ranks(values: Array) -> Array:
    return np.array([mid_ranks(-tied(row, np.abs(row) * 1.5)) for row in values])


def _friedman(ranks: Array, correct_ties: bool) -> tuple[Outcome, Outcome]:
    sets, count = ranks.shape
    centred, df = ranks - (count + 1) / 2, count - 1
    spread = np.sum(centred**2) if correct_ties else sets * count * (count**2 - 1) / 12
    statistic = float(df * np.sum(centred.sum(axis=0) ** 2) / spread) if spread else 0.0
    unexplained = sets * df - statistic
    f = (sets - 1) * statistic / unexplained if unexplained > 1e-9 else math.inf
    p_value = f_tail(f, df, df * (sets - 1))
    # Few data sets may all agree by chance, and no p value can be under the chance of that.
    orders = math.prod(
        math.factorial(int(size)) for size in np.unique(ranks[0], return_counts=True)[1]
    ) / math.factorial(count)
    return (
        Outcome("friedman", statistic, chi_square_tail(statistic, df), (df,)),
        Outcome(
            "iman-davenport",
            f,
            p_value if f < math.inf else orders ** (sets - 1),
            (df, df * (sets - 1)),
        ),
    )


def _range_tail(z: float, count: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.sf(z * math.sqrt(2), count, np.inf))


@cache
def _range_quantile(level: float, count: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(level, count, np.inf)) / math.sqrt(2)
