"""A failure as a small file for tests/sql."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial

from .rounds import Failure, Round, script_for
from .schema import Table, script_of
from .shrink import shrink_query, shrink_rows, with_columns_of
from .tree import Node

SECONDS_TO_SHRINK = 20


def shrunk_case(current: Round, failure: Failure) -> str:
    deadline = time.monotonic() + SECONDS_TO_SHRINK
    outcomes, current.outcomes = current.outcomes, Counter()

    def still_fails(query: Node) -> bool:
        nonlocal failure
        again = current.check(query, failure.mode) if time.monotonic() < deadline else None
        if again is None or again.symptom != failure.symptom:
            return False
        failure = again
        return True

    def fails_with(query: Node, table: Table) -> bool:
        current.load(table)
        return still_fails(query)

    query = shrink_query(failure.query, still_fails)
    used = current.tables_in("\n".join([str(query), *definitions_for(current, query)]))
    small = []
    for table in used:
        small.append(shrink_rows(table, partial(fails_with, query)))
        current.load(small[-1])
    query = shrink_query(query, still_fails)
    plan = current.ask_gateway(f"EXPLAIN {query}", failure.mode)
    for table in used:
        current.load(table)
    current.outcomes = outcomes
    return case_text(current, failure, small, [(row[0] or b"").decode() for row in plan.rows if len(row) == 1])


def definitions_for(current: Round, query: Node) -> list[str]:
    """Those of the views, policies and masks that the query comes to depend on."""
    needed: list[str] = []
    while True:
        text = "\n".join([str(query), *needed])
        found = [statement for name, statement in current.definitions if f"{name} " in text]
        if len(found) == len(needed):
            return needed
        needed = found


def case_text(current: Round, failure: Failure, tables: Sequence[Table], plan: Sequence[str]) -> str:
    definitions = definitions_for(current, failure.query)
    text = "\n".join([str(failure.query), *definitions])
    tables = [table for table in tables if f"{table.qualified_name} " in text]
    if "w.*" not in text:
        tables = [with_columns_of(table, text) for table in tables]
    homes = {table.source: [each for each in tables if each.source == table.source] for table in tables}
    blocks = [
        f"-- {side}: {source}\n{script_of(own, side == 'source')};"
        for source, own in homes.items()
        for side in ("source", "reference")
    ]
    notes = [f"Seed {current.seed}, {failure.mode} mode.", *failure.problem.splitlines(), *plan]
    notes += [f"{statement};" for statement in [*definitions, *(call for each in tables for call in each.claiming())]]
    zone = current.zone if "UTC" not in current.zone else ""
    statements = [zone, current.modes[failure.mode], script_for(failure.query, failure.mode)]
    query = "".join(f"-- {note}\n" for note in notes) + "; ".join(filter(None, statements))
    return "\n\n".join([*blocks, query]) + "\n"
