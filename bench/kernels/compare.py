#!/usr/bin/python3
"""Sets each kernel's time per row beside PostgreSQL's for the same call. Fails if a kernel is slower."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

ROWS = 4096
RUNS = 5
# A difference within both of these is noise.
MARGIN_NS = 10
MARGIN_RATIO = 1.1


@dataclass
class Timing:
    signature: str
    sluice_ns: float
    postgres_ns: float

    @property
    def is_slower(self) -> bool:
        return self.sluice_ns > max(self.postgres_ns + MARGIN_NS, self.postgres_ns * MARGIN_RATIO)


class Postgres:
    def __init__(self, url: str) -> None:
        self.connection = psycopg.connect(url, autocommit=True)
        self.connection.execute("SET jit = off; SET TimeZone = 'UTC'")
        self.tables: dict[str, str] = {}

    def literal(self, value: Any) -> str:
        return sql.Literal(value).as_string(self.connection)

    def table_of(self, arguments: list[dict[str, Any]]) -> str:
        columns = ", ".join(
            f"({self.literal(argument['values'])}::text[])[g % {len(argument['values'])} + 1]::{argument['type']} a{index}"
            for index, argument in enumerate(arguments)
        )
        if columns not in self.tables:
            self.tables[columns] = f"samples_{len(self.tables)}"
            self.connection.execute(
                f"CREATE TEMP TABLE {self.tables[columns]} AS SELECT {columns} FROM generate_series(0, {ROWS - 1}) g"
            )
        return self.tables[columns]

    def best_ns(self, query: str) -> int:
        times = []
        for _ in range(RUNS):
            start = time.perf_counter_ns()
            self.connection.execute(query, prepare=True)
            times.append(time.perf_counter_ns() - start)
        return min(times)

    def ns_per_row(self, call: dict[str, Any]) -> float:
        """What the call adds to a scan that counts the rows."""
        table = self.table_of(call["arguments"])
        # A constant stays one, as in a query, unless the whole call would then be folded away.
        has_column = any(len(argument["values"]) > 1 for argument in call["arguments"])
        operands = [
            f"{self.literal(argument['values'][0])}::{argument['type']}"
            if has_column and len(argument["values"]) == 1
            else f"a{index}"
            for index, argument in enumerate(call["arguments"])
        ]
        name = call["name"]
        if name[0].isalpha():
            expression = f'pg_catalog."{name}"({", ".join(operands)})'
        else:
            expression = f"{' '.join(operands[:-1])} {name} {operands[-1]}"
        queries = {
            "scalar": f"SELECT count({expression}) FROM {table}",
            "aggregate": f"SELECT count(*), {expression} IS NULL FROM {table}",
            "set": f"SELECT count(*) FROM (SELECT {expression} FROM {table}) s",
        }
        return max(self.best_ns(queries[call["kind"]]) - self.best_ns(f"SELECT count(*) FROM {table}"), ROWS) / ROWS


def run_kernels(program: str, pattern: str) -> list[dict[str, Any]]:
    options = [f"--benchmark_filter={pattern}", "--benchmark_format=json", "--benchmark_min_time=0.002"]
    return json.loads(subprocess.check_output([program, *options]))["benchmarks"]


def measure(results: list[dict[str, Any]], postgres: Postgres) -> dict[str, list[Timing]]:
    families = defaultdict(list)
    for result in results:
        family, signature = result["name"].split("/", 1)
        if result.get("error_occurred"):
            print(f"not measured: {signature}: {result['error_message']}", file=sys.stderr)
            continue
        try:
            families[family].append(Timing(signature, result["cpu_time"], postgres.ns_per_row(json.loads(result["label"]))))
        except psycopg.DatabaseError as error:
            print(f"not measured in PostgreSQL: {signature}: {error.diag.message_primary}", file=sys.stderr)
    return families


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="a PostgreSQL 15 database with the collation C.UTF-8; only temporary tables are made")
    parser.add_argument("--program", default="build/kernel_benchmarks")
    parser.add_argument("--filter", default=".", help="a regular expression for family/signature")
    parser.add_argument("--all", action="store_true", help="list every function, not only the slower ones")
    options = parser.parse_args()

    families = measure(run_kernels(options.program, options.filter), Postgres(options.url))
    for family, timings in families.items():
        speedup = statistics.median(timing.postgres_ns / timing.sluice_ns for timing in timings)
        print(f"{family}: {len(timings)} functions, median {speedup:.1f} times as fast")
        for timing in timings:
            if options.all or timing.is_slower:
                print(f"  {timing.signature:60} {timing.sluice_ns:8.1f} ns, PostgreSQL {timing.postgres_ns:8.1f} ns")
    return int(any(timing.is_slower for timings in families.values() for timing in timings))


if __name__ == "__main__":
    sys.exit(main())
