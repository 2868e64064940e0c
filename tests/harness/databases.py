"""One empty database at each kind of server, behind one interface."""

import sqlite3
import uuid
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import psycopg
import pymysql

Row = tuple[Any, ...]


class Database(ABC):
    url: str

    @abstractmethod
    def execute(self, script: str) -> None:
        """Runs statements in which a backslash is an ordinary character."""

    @abstractmethod
    def rows(self, query: str) -> list[Row]:
        """Runs one query."""

    @abstractmethod
    def drop(self) -> None:
        """Removes the database."""

    def plan(self, query: str) -> str:
        """The server's own plan for SQL that the gateway sends it."""
        return lines_of(self.rows(f"EXPLAIN {query}"))


def lines_of(rows: list[Row]) -> str:
    return "\n".join(" ".join(str(field) for field in row) for row in rows)


def with_fresh_name(admin_url: str) -> tuple[str, str]:
    name = f"sluice_test_{uuid.uuid4().hex[:12]}"
    return name, urlsplit(admin_url)._replace(path=f"/{name}").geturl()


class PostgresDatabase(Database):
    def __init__(self, admin_url: str, icu: bool = False) -> None:
        self._admin_url = admin_url
        self.name, self.url = with_fresh_name(admin_url)
        provider = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" if icu else ""
        self._administer(f"CREATE DATABASE {self.name} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8' {provider}")

    def _administer(self, statement: str) -> None:
        with psycopg.connect(self._admin_url, autocommit=True) as connection:
            connection.execute(statement.encode())

    def connect(self, **options: Any) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, **{"autocommit": True, "prepare_threshold": None, **options})

    def execute(self, script: str) -> None:
        with self.connect() as connection:
            connection.execute(script.encode())

    def rows(self, query: str) -> list[Row]:
        with self.connect() as connection:
            return connection.execute(query.encode()).fetchall()

    def drop(self) -> None:
        self._administer(f"DROP DATABASE {self.name} WITH (FORCE)")


def connect_mysql(url: str, **options: Any) -> pymysql.Connection:
    parts = urlsplit(url)
    return pymysql.connect(
        host=parts.hostname, port=parts.port or 3306, user=unquote(parts.username or ""),
        password=unquote(parts.password or ""), database=parts.path[1:] or None, charset="utf8mb4", autocommit=True,
        client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS, **options,
    )


class MysqlDatabase(Database):
    """At MariaDB or MySQL."""

    def __init__(self, admin_url: str) -> None:
        self.name, self.url = with_fresh_name(admin_url)
        with connect_mysql(admin_url) as connection:
            connection.cursor().execute(f"CREATE DATABASE {self.name} CHARACTER SET utf8mb4")

    def execute(self, script: str) -> None:
        session = "SET sql_mode = 'NO_BACKSLASH_ESCAPES', time_zone = '+00:00'"
        with connect_mysql(self.url, init_command=session) as connection, connection.cursor() as cursor:
            cursor.execute(script)
            while cursor.nextset():
                pass

    def rows(self, query: str) -> list[Row]:
        with connect_mysql(self.url, sql_mode="") as connection, connection.cursor() as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())

    def plan(self, query: str) -> str:
        return lines_of(self.rows(f"EXPLAIN FORMAT=TRADITIONAL {query}"))

    def drop(self) -> None:
        self.execute(f"DROP DATABASE {self.name}")


class SqliteDatabase(Database):
    def __init__(self, folder: Path) -> None:
        self.path = folder / f"{uuid.uuid4().hex[:12]}.db"
        self.url = f"sqlite:{self.path}"
        self.execute("PRAGMA user_version = 1")

    def execute(self, script: str) -> None:
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(script)

    def rows(self, query: str) -> list[Row]:
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute(query).fetchall()

    def plan(self, query: str) -> str:
        with closing(sqlite3.connect(self.path)) as connection:
            # The planner needs the names of the connector's functions, and never calls them.
            for name in "sluice_read", "sluice_integer":
                connection.create_function(name, -1, lambda value, *_: value, deterministic=True)
            return lines_of(connection.execute(f"EXPLAIN QUERY PLAN {query}").fetchall())

    def drop(self) -> None:
        self.path.unlink()
