"""One round: the tables of a seed, a gateway over them, and queries that are compared and, if they differ, shrunk."""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import psycopg

from harness import answers
from harness.answers import Answer, difference
from harness.federation import Federation
from harness.gateway import Gateway

from .controls import random_settings
from .queries import UNCONDITIONAL, random_query
from .schema import Table, random_tables, script_of
from .sessions import Sessions
from .shrink import shrink_query, shrink_rows, with_columns_of
from .tree import Node, listed, with_other_literals, with_parameters
from .values import SQL_TYPES

MODES = answers.MODES | {
    "tiny": "SET batch_rows = 2",
    "tiny local": "SET batch_rows = 1; SET pushdown = off",
    "prepared": "",
    "uncached": "SET query_cache = 0",
    "local filters": "SET filter_pushdown = off",
    "local aggregates": "SET aggregate_pushdown = off",
    "nested subqueries": "SET subquery_unnesting = off",
    "as written": "SET join_order_by_user = on; SET optimization_level = 0",
    "hash": "SET join_pushdown = off; SET merge_joins = off; SET nested_joins = off",
    "random": "",  # each round draws its own
}
ARRAY_OIDS = {1000, 1005, 1007, 1009, 1015, 1016}
TIME_ZONES = ["UTC", "UTC", "America/New_York", "Asia/Kolkata"]
MOST_ROWS = 2000
SECONDS_TO_SHRINK = 20
CONNECTION_LOST = "08006"
TIMED_OUT = "57014"
OUT_OF_RANGE = re.compile("out of range|overflow|cannot convert (NaN|infinity)")


@dataclass(frozen=True)
class Failure:
    query: Node
    mode: str
    sqlstate: str | None  # the gateway's
    problem: str

    @property
    def symptom(self) -> str:
        """The same for failures that are likely to have one cause."""
        if not self.sqlstate:
            if "expected error" in self.problem:
                return "no error"
            return "other columns" if self.problem.startswith("columns") else "other rows"
        return re.sub(r"""\d+|"[^"]*"|'[^']*'""", "_", self.problem.splitlines()[0].partition(", expected")[0])


class Round:
    """`outcomes` counts the queries by what became of them."""

    def __init__(self, federation: Federation, seed: int, sources: Sequence[str], outcomes: Counter[str]) -> None:
        self.federation = federation
        self.seed = seed
        self.outcomes = outcomes
        self.rng = random.Random(seed)
        self.tables = random_tables(self.rng, sources)
        self.zone = f"SET TimeZone = '{self.rng.choice(TIME_ZONES)}'"
        self.modes = MODES | {"random": "; ".join(f"SET {name} = '{to}'" for name, to in random_settings(self.rng, 8))}
        for source in sources:
            own = [table for table in self.tables if table.source == source]
            federation.sources[source].execute(script_of(own, at_source=True))
            federation.set_up_reference(source, script_of(own, at_source=False))
        self.reference = Sessions(federation.reference.connect)
        self.gateway = Sessions(self.connect)
        self.informed_gateway: Gateway | None = None

    def connect(self) -> psycopg.Connection[Any]:
        """A gateway that has crashed is started again, and has forgotten the statistics."""
        gateway = self.federation.gateway
        connection = gateway.connect()
        if gateway is not self.informed_gateway:
            self.informed_gateway = gateway
            connection.execute("; ".join(call for table in self.tables for call in table.claiming()).encode())
        return connection

    def close(self) -> None:
        self.reference.close()
        self.gateway.close()

    def ask_gateway(self, script: str, mode: str) -> Answer:
        prelude = f"{self.zone}; SET statement_timeout = '10s'; {self.modes[mode]}"
        answer = self.gateway.ask(prelude, script, mode == "binary")
        if answer.sqlstate == CONNECTION_LOST:
            self.federation.gateway.stop()
        return answer

    def failures(self, count: int, other_modes: int) -> Iterator[Failure]:
        """Runs each query in the default mode, in some others, and then with other literals."""
        for _ in range(count):
            query, want = self.next_query()
            variant = with_other_literals(query, self.rng)
            modes = ["default", *self.rng.sample(sorted(MODES.keys() - {"default"}), other_modes)]
            found = (self.check(query, mode, None if mode in ("binary", "prepared") else want) for mode in modes)
            failure = next(filter(None, found), None) or self.check_repeat(query, variant)
            agreement = "same error" if want.sqlstate else "same" if want.rows else "same, no rows"
            self.outcomes["different" if failure else agreement] += 1
            if failure:
                yield failure

    def next_query(self) -> tuple[Node, Answer]:
        """One that has one right outcome. Most of those without rows are passed over, since they show little."""
        while True:
            query = random_query(self.rng, self.tables)
            want = self.expected(query, "default")
            if self.is_certain(query, want) and (want.rows or want.sqlstate or self.rng.random() < 0.15):
                return query, want

    def is_certain(self, query: Node, want: Answer) -> bool:
        """An error is certain if it is found before any row is read, or if some row must reach it."""
        if not want.sqlstate:
            return len(want.rows) <= MOST_ROWS
        if query.kind != UNCONDITIONAL or want.sqlstate == TIMED_OUT or OUT_OF_RANGE.search(want.message):
            return False
        has_rows = any(table.rows for table in self.tables if f"{table.qualified_name} " in str(query))
        return has_rows or want.sqlstate.startswith("42")

    def check_repeat(self, query: Node, variant: Node) -> Failure | None:
        failure = self.check(variant, "default")
        if failure and not self.check(variant, "uncached"):
            return replace(failure, query=listed([query, variant], "; "))
        return failure

    def expected(self, query: Node, mode: str) -> Answer:
        prelude = f"{self.zone}; SET jit = off; SET statement_timeout = '300ms'"
        return self.reference.ask(prelude, script_for(query, mode), mode == "binary")

    def check(self, query: Node, mode: str, want: Answer | None = None) -> Failure | None:
        """Whether an overflow is reported depends on the plan, on either side, so it counts as no difference."""
        want = want or self.expected(query, mode)
        if not self.is_certain(query, want):
            return None
        got = self.ask_gateway(script_for(query, mode), mode)
        if got == want:
            return None
        if got.sqlstate in ("22003", "0A000") and OUT_OF_RANGE.search(got.message):
            self.outcomes["runs that overflowed in the gateway alone"] += 1
            return None
        got, want = without_null_flags(got), without_null_flags(want)
        problem = difference(with_folded_typmods(got, want, str(query)), want, str(query))
        return Failure(query, mode, got.sqlstate, problem) if problem else None

    def shrunk_case(self, failure: Failure) -> str:
        """As a file for tests/sql."""
        deadline = time.monotonic() + SECONDS_TO_SHRINK
        outcomes, self.outcomes = self.outcomes, Counter()

        def still_fails(query: Node) -> bool:
            nonlocal failure
            again = self.check(query, failure.mode) if time.monotonic() < deadline else None
            if again is None or again.symptom != failure.symptom:
                return False
            failure = again
            return True

        def fails_with(query: Node, table: Table) -> bool:
            self.load(table)
            return still_fails(query)

        query = shrink_query(failure.query, still_fails)
        used = [table for table in self.tables if f"{table.qualified_name} " in str(query)]
        small = []
        for table in used:
            small.append(shrink_rows(table, partial(fails_with, query)))
            self.load(small[-1])
        query = shrink_query(query, still_fails)
        plan = self.ask_gateway(f"EXPLAIN {query}", failure.mode)
        for table in used:
            self.load(table)
        self.outcomes = outcomes
        plan_lines = [(row[0] or b"").decode() for row in plan.rows if len(row) == 1]
        return self.case_text(failure, [with_columns_of(table, str(query)) for table in small], plan_lines)

    def load(self, table: Table) -> None:
        script = "; ".join([f"DELETE FROM {table.name}", *table.insertion()])
        self.federation.sources[table.source].execute(script)
        self.federation.set_up_reference(table.source, script)

    def case_text(self, failure: Failure, tables: Sequence[Table], plan: Sequence[str]) -> str:
        blocks = [
            f"-- {side}: {table.source}\n{script_of([table], side == 'source')};"
            for table in tables
            if f"{table.qualified_name} " in str(failure.query)
            for side in ("source", "reference")
        ]
        notes = [f"Seed {self.seed}, {failure.mode} mode.", *failure.problem.splitlines(), *plan]
        notes += [f"{call};" for table in tables for call in table.claiming()]
        zone = self.zone if "UTC" not in self.zone else ""
        statements = [zone, self.modes[failure.mode], script_for(failure.query, failure.mode)]
        query = "".join(f"-- {note}\n" for note in notes) + "; ".join(filter(None, statements))
        return "\n\n".join([*blocks, query]) + "\n"


def script_for(query: Node, mode: str) -> str:
    if mode != "prepared":
        return str(query)
    body, literals = with_parameters(query)
    types = ", ".join(SQL_TYPES[literal.kind or ""] for literal in literals)
    if not literals:
        return str(query)
    return f"DEALLOCATE ALL; PREPARE q ({types}) AS {body}; EXECUTE q ({listed(literals)})"


def with_folded_typmods(got: Answer, want: Answer, query: str) -> Answer:
    """A conditional or UNION that PostgreSQL's planner folds into one branch may get that branch's typmod."""
    if len(got.columns) != len(want.columns) or not re.search("CASE|coalesce|UNION", query):
        return got
    pairs = zip(got.columns, want.columns)
    columns = [ours._replace(typmod=theirs.typmod) if ours.typmod < 0 else ours for ours, theirs in pairs]
    return replace(got, columns=columns)


def without_null_flags(answer: Answer) -> Answer:
    """PostgreSQL may flag a binary array as having NULLs because the one it was made from had some."""
    if not answer.binary:
        return answer

    def plain(value: bytes | None, column: answers.Column) -> bytes | None:
        return value[:4] + value[8:] if value and column.oid in ARRAY_OIDS else value

    return replace(answer, rows=[tuple(map(plain, row, answer.columns)) for row in answer.rows])
