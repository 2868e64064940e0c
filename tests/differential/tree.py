"""SQL as a tree that knows which of its parts can be simplified without making the answer ambiguous."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Node:
    """A piece of SQL. One node may stand in several places, such as a grouping key, and then changes in all."""

    parts: tuple[Node | str, ...]
    separator: str = ""
    kind: str | None = None  # any other node of this kind can take its place
    label: str | None = None  # all nodes with this label can be left out together
    alternatives: Sequence[str] = ()  # of a literal

    @cached_property
    def text(self) -> str:
        return self.separator.join([part if isinstance(part, str) else part.text for part in self.parts])

    def __str__(self) -> str:
        return self.text


def sql(*parts: Node | str, kind: str | None = None, label: str | None = None) -> Node:
    return Node(parts, kind=kind, label=label)


def listed(items: Iterable[Node | str], separator: str = ", ") -> Node:
    return Node(tuple(items), separator)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        if isinstance(part, Node):
            yield from walk(part)


def rewrite(root: Node, change: Callable[[Node], Node | None]) -> Node:
    """Puts change(node) in each node's place, from the top down. None leaves the node out."""
    done: dict[Node, Node | None] = {}

    def visit(node: Node) -> Node | None:
        if node not in done:
            changed = change(node)
            if changed is node:
                parts = (visit(part) if isinstance(part, Node) else part for part in node.parts)
                changed = replace(node, parts=tuple(part for part in parts if part is not None))
            done[node] = changed
        return done[node]

    return visit(root) or root


def with_other_literals(root: Node, rng: random.Random) -> Node:
    """The same shape, which a plan cache takes for the same statement."""

    def redraw(node: Node) -> Node:
        if node.alternatives and rng.random() < 0.7:
            return replace(node, parts=(rng.choice(node.alternatives),))
        return node

    return rewrite(root, redraw)


def with_parameters(root: Node) -> tuple[Node, list[Node]]:
    """With $1, $2 and so on in place of the literals that have a kind, and those literals."""
    literals: list[Node] = []

    def lift(node: Node) -> Node:
        if not node.alternatives or not node.kind:
            return node
        literals.append(node)
        return sql(f"${len(literals)}")

    return rewrite(root, lift), literals
