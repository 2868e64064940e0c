"""Random INSERT, UPDATE and DELETE statements that have exactly one right outcome."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from .expressions import KINDS, Scope
from .queries import QueryMaker, View
from .schema import Column, Table
from .tree import Node, listed, sql

WRITE = "write"  # the kind of such a statement
FIRST_FREE_ID = 100


class WriteMaker:
    """Makes one statement. It never changes an `id`, since whether that collides depends on the order of the rows."""

    def __init__(self, rng: random.Random, tables: Sequence[Table], views: Sequence[View]) -> None:
        self.rng = rng
        self.queries = QueryMaker(rng, tables, views)
        self.make, self.chance = self.queries.make, self.queries.chance
        self.table = rng.choice(self.queries.tables)
        self.row = [sql(f"w.{column.name}", kind=column.type.kind) for column in self.table.columns]
        self.target = f"{self.table.qualified_name} AS w"
        self.settles_conflicts = bool(self.table.columns[0].constraint) and self.chance(0.3)
        self.first_id = 1 if self.settles_conflicts or self.chance(0.1) else FIRST_FREE_ID

    def statement(self) -> Node:
        body = self.rng.choice([self.insert_values, self.insert_query, self.update, self.update, self.delete])()
        return sql(body, self.returning() if self.chance(0.5) else "", kind=WRITE)

    def returning(self) -> Node:
        scope = Scope(self.row, allows_subqueries=False)
        items = [self.make.any(self.make.kind_in(scope, KINDS), scope, self.rng.choice([0, 0, 1])) for _ in range(2)]
        return self.make.optional(" RETURNING ", "w.*" if self.chance(0.4) else listed(map(self.make.optional, items)))

    def value(self, column: Column, scope: Scope) -> Node:
        value = self.make.any(column.type.kind, scope, self.rng.choice([0, 0, 0, 1, 2]))
        return sql("CAST(", value, " AS varchar(4))") if column.type.kind == "text" and self.chance(0.7) else value

    def filled_columns(self) -> list[Column]:
        return [column for column in self.table.columns[1:] if self.chance(0.97 if column.constraint else 0.6)]

    def insert(self, columns: Sequence[Column], rows: Node) -> Node:
        names = listed(["id", *(sql(column.name, label=column.name) for column in columns)])
        return sql(f"INSERT INTO {self.target} (", names, ") ", rows, self.on_conflict())

    def on_conflict(self) -> Node | str:
        if not self.settles_conflicts:
            return ""
        if self.chance(0.3):
            return self.rng.choice([" ON CONFLICT DO NOTHING", " ON CONFLICT (id) DO NOTHING"])
        refused = [sql(f"excluded.{column.name}", kind=column.type.kind) for column in self.table.columns]
        scope = Scope([*self.row, *refused], allows_subqueries=False)
        test = self.make.optional(" WHERE ", self.make.any("bool", scope, 1)) if self.chance(0.4) else ""
        return sql(" ON CONFLICT (id) DO UPDATE SET ", self.changes(scope), test)

    def values(self, identity: str, columns: Sequence[Column], scope: Scope) -> Node:
        return listed([identity, *(sql(self.value(column, scope), label=column.name) for column in columns)])

    def insert_values(self) -> Node:
        columns, scope = self.filled_columns(), Scope(allows_subqueries=False)
        identities = range(self.first_id, self.first_id + self.rng.choice([1, 1, 2, 4]))
        rows = (self.make.optional("(", self.values(str(identity), columns, scope), ")") for identity in identities)
        return self.insert(columns, sql("VALUES ", listed(rows)))

    def insert_query(self) -> Node:
        columns, source = self.filled_columns(), self.queries.base_table()
        scope = Scope(source.columns)
        values = self.values(f"{source.columns[0]} + {self.first_id}", columns, scope)
        return self.insert(columns, sql("SELECT ", values, " FROM ", source.node, self.queries.where(scope)))

    def condition(self, keyword: str) -> tuple[Scope, Node]:
        """What the other clauses may read, and the end of the statement."""
        scope = Scope(self.row)
        if not self.chance(0.35):
            return scope, self.queries.where(scope)
        if self.chance(0.5):
            other = self.queries.joined((), self.rng.choice([1, 1, 2]))
            link, readable = self.queries.link(self.row, other.columns), scope
        else:
            # With one partner at most, its values can be used.
            other = self.queries.base_table()
            link = sql(f"{other.columns[0]} = ", str(self.rng.choice(self.row[:2])))
            readable = replace(scope, columns=[*self.row, *other.columns])
        test = self.make.any("bool", Scope([*self.row, *other.columns]), 1)
        more = self.make.optional(" AND ", test) if self.chance(0.4) else ""
        return readable, sql(f" {keyword} ", other.node, " WHERE ", link, more)

    def changes(self, scope: Scope) -> Node:
        columns = self.rng.sample(self.table.columns[1:], self.rng.choice([1, 1, 2, 3]))
        return listed(self.make.optional(f"{column.name} = ", self.value(column, scope)) for column in columns)

    def update(self) -> Node:
        scope, ending = self.condition("FROM")
        return sql(f"UPDATE {self.target} SET ", self.changes(scope), ending)

    def delete(self) -> Node:
        return sql(f"DELETE FROM {self.target}", self.condition("USING")[1])


def random_write(rng: random.Random, tables: Sequence[Table], views: Sequence[View]) -> Node:
    return WriteMaker(rng, tables, views).statement()


def target_of(statement: Node, tables: Sequence[Table]) -> Table:
    return next(table for table in tables if f"{table.qualified_name} AS w" in str(statement))


def may_not_fit(statement: Node, table: Table) -> bool:
    """Whether it names a column that holds fewer values at the source than its type does in PostgreSQL."""
    narrow = (column for column in table.columns if column.type.is_narrow_at(table.source))
    return any(re.search(rf"(?<![.\w]){column.name}\b", str(statement)) for column in narrow)
