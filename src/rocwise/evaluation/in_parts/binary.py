"""The stand-in for a sample of two classes."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from rocwise.core.arrays import read_only
from rocwise.core.design import Design
from rocwise.core.errors import NoRowsError
from rocwise.core.lazy import lazy
from rocwise.core.sample import Sample
from rocwise.core.scores import Scores
from rocwise.core.types import Array
from rocwise.evaluation.in_parts import gathering
from rocwise.evaluation.in_parts.evidence import Centring, GatheredScores, Tallied
from rocwise.evaluation.in_parts.gathering import Digest, Gathered, Table
from rocwise.evaluation.in_parts.opening import PartedInput
from rocwise.evaluation.in_parts.reading import Plan
from rocwise.evaluation.in_parts.scopes import Scope, rows_in, scopes_of
from rocwise.evaluation.layout import Layout
from rocwise.evaluation.loading import Checks
from rocwise.inference.spread import Rows
from rocwise.ranking.detail import Detail
from rocwise.ranking.tally import Tally
from rocwise.scale import condensing
from rocwise.scale.runs import Ranked
from rocwise.scale.tallies import Wanted

_NEAR = 1000  # In units of a score's last digit. Nearer to a cut, rounding may decide the side.


@dataclass(frozen=True)
class TwoClasses:
    plan: Plan
    checks: Checks
    detail: Detail
    cuts: Sequence[float] = ()
    """Those at which models' decisions are paired or priced."""
    is_paired: bool = False
    """Whether AUCs are compared."""
    pairs_subgroups: bool = False

    @lazy
    def tallies(self) -> list[tuple[Scope, str]]:
        return list(product(scopes_of(self.plan), self.plan.loaded.scores))

    def gather(self, source: PartedInput) -> Gathered:
        def wanted(scope: Scope, model: str) -> Wanted:
            entries = gathering.kept_entries(scope, len(self.tallies))
            return Wanted(self._like(model), self.detail, entries, self._is_paired(scope))

        every = [wanted(*one) for one in self.tallies]
        return gathering.gather(source, self.plan, self.checks.weight_kind, every, self._digest)

    def stand_in(self, source: PartedInput, found: Gathered) -> Sample:
        (table, design, tallies, _), loaded = found, self.plan.loaded
        counted = [*map(tallies.tally, range(len(self.tallies)))] if tallies else []
        if table is None:
            assert counted[0]
            design, is_positive, keys = _as_rows(counted[0], design)
            highest = dict.fromkeys(loaded.scores, keys)
            called = {}
        else:
            is_positive = condensing.key(table, "truth")
            highest = {name: condensing.highest(table, name) for name in loaded.scores}
            called = {name: condensing.key(table, f"calls {name}") for name in loaded.predictions}
        pairs: dict[Scope, Table] = {}
        if tallies and any(self._is_paired(scope) for scope, _ in self.tallies):
            placements, lengths = tallies.placements()
            visit = partial(self._moments, [*map(Centring.of, counted)], lengths)
            pairs = gathering.merged_tables(source.parts.map(visit, "Pairing", beside=placements))
        scopes = scopes_of(self.plan)
        members = list(rows_in(scopes, design.subgroups, design.length))

        def scores(place: int, model: str) -> Scores:
            own = zip(scopes, counted[place :: len(highest)], strict=True)
            tallied: Any = [Tallied(model, one, pairs.get(scope, {})) for scope, one in own]  # type: ignore[arg-type]
            stands_for = GatheredScores.of(members, tallied, design.length)
            return self._like(model)._replace(keys=highest[model], stands_for=stands_for)

        design = design._replace(notes=[*loaded.notes, *design.notes])
        scored = {model: scores(place, model) for place, model in enumerate(highest)}
        return Sample(design, is_positive, scored, called, *self.plan.sides)

    def _like(self, model: str) -> Scores:
        lower = self.plan.loaded.reversed(self.checks.lower_is_positive)
        return gathering.scores_like(self.plan, [model], model in lower)

    def _is_paired(self, scope: Scope) -> bool:
        is_wanted = self.pairs_subgroups or scope == Scope()
        return self.is_paired and is_wanted and not scope.is_rest

    def _columns(self, sample: Sample) -> list[Ranked | None]:
        members = rows_in(scopes_of(self.plan), sample.design.subgroups, len(sample.is_positive))
        parts = (sample if rows is None else sample.take(rows) for rows in members)
        return [
            Ranked(part, scores) if len(part.is_positive) else None
            for part in parts
            for scores in part.scores.values()
        ]

    def _digest(self, layout: Layout) -> tuple[list[Ranked | None], Digest]:
        sample, table = layout.loaded.checked(*self.checks), None
        if len(self.tallies) != 1 or sample.predictions or sample.has_sampling_weights:
            keys = {"truth": sample.is_positive} | gathering.subgroup_keys(
                self.plan, sample.design.subgroups
            )
            keys |= {f"calls {name}": calls for name, calls in sample.predictions.items()}
            keys |= {f"side {n}": _sides(one, self.cuts) for n, one in sample.scores.items()}
            highest = {name: one.keys for name, one in sample.scores.items()}
            table = condensing.condensed(sample.design, keys, highest)
        return self._columns(sample), Digest(table, sample.design.dropped, sample.notes)

    def _moments(
        self,
        centrings: Sequence[Centring | None],
        lengths: Array,
        number: int,
        part: Any,
        placed: Array,
    ) -> Mapping[Scope, Table]:
        columns: list[Ranked | None] = []
        with suppress(NoRowsError), self.plan.reading(number, part) as layout:
            columns = self._columns(layout.loaded.checked(*self.checks))
        influence: dict[Scope, dict[str, Array]] = {}
        rows: dict[Scope, Sample] = {}
        each = zip(
            self.tallies,
            columns,
            centrings,
            np.split(placed, lengths[number].cumsum()),
            strict=False,
        )
        for (scope, model), column, centring, placements in each:
            if column and centring and len(placements):
                influence.setdefault(scope, {})[model] = centring.influence(column, placements)
                rows[scope] = column.sample
        return {
            s: gathering.moments_of(own, Rows.of(rows[s]), singly=False)
            for s, own in influence.items()
        }


def _sides(scores: Scores, cuts: Collection[float]) -> Array:
    """Equal for keys that no cut parts, however it rounds."""
    widest = np.finfo(np.float64).max / 2
    own = np.unique(
        np.clip(np.array([0.5, *cuts], np.float64), -widest, widest)
        * (-1 if scores.lower_is_positive else 1)
    )
    reach = np.maximum(
        np.abs(own) * float(np.finfo(scores.precision).eps) * _NEAR,
        1e-15 * scores.lower_is_positive + 1e-300,
    )
    nearest = np.searchsorted((own[1:] + own[:-1]) / 2, scores.keys) if own[1:].size else 0
    return np.asarray(
        np.clip(scores.keys, (own - reach)[nearest], (own + reach)[nearest], dtype=np.float64)
    )


def _as_rows(tally: Tally, design: Design) -> tuple[Design, Array, Array]:
    """One model's tally is its own stand-in."""
    cells = np.flatnonzero(tally.weights)
    weights, scores = read_only(tally.weights.ravel()[cells]), tally.scores[cells // 2]
    design = design._replace(length=len(cells), weights=weights, weights_are_counts=True)
    return design, read_only(cells % 2 == 1), -scores if tally.lower_is_positive else scores
