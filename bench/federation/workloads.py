"""Each workload times the gateway and one PostgreSQL that holds all the tables, turn by turn, and gives milliseconds."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psycopg

from harness.processes import run
from shared.fetching import require_same_answer, through_libpq, through_psql, time_through_jdbc, time_through_odbc
from shared.timing import in_turns


class Timing(NamedTuple):
    name: str
    sluice: float
    postgres: float

    @property
    def speed(self) -> float:
        return self.postgres / self.sluice


def named_queries(path: Path) -> dict[str, str]:
    return dict(re.findall(r"(?s)-- name: (\w+)\n(.*?)(?=\n-- name:|\Z)", path.read_text()))


def queries(named: dict[str, str], urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    with psycopg.connect(urls[0], autocommit=True) as sluice, psycopg.connect(urls[1], autocommit=True) as postgres:
        for name, sql in named.items():
            require_same_answer(name, sql, sluice, postgres)
            times = in_turns(lambda side: through_libpq(side, sql), (sluice, postgres), repeats)
            yield Timing(name, *map(statistics.median, times))


def extracts(urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    for name, query in {
        "lineitem": "SELECT * FROM lineitem",
        "orders": "SELECT * FROM orders",
        "lineitem_with_dates": "SELECT l.*, o_orderdate FROM lineitem l JOIN orders ON o_orderkey = l_orderkey",
    }.items():
        yield Timing(name, *map(min, in_turns(lambda url: through_psql(url, f"COPY ({query}) TO STDOUT"), urls, repeats)))


def drivers(urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    """A large fetch, as BI tools make it. Much of the time is the driver's own, on both sides."""
    for name, time_through in {"lineitem_jdbc": time_through_jdbc, "lineitem_odbc": time_through_odbc}.items():
        yield Timing(name, *(time_through(url, "SELECT * FROM lineitem LIMIT 1000000", repeats) for url in urls))


def lookups(urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    """Milliseconds for 1,000 statements from 8 clients."""
    def thousand(url: str, protocol: str, query: str) -> float:
        report = run(["pgbench", "--no-vacuum", "--client=8", f"--time={repeats}", f"--protocol={protocol}", "--file=-", url],
                     input=f"\\set id random(1, 1000)\n{query};")
        return 1e6 / float(re.findall(r"tps = ([\d.]+)", report)[0])

    for name, query in {
        "one_source": "SELECT p_name, p_retailprice FROM part WHERE p_partkey = :id",
        "two_sources": "SELECT c_name, n_name FROM customer JOIN nation ON n_nationkey = c_nationkey WHERE c_custkey = :id",
    }.items():
        for protocol in "simple", "extended":
            yield Timing(f"{name}_{protocol}", *(thousand(url, protocol, query) for url in urls))
