"""Each built-in dialect, and the source that it is tried on."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from harness.federation import Federation
from harness.servers import Servers

from conformance.awkward import in_postgres

# So that the planner sends the source whatever it may.
EAGER_COSTS = {"row": 1000, "column": 1000, "operation": 0, "aggregate_row": 0, "group": 0, "sort_row": 0}


def filled_in_trino(table: str, columns: dict[str, tuple[str, str]], rows: list[list[str]]) -> str:
    """Trino has no keys, and converts no literal by itself."""
    def value(literal: str, declared: str) -> str:
        return f"CAST({literal if literal.startswith(('X', chr(39), 'NULL')) else repr(literal)} AS {declared})"

    declared = [types[0] for types in columns.values()]
    values = ", ".join(f"(BIGINT '{number}', {', '.join(map(value, row, declared))})" for number, row in enumerate(rows))
    return f"CREATE TABLE {table} (id, {', '.join(columns)}) AS VALUES {values}"


@dataclass(frozen=True)
class Target:
    dialect: str
    source: str
    overrides: dict[str, Any] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return f"{self.dialect}-{self.source}"

    @property
    def is_postgres(self) -> bool:
        return self.dialect == "postgresql"

    @contextmanager
    def federation(self, servers: Servers) -> Iterator[Federation]:
        path = servers.folder / f"{self}.json"
        path.write_text(json.dumps({"extends": self.dialect, "costs": EAGER_COSTS, **self.overrides}))
        with Federation(servers) as federation:
            federation.source_options[self.source] = {"capabilities": str(path)}
            yield federation

    def create(self, federation: Federation, table: str, columns: dict[str, tuple[str, str]], rows: list[list[str]],
               stored: dict[str, str] | None = None) -> None:
        """`columns` has each one's type at the source and at the reference; `stored`, what the source has for a value."""
        def script(side: int, literals: list[list[str]]) -> str:
            declarations = ", ".join(f"{name} {types[side]}" for name, types in columns.items())
            values = ", ".join(f"({number}, {', '.join(row)})" for number, row in enumerate(literals))
            key = "integer" if (self.dialect, side) == ("sqlite", 0) else "bigint"
            return f"CREATE TABLE {table} (id {key} PRIMARY KEY, {declarations}); INSERT INTO {table} VALUES {values};"

        for_postgres = [[in_postgres(value) for value in row] for row in rows]
        for_source = [[(stored or {}).get(value, value) for value in row] for row in rows]
        if self.dialect == "trino":
            federation.sources[self.source].execute(filled_in_trino(table, columns, rows))
        else:
            federation.sources[self.source].execute(script(0, for_postgres if self.is_postgres else for_source))
        federation.set_up_reference(self.source, script(1, for_postgres))


POSTGRES_ICU = Target("postgresql", "pg")
POSTGRES = Target("postgresql", "pgc")
MARIADB = Target("mariadb", "my")
MYSQL = Target("mysql", "mysql")
SQLITE = Target("sqlite", "lite")
ANSI = Target("ansi", "my", {"syntax": {"identifier_quote": "`"}, "features": {"backslash_escapes": True}})
TRINO = Target("trino", "trino")
TARGETS = [POSTGRES, POSTGRES_ICU, MARIADB, MYSQL, SQLITE, ANSI, *([TRINO] if "SLUICE_TEST_TRINO_HOME" in os.environ else [])]
