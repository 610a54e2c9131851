"""Tests on one data set: between its learners, and of a claimed error rate."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rocwise.core.types import Array
from rocwise.experiments.gauges import Fold, Gauge
from rocwise.experiments.options import Options
from rocwise.experiments.results import Duel
from rocwise.inference.contrasts import UNDEFINED, Contrast
from rocwise.inference.joint import JointTest
from rocwise.inference.verdicts import Verdict, judge
from rocwise.stats.folds import Posterior, five_by_two, one_sample_t, posterior, t_contrast
from rocwise.stats.outcomes import Outcome
from rocwise.stats.rows import binomial
from rocwise.tasks.estimates import paired
from rocwise.tasks.predictions import Predictions

OVERLAP_AT_CHANCE = {"cv": 3.0, "loo": 6.0}
"""Where there is little to learn, every fold's learner fits the same accidents, and the folds
agree more than Nadeau and Bengio allow. Their correction is then multiplied by this, which was
set by simulation."""


class Overlap(NamedTuple):
    ratio: float
    """Of the test rows to the training rows."""
    at_chance: float = 1.0
    unskilled: Collection[str] = ()
    """The learners that are not shown to beat chance."""

    def beats(self, units: Array, chance: float, level: float) -> bool:
        gaps = units[np.isfinite(units)] - chance
        if len(gaps) < 2 or gaps.mean() <= 0:
            return False
        return t_contrast(gaps, self.ratio * self.at_chance).p_value < (1 - level) / 5


def over_splits(
    units: Mapping[str, Array], gauge: Gauge, overlap: Overlap, options: Options
) -> list[Duel]:
    """On the splits in which the metric is defined for both."""
    test = options.test
    if test == "auto":
        test = "5x2-f" if options.protocol.name == "5x2" else "corrected-t"

    def contrast(first: str, second: str) -> Contrast:
        gaps = units[first] - units[second]
        if len(gaps := gaps[np.isfinite(gaps)]) < 2:
            return Contrast(math.nan, note=UNDEFINED)
        if test.startswith("5x2") and len(gaps) == 10:
            return five_by_two(gaps, test == "5x2-f")
        usual = t_contrast(gaps, overlap.ratio * (test != "paired-t"))
        if first not in overlap.unskilled or second not in overlap.unskilled:
            return usual
        guard = t_contrast(gaps, overlap.ratio * overlap.at_chance)
        stick = guard.yardstick and guard.yardstick._replace(method=f"guarded-{test}")
        return usual._replace(yardstick=stick, p_verdict=guard.p_value)

    contrasts = {pair: contrast(*pair) for pair in _pairs(units, options)}
    duels = _judged(contrasts, gauge, options)
    if test != "bayesian":
        return duels
    chances = (posterior(one, options.margin or 0.0) for one in contrasts.values())
    return [
        replace(duel, test="bayesian-t", posterior=own, verdict=_verdict(own, gauge, options))
        if duel.test
        else duel
        for duel, own in zip(duels, chances, strict=True)
    ]


def on_one_test_set(
    models: Mapping[str, Predictions], gauge: Gauge, options: Options
) -> tuple[list[Duel], JointTest | None]:
    able = {name: one for name, one in models.items() if math.isfinite(gauge.of(one).value)}
    if not (pairs := _pairs(able, options)):
        return [], None
    contrasts, joint = paired(able, pairs, gauge.metric, options.settings)
    return _judged(contrasts, gauge, options), joint


def claim_on_rows(model: Predictions, claimed: float) -> Outcome | None:
    """Whether the error rate is higher than claimed. Only plain rows are binomial."""
    assert isinstance(model, Fold)
    if model.design.weights is not None or model.design.groups is not None:
        return None
    errors = int(np.sum(model.truth != model.called))
    return binomial(errors, len(model.truth), claimed, alternative="greater")


def claim_over_splits(errors: Array, claimed: float, ratio: float, level: float) -> Outcome:
    return one_sample_t(errors, claimed, test_to_train=ratio, alternative="greater", level=level)


def _pairs(learners: Mapping[str, object], options: Options) -> list[tuple[str, str]]:
    if (baseline := options.baseline) is None:
        return list(combinations(learners, 2))
    return [(name, baseline) for name in learners if name != baseline and baseline in learners]


def _judged(
    contrasts: Mapping[tuple[str, str], Contrast], gauge: Gauge, options: Options
) -> list[Duel]:
    pairs = judge(contrasts, gauge.metric, options.settings.level, options.margin)
    return [Duel(**vars(pair)) for pair in pairs]


def _verdict(chances: Posterior, gauge: Gauge, options: Options) -> Verdict:
    words: tuple[Verdict, Verdict] = ("higher", "lower")
    if gauge.metric.higher_is_better is not None:
        words = ("better", "worse") if gauge.metric.higher_is_better else ("worse", "better")
    by_verdict: dict[Verdict, float] = {
        words[0]: chances.first_higher,
        words[1]: chances.second_higher,
        "equivalent": chances.equivalent,
    }
    likeliest = max(by_verdict, key=by_verdict.__getitem__)
    return likeliest if by_verdict[likeliest] >= options.settings.level else "inconclusive"
