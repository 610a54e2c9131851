"""The stand-ins for models of many classes, or of a number."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.design import Design
from rocwise.core.errors import NoRowsError
from rocwise.core.lazy import lazy
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.in_parts import classes, gathering, means
from rocwise.evaluation.in_parts.against_rest import OVR_AUC, AgainstRest, Ranker, class_columns
from rocwise.evaluation.in_parts.details import detail_for, metric_names
from rocwise.evaluation.in_parts.gathering import Digest, Gathered
from rocwise.evaluation.in_parts.means import Answers, Means
from rocwise.evaluation.in_parts.opening import PartedInput
from rocwise.evaluation.in_parts.reading import Plan
from rocwise.evaluation.in_parts.scopes import ByScope, rows_in, scopes_of
from rocwise.evaluation.in_parts.stand_ins import ClassStandIn, Known, NumberStandIn
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.task_job import Models, read_task
from rocwise.inference.measured import Measured
from rocwise.inference.moments import Summed
from rocwise.scale import condensing
from rocwise.scale.runs import Ranked
from rocwise.scale.tallies import Wanted
from rocwise.tasks.classes import Classes
from rocwise.tasks.numbers import Numbers
from rocwise.tasks.predictions import Predictions, TaskMetric
from rocwise.tasks.registry import task_metrics
from rocwise.tasks.usual import usual_metrics

_NO_NUMBERS = Numbers(Design(0), np.empty(0), np.empty(0))


class _FirstPass(NamedTuple):
    answers: Answers
    probabilities: list[str]
    """The models whose scores in this part could be."""


@dataclass(frozen=True)
class ManyClassesOrNumbers:
    plan: Plan
    asked: Asked

    @lazy
    def specimens(self) -> Mapping[str, Classes]:
        return {} if self.plan.layout.holds_numbers else classes.specimens(self.plan, self.asked)

    @lazy
    def scored(self) -> Mapping[str, Classes]:
        return {name: one for name, one in self.specimens.items() if one.scores}

    @lazy
    def metrics(self) -> list[TaskMetric]:
        models: list[Predictions] = [*self.specimens.values()] or [_NO_NUMBERS]
        every = [metric for model in models for metric in usual_metrics(model)]
        every += task_metrics(metric_names(self.asked), models[0])
        return list({one.name: one for one in every if one.is_of_means}.values())

    def stand_ins(self, source: PartedInput) -> Models:
        kind, wanted = self.asked.weight_kind, self._wanted()
        found = gathering.gather(source, self.plan, kind, wanted, self._digest)
        table, design = found.table, found.design
        assert table is not None
        discrete = {
            n: classes.from_rows(n, one, table, design) for n, one in self.specimens.items()
        }
        members = list(rows_in(scopes_of(self.plan), design.subgroups, design.length))
        designs = [design if rows is None else design.take(rows) for rows in members]
        scored = {name: discrete[name] for name in self.scored}
        ranking = AgainstRest.of(found.tallies, scored, members, designs)
        measured = _by_model(self._settled(source, found, designs, ranking), ranking)

        def stand_in(name: str) -> Predictions:
            if name in discrete and name not in scored:
                return discrete[name]
            keys = [(scope, name) for scope in range(len(members))]
            known = [Known(measured.get(key, {}), ranking.tallies.get(key, ())) for key in keys]
            shares = (m.name for m in self.metrics if condensing.has(table, _hits(name, m.name)))
            own: dict[str, Any] = {
                "known": ByScope.of(members, known, design.length),
                "hits": {metric: condensing.key(table, _hits(name, metric)) for metric in shares},
            }
            if (model := scored.get(name)) is None:
                return NumberStandIn(design, np.empty(0), np.empty(0), **own)
            own["is_probability"] = all(name in one.probabilities for one in found.own)
            return ClassStandIn(design, model.names, model.truth, None, model.own_calls, **own)

        return {name: stand_in(name) for name in self.plan.layout.models}

    def _wanted(self) -> list[Wanted]:
        plan, detail = self.plan, detail_for(self.asked, ())
        likes = [
            gathering.scores_like(plan, plan.layout.models[name].scores, False)
            for name, model in self.scored.items()
            for _ in model.names
        ]
        every = list(product(scopes_of(plan), likes))
        return [
            Wanted(like, detail, gathering.kept_entries(scope, len(every)), is_paired=True)
            for scope, like in every
        ]

    def _scopes(self, layout: Layout) -> Iterator[Models]:
        """The models in each scope, or none if it has no rows here."""
        models = read_task(layout, self.asked)
        design = next(iter(models.values())).design
        for rows in rows_in(scopes_of(self.plan), design.subgroups, design.length):
            if rows is None or not len(rows):
                yield models if rows is None else {}
                continue
            own = design.take(rows)
            yield {name: model.take(rows, own) for name, model in models.items()}

    def _digest(self, layout: Layout) -> tuple[list[Ranked | None], Digest]:
        answers, scopes = Answers({}, {}, {}), list(self._scopes(layout))
        hits, *_ = (
            means.answer(number, models, self.metrics, {}, None, answers)
            for number, models in enumerate(scopes)
            if models
        )
        design = next(iter(scopes[0].values())).design
        keys = gathering.subgroup_keys(self.plan, design.subgroups)
        keys |= {_hits(*key): own for key, own in hits.items()}
        for name, specimen in self.specimens.items():
            keys |= classes.keys(name, specimen, scopes[0][name])
        columns = [
            column
            for models, (name, specimen) in product(scopes, self.scored.items())
            for column in class_columns(models.get(name), specimen.names)
        ]
        own = _FirstPass(answers, [n for n, one in scopes[0].items() if one.has("probabilities")])
        notes = [*layout.loaded.notes, *design.notes]
        return columns, Digest(condensing.condensed(design, keys), design.dropped, notes, own)

    def _settled(
        self, source: PartedInput, found: Gathered, designs: list[Design], ranking: AgainstRest
    ) -> list[Answers]:
        """Each part's last answers. The ranking's come with the first of these passes."""
        known, totals = means.pooled(one.answers for one in found.own), [d.total for d in designs]
        placed, lengths = found.tallies.placements() if found.tallies else (None, None)
        of_ranking, answers = list[Answers](), list[Answers]()
        while known or placed:
            ranker = None if placed is None or lengths is None else Ranker(ranking.recipes, lengths)
            visit = partial(self._answers, known, totals, ranker)
            both = list(source.parts.map(visit, "Measuring", beside=placed))
            answers, placed = [one for one, _ in both], None
            of_ranking += [one for _, one in both]
            if means.are_settled(known, known := means.pooled(answers)):
                break
        return answers + of_ranking

    def _answers(
        self,
        known: Means,
        totals: list[float],
        ranker: Ranker | None,
        number: int,
        part: Any,
        placed: Any = None,
    ) -> tuple[Answers, Answers]:
        answers, of_ranking = Answers({}, {}, {}), Answers({}, {}, {})
        with suppress(NoRowsError), self.plan.reading(number, part) as layout:
            for scope, models in enumerate(self._scopes(layout)):
                if models:
                    means.answer(scope, models, self.metrics, known, totals[scope], answers)
                if models and ranker:
                    moments = ranker.moments(scope, models, number, placed)
                    of_ranking.tables[scope, OVR_AUC] = moments
        return answers, of_ranking


def _hits(model: str, metric: str) -> str:
    return f"hits {metric} {model}"


def _by_model(
    answers: list[Answers], ranking: AgainstRest
) -> dict[tuple[int, str], dict[str, Measured]]:
    tables = gathering.merged_tables(one.tables for one in answers)
    values = {key: value for one in answers for key, value in one.measured.items()}
    found: dict[tuple[int, str], dict[str, Measured]] = {}
    for (scope, metric, model), own in (values | ranking.measured).items():
        influence: Any = partial(Summed, frozenset([model]), tables.get((scope, metric), {}))
        found.setdefault((scope, model), {})[metric] = own._replace(influence=influence)
    return found
