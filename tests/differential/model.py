"""Random views and row policies, in statements that both Sluice and PostgreSQL take."""

import random
from collections.abc import Sequence

from .expressions import Scope
from .queries import QueryMaker, View
from .schema import Table
from .tree import sql

SCHEMA = "model"
COMMANDS = ["ALL"] * 4 + ["SELECT", "SELECT", "UPDATE", "DELETE", "INSERT"]


def random_view(rng: random.Random, tables: Sequence[Table], earlier: Sequence[View]) -> View:
    body = QueryMaker(rng, tables, earlier).nested(())
    name = f"{SCHEMA}.v{len(earlier)}"
    options = rng.choice(["", "", "", " WITH (security_barrier = true)", " WITH (security_invoker = true)"])
    return View(name, body.outputs, f"CREATE VIEW {name}{options} AS {body.node}")


def random_policy(rng: random.Random, table: Table, number: int, others: Sequence[Table]) -> str:
    """Its subqueries read only `others`. The first policy of a table lets some rows through for every command."""

    def condition() -> str:
        maker = QueryMaker(rng, others or [table])
        columns = [sql(f"{table.name}.{column.name}", kind=column.type.kind) for column in table.columns]
        test = maker.make.any("bool", Scope(columns, allows_subqueries=bool(others)), rng.randint(1, 2))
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


def grants(schemas: Sequence[str]) -> list[str]:
    rights = ["USAGE ON SCHEMA", "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA"]
    return [f"GRANT {right} {schema} TO PUBLIC" for schema in schemas for right in rights]
