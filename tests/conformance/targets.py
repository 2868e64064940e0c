"""Each built-in dialect and each connector, and the source that it is tried on."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.databases import Database, Row
from harness.drivers import odbc_string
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


class Folder(Database):
    def __init__(self, path: Path) -> None:
        path.mkdir()
        self.path, self.url = path, f"file:{path}"

    def execute(self, script: str) -> None:
        raise TypeError("a folder runs no SQL")

    def rows(self, query: str) -> list[Row]:
        raise TypeError("a folder runs no SQL")

    def drop(self) -> None:
        shutil.rmtree(self.path)


def export(federation: Federation, extension: str, table: str, pinned: dict[str, str]) -> None:
    """Has the reference write its table as a file. A column's type is inferred, unless `pinned` has one for it."""
    connection, folder = federation.reference_connection, federation.sources[extension]
    assert isinstance(folder, Folder)
    if extension == "csv":
        with connection.cursor().copy(f"COPY csv.{table} TO STDOUT (FORMAT csv, HEADER)".encode()) as chunks:
            content = b"".join(chunks)
    else:
        content = "\n".join(row[0] for row in connection.execute(f"SELECT to_json(t)::text FROM jsonl.{table} t".encode())).encode()
    (folder.path / f"{table}.{extension}").write_bytes(content)
    pins = federation.source_options[extension].setdefault("columns", {})
    pins |= {f"{table}.{name}": {"type": declared} for name, declared in pinned.items() if declared}


@dataclass(frozen=True)
class Target:
    dialect: str
    source: str
    overrides: dict[str, Any] = field(default_factory=dict, compare=False)
    through_odbc: bool = False

    def __str__(self) -> str:
        return f"{'odbc-' if self.through_odbc else ''}{self.dialect}-{self.source}"

    @property
    def is_postgres(self) -> bool:
        return self.source in ("pg", "pgc")

    @contextmanager
    def federation(self, servers: Servers) -> Iterator[Federation]:
        path = servers.folder / f"{self}.json"
        path.write_text(json.dumps({"extends": self.dialect, "costs": EAGER_COSTS, **self.overrides}))
        with Federation(servers) as federation:
            federation.source_options[self.source] = {"capabilities": str(path)}
            if self.through_odbc:
                federation.source_options[self.source]["url"] = f"odbc:{odbc_string(federation.sources[self.source].url)}"
            if self.dialect == "files":
                federation.sources[self.source] = Folder(servers.folder / str(self))
            yield federation

    def create(self, federation: Federation, table: str, columns: dict[str, tuple[str, str]], rows: list[list[str]],
               stored: dict[str, str] | None = None) -> None:
        """`columns` has each one's type at the source and at the reference; `stored`, what the source has for a value."""
        def script(side: int, literals: list[list[str]]) -> str:
            declarations = ", ".join(f"{name} {types[side]}" for name, types in columns.items())
            values = ", ".join(f"({number}, {', '.join(row)})" for number, row in enumerate(literals))
            key = "integer" if (self.source, side) == ("lite", 0) else "bigint"
            return f"CREATE TABLE {table} (id {key} PRIMARY KEY, {declarations}); INSERT INTO {table} VALUES {values};"

        for_postgres = [[in_postgres(value) for value in row] for row in rows]
        for_source = [[(stored or {}).get(value, value) for value in row] for row in rows]
        federation.set_up_reference(self.source, script(1, for_postgres))
        if self.dialect == "files":
            export(federation, self.source, table, {name: types[0] for name, types in columns.items()})
        elif self.dialect == "trino":
            federation.sources[self.source].execute(filled_in_trino(table, columns, rows))
        else:
            federation.sources[self.source].execute(script(0, for_postgres if self.is_postgres else for_source))


POSTGRES_ICU = Target("postgresql", "pg")
POSTGRES = Target("postgresql", "pgc")
MARIADB = Target("mariadb", "my")
MYSQL = Target("mysql", "mysql")
SQLITE = Target("sqlite", "lite")
ANSI = Target("ansi", "my", {"syntax": {"identifier_quote": "`"}, "features": {"backslash_escapes": True}})
TRINO = Target("trino", "trino")
TARGETS = [POSTGRES, POSTGRES_ICU, MARIADB, MYSQL, SQLITE, ANSI, *([TRINO] if "SLUICE_TEST_TRINO_HOME" in os.environ else [])]

# These add a way to reach rows, and no rule of a dialect.
ODBC_MARIADB = Target("mariadb", "my", through_odbc=True)
ODBC_POSTGRES = Target("ansi", "pgc", through_odbc=True)
ODBC_SQLITE = Target("ansi", "lite", through_odbc=True)
CSV = Target("files", "csv")
JSON_LINES = Target("files", "jsonl")
OTHER_CONNECTORS = [ODBC_MARIADB, ODBC_POSTGRES, ODBC_SQLITE, CSV, JSON_LINES]
