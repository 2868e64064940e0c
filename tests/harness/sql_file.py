"""Reads the SQL files that README.md describes."""

import itertools
import re
from dataclasses import dataclass, field

from harness.answers import MODES
from harness.servers import SOURCE_NAMES

DIRECTIVE = re.compile(
    r"-- (setup|source|reference|sources|(?:file )?modes|error|(?:source )?plan (?:has|lacks))(?: \(([\w ]+)\))?: (.*)"
)
SET_UP_KINDS = ("setup", "source", "reference")


@dataclass
class SetUp:
    kind: str
    source: str
    sql: str


@dataclass
class PlanCheck:
    at_source: bool
    present: bool
    pattern: str


@dataclass
class Case:
    name: str
    line: int
    sql: str
    sources: list[str]  # what {a} and {b} stand for
    modes: list[str]  # none for the usual ones
    error: str | None
    plan_checks: list[PlanCheck]


@dataclass
class Block:
    line: int
    sql: str = ""
    directives: dict[str, list[str]] = field(default_factory=dict)
    plan_checks: list[tuple[list[str], PlanCheck]] = field(default_factory=list)  # with the sources that each is for


@dataclass
class SqlFile:
    set_ups: list[SetUp] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)


def read_block(line: int, lines: list[str]) -> Block:
    heading = list(itertools.takewhile(lambda text: text.startswith("--"), lines))
    block = Block(line + len(heading), "\n".join(lines[len(heading):]))
    for match in filter(None, map(DIRECTIVE.fullmatch, heading)):
        kind, only, argument = match.groups("")
        if "plan" in kind:
            check = PlanCheck(kind.startswith("source"), kind.endswith("has"), argument)
            block.plan_checks.append((only.split(), check))
            continue
        block.directives[kind] = argument.split()
        known = MODES if kind.endswith("modes") else SOURCE_NAMES
        if kind != "error" and not set(argument.split()) <= set(known):
            raise ValueError(f"line {line}: {kind} takes any of {', '.join(known)}")
    return block


def read_blocks(text: str) -> list[Block]:
    groups = itertools.groupby(enumerate(text.split("\n"), 1), lambda numbered: bool(numbered[1].strip()))
    runs = (list(numbered) for has_text, numbered in groups if has_text)
    return [read_block(run[0][0], [line for _, line in run]) for run in runs]


def cases_of(block: Block, sources: list[str]) -> list[Case]:
    holders = [holder for holder in ("{a}.", "{b}.") if holder in block.sql]
    if holders and not sources:
        raise ValueError(f"line {block.line}: no set-up block above says what {holders[0]} stands for")
    cases = []
    for chosen in itertools.product(sources, repeat=len(holders)):
        sql = block.sql
        for holder, source in zip(holders, chosen):
            sql = sql.replace(holder, f"{source}.")
        checks = [check for only, check in block.plan_checks if not only or not chosen or chosen[0] in only]
        name = "-".join([f"line{block.line}", *chosen])
        error = block.directives.get("error", [None])[0]
        cases.append(Case(name, block.line, sql, list(chosen), block.directives["modes"], error, checks))
    return cases


def read_sql_file(text: str) -> SqlFile:
    file, sources, modes = SqlFile(), [], []
    for block in read_blocks(text):
        modes = block.directives.get("file modes", modes)
        block.directives.setdefault("modes", modes)
        kinds = [kind for kind in SET_UP_KINDS if kind in block.directives]
        for kind in kinds:
            file.set_ups += [SetUp(kind, source, block.sql) for source in block.directives[kind]]
            sources = sources if kind == "reference" else block.directives[kind]
        if block.sql and not kinds:
            file.cases += cases_of(block, block.directives.get("sources", sources))
    return file
