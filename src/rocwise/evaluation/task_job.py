"""The evaluation of models of many classes, of several labels or outputs, or of a number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from rocwise.core.errors import InputError, NotExactError
from rocwise.decisions.charges import Charges, is_cost
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.assembly import add_costs, common_findings, cost_tests, start_hashing_rows
from rocwise.evaluation.comparison import Tests
from rocwise.evaluation.costing import class_costing
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.notes import comparison_notes, estimate_notes, group_notes
from rocwise.evaluation.rulings import rulings
from rocwise.evaluation.subgroups import Division, Wanted
from rocwise.evaluation.subjects import TaskSubject
from rocwise.evaluation.task_models import model_result
from rocwise.evaluation.task_notes import class_sizes, task_notes
from rocwise.evaluation.task_results import ClassModel, TaskEvaluation
from rocwise.evaluation.task_subgroups import task_subgroups
from rocwise.inference.verdicts import judge
from rocwise.multiclass.codes import BUDGET, by_class
from rocwise.tasks.arrays import class_list
from rocwise.tasks.classes import Classes, Splitting
from rocwise.tasks.estimates import paired
from rocwise.tasks.labels import LabelSets
from rocwise.tasks.outputs import Outputs
from rocwise.tasks.predictions import Predictions, TaskMetric, lacking
from rocwise.tasks.reading import Given, read_classes, read_label_sets, read_numbers
from rocwise.tasks.registry import task_metrics
from rocwise.tasks.usual import leading, main_metrics

Models = Mapping[str, Predictions]


def evaluate_task(layout: Layout, models: Models, asked: Asked) -> TaskEvaluation:
    loaded, settings = layout.loaded, asked.settings
    some = next(iter(models.values()))
    design = some.design
    metrics, compared, by_metrics = (
        task_metrics([name for name in names if not is_cost(name)], some)
        for names in (asked.metrics, asked.compared, asked.by_metrics)
    )
    extra = [*metrics, *compared]
    for metric in (*extra, *by_metrics):
        if not any(model.has(metric.needs) for model in models.values()):
            raise lacking(metric)
        if not any(model.gives(metric) for model in models.values()):
            raise NotExactError(f"The metric {metric.name}")
    columns = [*(c for one in models.values() for c in one.columns), design.weights, design.groups]
    rows_hash = start_hashing_rows(loaded, columns, design.length)
    ids = next(iter(loaded.ids.values()), None)
    results = {name: model_result(model, extra, settings, ids) for name, model in models.items()}
    costing, charges = None, dict[str, Charges]()
    deciding = {
        n: one for n, one in models.items() if isinstance(one, Classes) and one.has("calls")
    }
    if asked.costs and deciding:
        costing, charges = class_costing(deciding, asked.costs, settings)
    add_costs(results, costing)
    tests = list(_tests(models, compared, asked)) if len(models) > 1 else []
    tests += cost_tests(charges, asked)
    wanted = {name: _wanted(model, extra, compared, by_metrics) for name, model in models.items()}
    divisions = [Division.by(*column, bool(by_metrics)) for column in design.subgroups.items()]
    by = {d.column: task_subgroups(d, models, wanted, settings, asked.margin) for d in divisions}
    sizes = None
    if isinstance(some, Classes | LabelSets):
        sizes = dict[Any, float](zip(some.names, class_sizes(some), strict=True))
    splits = [one.splits for one in results.values() if isinstance(one, ClassModel) and one.splits]
    is_seeded = any(one.is_sampled or one.code.startswith("random") for one in splits)
    notes = (
        *loaded.notes,
        *design.notes,
        *group_notes(design.groups),
        *task_notes(models, asked.score_kind),
        *estimate_notes({name: result.metrics for name, result in results.items()}),
        *comparison_notes([pair for family in tests for pair in family.pairs], settings.level),
        *(note for one in divisions for note in one.notes(by[one.column])),
    )
    leaders = {name: result.leading for name, result in results.items()}
    rules = rulings(TaskSubject(models), charges, design, divisions, leaders, asked)
    for model in models.values():
        model.forget()
    return TaskEvaluation(
        task=layout.task,
        rows=design.rows,
        dropped=design.dropped,
        label=None if len(loaded.truth) > 1 else loaded.label,
        targets=tuple(loaded.truth),
        classes=sizes,
        positive=loaded.pos_label,
        models=results,
        subgroups=by,
        costs=costing,
        rules=rules,
        notes=notes,
        rows_hash=rows_hash(),
        **common_findings(loaded, asked, design.groups, tests, extra, is_seeded),
    )


def read_task(layout: Layout, asked: Asked) -> dict[str, Predictions]:
    loaded = layout.loaded
    truth, sampling = loaded.truth, loaded.sampling(asked.weight_kind, asked.drop_missing)
    given = {
        name: Given(
            {column: loaded.scores[column] for column in members.scores},
            {column: loaded.predictions[column] for column in members.predicted},
        )
        for name, members in layout.models.items()
    }
    is_tested = len(given) > 1 or bool(sampling.by or asked.gate)
    options: dict[str, Any] = {"with_influence": is_tested or asked.settings.interval is not None}
    if layout.task == "multilabel":
        if asked.cuts.saved or asked.cuts.by_model.keys() - {None}:
            raise InputError("For several labels, --threshold is one number for them all.")
        threshold = asked.cuts.by_model.get(None)
        sets = read_label_sets(
            truth, given, sampling, loaded.pos_label, asked.score_kind, threshold
        )
        return {name: replace(one, **options) for name, one in sets.items()}
    by_target: Mapping[str, Sequence[Predictions]]
    if layout.holds_numbers:
        by_target = read_numbers(truth, given, sampling)
    else:
        if not asked.order and any(len(one.scores) == 1 for one in given.values()):
            raise InputError(
                "With many classes, give a score for each with --class-scores. One --score serves "
                "only for three ordered classes, named with --order (in Python, order=)."
            )
        order = class_list(asked.order)
        classes = read_classes(truth, given, sampling, asked.score_kind, order or loaded.classes)
        code = by_class(asked.code, next(iter(classes.values()))[0].given_order)
        splitting = Splitting(code, None if asked.exact else BUDGET, asked.settings.random_state)
        by_target, options = classes, options | {"order": order, "splitting": splitting}
    ready = {name: [replace(one, **options) for one in parts] for name, parts in by_target.items()}
    if layout.task != "multioutput":
        return {name: one for name, (one,) in ready.items()}
    return {
        name: Outputs(parts[0].design, dict(zip(truth, parts, strict=True)))
        for name, parts in ready.items()
    }


def _tests(models: Models, compared: Sequence[TaskMetric], asked: Asked) -> Iterator[Tests]:
    """Unless told, each pair by the first of the leading metrics that both have."""
    metrics = {metric.name: metric for metric in compared}
    families: dict[str, list[tuple[str, str]]] = {name: [] for name in metrics}
    able = {n: one.able(compared) if compared else leading(one) for n, one in models.items()}
    for first, second in combinations(models, 2):
        shared = [one for one in able[first] if one.name in {m.name for m in able[second]}]
        for metric in shared if compared else shared[:1]:
            metrics[metric.name] = metric
            families.setdefault(metric.name, []).append((first, second))
    for name, pairs in families.items():
        if not pairs:
            raise InputError(f"Only one of the models has the metric {name} to compare.")
        involved = {model: models[model] for pair in pairs for model in pair}
        contrasts, joint = paired(involved, pairs, metrics[name], asked.settings)
        yield Tests(judge(contrasts, metrics[name], asked.settings.level, asked.margin), joint)


def _wanted(
    model: Predictions,
    extra: Sequence[TaskMetric],
    compared: Sequence[TaskMetric],
    by_metrics: Sequence[TaskMetric],
) -> Wanted[TaskMetric]:
    tested = model.able(compared) if compared else leading(model)[:1]
    return Wanted(model.able([*tested, *(by_metrics or [*main_metrics(model), *extra])]), tested)
