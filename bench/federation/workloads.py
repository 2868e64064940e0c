"""Each workload times the gateway and one PostgreSQL that holds all the tables, turn by turn, and gives milliseconds."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psycopg

from harness.answers import ask, difference
from harness.processes import run


class Timing(NamedTuple):
    name: str
    sluice: float
    postgres: float


def named_queries(path: Path) -> dict[str, str]:
    return dict(re.findall(r"(?s)-- name: (\w+)\n(.*?)(?=\n-- name:|\Z)", path.read_text()))


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def queries(named: dict[str, str], urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    with psycopg.connect(urls[0], autocommit=True) as sluice, psycopg.connect(urls[1], autocommit=True) as postgres:
        for name, sql in named.items():
            if wrong := difference(ask(sluice, sql), ask(postgres, sql), sql):
                raise SystemExit(f"{name}: {wrong}")
            rounds = [[milliseconds(lambda: side.pgconn.exec_(sql.encode())) for side in (sluice, postgres)] for _ in range(repeats)]
            yield Timing(name, *(statistics.median(times) for times in zip(*rounds)))


def extracts(urls: tuple[str, str], repeats: int) -> Iterator[Timing]:
    def copy_out(url: str, query: str) -> None:
        subprocess.run(["psql", url, "-qc", f"COPY ({query}) TO STDOUT"], stdout=subprocess.DEVNULL, check=True)

    for name, query in {
        "lineitem": "SELECT * FROM lineitem",
        "orders": "SELECT * FROM orders",
        "lineitem_with_dates": "SELECT l.*, o_orderdate FROM lineitem l JOIN orders ON o_orderkey = l_orderkey",
    }.items():
        yield Timing(name, *(min(milliseconds(lambda: copy_out(url, query)) for _ in range(repeats)) for url in urls))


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
