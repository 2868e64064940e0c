"""What counts as a difference, given what may vary in PostgreSQL too."""

import re
from dataclasses import replace
from typing import NamedTuple

from harness.answers import Answer, Column, difference

ARRAY_OIDS = {1000, 1005, 1007, 1009, 1015, 1016}
# The last stands for a source's message, which a user whom policies bind is not shown.
OUT_OF_RANGE = re.compile("out of range|overflow|cannot convert (NaN|infinity)|failed at a source")
# Which of these a write meets first depends on the order of its rows.
BAD_ROW = {"22001", "22003", "23502", "23505", "42501"}


class Effect(NamedTuple):
    """Of a write."""

    answer: Answer
    tag: str
    table: Answer  # afterwards

    @property
    def is_certain(self) -> bool:
        is_refused = self.answer.sqlstate in BAD_ROW and not has_overflowed(self.answer)
        return not self.table.sqlstate and (is_refused or not self.answer.sqlstate)

    @property
    def summary(self) -> str:
        return "error" if self.answer.sqlstate else "no rows" if self.tag.endswith(" 0") else "effect"


def has_overflowed(answer: Answer) -> bool:
    return answer.sqlstate in ("22003", "0A000") and bool(OUT_OF_RANGE.search(answer.message))


def with_folded_typmods(got: Answer, want: Answer, query: str) -> Answer:
    """A conditional or UNION that PostgreSQL's planner folds into one branch may get that branch's typmod."""
    if len(got.columns) != len(want.columns) or not re.search(r"CASE|coalesce|UNION|\.v\d", query):
        return got
    pairs = zip(got.columns, want.columns)
    columns = [ours._replace(typmod=theirs.typmod) if ours.typmod < 0 else ours for ours, theirs in pairs]
    return replace(got, columns=columns)


def without_null_flags(answer: Answer) -> Answer:
    """PostgreSQL may flag a binary array as having NULLs because the one it was made from had some."""
    if not answer.binary:
        return answer

    def plain(value: bytes | None, column: Column) -> bytes | None:
        return value[:4] + value[8:] if value and column.oid in ARRAY_OIDS else value

    return replace(answer, rows=[tuple(map(plain, row, answer.columns)) for row in answer.rows])


def answer_difference(got: Answer, want: Answer, query: str) -> str | None:
    return difference(with_folded_typmods(without_null_flags(got), want, query), without_null_flags(want), query)


def effect_difference(got: Effect, want: Effect, statement: str) -> str | None:
    # Either side may refuse a constant that is too long even when no row would get it.
    is_unreached = "22001" in (got.answer.sqlstate, want.answer.sqlstate) and "no rows" in (got.summary, want.summary)
    if not is_unreached and not {got.answer.sqlstate, want.answer.sqlstate} <= BAD_ROW:
        if problem := answer_difference(got.answer, want.answer, statement):
            return problem
        if got.tag != want.tag:
            return f"tag {got.tag}, expected {want.tag}"
    problem = difference(got.table, want.table, "TABLE")
    return problem and f"table afterwards: {problem}"
