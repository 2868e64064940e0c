"""Runs a query through each kind of client, and drops its rows."""

import subprocess
from contextlib import closing
from pathlib import Path

import pyodbc

from harness.answers import ask, difference
from harness.drivers import PGJDBC, jdbc_login, odbc_string
from harness.processes import run
from harness.queries import Connection
from shared.timing import milliseconds

FETCH_SIZE = 10000


def require_same_answer(name: str, sql: str, sluice: Connection, postgres: Connection) -> None:
    if wrong := difference(ask(sluice, sql), ask(postgres, sql), sql):
        raise SystemExit(f"{name}: {wrong}")


def through_libpq(connection: Connection, sql: str) -> None:
    """As a simple query, with no Python object made of any value."""
    if error := connection.pgconn.exec_(sql.encode()).error_message:
        raise RuntimeError(error.decode())


def through_psql(url: str, *commands: str) -> None:
    subprocess.run(["psql", url, "--no-psqlrc", "--set=ON_ERROR_STOP=1", *(f"--command={command}" for command in commands)],
                   stdout=subprocess.DEVNULL, check=True)


def time_through_jdbc(url: str, query: str, repeats: int) -> float:
    """The least milliseconds, without the start of Java."""
    program = Path(__file__).resolve().with_name("Fetch.java")
    return float(run(["java", "-cp", PGJDBC, program, *jdbc_login(url, "?sslmode=disable"), query, FETCH_SIZE, repeats]))


def time_through_odbc(url: str, query: str, repeats: int) -> float:
    """The least milliseconds, without the login."""
    with closing(pyodbc.connect(f"{odbc_string(url)};SSLmode=disable", autocommit=True)) as connection:
        def fetch() -> None:
            with closing(connection.execute(query)) as cursor:
                while cursor.fetchmany(FETCH_SIZE):
                    pass

        return min(milliseconds(fetch) for _ in range(repeats))
