"""Holding each model, and each subgroup, to the rules."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwise.core.design import Design
from rocwise.core.errors import InputError, listing, quoted, suggestion
from rocwise.core.labels import find
from rocwise.core.types import Label
from rocwise.decisions.charges import Charges, is_cost
from rocwise.decisions.gate import Ruling, needed, status
from rocwise.decisions.rules import Rule, check_limit
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.subgroups import Division
from rocwise.evaluation.subjects import Subject, TaskSubject


class _Scope(NamedTuple):
    """All the rows, or one subgroup."""

    subject: Subject
    charges: Subject | None
    rows: int
    by: str | None = None
    group: Label = None

    def subject_of(self, rule: Rule) -> Subject:
        if not is_cost(rule.metric):
            return self.subject
        if self.charges is None:
            raise InputError(f"{rule.text} needs --cost, and a cut or predicted classes to price.")
        return self.charges


def rulings(
    subject: Subject,
    charges: Mapping[str, Charges],
    design: Design,
    divisions: Sequence[Division],
    leading: Mapping[str, str],
    asked: Asked,
) -> tuple[Ruling, ...]:
    """`leading` is the metric by which each model is held to the champion, unless one is asked."""
    gate, names = asked.gate, list(subject.models)
    if gate is None:
        return ()
    whole = _Scope(subject, TaskSubject(charges) if charges else None, design.rows)
    champion = None if gate.champion is None else _model(gate.champion, names)
    challengers = [name for name in names if name != champion]
    if not challengers:
        raise InputError("A champion needs a challenger. Name another model's columns too.")
    held = [(rule, one) for rule in gate.rules for one in _concerned(rule, whole, challengers)]
    if champion is not None:
        held += [
            (_no_worse(name, champion, metric, whole, asked.margin), (name, champion))
            for name in challengers
            for metric in asked.compared or [leading[name]]
        ]
    columns = [division.column for division in divisions]
    only = {rule: rule.by and columns[_column(rule, columns)] for rule, _ in held}
    found = [_ruling(rule, models, whole, asked) for rule, models in held if not rule.by]
    for division in divisions:
        own = [
            one
            for one in held
            if not one[0].overall_only and only[one[0]] in (None, division.column)
        ]
        for scope in _subgroups(whole, division, design) if own else ():
            found += [_ruling(rule, models, scope, asked) for rule, models in own]
    return tuple(found)


def _subgroups(whole: _Scope, division: Division, design: Design) -> Iterator[_Scope]:
    for group, rows in division.members.items():
        charges = whole.charges and whole.charges.within(rows)
        size = design.take(rows).rows
        yield _Scope(whole.subject.within(rows), charges, size, division.column, group)


def _concerned(rule: Rule, whole: _Scope, challengers: list[str]) -> list[tuple[str, ...]]:
    """Each a model, or a pair whose difference is meant."""
    metric = rule.resolved(rule.metric, whole.subject_of(rule).metric)
    names, text = list(whole.subject.models), rule.subject
    if text is not None and find(text, names) is None:
        for place in np.flatnonzero([char == "-" for char in text]):
            pair = [find(side, names) for side in (text[:place], text[place + 1 :])]
            if None not in pair and pair[0] != pair[1]:
                return [tuple(names[index or 0] for index in pair)]
    if not is_cost(rule.metric):
        check_limit(rule, metric.bounds)
    if text is None:
        return [(name,) for name in challengers]
    return [(rule.resolved(text, lambda name: _model(name, names)),)]


def _no_worse(name: str, champion: str, metric: str, whole: _Scope, margin: float | None) -> Rule:
    rule = Rule("", metric, ">=", -(margin or 0), overall_only=True)
    direction = whole.subject_of(rule).metric(metric).higher_is_better
    if direction is None:
        raise InputError(f"{metric} has no better direction, so it cannot rank a challenger.")
    rule = rule if direction else rule._replace(operator="<=", limit=margin or 0)
    return rule._replace(text=f"{name} - {champion}: {metric}{rule.operator}{rule.limit:g}")


def _ruling(rule: Rule, models: tuple[str, ...], scope: _Scope, asked: Asked) -> Ruling:
    assert asked.gate is not None
    subject, confidence, settings = scope.subject_of(rule), asked.gate.confidence, asked.settings
    interval = settings.interval if settings.interval in ("delong", "bootstrap", "bca") else "exact"
    settings = replace(settings, interval=interval, level=2 * (confidence or 0.95) - 1)
    if len(models) == 2:
        found = subject.difference((models[0], models[1]), rule.metric, settings)
    else:
        bare = replace(settings, interval=None)
        found = subject.estimate(models[0], rule.metric, bare if confidence is None else settings)
    verdict = status(rule, found, confidence)
    rows = cases = None
    if verdict == "inconclusive" and confidence is not None:
        rows, cases = needed(rule, found, scope.rows, confidence)
    low, high = (math.nan,) * 2 if confidence is None else (found.low, found.high)
    return Ruling(
        rule=rule.text,
        model=" - ".join(models),
        status=verdict,
        metric=subject.metric(rule.metric).name,
        by=scope.by,
        group=scope.group,
        value=found.value,
        low=low,
        high=high,
        method=None if confidence is None else found.method,
        rows_needed=rows,
        cases_needed=cases,
        reason=found.note if verdict == "inconclusive" and math.isnan(found.low) else None,
    )


def _model(name: str, names: list[str]) -> str:
    if (place := find(name, names)) is None:
        raise InputError(f"There is no model {quoted(name)}. {suggestion(name, names)}")
    return names[place]


def _column(rule: Rule, columns: list[str]) -> int:
    if (place := find(rule.by, columns)) is None:
        given = f"It has {listing(columns)}." if columns else "Add it."
        raise InputError(f"{rule.text} needs --by {rule.by} (in Python, by=). {given}")
    return place
