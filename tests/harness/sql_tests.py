"""Runs each statement of a SQL file as a pytest test."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from harness.answers import difference
from harness.federation import Federation
from harness.servers import ServerUnavailable, Servers
from harness.sql_file import Case, PlanCheck, SetUp, SqlFile, read_sql_file

SERVERS = pytest.StashKey[Servers]()
SLIPS_OF_THE_PEN = ("42601", "42P01")


class SqlTestFile(pytest.File):
    federation: Federation
    unavailable: dict[str, str]

    @cached_property
    def contents(self) -> SqlFile:
        return read_sql_file(self.path.read_text())

    def collect(self) -> Iterator["SqlTest"]:
        for case in self.contents.cases:
            yield SqlTest.from_parent(self, name=case.name, case=case)

    def setup(self) -> None:
        self.unavailable = {}
        self.federation = Federation(self.config.stash[SERVERS])
        for set_up in self.contents.set_ups:
            if set_up.source not in self.unavailable:
                self.run_set_up(set_up)

    def teardown(self) -> None:
        self.federation.close()

    def run_set_up(self, set_up: SetUp) -> None:
        try:
            if set_up.kind == "setup":
                self.federation.set_up(set_up.source, set_up.sql)
            elif set_up.kind == "source":
                self.federation.sources[set_up.source].execute(set_up.sql)
            else:
                self.federation.set_up_reference(set_up.source, set_up.sql)
        except ServerUnavailable as reason:
            self.unavailable[set_up.source] = str(reason)


class SqlTest(pytest.Item):
    parent: SqlTestFile

    def __init__(self, *, case: Case, **options: Any) -> None:
        super().__init__(**options)
        self.case = case

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.line - 1, f"{self.path.name} {self.name}"

    def runtest(self) -> None:
        for source, reason in self.parent.unavailable.items():
            if f"{source}." in self.case.sql:
                pytest.skip(reason)
        modes = self.case.modes or ["default", "binary", *(["local"] if self.parent.contents.set_ups else [])]
        for mode in modes:
            if problem := self.answer_problem(mode):
                self.fail(f"in {mode} mode: {problem}")
        for check in self.case.plan_checks:
            plan = self.plan_for(check)
            if bool(re.search(check.pattern, plan)) != check.present:
                self.fail(f"the plan should {'have' if check.present else 'lack'} /{check.pattern}/:\n{plan}")

    def fail(self, problem: str) -> None:
        pytest.fail(f"{self.case.sql}\n{problem}", pytrace=False)

    def answer_problem(self, mode: str) -> str | None:
        federation, case = self.parent.federation, self.case
        got = federation.ask(case.sql, mode)
        if case.error:
            return None if got.sqlstate == case.error else f"{got.summary()}, expected error {case.error}"
        want = federation.ask_reference(case.sql, mode)
        if want.sqlstate in SLIPS_OF_THE_PEN:
            return f"the reference gave {want.summary()}; if that is meant, say so with -- error:"
        return difference(got, want, case.sql)

    def plan_for(self, check: PlanCheck) -> str:
        federation, case = self.parent.federation, self.case
        if not check.at_source:
            return federation.explain(case.sql)
        source = next(name for name in federation.sources if re.search(rf"\b{name}\.", case.sql))
        return "\n".join(federation.sources[source].plan(query) for query in federation.source_queries(case.sql))
