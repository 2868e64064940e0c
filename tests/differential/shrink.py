"""Makes a failing query and its tables small."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from .expressions import accepted_for
from .schema import Row, Table
from .tree import Node, rewrite, sql, walk
from .values import LITERALS, NARROWER_KINDS

Change = Callable[[Node], Node | None]


def without(label: str) -> Change:
    return lambda node: None if node.label == label else node


def replacing(old: Node, new: Node) -> Change:
    return lambda node: new if node is old else node


def stand_ins(node: Node, kind: str) -> list[Node]:
    inner = {each for each in walk(node) if each is not node and each.kind in accepted_for(kind)}
    literals = LITERALS.get(kind) or LITERALS.get(NARROWER_KINDS.get(kind, [""])[0], [])
    constants = [sql(text, kind=kind) for text in literals[:2]]
    return sorted([*inner, *constants], key=lambda each: (len(str(each)), str(each)))


def simplifications(node: Node) -> Iterator[Change]:
    if node.label:
        yield without(node.label)
    if node.kind:
        for other in stand_ins(node, node.kind):
            yield replacing(node, other)


def shrink_query(query: Node, fails: Callable[[Node], bool]) -> Node:
    """`fails` must say no to a query that is not valid, as most of those tried are."""
    tried: set[str] = set()

    def smaller(node: Node) -> Node | None:
        for change in simplifications(node):
            candidate = rewrite(query, change)
            text = str(candidate)
            if len(text) < len(str(query)) and text not in tried:
                tried.add(text)
                if fails(candidate):
                    return candidate
        return None

    before = None
    while before is not query:
        before, position = query, 0
        while position < len(nodes := list(walk(query))):
            if found := smaller(nodes[position]):
                query = found
            else:
                position += 1
    return query


def shrink_rows(table: Table, fails: Callable[[Table], bool]) -> Table:
    rows: Sequence[Row] = table.rows
    chunk = len(rows)
    while chunk > 0:
        start = 0
        while start < len(rows):
            fewer = [*rows[:start], *rows[start + chunk :]]
            if fails(replace(table, rows=fewer)):
                rows = fewer
            else:
                start += chunk
        chunk //= 2
    return replace(table, rows=rows)


def with_columns_of(table: Table, query: str) -> Table:
    kept = [column for column in table.columns if re.search(rf"\b{column.name}\b", query)] or table.columns[:1]
    names = {column.name for column in kept}
    return replace(table, columns=kept, indexes=[index for index in table.indexes if names.issuperset(index)])
