"""Choosing where to cut a score, and measuring that choice on other rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from rocwise.core.arrays import as_vector
from rocwise.core.design import Design, Sampling
from rocwise.core.errors import InputError, counted
from rocwise.core.folds import check_folds
from rocwise.core.options import check_confidence
from rocwise.core.results import Estimate, Note
from rocwise.core.sample import Sample, read_sample
from rocwise.core.types import Array, ArrayLike, Label
from rocwise.decisions.charges import Charges, Cost
from rocwise.decisions.costs import Costs, Entries, check_prevalence, cost_entries, split_amounts
from rocwise.decisions.cut import Cut, threshold_at
from rocwise.decisions.rules import parse_rules
from rocwise.decisions.search import Limit
from rocwise.decisions.tuning import Tuner, cross_fit
from rocwise.decisions.wishes import Objective, promise, read_limits, read_objective
from rocwise.evaluation.choice import Choice, Contender, Kept, UnsupportedRuleError
from rocwise.evaluation.costing import Priced, costs_of, policies, priced
from rocwise.evaluation.notes import sample_notes
from rocwise.evaluation.shortfall import shortfall
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import IntervalOptions, Settings
from rocwise.inference.spread import Rows
from rocwise.metrics.at_cut import CUT_METRICS
from rocwise.metrics.kinds import CutMetric
from rocwise.metrics.of_costs import at_prevalence
from rocwise.ranking.tally import Tally

_DRAWN = ("recall", "specificity", "precision")


class Wish(NamedTuple):
    entries: Entries | None
    prevalence: float | None
    limits: list[Limit]
    objective: Objective
    confidence: float | None
    folds: int
    settings: Settings

    @classmethod
    def of(
        cls,
        entries: Entries | None,
        prevalence: float | None,
        require: str | Sequence[str] | None,
        maximize: str | None,
        minimize: str | None,
        confidence: float | None,
        folds: int,
        settings: Settings,
    ) -> "Wish":
        check_prevalence(prevalence)
        check_folds(folds)
        if confidence is not None:
            check_confidence(confidence)
        limits = read_limits(parse_rules(require), prevalence)
        objective = read_objective(maximize, minimize, bool(entries), limits, prevalence)
        return cls(
            entries, prevalence, limits, objective, confidence if limits else None, folds, settings
        )

    @property
    def metrics(self) -> list[CutMetric]:
        usual = (at_prevalence(metric, self.prevalence) for metric in CUT_METRICS)
        asked = [self.objective.metric, *(limit.metric for limit in self.limits)]
        return list({one.name: one for one in (*usual, *filter(None, asked))}.values())


class _Tuned(NamedTuple):
    priced: Priced
    tuner: Tuner
    cut: int | None


def choose_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike | Mapping[str, ArrayLike],
    pos_label: Label = None,
    sample_weight: ArrayLike = None,
    *,
    cost: Any = None,
    prevalence: float | None = None,
    require: str | Sequence[str] | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    confidence: float | None = 0.95,
    tune_on: ArrayLike = None,
    folds: int = 5,
    weight_kind: str = "sampling",
    groups: ArrayLike = None,
    lower_is_positive: bool = False,
    drop_missing: bool = False,
    **options: Unpack[IntervalOptions],
) -> Choice:
    """The cheapest cut, or the best by a metric, among those that keep the rules on new data.

    With `confidence=None` a rule need hold only on these rows. If no cut can be promised,
    `UnsupportedRuleError` says how many cases it would take. A dict of scores chooses the model
    too. The result's metrics are cross-fitted, or from the rows outside the mask `tune_on`.

    >>> import rocwise as rw
    >>> y, risk = [0, 0, 1, 0, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6, 7, 8]
    >>> rw.choose_threshold(y, risk, cost={"fn": 5, "fp": 1}).threshold
    3.0
    """
    settings = Settings(**options)
    entries, amounts = split_amounts({} if cost is None else cost_entries(cost))
    wish = Wish.of(entries, prevalence, require, maximize, minimize, confidence, folds, settings)
    if tune_on is not None:
        if as_vector(tune_on, "tune_on").dtype != np.bool_:
            raise InputError('tune_on is True or False for each row, as is part == "valid".')
        amounts["tune_on"] = tune_on
    models = y_score if isinstance(y_score, Mapping) and y_score else {"y_score": y_score}
    sample = read_sample(
        y_true,
        {str(name): scores for name, scores in models.items()},
        pos_label=pos_label,
        lower_is_positive=lower_is_positive,
        sampling=Sampling(sample_weight, weight_kind, groups, drop_missing, amounts=amounts),
    )
    tuning = None if tune_on is None else sample.design.amounts["tune_on"] > 0
    return choose(sample, wish, tuning)


def choose(whole: Sample, wish: Wish, tuning: Array | None) -> Choice:
    costs = costs_of(wish.entries, whole) if wish.entries else None
    sample, own_costs, notes = whole, costs, [*sample_notes(whole)]
    if tuning is not None:
        _check_parts(whole, tuning)
        sample, own_costs = whole.take(tuning), costs.take(tuning) if costs else None
    if not all(sample.class_counts()):
        raise InputError("A cut is chosen on rows of both classes, and only one is present.")
    tuned = {name: tune(sample, name, own_costs, wish) for name in sample.scores}
    contenders = {name: _contender(one, wish) for name, one in tuned.items()}
    able = [name for name, one in tuned.items() if one.cut is not None]
    if not able:
        each = [shortfall(one.tuner, one.priced.ladder, sample, notes) for one in tuned.values()]
        raise UnsupportedRuleError(min(each, key=lambda one: one.rows_needed or np.inf))
    name = max(able, key=lambda name: wish.objective.sign * contenders[name].tuned)
    (best, tuner, place), threshold = tuned[name], contenders[name].threshold
    assert place is not None
    tally = best.evidence.tally
    if tuning is None:
        held_out, folds = _cross_fitted(sample, [tuned[n] for n in able], own_costs, wish, notes)
    else:
        test, cut = whole.take(~tuning), Cut(threshold, tally.lower_is_positive, None, None)
        test_costs = costs.take(~tuning) if costs else None
        held_out, folds = _HeldOut(test, cut.of(test.scores[name]), test_costs), None
    metrics, cost, trivial = held_out.measured(wish) if held_out else ({}, None, {})
    counts = best.ladder.counts(best.ladder.flagged(place))
    values = {metric.name: metric.at_one(counts) for metric in wish.metrics}
    is_plain = tally.squares is None and sample.groups is None
    has_bayes = costs and not costs.vary and tally.in_unit_interval and wish.prevalence is None
    return Choice(
        threshold=threshold,
        model=name,
        lower_is_positive=tally.lower_is_positive,
        positive=whole.positive,
        negative=whole.negative,
        objective=wish.objective.name,
        rules=tuple(_kept(limit, tuner, is_plain) for limit in wish.limits),
        confidence=wish.confidence,
        prevalence=wish.prevalence,
        census=whole.census(),
        rows=sample.design.rows,
        held_out_rows=held_out.sample.design.rows if held_out else 0,
        folds=folds,
        random_state=wish.settings.random_state,
        level=wish.settings.level,
        metrics=metrics,
        tuned=values | ({"cost": float(best.cost_at(place))} if costs else {}),
        cost=cost,
        policies=trivial,
        bayes_threshold=best.bayes_threshold() if has_bayes else None,
        models=contenders,
        notes=(*notes, *_choice_notes(tally, place, wish, is_plain)),
        curves=_curves(best, wish),
    )


def tune(sample: Sample, name: str, costs: Costs | None, wish: Wish) -> _Tuned:
    by_row = sample.has_sampling_weights or sample.groups is not None or (costs and costs.vary)
    by_row = by_row or len(sample.scores) > 1
    evidence = Evidence.of_scores(sample, sample.scores[name], Rows.of(sample) if by_row else None)
    found = priced(sample, evidence, costs, wish.prevalence)
    tuner = Tuner(wish.objective.aim(costs, wish.prevalence), wish.limits)
    cut = tuner.choose(found.ladder)
    if cut is not None and wish.confidence is not None:
        risk = (1 - wish.confidence) / len(sample.scores)  # Any of the models may be chosen.
        at_cut = evidence.cut(cut).alone()
        tuner = tuner._replace(promises=[promise(limit, risk, at_cut) for limit in wish.limits])
        cut = tuner.choose(found.ladder)
    return _Tuned(found, tuner, cut)


def _contender(tuned: _Tuned, wish: Wish) -> Contender:
    (found, _, cut), metric = tuned, wish.objective.metric
    if cut is None:
        return Contender(None, np.nan)
    counts = found.ladder.counts(found.ladder.flagged(cut))
    value = found.cost_at(cut) if metric is None else metric.at_one(counts)
    return Contender(threshold_at(found.evidence.tally, cut), float(value))


class _HeldOut(NamedTuple):
    sample: Sample
    called: Array
    costs: Costs | None

    def measured(self, wish: Wish) -> tuple[dict[str, Estimate], Cost | None, dict[str, Cost]]:
        sample, settings = self.sample, wish.settings
        evidence = Evidence.of_calls(sample, self.called, Rows.if_clustered(sample))
        metrics = {metric.name: estimate(evidence, metric, settings) for metric in wish.metrics}
        if self.costs is None:
            return metrics, None, {}
        terms = self.costs, wish.prevalence
        cost = Charges.of(sample.design, sample.is_positive, self.called, *terms).cost(settings)
        return {"cost": cost.expected} | metrics, cost, policies(sample, *terms, settings)


def _cross_fitted(
    sample: Sample, models: list[_Tuned], costs: Costs | None, wish: Wish, notes: list[Note]
) -> tuple[_HeldOut | None, int | None]:
    """Each fold chooses among the models too."""
    if models[0].priced.evidence.has_lone_unit:
        message = "A class is all in one row or group, so none can be held out to judge the cut."
        notes.append(Note("not-judged", message))
        return None, None
    if models[0].priced.evidence.rows and any(one.stands_for for one in sample.scores.values()):
        message = "In parts, a cut is not judged on held-out rows if there are weights or rivals."
        notes.append(Note("not-judged", f"{message} Save it, and evaluate it on other rows."))
        return None, None
    how = wish.folds, wish.settings.random_state
    fits = [
        cross_fit(tuner, found.ladder, cut or 0, found.evidence, found.layers_by_row, *how)
        for found, tuner, cut in models
    ]
    fit, folds = fits[0], len(fits[0].merits)
    notes += {note.code: note for one in fits for note in one.notes}.values()
    if fit.fold_of_row is not None:
        winners = np.argmax([one.merits for one in fits], axis=0)[fit.fold_of_row]
        called = np.array([one.called for one in fits])[winners, np.arange(len(winners))]
        return _HeldOut(sample, called, costs), folds
    # Plain rows are known by their cells alone, each of which is then one counted row.
    cells = np.flatnonzero(fit.cells)
    design = Design(len(cells), fit.cells.ravel()[cells], weights_are_counts=True)
    return _HeldOut(Sample(design, cells % 2 == 1), cells < 2, costs), folds


def _check_parts(sample: Sample, tuning: Array) -> None:
    if tuning.all() or not tuning.any():
        raise InputError("--tune-on (tune_on=) must choose some of the rows, and leave others out.")
    if sample.groups is not None:
        shared = len(np.intersect1d(sample.groups[tuning], sample.groups[~tuning]))
        if shared:
            raise InputError(
                f"The rows to tune on share {counted(shared, 'group')} with the others, which "
                "would flatter the cut. Keep each group on one side."
            )


def _kept(limit: Limit, tuner: Tuner, is_plain: bool) -> Kept:
    made = next((one for one in tuner.promises if one.limit is limit), None)
    method = (
        "empirical" if made is None else "order-statistic" if made.is_ordered else "fixed-sequence"
    )
    is_exact = made is None or (is_plain and limit.metric.is_proportion)
    return Kept(limit.rule.text, limit.metric.name, limit.rule.limit, method, not is_exact)


def _choice_notes(tally: Tally, cut: int, wish: Wish, is_plain: bool) -> list[Note]:
    notes = []
    if cut in (0, len(tally.scores)):
        found = f"The best cut calls {'every' if cut else 'no'} row positive"
        notes.append(Note("trivial-cut", f"{found}, so the score is of no use here."))
    if wish.confidence and not (is_plain and all(m.is_proportion for _, m in wish.limits)):
        cause = "this metric has no exact test" if is_plain else "the rows have weights or groups"
        notes.append(Note("approximate-guarantee", f"The confidence is approximate: {cause}."))
    return notes


def _curves(found: Priced, wish: Wish) -> dict[str, Array]:
    ladder, asked = found.ladder, {wish.objective.name, *(m.name for _, m in wish.limits)}
    counts = ladder.counts(ladder.reached[0][1:])
    curves = {m.name: m.at(counts) for m in wish.metrics if m.name in (*_DRAWN, *asked)}
    curves |= {"cost": found.cost_of(ladder.reached)[1:]} if found.costs else {}
    return {"threshold": found.evidence.tally.scores[ladder.rungs[1:] - 1], **curves}
