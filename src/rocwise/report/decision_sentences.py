"""What a chosen cut, a costing and a gate say, in plain sentences."""

import math
from collections import Counter
from collections.abc import Iterator

from rocwise.core.errors import counted
from rocwise.decisions.gate import Ruling
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.findings import Findings, ModelFindings
from rocwise.report.names import in_words
from rocwise.report.text import joined, measured, number, percent


def gate(result: Findings[ModelFindings]) -> list[str]:
    if result.status is None:
        return []
    counts, total = Counter(one.status for one in result.rules), len(result.rules)
    of_all = f"of {counted(total, 'check')}"
    headline = {
        "pass": f"Passed: {counts['pass']:,} {of_all}.",
        "fail": f"Failed: {counts['fail']:,} {of_all}"
        + f", with {counts['inconclusive']:,} inconclusive" * bool(counts["inconclusive"])
        + ".",
        "inconclusive": f"Inconclusive: {counts['inconclusive']:,} {of_all}.",
    }[result.status]
    if result.confidence is None:
        return [headline, "The values are judged as observed, with no allowance for chance."]
    sure = percent(result.confidence)
    return [headline, f"A rule passes when its one-sided {sure} bound meets it."]


def subject(ruling: Ruling) -> str:
    return ruling.model if ruling.by is None else f"{ruling.model}, {ruling.by} = {ruling.group}"


def remedy(ruling: Ruling) -> str:
    """For a rule that is inconclusive."""
    if ruling.rows_needed is not None:
        cases = f" ({ruling.cases_needed:,} cases)" if ruling.cases_needed else ""
        return f"About {ruling.rows_needed:,} rows like these{cases} would settle it."
    if ruling.status != "inconclusive":
        return ""
    return ruling.reason or "The value is on the limit, so more rows may never settle it."


def policy(name: str) -> str:
    return {"accept_all": "accepting all", "reject_all": "rejecting all"}.get(name, name)


def costs(costing: Costing | None) -> list[str]:
    best = costing and costing.models[costing.cheapest_model].cheapest
    if costing is None or not best:
        return []
    where = "calling no row positive" if math.isinf(best.threshold) else f"at {best.threshold}"
    return [
        f"On these rows the cheapest cut is {costing.cheapest_model}'s, {where}. Its cost is "
        "flattered by the choice; rocwise threshold judges it on other rows."
    ]


def choice(result: Choice) -> Iterator[str]:
    if math.isinf(result.threshold) and (result.threshold < 0) == result.lower_is_positive:
        yield f"Never predict {result.positive}."
    else:
        side = "<=" if result.lower_is_positive else ">="
        yield f"Predict {result.positive} when {result.model} {side} {result.threshold}."
    rules = joined([kept.rule for kept in result.rules]) if result.rules else ""
    if result.confidence is not None:
        about = "about " * any(kept.approximate for kept in result.rules)
        yield f"It keeps {rules} on new data, with {about}{percent(result.confidence)} confidence."
    elif rules:
        yield f"It meets {rules} on these rows, which is no promise for new ones."
    if (found := result.metrics.get(result.objective)) is not None:
        blind = [f"{number(c.expected.value)} for {policy(n)}" for n, c in result.policies.items()]
        against = f", against {joined(blind)}" if result.objective == "cost" else ""
        yield f"Out of sample, its {in_words(result.objective)} is {measured(found)}{against}."


def choice_data(result: Choice) -> str:
    judged = f", and judged on {result.held_out_rows:,} others" * bool(result.held_out_rows)
    judged = f", and judged by cross-fitting in {result.folds} folds" if result.folds else judged
    restated = f", at a prevalence of {result.prevalence:g}" if result.prevalence else ""
    return f"Chosen on {result.rows:,} rows{judged}{restated}."
