"""What a chosen cut, a costing and a gate say, in plain sentences."""

from collections import Counter
from collections.abc import Iterator

from rocwise.decisions.gate import Ruling
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.report.language import how_many, note_text, say
from rocwise.report.names import in_words
from rocwise.report.text import joined, measured, number, percent


def gate(result: Findings[ModelFindings]) -> list[str]:
    if result.status is None:
        return []
    counts, total = Counter(one.status for one in result.rules), len(result.rules)
    told = counts[result.status], how_many(total, "check")
    failed = say("Failed: {:,} of {}.", *told)
    if counts["inconclusive"]:
        failed = say("Failed: {:,} of {}, with {:,} inconclusive.", *told, counts["inconclusive"])
    headline = {
        "pass": say("Passed: {:,} of {}.", *told),
        "fail": failed,
        "inconclusive": say("Inconclusive: {:,} of {}.", *told),
    }[result.status]
    if result.confidence is None:
        return [headline, say("The values are judged as observed, with no allowance for chance.")]
    sure = percent(result.confidence)
    return [headline, say("A rule passes when its one-sided {} bound meets it.", sure)]


def subject(ruling: Ruling) -> str:
    return ruling.model if ruling.by is None else f"{ruling.model}, {ruling.by} = {ruling.group}"


def remedy(ruling: Ruling) -> str:
    """For a rule that is inconclusive."""
    if ruling.rows_needed is not None:
        cases = say(" ({:,} cases)", ruling.cases_needed) if ruling.cases_needed else ""
        return say("About {:,} rows like these{} would settle it.", ruling.rows_needed, cases)
    if ruling.status != "inconclusive":
        return ""
    return note_text(ruling.reason or "") or say(
        "The value is on the limit, so more rows may never settle it."
    )


def policy(name: str) -> str:
    if name.startswith("always "):
        return say("always {}", name.removeprefix("always "))
    return {"accept_all": say("accepting all"), "reject_all": say("rejecting all")}.get(name, name)


def costs(costing: Costing | None) -> list[str]:
    best = costing and costing.models[costing.cheapest_model].cheapest
    if costing is None or not best:
        return []
    where = say("at {}", best.threshold) if best.fpr or best.tpr else say("calling no row positive")
    return [
        say(
            "On these rows the cheapest cut is {}'s, {}. Its cost is "
            "flattered by the choice; rocwise threshold judges it on other rows.",
            costing.cheapest_model,
            where,
        )
    ]


def choice(result: Choice) -> Iterator[str]:
    if not result.tuned["flagged"]:
        yield say("Never predict {}.", result.positive)
    else:
        side = "<=" if result.lower_is_positive else ">="
        yield say(
            "Predict {} when {} {} {}.", result.positive, result.model, side, result.threshold
        )
    rules = joined([kept.rule for kept in result.rules]) if result.rules else ""
    if result.confidence is not None:
        sure = percent(result.confidence)
        sure = say("about {}", sure) if any(kept.approximate for kept in result.rules) else sure
        yield say("It keeps {} on new data, with {} confidence.", rules, sure)
    elif rules:
        yield say("It meets {} on these rows, which is no promise for new ones.", rules)
    if (found := result.metrics.get(result.objective)) is not None:
        blind = [
            say("{} for {}", number(c.expected.value), policy(n))
            for n, c in result.policies.items()
        ]
        against = say(", against {}", joined(blind)) if result.objective == "cost" else ""
        yield say(
            "Out of sample, its {} is {}{}.", in_words(result.objective), measured(found), against
        )


def choice_data(result: Choice) -> str:
    judged = say(", and judged on {:,} others", result.held_out_rows) * bool(result.held_out_rows)
    judged = (
        say(", and judged by cross-fitting in {} folds", result.folds) if result.folds else judged
    )
    restated = say(", at a prevalence of {:g}", result.prevalence) if result.prevalence else ""
    return say("Chosen on {:,} rows{}{}.", result.rows, judged, restated)
