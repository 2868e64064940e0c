"""Asks a server for a statement's answer as it comes over the wire, and says how two answers differ."""

import math
import re
import struct
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import psycopg
from psycopg import pq

from harness.sql_text import outermost, split_statements

MODES = {
    "default": "",
    "binary": "",
    "local": "SET pushdown = off",
    "dependent": "SET join_pushdown = off; SET hash_joins = off; SET merge_joins = off; SET max_keys_per_query = 3",
    "sort": "SET join_pushdown = off; SET hash_joins = off; SET nested_joins = off",
}
MODES |= {
    "tiny": f"{MODES['local']}; SET batch_rows = 3",
    "tiny-sort": f"{MODES['sort']}; SET batch_rows = 1",
    "chunked": f"{MODES['dependent']}; SET max_keys_per_query = 2; SET batch_rows = 3",
    "small-memory": f"{MODES['local']}; SET query_max_memory = '4MB'; SET batch_rows = 256",
}
FIRST_USER_OID = 16384
FLOAT_LAYOUTS = {700: ("!f", 1e-5), 701: ("!d", 1e-11)}
FLOAT_SUM = re.compile(r"(?i)\b(sum|avg|stddev\w*|var\w*|covar\w*|corr|regr_\w+)\s*\(")

Row = tuple[bytes | None, ...]


class Column(NamedTuple):
    name: str
    oid: int
    typmod: int


@dataclass
class Answer:
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    sqlstate: str | None = None
    message: str = ""
    binary: bool = False

    def summary(self) -> str:
        return f"error {self.sqlstate} ({self.message})" if self.sqlstate else f"{len(self.rows)} rows {self.rows[:3]}"


def answer_of(result: pq.abc.PGresult, binary: bool) -> Answer:
    if result.status == pq.ExecStatus.FATAL_ERROR:
        state = result.error_field(pq.DiagnosticField.SQLSTATE) or b"08006"
        return Answer(sqlstate=state.decode(), message=result.error_message.decode(errors="replace").strip())
    places = range(result.nfields)
    return Answer(
        [Column((result.fname(i) or b"").decode(), result.ftype(i), result.fmod(i)) for i in places],
        [tuple(result.get_value(row, i) for i in places) for row in range(result.ntuples)],
        binary=binary,
    )


def ask(connection: psycopg.Connection[Any], script: str, binary: bool = False, prelude: str = "") -> Answer:
    """The answer to the script's last statement, or its first error. Leaves the session's settings as they were."""
    session = connection.pgconn
    if prelude:
        connection.execute(prelude.encode())
    answer = Answer()
    for statement in split_statements(script):
        sql = statement.encode()
        answer = answer_of(session.exec_params(sql, [], result_format=1) if binary else session.exec_(sql), binary)
        if answer.sqlstate:
            break
    if session.status == pq.ConnStatus.OK:
        if session.transaction_status != pq.TransactionStatus.IDLE:
            session.exec_(b"ROLLBACK")
        session.exec_(b"RESET ALL")
    return answer


def column_difference(got: list[Column], want: list[Column]) -> str | None:
    def agree(ours: Column, theirs: Column) -> bool:
        # Enums and carried types have oids of the gateway's own.
        return ours.name == theirs.name if ours.oid >= FIRST_USER_OID else ours == theirs

    if len(got) == len(want) and all(map(agree, got, want)):
        return None
    return f"columns {got}, expected {want}"


def as_float(value: bytes, column: Column, binary: bool) -> float:
    return float(struct.unpack(FLOAT_LAYOUTS[column.oid][0], value)[0] if binary else value)


def are_close(got: Row, want: Row, columns: list[Column], binary: bool) -> bool:
    def close(ours: bytes | None, theirs: bytes | None, column: Column) -> bool:
        if ours is None or theirs is None or ours == theirs or column.oid not in FLOAT_LAYOUTS:
            return ours == theirs
        tolerance = FLOAT_LAYOUTS[column.oid][1]
        return math.isclose(as_float(ours, column, binary), as_float(theirs, column, binary), rel_tol=tolerance)

    return all(map(close, got, want, columns))


def comparable_rows(answer: Answer, columns: list[Column]) -> list[Row]:
    """Without what has no common binary form: carried types, and the bits of a NaN."""
    def comparable(value: bytes | None, column: Column) -> bytes | None:
        if value is None or not answer.binary:
            return value
        if column.oid >= FIRST_USER_OID:
            return b""
        is_nan = column.oid in FLOAT_LAYOUTS and math.isnan(as_float(value, column, True))
        return struct.pack(FLOAT_LAYOUTS[column.oid][0], math.nan) if is_nan else value

    return [tuple(map(comparable, row, columns)) for row in answer.rows]


def difference(got: Answer, want: Answer, script: str) -> str | None:
    """How the gateway's answer to `script` differs from PostgreSQL's, if it does."""
    if got.sqlstate or want.sqlstate:
        return None if got.sqlstate == want.sqlstate else f"{got.summary()}, expected {want.summary()}"
    if problem := column_difference(got.columns, want.columns):
        return problem
    statement = split_statements(script)[-1]

    def same(ours: Row, theirs: Row) -> bool:
        return ours == theirs or bool(FLOAT_SUM.search(statement)) and are_close(ours, theirs, got.columns, got.binary)

    ours, theirs = comparable_rows(got, got.columns), comparable_rows(want, got.columns)
    if len(ours) == len(theirs) and re.search(r"(?i)\border\s+by\b", outermost(statement)):
        return next((f"row {number} is {row}, expected {expected}"
                     for number, (row, expected) in enumerate(zip(ours, theirs), 1) if not same(row, expected)), None)
    missing, extra = list((Counter(theirs) - Counter(ours)).elements()), []
    for row in (Counter(ours) - Counter(theirs)).elements():
        partner = next((expected for expected in missing if same(row, expected)), None)
        if partner is None:
            extra.append(row)
        else:
            missing.remove(partner)
    if not extra and not missing:
        return None
    return f"{len(ours)} rows, expected {len(theirs)}\n  extra:   {extra[:5]}\n  missing: {missing[:5]}"
