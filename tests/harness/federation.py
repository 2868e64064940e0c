"""Sources, a reference PostgreSQL with the same rows, and a gateway over the sources."""

import json
import re
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from harness.answers import MODES, Answer, ask, difference
from harness.databases import PostgresDatabase
from harness.gateway import Gateway
from harness.servers import Servers, Sources
from harness.sql_text import split_statements

# Portable set-up SQL has PostgreSQL's type names. These are the names of the same types at a source, and of the types
# that a source widens.
MYSQL_TYPE_NAMES = {"timestamp": "datetime(6)", "bytea": "blob"}
SOURCE_TYPE_NAMES = {"my": MYSQL_TYPE_NAMES, "mysql": MYSQL_TYPE_NAMES, "lite": {"bytea": "blob"}}
REFERENCE_TYPE_NAMES = {"lite": {"int": "bigint", "integer": "bigint", "smallint": "bigint", "real": "float8"}}


def rename_types(sql: str, names: dict[str, str]) -> str:
    return re.sub(r"'[^']*'|\b\w+\b(?!\s*['(])", lambda word: names.get(word[0], word[0]), sql)


def selects_in(node: Any) -> Iterator[str]:
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from selects_in(child)
    elif isinstance(node, str) and node.startswith("SELECT "):
        yield node


class Federation:
    """The gateway starts at the first question, so that it finds the tables made before."""

    def __init__(self, servers: Servers) -> None:
        self.sources = Sources(servers)
        self.source_options: dict[str, dict[str, Any]] = {}
        self._servers = servers
        self._gateway: Gateway | None = None
        self._connection: psycopg.Connection[Any] | None = None
        self.reference = PostgresDatabase(servers.postgres)

    def close(self) -> None:
        for connection in self._connection, self.__dict__.get("reference_connection"):
            if connection:
                connection.close()
        if self._gateway:
            self._gateway.stop()
        self.sources.drop()
        self.reference.drop()

    def __enter__(self) -> "Federation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def set_up(self, source: str, sql: str) -> None:
        self.sources[source].execute(rename_types(sql, SOURCE_TYPE_NAMES.get(source, {})))
        self.set_up_reference(source, rename_types(sql, REFERENCE_TYPE_NAMES.get(source, {})))

    def set_up_reference(self, source: str, sql: str) -> None:
        self.reference.execute(f"CREATE SCHEMA IF NOT EXISTS {source}; SET search_path = {source}; {sql}")

    @cached_property
    def reference_connection(self) -> psycopg.Connection[Any]:
        return self.reference.connect(options="-c search_path=" + ",".join([*self.sources, "public"]))

    @property
    def gateway(self) -> Gateway:
        """Started again if it has died, so that one crash fails one test."""
        if not self._gateway or self._gateway.process.poll() is not None:
            sources = {name: {"url": database.url, **self.source_options.get(name, {})}
                       for name, database in self.sources.items()}
            self._gateway = Gateway(Path(tempfile.mkdtemp(dir=self._servers.folder)), {"sources": sources})
        return self._gateway

    @property
    def connection(self) -> psycopg.Connection[Any]:
        if self._connection and self._connection.closed and self._gateway:
            self._gateway.stop()
        if not self._connection or self._connection.closed:
            self._connection = self.gateway.connect()
        return self._connection

    def ask(self, script: str, mode: str = "default") -> Answer:
        return ask(self.connection, script, mode == "binary", MODES[mode])

    def ask_reference(self, script: str, mode: str = "default") -> Answer:
        return ask(self.reference_connection, script, mode == "binary")

    def difference(self, script: str, mode: str = "default") -> str | None:
        return difference(self.ask(script, mode), self.ask_reference(script, mode), script)

    def explain(self, script: str, options: str = "") -> str:
        """The plan of the script's last statement."""
        *before, last = split_statements(script)
        answer = self.ask("; ".join([*before, f"EXPLAIN {options} {last}"]))
        if answer.sqlstate:
            raise AssertionError(f"EXPLAIN gave {answer.summary()}")
        return "\n".join((row[0] or b"").decode() for row in answer.rows)

    def source_queries(self, script: str) -> list[str]:
        return list(selects_in(json.loads(self.explain(script, "(FORMAT JSON)"))))
