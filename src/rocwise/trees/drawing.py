"""A tree as a picture: SVG that needs no other program, or DOT for Graphviz."""

from __future__ import annotations

from dataclasses import dataclass, field
from html import escape
from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np

from rocwise.core.text import shortened, text_width
from rocwise.trees import wording
from rocwise.trees.nodes import LEAF, depths

if TYPE_CHECKING:
    from rocwise.trees.tree import Tree

_MOST_NODES, _MOST_LEVELS = 400, 40
_LETTER, _LINE, _PAD, _GAP = 7.2, 16, 9, 12
_TINTS = ("#cfe5f3", "#f8dcc6", "#c9ecdf", "#f3dde9", "#fbebc4", "#ddeffb", "#e3e3e3")


@dataclass
class _Box:
    """The tree runs from left to right, so that names never crowd each other."""

    lines: list[str]
    edge: str
    fill: str
    depth: int
    is_leaf: bool
    children: list[_Box] = field(default_factory=list)
    y: float = 0.0

    @property
    def width(self) -> float:
        return _LETTER * max(map(text_width, self.lines)) + 2 * _PAD

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + _PAD


def _boxes(tree: Tree, max_depth: int | None) -> list[_Box]:
    """Each before its children."""
    boxes, above = [], list[_Box]()
    for node, depth, condition in wording.walk(tree, max_depth):
        outcome, counts = wording.verdict(tree, node)
        is_leaf = tree.nodes.tests[node]["kind"] == LEAF
        if is_leaf or depth == max_depth:
            lines = [f"{shortened(outcome)} ({counts}){' …' * (not is_leaf)}"]
            fill = _TINTS[tree.labels[node] % len(_TINTS) if tree.classes else 0]
        else:
            subject = wording.conditions(tree, node)[0].subject
            lines, fill = wrap(subject, 30, max_lines=4, placeholder=" …") or [""], "#ffffff"
        edge = shortened(condition.answer().removeprefix("= "), 36) if condition else ""
        boxes.append(box := _Box(lines, edge, fill, depth, bool(is_leaf or depth == max_depth)))
        if depth:
            above[depth - 1].children.append(box)
        above[depth:] = [box]
    return boxes


def dot(tree: Tree, max_depth: int | None) -> str:
    def text(lines: list[str]) -> str:
        plain = (
            line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
        )
        return '"{}"'.format("\\n".join(plain))

    boxes = _boxes(tree, max_depth)
    names = {id(box): place for place, box in enumerate(boxes)}
    lines = ["digraph tree {", '  node [shape=box, style="rounded,filled"];']
    for place, box in enumerate(boxes):
        lines.append(f'  {place} [label={text(box.lines)}, fillcolor="{box.fill}"];')
        lines += [
            f"  {place} -> {names[id(one)]} [label={text([one.edge])}];" for one in box.children
        ]
    return "\n".join([*lines, "}\n"])


def svg(tree: Tree, max_depth: int | None) -> str:
    if max_depth is None:
        levels = depths(tree.parents)
        max_depth = min(
            int(levels[_MOST_NODES]) - 1 if len(levels) > _MOST_NODES else tree.depth, _MOST_LEVELS
        )
    boxes = _boxes(tree, max_depth)
    count = max(box.depth for box in boxes) + 1
    edges, inner = np.zeros(count), np.zeros(count)
    for box in boxes:
        edges[box.depth] = max(
            edges[box.depth], _LETTER * text_width(box.edge) + 3 * _GAP * bool(box.depth)
        )
        inner[box.depth] = max(inner[box.depth], 0 if box.is_leaf else box.width)
    lefts = (_GAP + np.cumsum(edges) + np.cumsum(inner) - inner).tolist()
    tallest = max(box.height for box in boxes)
    bottom = _GAP + tallest / 2
    for box in (box for box in boxes if box.is_leaf):
        box.y, bottom = bottom, bottom + max(box.height + 6, tallest / 2 + 18)
    parts = []
    for box in boxes[::-1]:
        x = lefts[box.depth]
        if box.children:
            box.y = (box.children[0].y + box.children[-1].y) / 2
        for child in box.children:
            fork, end = x + inner[box.depth] + _GAP, lefts[child.depth]
            line = f"M{x + box.width:.0f} {box.y:.0f}H{fork:.0f}V{child.y:.0f}H{end:.0f}"
            parts.append(f'<path d="{line}" fill="none" stroke="#8a94a0"/>')
            parts.append(_text(fork + _GAP / 2, child.y - 5, child.edge, ' fill="#4a5563"'))
        top = box.y - box.height / 2
        size = f'x="{x:.0f}" y="{top:.0f}" width="{box.width:.0f}" height="{box.height:.0f}"'
        parts.append(f'<rect {size} rx="5" fill="{box.fill}" stroke="#5b6673"/>')
        looks = "" if box.is_leaf else ' font-weight="600"'
        parts += [
            _text(x + _PAD, top + _LINE * n + 1, line, looks) for n, line in enumerate(box.lines, 1)
        ]
    width = max(lefts[box.depth] + box.width for box in boxes) + _GAP
    size = f'width="{width:.0f}" height="{bottom:.0f}" viewBox="0 0 {width:.0f} {bottom:.0f}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def _text(x: float, y: float, text: str, looks: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{looks}>{escape(text, quote=False)}</text>'
