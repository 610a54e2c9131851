"""`rw.evaluate` and the choice of a cut, in parts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rocwise.core.errors import NotExactError, counted
from rocwise.core.results import Note
from rocwise.core.sample import Sample
from rocwise.decisions.costs import binary_costs, column_names
from rocwise.decisions.unsettled import unsettled
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.binary_job import evaluate_binary
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.costing import costs_of
from rocwise.evaluation.in_parts.binary import TwoClasses
from rocwise.evaluation.in_parts.details import detail_for, metric_names, risks
from rocwise.evaluation.in_parts.opening import PartedInput
from rocwise.evaluation.in_parts.reading import Plan, with_plan
from rocwise.evaluation.in_parts.scopes import scope_notes
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.loading import Checks, Input
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.threshold import Wish, choose, tune
from rocwise.metrics.registry import find_metric
from rocwise.ranking.abridged import Abridged
from rocwise.ranking.detail import Detail

_MOST_OPENED = 1 << 21
_THINNED_INTERVALS = Note(
    "thinned-intervals",
    "The intervals of a score's metrics, but for the AUC and Gini, are approximated from a thinned "
    "curve. The values are exact.",
)


def refuse(**given: Any) -> None:
    subjects = {
        "groups": "A result with --group",
        "labels": "A join with --labels",
        "bootstrap": "The bootstrap",
        "band": "A band",
        "order": "The volume under the ROC surface",
        "cost": "A cost that differs by row",
        "tune_on": "A choice with --tune-on",
    }
    for name, value in given.items():
        if column_names(value) if name == "cost" else value is not None and value is not False:
            raise NotExactError(subjects[name])


def evaluate_in_parts(
    source: PartedInput, lay_out: Callable[[Input], Layout], is_open: bool, asked: Asked
) -> Any:
    refuse(
        bootstrap=asked.settings.resamples,
        band=asked.band,
        order=asked.order or None,
        cost=asked.costs,
    )

    def work(plan: Plan) -> Any:
        asked.check_for(plan.layout.task, plan.loaded.pos_label)
        result = (_of_two_classes if plan.layout.task == "binary" else _of_task)(
            source, plan, asked
        )
        return replace(result, notes=(*result.notes, _parts_note(source), *scope_notes(plan)))

    return with_plan(source, lay_out, is_open, work)


def _parts_note(source: PartedInput) -> Note:
    return Note("in-parts", f"The rows were taken in {counted(len(source.parts), 'part')}.")


def _of_two_classes(source: PartedInput, plan: Plan, asked: Asked) -> Evaluation:
    for name in metric_names(asked):  # A slip in a name should not wait for a long pass.
        find_metric(name.partition("[")[0])
    thresholds, lower = asked.cuts.for_models([*plan.loaded.scores], asked.lower_is_positive)
    own = risks(asked)
    own += [float(binary_costs(asked.costs, *plan.sides).bayes_cut())] if asked.costs else []
    cuts = [*(float(one) for one in thresholds.values() if one is not None), *own]
    cuts += [1 - risk for risk in own if lower]
    checks = Checks(lower, asked.drop_missing, asked.weight_kind)
    is_paired = len(plan.loaded.scores) > 1
    job = TwoClasses(plan, checks, detail_for(asked, cuts), cuts, is_paired, bool(asked.gate))
    result = evaluate_binary(plan.loaded, job.stand_in(source, job.gather(source)), asked)
    return replace(result, notes=(*result.notes, *_abridging_notes(result)))


def _abridging_notes(result: Evaluation) -> Iterator[Note]:
    models = [
        one for one in result.models.values() if one.roc and isinstance(one.roc.tally, Abridged)
    ]
    if errors := [one.roc.curve().largest_error for one in models if one.roc]:
        yield Note(
            "thinned-curves",
            f"The curves and the table of thresholds hold true points only, and miss no other by "
            f"more than {max(errors):.2g} in either rate.",
        )
        yield _THINNED_INTERVALS
    if any(one.kind == "probability" for one in models):
        yield Note(
            "left-out-in-parts", "In parts, the calibration slope and intercept are left out."
        )


def _of_task(source: PartedInput, plan: Plan, asked: Asked) -> Any:
    from rocwise.evaluation.in_parts.stand_ins import ClassStandIn
    from rocwise.evaluation.in_parts.tasks import ManyClassesOrNumbers
    from rocwise.evaluation.task_job import evaluate_task

    job = ManyClassesOrNumbers(plan, asked)
    models = job.stand_ins(source)
    result = evaluate_task(plan.layout, models, asked)
    missing = "the median error and the figures of single rows" * plan.layout.holds_numbers
    if job.scored:
        missing = (
            "the scores' ECOC-AUC, Hand-Till AUC and averages other than ovr_auc, the calibration "
            "slopes, the top-label calibration and the most confident mistakes"
        )
    notes = [Note("left-out-in-parts", f"In parts, these are left out: {missing}.")] * bool(missing)
    scored = [one for one in models.values() if isinstance(one, ClassStandIn)]
    if any(isinstance(tally, Abridged) for one in scored for tally in one.known.own.tallies):
        notes.append(_THINNED_INTERVALS)
    return replace(result, notes=(*result.notes, *notes))


def choose_in_parts(
    source: PartedInput, lay_out: Callable[[Input], Layout], checks: Checks, wish: Wish
) -> Choice:
    refuse(cost=wish.entries)
    return with_plan(source, lay_out, False, partial(_choice, source, checks, wish))


def _choice(source: PartedInput, checks: Checks, wish: Wish, plan: Plan) -> Choice:
    job = TwoClasses(plan, checks, Detail())
    found = job.gather(source)
    sample = job.stand_in(source, found)
    for number, name in enumerate(sample.scores):
        while (entries := _unsettled(sample, name, wish)) is not None and found.tallies:
            if len(entries) > _MOST_OPENED:
                raise NotExactError("The best of so many nearly equal cuts")
            found.tallies.open(number, entries)
            sample = job.stand_in(source, found)
    choice = choose(sample, wish, None)
    folds = Note("other-folds", "In parts, the same seed deals other folds. The cut is the same.")
    notes = _parts_note(source), *[folds] * bool(choice.folds)
    return replace(choice, notes=(*choice.notes, *notes))


def _unsettled(sample: Sample, name: str, wish: Wish) -> Any:
    """What weights cost a promise is taken from the empirical cut, so that is settled first."""
    costs = costs_of(wish.entries, sample) if wish.entries else None
    for stage in (wish._replace(confidence=None), wish) if all(sample.class_counts()) else ():
        priced, tuner, _ = tune(sample, name, costs, stage)
        tally = priced.evidence.tally
        if isinstance(tally, Abridged) and (entries := unsettled(tally, tuner)).any():
            return entries
    return None
