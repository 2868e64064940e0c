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
        self.tag = ""  # of the last statement, such as UPDATE 3

    def ask(self, prelude: str, script: str, binary: bool = False) -> Answer:
        if prelude not in self._open:
            self._open[prelude] = self._connect()
            self._open[prelude].execute(prelude.encode())
        session, sql = self._open[prelude].pgconn, script.encode()
        result = session.exec_params(sql, [], result_format=1) if binary else session.exec_(sql)
        answer, self.tag = answer_of(result, binary), (result.command_status or b"").decode()
        if self._open[prelude].closed:
            self.close()
        return answer

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
