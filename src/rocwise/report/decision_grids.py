"""Rules, costs and chosen cuts as tables of text."""

from collections.abc import Mapping, Sequence

from rocwise.core.results import Estimate
from rocwise.decisions.charges import Cost
from rocwise.decisions.cost_curves import CostCurve
from rocwise.decisions.gains import Gains
from rocwise.decisions.gate import Ruling
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.costing import Costing
from rocwise.report import decision_sentences, text
from rocwise.report.grids import Cell, Grid, estimate_cell, number_cell
from rocwise.report.language import say
from rocwise.report.names import in_words, title_of

_SEVERITY = {"fail": 0, "inconclusive": 1, "pass": 2}


def worst_first(rulings: Sequence[Ruling], most: int | None = None) -> list[Ruling]:
    return sorted(rulings, key=lambda one: _SEVERITY[one.status])[:most]


def rules(rulings: Sequence[Ruling]) -> Grid:
    rows = [
        [
            Cell(one.rule),
            Cell(decision_sentences.subject(one)),
            estimate_cell(Estimate(one.value, one.low, one.high)),
            Cell(say("FAIL" if one.status == "fail" else one.status)),
            Cell("" if one.rows_needed is None else f"{one.rows_needed:,}", numeric=True),
        ]
        for one in rulings
    ]
    columns = 5 if any(one.rows_needed for one in rulings) else 4
    header = [say("Rule"), say("For"), say("Value"), say("Status"), say("Rows needed")]
    return Grid(header[:columns], [row[:columns] for row in rows])


def costs(costing: Costing) -> Grid:
    rows = []
    for name, one in costing.models.items():
        bayes = (
            say("least expected cost")
            if one.bayes_threshold is None
            else say("Bayes cut {:.4g}", one.bayes_threshold)
        )
        rows += cost_rows(
            {say("{}, as evaluated", name): one.at_cut, f"{name}, {bayes}": one.bayes}
        )
        if one.cheapest is not None:
            title = Cell(say("{}, cheapest cut {}", name, one.cheapest.threshold))
            rows.append([title, number_cell(one.cheapest.expected), Cell("", numeric=True)])
    return of_costs(rows + cost_rows(costing.policies))


def of_costs(rows: list[list[Cell]]) -> Grid:
    return Grid([say("Decisions"), say("Expected cost"), say("Total")], rows)


def cost_rows(named: Mapping[str, Cost | None]) -> list[list[Cell]]:
    return [
        [
            Cell(decision_sentences.policy(name)),
            estimate_cell(cost.expected),
            Cell(text.amount(cost.total), numeric=True),
        ]
        for name, cost in named.items()
        if cost is not None
    ]


def at_choice(result: Choice, names: Sequence[str]) -> Grid:
    rows = [
        [
            Cell(title_of(name)),
            estimate_cell(result.metrics.get(name)),
            number_cell(result.tuned[name]),
        ]
        for name in dict.fromkeys(names)
        if name in result.tuned
    ]
    return Grid([say("Metric"), say("Out of sample"), say("Where it was chosen")], rows)


def contenders(result: Choice) -> Grid:
    rows = [
        [
            Cell(name),
            Cell(say("none") if one.threshold is None else str(one.threshold)),
            number_cell(one.tuned),
        ]
        for name, one in result.models.items()
    ]
    return Grid(
        [
            say("Model"),
            say("Best cut"),
            say("Its {} where it was chosen", in_words(result.objective)),
        ],
        rows,
    )


def wins(curve: CostCurve) -> Grid:
    rows = [
        [
            Cell(one.model or say("calling all rows one way")),
            Cell(text.span(one.probability_cost), numeric=True),
        ]
        for one in curve.wins
    ]
    return Grid([say("Cheapest"), say("Probability cost")], rows)


def gains(model: str, table: Gains) -> Grid:
    rows = [
        [
            Cell(f"{part.share:.0%}"),
            Cell(f"{part.last_score:.6g}", numeric=True),
            Cell(text.amount(round(part.positives, 1)), numeric=True),
            *map(number_cell, (part.rate, part.gain, part.lift)),
        ]
        for part in table.parts
    ]
    return Grid(
        [
            say("Top of {}", model),
            say("Last score"),
            say("Positives"),
            say("Rate"),
            say("Gain"),
            say("Lift"),
        ],
        rows,
    )
