"""Random views, row policies and masks. PostgreSQL has no masks, so there a view stands in for a masked table."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from .expressions import Scope
from .queries import QueryMaker, View
from .schema import FAMILIES, Table
from .tree import Node, sql
from .values import SQL_TYPES

SCHEMA = "model"
UNMASKED_SCHEMA = "unmasked"  # at the reference, for the tables that views stand in for
COMMANDS = ["ALL"] * 4 + ["SELECT", "SELECT", "UPDATE", "DELETE", "INSERT"]


def random_view(rng: random.Random, tables: Sequence[Table], earlier: Sequence[View]) -> View:
    body = QueryMaker(rng, tables, earlier).nested(())
    name = f"{SCHEMA}.v{len(earlier)}"
    options = rng.choice(["", "", "", " WITH (security_barrier = true)", " WITH (security_invoker = true)"])
    return View(name, body.outputs, f"CREATE VIEW {name}{options} AS {body.node}")


def row_of(table: Table) -> list[Node]:
    return [sql(f"{table.name}.{column.name}", kind=column.type.kind) for column in table.columns]


def random_policy(rng: random.Random, table: Table, number: int, others: Sequence[Table]) -> str:
    """Its subqueries read only `others`. The first policy of a table lets some rows through for every command."""

    def condition() -> str:
        maker = QueryMaker(rng, others or [table])
        test = maker.make.any("bool", Scope(row_of(table), allows_subqueries=bool(others)), rng.randint(1, 2))
        return f"({test} OR {table.name}.id % 2 = 0)" if rng.random() < 0.5 else f"({test})"

    command = rng.choice(COMMANDS) if number else "ALL"
    clauses = [] if command == "INSERT" else [f"USING {condition()}"]
    if command == "INSERT" or (command in ("ALL", "UPDATE") and rng.random() < 0.4):
        clauses.append(f"WITH CHECK {condition()}")
    manner = "RESTRICTIVE" if number and rng.random() < 0.4 else "PERMISSIVE"
    return f"CREATE POLICY p{number} ON {table.qualified_name} AS {manner} FOR {command} {' '.join(clauses)}"


def random_policies(rng: random.Random, tables: Sequence[Table]) -> list[tuple[str, str]]:
    """Each statement with its table's name. A policy reads only later tables, so that none comes to need itself."""
    definitions, shuffled = [], rng.sample(tables, len(tables))
    for position, table in enumerate(shuffled[: len(tables) * 2 // 3], 1):
        statements = [f"ALTER TABLE {table.qualified_name} ENABLE ROW LEVEL SECURITY"]
        for number in range(rng.choice([1, 1, 2, 3])):
            statements.append(random_policy(rng, table, number, shuffled[position:] if rng.random() < 0.4 else []))
        definitions += [(table.qualified_name, statement) for statement in statements]
    return definitions


@dataclass(frozen=True)
class MaskedTable:
    table: Table
    masks: dict[str, str]  # the expression of each masked column

    def at_gateway(self) -> list[str]:
        return [f"CREATE MASK ON {self.table.qualified_name} ({name}) USING ({mask})" for name, mask in self.masks.items()]

    def at_reference(self) -> str:
        """The views and policies that exist go on reading the table itself."""
        name = self.table.qualified_name
        items = ", ".join(f"{self.masks.get(column.name, column.name)} AS {column.name}" for column in self.table.columns)
        return (
            f"ALTER TABLE {name} SET SCHEMA {UNMASKED_SCHEMA}; "
            f"CREATE VIEW {name} WITH (security_invoker = true) AS SELECT {items} FROM {UNMASKED_SCHEMA}.{self.table.name}"
        )


def random_masks(rng: random.Random, table: Table) -> MaskedTable:
    """The column `id` stays as it is, since queries rely on it to tell rows apart."""
    make, scope = QueryMaker(rng, [table]).make, Scope(row_of(table), allows_subqueries=False)
    masks = {}
    for column in rng.sample(table.columns[1:], rng.choice([1, 1, 2, 3])):
        _, seen_as = column.type.declared[FAMILIES[table.source]]
        mask = str(make.any(column.type.kind, scope, rng.choice([0, 1, 1, 2])))
        if rng.random() < 0.4:
            mask = f"CASE WHEN {make.any('bool', scope, 1)} THEN {column.name} END"
        masks[column.name] = f"CAST({mask} AS {SQL_TYPES['enum'] if column.type.kind == 'enum' else seen_as})"
    return MaskedTable(table, masks)


def grants(schemas: Sequence[str]) -> list[str]:
    rights = ["USAGE ON SCHEMA", "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA"]
    return [f"GRANT {right} {schema} TO PUBLIC" for schema in schemas for right in rights]
