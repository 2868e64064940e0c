"""Connections that keep their settings, so that a question takes one round trip."""

from collections.abc import Callable
from typing import Any

import psycopg

from harness.answers import Answer, answer_of


class Sessions:
    """One session for each prelude of settings, opened again when its server has dropped it."""

    def __init__(self, connect: Callable[[], psycopg.Connection[Any]]) -> None:
        self._connect = connect
        self._open: dict[str, psycopg.Connection[Any]] = {}

    def ask(self, prelude: str, script: str, binary: bool = False) -> Answer:
        if prelude not in self._open:
            self._open[prelude] = self._connect()
            self._open[prelude].execute(prelude.encode())
        session, sql = self._open[prelude].pgconn, script.encode()
        answer = answer_of(session.exec_params(sql, [], result_format=1) if binary else session.exec_(sql), binary)
        if self._open[prelude].closed:
            self.close()
        return answer

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
