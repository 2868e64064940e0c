"""One round: the tables of a seed, a gateway over them, and statements that are compared."""

import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import psycopg

from harness import answers
from harness.answers import Answer
from harness.federation import Federation
from harness.gateway import Gateway

from . import model
from .comparison import OUT_OF_RANGE, Effect, answer_difference, effect_difference, has_overflowed
from .controls import random_settings
from .queries import UNCONDITIONAL, View, random_query
from .schema import Table, random_tables, script_of
from .sessions import Sessions
from .tree import Node, listed, with_other_literals, with_parameters
from .values import SQL_TYPES
from .writes import WRITE, may_not_fit, random_write, target_of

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
COMMITTED = "committed"  # a further mode, of writes
TIME_ZONES = ["UTC", "UTC", "America/New_York", "Asia/Kolkata"]
MOST_ROWS = 2000
FEATURES = ["views", "policies", "masks", "writes"]
VIEWS = 5
MOST_ROWS_IN_VIEW = 100
READER = "reader"
READER_AT_REFERENCE = "pg_monitor"  # any role that policies bind will do, and this one need not be dropped
CONNECTION_LOST = "08006"
TIMED_OUT = "57014"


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
            what = next((what for what in ("columns", "tag", "table") if self.problem.startswith(what)), "rows")
            return "no error" if "expected error" in self.problem else f"other {what}"
        return re.sub(r"""\d+|"[^"]*"|'[^']*'""", "_", self.problem.splitlines()[0].partition(", expected")[0])


class Round:
    """`outcomes` counts the statements by what became of them. With policies or masks, they run as a user whom those bind."""

    def __init__(
        self,
        federation: Federation,
        seed: int,
        sources: Sequence[str],
        outcomes: Counter[str],
        features: Collection[str] = (),
    ) -> None:
        self.federation = federation
        self.seed = seed
        self.outcomes = outcomes
        self.features = features
        self.rng = random.Random(seed)
        self.tables = random_tables(self.rng, sources)
        self.zone = f"SET TimeZone = '{self.rng.choice(TIME_ZONES)}'"
        settings = "; ".join(f"SET {name} = '{value}'" for name, value in random_settings(self.rng, 8))
        self.modes = MODES | {"random": settings, COMMITTED: ""}
        for source in sources:
            own = [table for table in self.tables if table.source == source]
            federation.sources[source].execute(script_of(own, at_source=True))
            federation.set_up_reference(source, script_of(own, at_source=False))
            federation.source_options[source] = {"writable": True} if "writes" in features else {}
        self.reference = Sessions(federation.reference.connect)
        self.gateway = Sessions(self.connect)
        self.owner = Sessions(lambda: self.informed().connect())
        self.informed_gateway: Gateway | None = None
        self.role_at_reference = "NONE"
        self.loaded: dict[str, Table] = {}
        self.views: list[View] = []
        self.definitions: list[tuple[str, str]] = []  # each with the name of its view or table
        self.set_up: list[str] = []
        self.masked: list[Table] = []
        self.login: dict[str, str] = {}
        if "views" in features:
            self.add_views()
        if "policies" in features:
            self.add_policies()
        if "masks" in features:
            self.add_masks()
        if "policies" in features or "masks" in features:
            self.add_reader([*sources, model.SCHEMA] if self.views else sources)

    def define(self, statement: str, name: str | None = None) -> None:
        """Leaves out one that PostgreSQL refuses."""
        if not self.ask_reference(statement).sqlstate:
            self.set_up.append(statement)
            self.definitions += [(name, statement)] if name else []

    def add_views(self) -> None:
        self.define(f"CREATE SCHEMA {model.SCHEMA}")
        while len(self.views) < VIEWS:
            view = model.random_view(self.rng, self.tables, self.views)
            rows = self.ask_reference(f"BEGIN; {view.creation}; TABLE {view.name}").rows
            self.ask_reference("ROLLBACK")
            if 0 < len(rows) <= MOST_ROWS_IN_VIEW:
                self.define(view.creation, view.name)
                self.views.append(view)

    def add_policies(self) -> None:
        for name, statement in model.random_policies(self.rng, self.tables):
            self.define(statement, name)

    def add_masks(self) -> None:
        self.ask_reference(f"CREATE SCHEMA {model.UNMASKED_SCHEMA}")
        for table in self.rng.sample(self.tables, len(self.tables) // 2):
            masked = model.random_masks(self.rng, table)
            # One message is one transaction, so a mask that fails on some row leaves nothing behind.
            if not self.ask_reference(f"{masked.at_reference()}; TABLE {table.qualified_name}").sqlstate:
                self.masked.append(table)
                self.set_up += masked.at_gateway()
                self.definitions += [(table.qualified_name, statement) for statement in masked.at_gateway()]
        self.federation.reference.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {model.UNMASKED_SCHEMA} TO PUBLIC")
        # These views read with their reader's masks, so they are pointed at the stand-ins.
        for view in self.views:
            if "security_invoker" in view.creation:
                self.federation.reference.execute(f"{self.zone}; {view.creation.replace('CREATE', 'CREATE OR REPLACE', 1)}")

    def add_reader(self, schemas: Sequence[str]) -> None:
        for statement in model.grants(schemas):
            self.define(statement)
        self.set_up.append(f"CREATE USER {READER} PASSWORD '{READER}'")
        self.login = {"user": READER, "password": READER}
        self.role_at_reference = READER_AT_REFERENCE

    def informed(self) -> Gateway:
        """A gateway that has crashed is started again, and has forgotten the statistics and definitions."""
        gateway = self.federation.gateway
        if gateway is not self.informed_gateway:
            self.informed_gateway = gateway
            with gateway.connect() as connection:
                claims = (call for table in self.tables for call in table.claiming())
                for statement in [self.zone, *claims, *self.set_up]:
                    connection.execute(statement.encode())
        return gateway

    def connect(self) -> psycopg.Connection[Any]:
        return self.informed().connect(**self.login)

    def close(self) -> None:
        self.reference.close()
        self.gateway.close()
        self.owner.close()

    def tables_in(self, text: str) -> list[Table]:
        return [table for table in self.tables if f"{table.qualified_name} " in text]

    def ask_reference(self, script: str, binary: bool = False) -> Answer:
        prelude = f"{self.zone}; SET jit = off; SET statement_timeout = '300ms'; SET ROLE {self.role_at_reference}"
        return self.reference.ask(prelude, script, binary)

    def ask_gateway(self, script: str, mode: str, binary: bool = False) -> Answer:
        prelude = f"{self.zone}; SET statement_timeout = '10s'; {self.modes[mode]}"
        answer = self.gateway.ask(prelude, script, binary)
        if answer.sqlstate == CONNECTION_LOST:
            self.federation.gateway.stop()
        return answer

    def failures(self, count: int, other_modes: int) -> Iterator[Failure]:
        """Runs each query in the default mode, in some others, and then with other literals."""
        for _ in range(count):
            if "writes" in self.features and self.rng.random() < 0.5:
                yield from self.write_failures()
                continue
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
            query = random_query(self.rng, self.tables, self.views)
            want = self.expected(query, "default")
            if self.is_certain(query, want) and (want.rows or want.sqlstate or self.rng.random() < 0.15):
                return query, want

    def is_certain(self, query: Node, want: Answer) -> bool:
        """An error is certain if it is found before any row is read, or if some row must reach it."""
        if not want.sqlstate:
            return len(want.rows) <= MOST_ROWS
        if query.kind != UNCONDITIONAL or want.sqlstate == TIMED_OUT or OUT_OF_RANGE.search(want.message):
            return False
        scans = (f"TABLE {table.qualified_name}" for table in self.tables_in(str(query)))
        return want.sqlstate.startswith("42") or any(self.ask_reference(scan).rows for scan in scans)

    def check_repeat(self, query: Node, variant: Node) -> Failure | None:
        failure = self.check(variant, "default")
        if failure and not self.check(variant, "uncached"):
            return replace(failure, query=listed([query, variant], "; "))
        return failure

    def expected(self, query: Node, mode: str) -> Answer:
        return self.ask_reference(script_for(query, mode), mode == "binary")

    def check(self, query: Node, mode: str, want: Answer | None = None) -> Failure | None:
        """Whether an overflow is reported depends on the plan, on either side, so it counts as no difference."""
        if query.kind == WRITE:
            return self.check_write(query, mode)
        want = want or self.expected(query, mode)
        if not self.is_certain(query, want):
            return None
        got = self.ask_gateway(script_for(query, mode), mode, mode == "binary")
        if got == want:
            return None
        if has_overflowed(got):
            self.outcomes["runs that overflowed in the gateway alone"] += 1
            return None
        problem = answer_difference(got, want, str(query))
        return Failure(query, mode, got.sqlstate, problem) if problem else None

    def write_failures(self) -> Iterator[Failure]:
        while True:
            statement = random_write(self.rng, self.tables, self.views)
            if target_of(statement, self.tables) in self.masked:
                continue  # its stand-in cannot be written
            want = self.effect(self.ask_reference, self.reference, statement, "default")
            if want.is_certain and (want.summary == "effect" or self.rng.random() < 0.3):
                break
        modes = ["default", self.rng.choice(sorted(MODES.keys() - {"default"}))]
        modes += [COMMITTED] if self.rng.random() < 0.1 else []
        failure = next(filter(None, (self.check_write(statement, mode) for mode in modes)), None)
        self.outcomes["different" if failure else f"same {want.summary} of a write"] += 1
        if failure:
            yield failure

    def effect(self, ask: Callable[..., Answer], sessions: Sessions, statement: Node, mode: str) -> Effect:
        """In a transaction that is rolled back."""
        ask("BEGIN; SAVEPOINT before")
        answer, tag = ask(script_for(statement, mode), binary=mode == "binary"), sessions.tag
        if answer.sqlstate:
            ask("ROLLBACK TO before")
        table = ask(f"TABLE {target_of(statement, self.tables).qualified_name}")
        ask("ROLLBACK")
        return Effect(answer, tag, table)

    def committed_effects(self, statement: Node) -> tuple[Effect, Effect]:
        """The gateway's and PostgreSQL's, with the table as another session sees it, whom no policy binds."""
        table = target_of(statement, self.tables)
        got, want = self.ask_gateway(str(statement), COMMITTED), self.ask_reference(str(statement))
        tags, scan = (self.gateway.tag, self.reference.tag), f"TABLE {table.qualified_name}"
        tables = self.owner.ask(self.zone, scan), self.reference.ask(self.zone, scan)
        self.load(self.loaded.get(table.name, table))
        return Effect(got, tags[0], tables[0]), Effect(want, tags[1], tables[1])

    def check_write(self, statement: Node, mode: str) -> Failure | None:
        if mode == COMMITTED:
            got, want = self.committed_effects(statement)
        else:
            want = self.effect(self.ask_reference, self.reference, statement, mode)
            got = self.effect(partial(self.ask_gateway, mode=mode), self.gateway, statement, mode)
        if not want.is_certain or has_overflowed(got.answer) or has_overflowed(got.table):
            return None
        problem, state = effect_difference(got, want, str(statement)), got.answer.sqlstate
        if problem and state and state.startswith("22") and may_not_fit(statement, target_of(statement, self.tables)):
            self.outcomes["runs whose values did not fit a source"] += 1
            return None
        return Failure(statement, mode, state, problem) if problem else None

    def load(self, table: Table) -> None:
        self.loaded[table.name] = table
        script = "; ".join([f"DELETE FROM {table.name}", *table.insertion()])
        self.federation.sources[table.source].execute(script)
        self.federation.set_up_reference(table.source, f"SET search_path = {model.UNMASKED_SCHEMA}, {table.source}; {script}")


def script_for(query: Node, mode: str) -> str:
    if mode != "prepared":
        return str(query)
    body, literals = with_parameters(query)
    if not literals:
        return str(query)
    types = ", ".join(SQL_TYPES[literal.kind or ""] for literal in literals)
    return f"DEALLOCATE ALL; PREPARE q ({types}) AS {body}; EXECUTE q ({listed(literals)})"
