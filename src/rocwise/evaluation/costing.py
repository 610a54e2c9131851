"""What models' decisions cost, beside deciding every row the same way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocwise.core.labels import find
from rocwise.core.results import Result
from rocwise.core.sample import Sample
from rocwise.core.types import Array
from rocwise.decisions.charges import Charges, Cost
from rocwise.decisions.costs import Costs, Entries, binary_costs, cost_matrix
from rocwise.decisions.cut import threshold_at
from rocwise.decisions.ladder import Ladder
from rocwise.decisions.search import best_cut
from rocwise.decisions.wishes import cheapest
from rocwise.evaluation.models import Model
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.tasks.classes import Classes

_MOST_POLICIES = 3


@dataclass(frozen=True)
class CheapestCut(Result):
    """Chosen on these very rows, so its cost is too low."""

    threshold: Any
    fpr: float
    tpr: float
    expected: float


@dataclass(frozen=True)
class ModelCost(Result):
    at_cut: Cost | None
    """Of its decisions as evaluated."""
    bayes: Cost | None
    """Of the decisions with the least expected cost, were its probabilities calibrated."""
    bayes_threshold: float | None = None
    cheapest: CheapestCut | None = None


@dataclass(frozen=True)
class Costing(Result):
    policies: dict[str, Cost]
    models: dict[str, ModelCost]
    cheapest_model: str
    iso_cost_slope: float | None = None
    """In the ROC plane, of the lines of equal cost."""


class Priced(NamedTuple):
    """A score's cuts, with what each one costs."""

    evidence: Evidence
    ladder: Ladder
    layers_by_row: list[Array | None]
    costs: Costs | None
    prevalence: float | None
    if_always_right: float

    def cost_of(self, flagged: Sequence[Array]) -> Array:
        assert self.costs is not None
        plain, own = (self.ladder.counts(flagged[layer], layer) for layer in (0, -1))
        return self.if_always_right - cheapest(self.costs, self.prevalence).merit(plain, own)

    def cost_at(self, cut: int) -> float:
        return float(self.cost_of([self.ladder.flagged(cut, layer) for layer in (0, -1)]))

    def bayes_threshold(self) -> float:
        assert self.costs is not None
        cut = float(self.costs.bayes_cut())
        return 1 - cut if self.evidence.tally.lower_is_positive else cut


def costs_of(entries: Entries, sample: Sample) -> Costs:
    """An amount that is a name stands for that column of the sample."""
    columns = list(sample.design.amounts)
    amounts = {
        key: sample.design.amounts[columns[find(one, columns) or 0]].astype(np.float64)
        if isinstance(one, str)
        else one
        for key, one in entries.items()
    }
    return binary_costs(amounts, sample.negative, sample.positive)


def priced(
    sample: Sample, evidence: Evidence, costs: Costs | None, prevalence: float | None
) -> Priced:
    tally, layers, floor = evidence.tally, [sample.weights], 0.0
    if costs is not None and costs.vary:
        regrets = np.where(sample.is_positive, *costs.regrets[::-1])
        layers.append(regrets if sample.weights is None else regrets * sample.weights)
        right = Charges.of(sample.design, sample.is_positive, sample.is_positive, costs, prevalence)
        floor = right.cost(Settings(None)).expected.value
    elif costs is not None:
        share = tally.totals[1] / sum(tally.totals) if prevalence is None else prevalence
        floor = share * costs.tp + (1 - share) * costs.tn
    cells, size = np.asarray(evidence.cells), tally.weights.size
    ladder = Ladder.of(tally, *(np.bincount(cells, one, size).reshape(-1, 2) for one in layers[1:]))
    return Priced(evidence, ladder, layers, costs, prevalence, floor)


def policies(
    sample: Sample, costs: Costs, prevalence: float | None, settings: Settings
) -> dict[str, Cost]:
    """To accept a row is to call it negative."""
    if prevalence is not None and not costs.vary:  # Then no row has a say.
        settings = Settings(None)
    return {
        name: Charges.of(sample.design, sample.is_positive, called, costs, prevalence).cost(
            settings
        )
        for name, called in (("accept_all", False), ("reject_all", True))
    }


def binary_costing(
    sample: Sample,
    models: Mapping[str, Model],
    costs: Costs,
    prevalence: float | None,
    settings: Settings,
) -> tuple[Costing, dict[str, Charges]]:
    """The models must know their rows. Also gives the charges of those that have a cut."""

    def charges(called: Array) -> Charges:
        return Charges.of(sample.design, sample.is_positive, called, costs, prevalence)

    def one(name: str, model: Model) -> ModelCost:
        at_cut = decided[name].cost(settings) if name in decided else None
        if model.scores is None or not all(model.scores.tally.totals):
            return ModelCost(at_cut, None)
        found, tally = priced(sample, model.scores, costs, prevalence), model.scores.tally
        cut = best_cut(found.ladder, cheapest(costs, prevalence), []) or 0
        rates = (found.ladder.flagged(cut) / tally.totals).tolist()
        best = CheapestCut(threshold_at(tally, cut), rates[0], rates[1], found.cost_at(cut))
        if not model.is_probability or prevalence is not None:
            return ModelCost(at_cut, None, None, best)
        risks = sample.scores[name].keys + tally.lower_is_positive
        bayes = charges(risks >= costs.bayes_cut()).cost(settings)
        return ModelCost(at_cut, bayes, None if costs.vary else found.bayes_threshold(), best)

    decided = {n: charges(np.asarray(m.cut.cells) < 2) for n, m in models.items() if m.cut}
    found = {name: one(name, model) for name, model in models.items()}
    trivial = policies(sample, costs, prevalence, settings)
    slope = None
    if not costs.vary:
        share = (
            np.average(sample.is_positive, weights=sample.weights)
            if prevalence is None
            else prevalence
        )
        run, rise = share * costs.regrets[1], (1 - share) * costs.regrets[0]
        slope = float(rise / run) if run else None
    return Costing(trivial, found, _cheapest(found), slope), decided


def class_costing(
    models: Mapping[str, Classes], entries: Entries, settings: Settings
) -> tuple[Costing, dict[str, Charges]]:
    def charges(model: Classes, called: Array | int) -> Charges:
        matrix = matrices[id(model)]
        bounds = float(matrix.min()), float(max(matrix.max(), matrix.min() + 1e-100))
        return Charges(model.design, matrix[model.truth, called], bounds)

    def bayes(model: Classes) -> Cost | None:
        if model.scores is None or not model.has("probabilities"):
            return None
        called = least_costly(model.all_scores()[1], matrices[id(model)])
        return charges(model, called).cost(settings)

    matrices = {id(model): cost_matrix(entries, model.names) for model in models.values()}
    decided = {name: charges(model, model.called) for name, model in models.items()}
    found = {n: ModelCost(decided[n].cost(settings), bayes(one)) for n, one in models.items()}
    some = next(iter(models.values()))
    blind = np.argsort(some.totals @ matrices[id(some)], kind="stable")[:_MOST_POLICIES].tolist()
    trivial = {
        f"always {some.names[place]}": charges(some, place).cost(settings) for place in blind
    }
    return Costing(trivial, found, _cheapest(found)), decided


def least_costly(probabilities: Array, matrix: Array) -> Array:
    """For each row, the first class whose expected cost is the least but for rounding."""
    expected = probabilities @ matrix
    slack = 1e-12 * np.abs(matrix).max()
    return np.asarray((expected <= expected.min(axis=1, keepdims=True) + slack).argmax(axis=1))


def _cheapest(models: Mapping[str, ModelCost]) -> str:
    def least(name: str) -> float:
        best, own = models[name].cheapest, models[name].at_cut
        return best.expected if best else own.expected.value if own else np.inf

    best = min(map(least, models))  # Rounding alone does not make a later model the cheaper.
    return max(models, key=lambda name: least(name) <= best + 1e-12 * abs(best))
