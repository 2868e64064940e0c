"""A gateway and a real PostgreSQL with the same tables, which are given the same definitions."""

import secrets
from collections.abc import Callable
from typing import Any

import psycopg

from harness.answers import Answer, ask, difference
from harness.databases import PostgresDatabase
from harness.gateway import Gateway
from harness.servers import Sources
from harness.sql_text import split_statements

PASSWORD = "twin"


class Twins:
    """`@name` in SQL is a role of this test's own, since PostgreSQL's roles belong to the whole server."""

    def __init__(self, sources: Sources, reference: PostgresDatabase, start: Callable[..., Gateway],
                 tables: dict[str, str], **config: Any) -> None:
        self.prefix = f"r{secrets.token_hex(4)}_"
        self._reference = reference
        for source, script in tables.items():
            sources[source].execute(script)
            reference.execute(f"CREATE SCHEMA {source}; SET search_path = {source}; {script}")
        self.gateway = start({"sources": {source: {"url": sources[source].url} for source in tables}, **config})
        self._sessions: dict[str | None, tuple[psycopg.Connection[Any], psycopg.Connection[Any]]] = {}

    def named(self, sql: str) -> str:
        return sql.replace("@", self.prefix)

    def sessions(self, user: str | None = None) -> tuple[psycopg.Connection[Any], psycopg.Connection[Any]]:
        """The gateway's and PostgreSQL's. They stay open, so a change must reach sessions that came before it."""
        if user not in self._sessions:
            login = {"user": self.named(user), "password": PASSWORD} if user else {}
            self._sessions[user] = self.gateway.connect(**login), self._reference.connect(**login)
        return self._sessions[user]

    def ask(self, sql: str, user: str | None = None, prelude: str = "") -> Answer:
        """Asks the gateway alone."""
        return ask(self.sessions(user)[0], self.named(sql), prelude=prelude)

    def agree(self, sql: str, user: str | None = None, prelude: str = "") -> Answer:
        """Asserts that both give one answer, which may be an error. `prelude` is for the gateway alone."""
        ours = self.ask(sql, user, prelude)
        problem = difference(ours, ask(self.sessions(user)[1], self.named(sql)), sql)
        assert problem is None, f"{sql} {prelude}: {problem}"
        return ours

    def define(self, script: str, user: str | None = None) -> None:
        for statement in split_statements(script):
            answer = self.agree(statement, user)
            assert answer.sqlstate is None, f"{statement}: {answer.message}"

    def add_users(self, *users: str) -> None:
        self.define("".join(f"CREATE USER {user} PASSWORD '{PASSWORD}';" for user in users))

    def close(self) -> None:
        for pair in self._sessions.values():
            for session in pair:
                session.close()
        roles = [row[0] for row in self._reference.rows(f"SELECT rolname FROM pg_roles WHERE rolname ^@ '{self.prefix}'")]
        if roles:
            self._reference.execute(f"DROP OWNED BY {', '.join(roles)} CASCADE; DROP ROLE {', '.join(roles)}")
