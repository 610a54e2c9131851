"""A tree in words: as text, as rules, and as the path of one row."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rocwise.core.results import Result
from rocwise.core.text import printable
from rocwise.core.types import Array
from rocwise.trees.attributes import Attribute
from rocwise.trees.nodes import LEAF, NOMINAL, OBLIQUE
from rocwise.trees.routing import Table, branch_of

if TYPE_CHECKING:
    from rocwise.trees.tree import Tree

_MOST_INDENT, _MOST_CATEGORIES = 40, 12


class Condition(NamedTuple):
    """What a branch asks of an attribute or of a combination: a range, or some categories."""

    subject: str
    attribute: Attribute | None
    low: float = -math.inf
    high: float = math.inf
    categories: tuple[int, ...] | None = None
    are_excluded: bool = False

    def answer(self) -> str:
        if self.categories is None:
            ends = ((">", self.low), ("<=", self.high))
            return " and ".join(
                f"{sign} {shown(end, self.attribute)}" for sign, end in ends if math.isfinite(end)
            )
        assert self.attribute is not None
        names = [
            printable(self.attribute.categories[i]) for i in self.categories[:_MOST_CATEGORIES]
        ]
        if len(self.categories) > _MOST_CATEGORIES:
            names.append(f"{len(self.categories) - _MOST_CATEGORIES:,} more")
        if self.are_excluded:
            return "= any other"
        return f"in {{{', '.join(names)}}}" if names[1:] else f"= {''.join(names)}"

    def __str__(self) -> str:
        if self.categories is None and math.isfinite(self.low) and math.isfinite(self.high):
            low, high = (shown(end, self.attribute) for end in (self.low, self.high))
            return f"{low} < {self.subject} <= {high}"
        return f"{self.subject} {self.answer()}"

    def within(self, earlier: Condition) -> Condition:
        """Categories need no narrowing: a node lists only those that reach it."""
        return self._replace(low=max(self.low, earlier.low), high=min(self.high, earlier.high))


@dataclass(frozen=True)
class TreeRule(Result):
    conditions: tuple[str, ...]
    prediction: Any
    support: float
    """The weight of the training rows that reach the leaf."""
    coverage: float
    """The same as a share of them all."""
    accuracy: float | None
    """On those rows. None for regression, which has their `rmse`."""
    rmse: float | None

    def __str__(self) -> str:
        fit = f"RMSE {self.rmse:.4g}" if self.accuracy is None else f"accuracy {self.accuracy:.1%}"
        outcome = _outcome(self.prediction, self.accuracy is None)
        start = f"IF {' AND '.join(self.conditions)} THEN" if self.conditions else "ALWAYS"
        return f"{start} {outcome} (support {amount(self.support)}, {fit})"


class Step(NamedTuple):
    depth: int
    condition: str
    share: float
    """Of the row that takes this branch: under 1 where a value is missing."""


@dataclass(frozen=True)
class Path(Result):
    steps: tuple[Step, ...]
    prediction: Any
    probabilities: dict[Any, float] | None

    def __str__(self) -> str:
        lines = [
            f"{_indent(depth)}{condition}{f' ({share:.1%} of the row)' * (share < 1)}"
            for depth, condition, share in self.steps
        ]
        sure = (
            f" (probability {self.probabilities[self.prediction]:.3g})"
            if self.probabilities
            else ""
        )
        return "\n".join(
            [*lines, f"Predicted: {_outcome(self.prediction, not self.probabilities)}{sure}"]
        )


def shown(value: float, attribute: Attribute | None) -> str:
    if attribute is not None and attribute.kind == "time" and abs(value) < 2.5e17:
        return (
            str(np.datetime64(math.floor(value), "us"))
            .removesuffix(".000000")
            .removesuffix("T00:00:00")
        )
    if attribute is not None and attribute.origin:
        return str(attribute.origin + math.floor(value))
    return f"{value:.15g}"


def amount(weight: float) -> str:
    return f"{weight:,.2f}".rstrip("0").rstrip(".")


def conditions(tree: Tree, node: int) -> list[Condition]:
    """One for each branch."""
    test = tree.nodes.tests[node]
    terms, threshold = tree.nodes.terms[test["start"] : test["stop"]], float(test["threshold"])
    attribute: Attribute | None = tree.attributes[test["attribute"]]
    subject = printable(tree.attributes[test["attribute"]].name)
    if test["kind"] == NOMINAL:
        members: list[list[int]] = [[] for _ in range(test["branches"])]
        for category, branch in terms[:, :2].astype(int).tolist():
            members[branch].append(category)
        return [
            Condition(
                subject, attribute, categories=tuple(own), are_excluded=branch == test["otherwise"]
            )
            for branch, own in enumerate(members)
        ]
    if test["kind"] == OBLIQUE:
        attribute, (subject, threshold) = None, _combination(tree, terms, threshold)
    return [
        Condition(subject, attribute, high=threshold),
        Condition(subject, attribute, low=threshold),
    ]


def walk(tree: Tree, max_depth: int | None = None) -> Iterator[tuple[int, int, Condition | None]]:
    """Each node before its children, with its depth and the condition that leads to it."""
    tests, stack = tree.nodes.tests, list[tuple[int, int, Condition | None]]([(0, 0, None)])
    while stack:
        yield (found := stack.pop())
        node, depth, _ = found
        if tests[node]["kind"] != LEAF and depth != max_depth:
            branches = enumerate(conditions(tree, node), int(tests[node]["first"]))
            stack += [(child, depth + 1, one) for child, one in branches][::-1]


def prediction(tree: Tree, node: int) -> Any:
    return tree.classes[tree.labels[node]] if tree.classes else float(tree.outputs[node, 0])


def verdict(tree: Tree, node: int) -> tuple[str, str]:
    """What a node predicts, and its rows: how many, and after a slash how many are wrong."""
    rows = float(tree.weights[node])
    wrong = rows - tree.nodes.stats[node, tree.labels[node]] if tree.classes else 0
    counts = amount(rows) + f"/{amount(wrong)}" * bool(wrong >= 0.005)
    return _outcome(prediction(tree, node), not tree.classes), counts


def lines(tree: Tree, max_depth: int | None) -> Iterator[str]:
    for node, depth, condition in walk(tree, max_depth):
        is_leaf, start = tree.nodes.tests[node]["kind"] == LEAF, f"{_indent(depth - 1)}{condition}"
        if is_leaf or depth == max_depth:
            outcome, counts = verdict(tree, node)
            yield f"{f'{start}: ' * bool(depth)}{outcome} ({counts}){' ...' * (not is_leaf)}"
        elif depth:
            yield start


def rules(tree: Tree) -> Iterator[TreeRule]:
    above: list[dict[str, Condition]] = []
    for node, depth, condition in walk(tree):
        known = above[depth - 1] if depth else {}
        if condition is not None:
            known = known | {
                condition.subject: condition.within(known.get(condition.subject, condition))
            }
        above[depth:] = [known]
        if tree.nodes.tests[node]["kind"] == LEAF and (rows := float(tree.weights[node])):
            stats = tree.nodes.stats[node]
            fit = (
                (float(stats.max()) / rows, None)
                if tree.classes
                else (None, math.sqrt(stats[2] / rows))
            )
            tests = tuple(map(str, known.values()))
            yield TreeRule(tests, prediction(tree, node), rows, rows / float(tree.weights[0]), *fit)


def path(tree: Tree, row: Array) -> Path:
    tests, table, steps = tree.nodes.tests, Table.of(row), []
    stack: list[tuple[int, Step | None]] = [(0, None)]
    while stack:
        node, step = stack.pop()
        steps += [step] if step else []
        if tests[node]["kind"] == LEAF:
            continue
        depth, share = (step.depth + 1, step.share) if step else (0, 1.0)
        taken, first = branch_of(tests, tree.nodes.terms, node, table, 0), int(tests[node]["first"])
        for branch, condition in [*enumerate(conditions(tree, node))][::-1]:
            part = float(tree.shares[first + branch] if taken < 0 else branch == taken)
            if part:
                stack.append((first + branch, Step(depth, str(condition), share * part)))
    (outputs,), (decision,) = tree.outputs_for(row).tolist(), tree.decide(row).tolist()
    if not tree.classes:
        return Path(tuple(steps), decision, None)
    return Path(tuple(steps), tree.classes[decision], dict(zip(tree.classes, outputs, strict=True)))


def _combination(tree: Tree, terms: Array, centred: float) -> tuple[str, float]:
    """The limit fits the coefficients as printed, whose error a far origin would magnify."""
    parts, limit = [], centred
    for place, centre, slope, _ in terms[np.argsort(-terms[:, 3], kind="stable")].tolist():
        attribute, size = tree.attributes[int(place)], f"{abs(slope):.4g}"
        name = printable(attribute.name)
        name = f"({name} - {attribute.origin})" if attribute.origin else name
        parts += ["-" if slope < 0 else "+", name if slope == 1 else f"{size} {name}"]
        limit += math.copysign(float(size), slope) * centre
    decimals = 3 - math.floor(math.log10(abs(centred) or 1e-9))
    return " ".join(parts).removeprefix("+ "), round(limit, decimals)


def _outcome(value: Any, is_number: bool) -> str:
    return f"{value:.6g}" if is_number else printable(value)


def _indent(depth: int) -> str:
    """Past some depth a number stands for the bars, or the text would grow with its square."""
    return "|   " * min(depth, _MOST_INDENT) + f"[{depth:,}] " * (depth > _MOST_INDENT)
