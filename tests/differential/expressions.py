"""Random expressions of a wanted kind."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from . import forms
from .tree import Node, listed, sql
from .values import KINDS_WITHOUT_EXTREMES, LITERALS, LOOSE_KINDS, NARROWER_KINDS, SQL_TYPES

KINDS = ["int"] * 6 + ["text"] * 4 + ["decimal"] * 3 + [*SQL_TYPES]
TIGHT_KINDS = [kind for kind in KINDS if kind not in LOOSE_KINDS]
DIRECTIONS = ["", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
HOLE = re.compile(r"(\{[^}]+\})")


@dataclass(frozen=True)
class Scope:
    """What an expression may refer to."""

    columns: Sequence[Node] = ()
    outer: Sequence[Node] = ()  # the columns of enclosing queries
    key: Sequence[Node] | None = None  # tells all rows apart
    grouped: Scope | None = None  # the rows that aggregates range over
    allows_windows: bool = False
    allows_subqueries: bool = True

    def visible_in_subqueries(self) -> list[Node]:
        return [*(column for column in self.columns if is_column(column)), *self.outer]


def is_column(node: Node) -> bool:
    return len(node.parts) == 1 and not node.alternatives and isinstance(node.parts[0], str)


def accepted_for(kind: str) -> list[str]:
    return [kind, *NARROWER_KINDS.get(kind, [])]


@dataclass
class Expressions:
    rng: random.Random
    subquery: Callable[[str, Scope], Node | None]
    deepest: int = 3
    names_made: int = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, prefix: str) -> str:
        self.names_made += 1
        return f"{prefix}{self.names_made - 1}"

    def optional(self, *parts: Node | str) -> Node:
        return sql(*parts, label=self.fresh("optional"))

    def kind_in(self, scope: Scope, kinds: Sequence[str]) -> str:
        """Prefers the kinds that the scope has columns of."""
        present = {column.kind for column in scope.columns}
        present.update([kind for kind, narrower in NARROWER_KINDS.items() if present.intersection(narrower)])
        likely = [kind for kind in kinds if kind in present]
        return self.rng.choice(likely if likely and self.chance(0.9) else kinds)

    def literal(self, kind: str) -> Node:
        pool = LITERALS[kind if kind in LITERALS else self.rng.choice(NARROWER_KINDS[kind])]
        return Node((self.rng.choice(pool),), kind=kind if kind in SQL_TYPES else None, alternatives=pool)

    def column(self, kind: str, columns: Sequence[Node]) -> Node | None:
        accepted = accepted_for(kind)
        fitting = [column for column in columns if column.kind in accepted]
        return self.rng.choice(fitting) if fitting else None

    def leaf(self, kind: str, scope: Scope) -> Node:
        if self.chance(0.02):
            return sql(f"CAST(NULL AS {SQL_TYPES[kind]})", "", kind=kind)
        column = self.column(kind, scope.outer) if self.chance(0.15) else None
        column = column or self.column(kind, scope.columns)
        if column and self.chance(0.93):
            return column
        return self.predicate(scope, 0) if kind == "bool" and self.chance(0.9) else self.literal(kind)

    def fill(self, template: str, kind: str | None, scope: Scope, depth: int, subject: str | None = None) -> Node:
        """Fills the holes of one of the forms. `subject` is the kind that {T} stands for."""
        named: dict[str, Node] = {}

        def operand(hole: str) -> Node:
            name = hole.replace("T", subject or kind or "")
            if name.startswith("="):
                return self.literal(name[1:])
            if name not in named or ":" not in name:
                named[name] = self.any(name.partition(":")[0], scope, self.rng.randint(0, depth))
            return named[name]

        return sql(*(operand(piece[1:-1]) if HOLE.match(piece) else piece for piece in HOLE.split(template)), kind=kind)

    def predicate(self, scope: Scope, depth: int) -> Node:
        subject = self.kind_in(scope, [kind for kind in forms.COMPARABLE if depth > 0 or kind != "bool"])
        return self.fill(f"({self.rng.choice(forms.PREDICATES)})", "bool", scope, depth, subject)

    def any(self, kind: str, scope: Scope, depth: int) -> Node:
        depth, special = min(depth, self.deepest), None
        if scope.allows_windows and self.chance(0.5):
            special = self.window(kind, replace(scope, allows_windows=False, allows_subqueries=False))
        elif scope.grouped and self.chance(0.7 if depth == 0 else 0.3):
            special = self.aggregate(kind, scope.grouped)
        elif scope.allows_subqueries and depth > 0 and self.chance(0.2 if kind == "bool" else 0.07):
            special = self.subquery(kind, scope)
        if special:
            return special
        if depth == 0:
            return self.leaf(kind, scope)
        if kind == "bool" and self.chance(0.5):
            return self.predicate(scope, depth - 1)
        if kind in forms.MIXABLE and self.chance(0.05 if kind == "bool" else 0.2):
            return self.fill(self.rng.choice(forms.CONDITIONALS), kind, scope, depth - 1)
        return self.fill(f"({self.rng.choice(forms.SCALARS[kind])})", kind, scope, depth - 1)

    def aggregate(self, kind: str, rows: Scope, may_sort: bool = True) -> Node | None:
        templates = [*forms.AGGREGATES.get(kind, [])]
        if kind not in KINDS_WITHOUT_EXTREMES:
            templates += forms.EXTREMES
        if may_sort and self.chance(0.4):
            templates += forms.SORTING_AGGREGATES.get(kind, [])
        if not templates:
            return None
        # An aggregate of outer columns alone would belong to the outer query.
        rows = replace(rows, outer=(), allows_subqueries=False)
        call = self.fill(self.rng.choice(templates), None, rows, self.rng.choice([0, 0, 1, 2]), kind)
        plain = replace(rows, grouped=None)
        condition = self.optional(" FILTER (WHERE ", self.any("bool", plain, 1), ")") if self.chance(0.12) else ""
        return sql(call, condition, kind=kind if may_sort else None)

    def sort_key(self, key: Node | str, label: str | None = None) -> Node:
        return sql(key, self.rng.choice(DIRECTIONS), label=label)

    def window(self, kind: str, scope: Scope) -> Node | None:
        def key() -> Node:
            return self.any(self.kind_in(scope, TIGHT_KINDS), scope, self.rng.choice([0, 0, 0, 1]))

        def form(templates: Sequence[str]) -> Node:
            return self.fill(self.rng.choice(templates), None, scope, 0, kind)

        call = self.aggregate(kind, scope, may_sort=False)
        if scope.key and self.chance(0.5):
            if kind == "int" and self.chance(0.4):
                call = form(forms.NUMBERINGS)
            elif not call or self.chance(0.5):
                call = form(forms.NEIGHBOURS)
            order = sql("ORDER BY ", listed(map(self.sort_key, [key(), *scope.key])), form(forms.ROW_FRAMES))
        elif kind in forms.RANKINGS and self.chance(0.4):
            call, order = form(forms.RANKINGS[kind]), sql("ORDER BY ", self.sort_key(key()))
        elif self.chance(0.2):
            order = form(forms.DISTANCE_FRAMES)
        else:
            order = sql("ORDER BY ", self.sort_key(key()), form(forms.PEER_FRAMES)) if self.chance(0.6) else sql()
        partition = self.optional("PARTITION BY ", key(), " ") if self.chance(0.6) else ""
        return call and sql(call, " OVER (", partition, order, ")", kind=kind)
