"""What it would take for a cut to keep rules that these rows cannot support."""

import math

import numpy as np

from rocwise.core.results import Note
from rocwise.core.sample import Sample
from rocwise.decisions.guarantee import Promise
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.sizing import CASES, smallest
from rocwise.decisions.tuning import Tuner
from rocwise.evaluation.choice import Shortfall
from rocwise.inference.exact import flawless_rows

_MOST_TIMES = 1000
_EMPIRICAL = "--confidence none (in Python, confidence=None) asks only that it hold on these rows."


def shortfall(tuner: Tuner, ladder: Ladder, sample: Sample, notes: list[Note]) -> Shortfall:
    rules = tuple(limit.rule.text for limit in tuner.limits)
    named, rows = " and ".join(rules), sample.design.rows
    known = sample.census(), (*notes,)
    coarse = Ladder.whole(*(np.diff(reached, axis=0) for reached in ladder.reached))
    if not tuner.promises:
        return Shortfall(rules, f"No cut meets {named}, even on these rows.", None, None, *known)

    def is_enough(size: float) -> bool:
        larger = [one._replace(worth=one.worth * size / rows) for one in tuner.promises]
        return (
            size > _MOST_TIMES * rows or tuner._replace(promises=larger).choose(coarse) is not None
        )

    confidence = f"{100 * (1 - tuner.promises[0].risk):.4g}% confidence"
    message = f"These rows cannot show with {confidence} that any cut keeps {named}."
    lacking = next(filter(None, (_lacking(one, coarse) for one in tuner.promises)), None)
    size = smallest(is_enough, rows, rough=0.02)
    needed = None if size > _MOST_TIMES * rows else int(size)
    if lacking is not None:
        message += f" {lacking[1]}"
    elif needed is not None:
        message += f" About {needed:,} rows like these {rows:,} would."
    return Shortfall(rules, f"{message} {_EMPIRICAL}", lacking and lacking[0], needed, *known)


def _lacking(promise: Promise, ladder: Ladder) -> tuple[int, str] | None:
    """If a proportion has too few cases to be shown even with no miss among them."""
    rule, metric = promise.limit
    fewest = flawless_rows(promise.least_share, 1 - promise.risk)
    if not metric.is_proportion or fewest == math.inf:
        return None
    counts = ladder.counts(ladder.reached[0])
    cases = (
        metric.fraction(counts)[1][rule.is_met(metric.at(counts))].max(initial=0) * promise.worth
    )
    if cases >= fewest:
        return None
    have = f"there are {cases:,.0f}" if promise.worth == 1 else f"these are worth {cases:,.0f}"
    kind, wrong = (
        CASES.get(metric.name, "rows"),
        "missed" if metric.name in ("recall", "fnr") else "wrong",
    )
    return int(fewest), f"{rule.text} needs {fewest:,} {kind}, none {wrong}, and {have}."
