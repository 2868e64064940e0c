"""Small questions to a connection, and to a gateway's command log."""

import json
from typing import Any

import psycopg

from .gateway import Gateway


def value(connection: psycopg.Connection, sql: str) -> Any:
    return connection.execute(sql).fetchone()[0]


def notices_of(connection: psycopg.Connection, sql: str) -> list[str]:
    notices = []

    def keep(notice: psycopg.errors.Diagnostic) -> None:
        notices.append(notice.message_primary)

    connection.add_notice_handler(keep)
    connection.execute(sql)
    connection.remove_notice_handler(keep)
    return notices


def events(gateway: Gateway, until: str) -> list[dict[str, Any]]:
    """The command log, once it has an event of that name."""
    path = gateway.folder / "state/commands.jsonl"
    gateway.wait_until(lambda: f'"event":"{until}"' in path.read_text())
    return [json.loads(line) for line in path.read_text().splitlines()]
