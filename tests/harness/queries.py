"""Small questions to a connection."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
import pytest

Connection = psycopg.Connection[Any]
SECONDS_BETWEEN_CANCELS = 0.3


def rows(connection: Connection, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    return connection.execute(sql.encode(), parameters or None).fetchall()


def value(connection: Connection, sql: str) -> Any:
    return rows(connection, sql)[0][0]


def plan_of(connection: Connection, sql: str, options: str = "") -> str:
    return "\n".join(row[0] for row in rows(connection, f"EXPLAIN {options} {sql}"))


def sqlstate(connection: Connection, sql: str) -> str | None:
    """None if the statement succeeds."""
    try:
        connection.execute(sql.encode())
    except psycopg.Error as error:
        return error.sqlstate
    return None


def failure(connection: Connection, sql: str) -> tuple[str | None, str]:
    """The SQLSTATE and the message of a statement that must fail."""
    with pytest.raises(psycopg.Error) as raised:
        connection.execute(sql.encode())
    return raised.value.sqlstate, str(raised.value)


def notices_of(connection: Connection, sql: str) -> list[str]:
    notices = []

    def keep(notice: psycopg.errors.Diagnostic) -> None:
        notices.append(notice.message_primary or "")

    connection.add_notice_handler(keep)
    connection.execute(sql.encode())
    connection.remove_notice_handler(keep)
    return notices


@contextmanager
def cancelling(cancel: Callable[[], object]) -> Iterator[None]:
    """Cancels again and again until the block ends, since a cancel that comes before its statement is lost."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(SECONDS_BETWEEN_CANCELS):
            cancel()

    canceller = threading.Thread(target=repeat)
    canceller.start()
    try:
        yield
    finally:
        ended.set()
        canceller.join()
