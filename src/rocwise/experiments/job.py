"""`rw.experiment`: learners on data sets."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from joblib import parallel_config

from rocwise import __version__
from rocwise.core.errors import InputError, check_choice, listing, quoted, suggestion
from rocwise.core.files import user_path
from rocwise.core.labels import canonical, find
from rocwise.core.restoring import restored
from rocwise.core.results import Note
from rocwise.core.types import Label
from rocwise.evaluation.loading import Names, names
from rocwise.experiments import standings
from rocwise.experiments.datasets import Dataset, checked, kind_of_target
from rocwise.experiments.entrants import Entrant, read_entrants
from rocwise.experiments.held_out import HeldOut
from rocwise.experiments.options import REFIT_BUDGET, Options
from rocwise.experiments.protocols import Protocol
from rocwise.experiments.results import DatasetResult, Experiment
from rocwise.experiments.running import complete
from rocwise.experiments.sources import Raw, Reading, find_data, read_raw
from rocwise.experiments.store import opened
from rocwise.experiments.study import Study
from rocwise.inference.settings import Settings
from rocwise.scale.connecting import connected
from rocwise.stats.ranks import POST_HOC
from rocwise.tables.table import ReadOptions

TASKS = ("auto", "classification", "regression")
_MOST_FITS = 2_000_000


def experiment(
    data: Any,
    learners: Any,
    *,
    metrics: Names = (),
    protocol: Any = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_size: float | None = None,
    test_data: Any = None,
    label: str | None = None,
    pos_label: Label = None,
    groups: Any = None,
    sample_weight: Any = None,
    time: Any = None,
    ignore: Names = (),
    nominal: Names = (),
    task: str = "auto",
    drop_missing: bool = False,
    prepare: bool = True,
    test: str = "auto",
    baseline: str | None = None,
    margin: float | None = None,
    post_hoc: str = "auto",
    claimed_error: float | None = None,
    train_sizes: Collection[float] = (),
    max_splits: int = REFIT_BUDGET,
    level: float = 0.95,
    random_state: int = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
    results: str | PathLike[str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Experiment:
    """Run learners on data sets with the same splits, and test which is better.

    `data` is a file, a folder, a data frame or a pair (X, y); or several, in a list of paths or a
    dict. `learners` are names or scikit-learn estimators, in a list or a dict. docs/experiments.md
    describes every option.

    >>> import rocwise as rw
    >>> from sklearn.datasets import load_iris
    >>> result = rw.experiment({"iris": load_iris(return_X_y=True)}, ["majority", "c45"])
    >>> result.datasets["iris"].verdict("c45", "majority", "accuracy")
    'better'
    """
    check_choice("post-hoc test", post_hoc, POST_HOC)
    settings, entrants, notes = (
        Settings(level=level, random_state=random_state),
        read_entrants(learners),
        list[Note](),
    )
    titles = [one.title for one in entrants]
    if baseline is not None and baseline not in titles:
        raise InputError(
            f"The baseline {quoted(baseline)} is no learner here. {suggestion(baseline, titles)}"
        )
    if n_jobs == 0 or not isinstance(n_jobs, int | None):
        raise InputError(f"The number of workers is {quoted(n_jobs)}. Ask for 1 or more.")
    implied = "test-set" if test_data is not None else "time" if time is not None else None
    chosen = Protocol.read(
        implied or "cv" if protocol is None else protocol,
        random_state,
        folds=folds,
        repeats=repeats,
        test_size=test_size,
    )
    if implied not in (None, chosen.name) or (chosen.name == "test-set" and test_data is None):
        raise InputError("A test file goes with the protocol test-set, and a time with time.")
    found = find_data(data, notes)
    if test_data is not None and len(found) > 1:
        raise InputError("A test file goes with one data set.")
    options = ReadOptions(sheet, encoding, decimal, names(nominal))
    reading = Reading(label, groups, sample_weight, time, names(ignore), options)
    raws = {name: read_raw(one, reading, test_data) for name, one in found.items()}
    sets = read_datasets(raws, entrants, task, pos_label, names(nominal), drop_missing, notes)
    if not sets[0].classes and claimed_error is not None:
        raise InputError("A claimed error rate is for classes, not for regression.")
    asked = Options(
        chosen,
        settings,
        tuple(names(metrics)),
        test,
        baseline,
        margin,
        claimed_error,
        tuple(sorted(train_sizes)),
        max_splits,
        prepare,
    )
    inputs = tuple(path for raw in raws.values() for path in raw.paths)
    folder = None if results is None else user_path(results)
    with (
        connected(scheduler) as client,
        parallel_config("dask", client=client) if client else nullcontext(),
    ):
        return run(sets, entrants, asked, post_hoc, n_jobs, folder, notes, inputs)


def read_datasets(
    raws: Mapping[str, Raw],
    entrants: Sequence[Entrant],
    task: str,
    pos_label: Label,
    nominal: Collection[str],
    drop_missing: bool,
    notes: list[Note],
) -> list[Dataset]:
    """Those that suit the task, which is settled by the learners or else by the targets."""
    check_choice("task", task, TASKS)
    kinds = {name: kind_of_target(raw.y) for name, raw in raws.items()}
    possible = [one for one in (False, True) if task in ("auto", TASKS[1 + one])]
    if not (able := [one for one in possible if all(e.can_do(one) for e in entrants)]):
        unable = [e.title for e in entrants if not e.can_do(possible[0])]
        raise InputError(
            f"{listing(unable)} cannot do {TASKS[1 + possible[0]]}. One experiment has one task."
        )
    if able[1:]:
        able = list({kind == "numbers" for kind in kinds.values()})
        if able[1:] or "whole numbers" in kinds.values():
            raise InputError(
                "The labels could be classes or numbers. Say --task classification or regression."
            )
    (is_regression,) = able
    unfit = "classes" if is_regression else "numbers" if task == "auto" or len(kinds) > 1 else None
    if skipped := [name for name, kind in kinds.items() if kind == unfit]:
        message = (
            f"The labels of {listing(skipped)} are {unfit}, unfit for {TASKS[is_regression + 1]}"
        )
        if len(skipped) == len(raws):
            raise InputError(f"{message}. Check --label and the learners, or say --task.")
        notes.append(Note("other-task", f"{message}: left out."))
    sets = [
        checked(name, raw, is_regression, pos_label, nominal, drop_missing)
        for name, raw in raws.items()
        if name not in skipped
    ]
    if pos_label is not None and all(find(canonical(pos_label), s.classes) is None for s in sets):
        raise InputError(f"There is no class {quoted(pos_label)} among {listing(sets[0].classes)}.")
    return sets


def run(
    sets: Sequence[Dataset],
    entrants: Sequence[Entrant],
    options: Options,
    post_hoc: str = "auto",
    n_jobs: int | None = None,
    folder: Path | None = None,
    notes: Sequence[Note] = (),
    inputs: tuple[Path, ...] = (),
) -> Experiment:
    seed, level = options.settings.random_state, options.settings.level
    studies = {
        data.name: Study(
            data, {e.title: e.job(data, seed, options.prepare) for e in entrants}, options
        )
        for data in sets
    }
    first = next(iter(studies.values()))
    found = _results(studies, folder, n_jobs)
    if all(run.error for one in found.values() for run in one.learners.values()):
        failure = next(n for one in found.values() for n in one.notes if n.code == "learner-failed")
        raise InputError(failure.message)
    titles, metrics = (
        tuple(one.title for one in entrants),
        [one.metric.name for one in first.gauges],
    )
    baseline, notes = options.baseline or titles[0], [*notes]
    notes += [note for one in found.values() for note in one.notes]
    ranked = {
        m: standings.ranking(found, titles, m, post_hoc, options.baseline, level, notes)
        for m in metrics
    }
    return Experiment(
        __version__,
        TASKS[1 + (not sets[0].classes)],
        options.protocol.name,
        any(data.design.groups is not None for data in sets),
        seed,
        level,
        titles,
        baseline,
        options.margin,
        tuple(one.metric.name for one in first.asked),
        found,
        {
            m: {t: standings.record(found, t, baseline, m) for t in titles if t != baseline}
            for m in metrics
        },
        {metric: one for metric, one in ranked.items() if one is not None},
        standings.agreement(found, metrics),
        tuple(dict.fromkeys(notes)),
        {name: partial(_held_out, study, folder, n_jobs) for name, study in studies.items()},
        inputs=inputs,
    )


def _results(
    studies: Mapping[str, Study], folder: Path | None, n_jobs: int | None
) -> dict[str, DatasetResult]:
    with opened(folder) as store:
        kept = {n: store and s.key and store.findings(s.key) for n, s in studies.items()}
        waiting = [study for name, study in studies.items() if not kept[name]]
        series = [one for study in waiting for one in study.series]
        if (fits := sum(len(one.splits) for one in series)) > _MOST_FITS:
            raise InputError(
                f"This needs {fits:,} fits, and the limit is {_MOST_FITS:,}. Split it up."
            )
        complete(series, store, n_jobs)
        found = {}
        for name, study in studies.items():
            if text := kept[name]:
                found[name] = restored(DatasetResult, json.loads(text))
                continue
            if store and not all(one.key for one in study.series):
                message = (
                    "Fits are not kept for code that is in no file, since a change would go unseen."
                )
                study.data.notes.append(Note("not-kept", message))
            found[name] = study.result()
            if store and study.key and not any(run.error for run in found[name].learners.values()):
                store.keep_findings(study.key, json.dumps(found[name].to_dict()))
    return found


def _held_out(study: Study, folder: Path | None, n_jobs: int | None) -> HeldOut:
    """Where the findings were kept, the fits have not been read yet."""
    unread = [
        plan.folds.main
        for plan in study.plans.values()
        if not any(s.fits or s.failures for s in plan.series)
    ]
    with opened(folder if unread else None) as store:
        complete(unread, store, n_jobs)
    return study.held_out()
