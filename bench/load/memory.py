"""TPC-H under a small memory limit, with pushdown on and off: answers, peak memory, and time over unlimited."""

import argparse

import psycopg

from bounds import MEGABYTE, within
from harness.answers import ask, difference
from harness.gateway import Gateway
from harness.queries import Connection, value
from shared.fetching import through_libpq
from shared.gateways import serving
from shared.timing import in_turns
from shared.warehouse import add_warehouse_arguments, loaded_warehouse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_warehouse_arguments(parser)
    parser.add_argument("--queries", nargs="+", metavar="qNN", help="all by default")
    parser.add_argument("--repeats", type=int, default=2, help="of each spilling query; the best time counts")


def spilled_so_far(gateway: Gateway) -> int:
    with gateway.connect() as connection:
        return int(value(connection, "SELECT coalesce(sum(spilled), 0) FROM sys.commands"))


def slowdown(small: Connection, large: Connection, sql: str, repeats: int) -> float:
    limited, unlimited = map(min, in_turns(lambda side: through_libpq(side, sql), (small, large), repeats))
    return limited / unlimited


def check(options: argparse.Namespace) -> bool:
    wrong, worst = 0, 0.0
    with (loaded_warehouse(options) as warehouse, psycopg.connect(warehouse.reference, autocommit=True) as postgres,
          serving({"sources": warehouse.sources, "memory_limit": "256MB"}) as small, serving({"sources": warehouse.sources}) as large):
        print("query pushdown  spilled, MB  peak so far, MB  time over unlimited")
        for name in options.queries or warehouse.queries:
            sql = warehouse.queries[name]
            expected = ask(postgres, sql)
            for pushdown in "on", "off":
                settings = f"-c pushdown={pushdown}"
                with small.connect(options=settings) as limited, large.connect(options=settings) as unlimited:
                    before = spilled_so_far(small)
                    fault = difference(ask(limited, sql), expected, sql)
                    spilled = spilled_so_far(small) - before
                    ratio = slowdown(limited, unlimited, sql, options.repeats) if spilled and not fault else 0
                wrong, worst = wrong + bool(fault), max(worst, ratio)
                print(f"{name:6}{pushdown:8}{spilled / MEGABYTE:13.0f}{small.memory('VmHWM') / MEGABYTE:17.0f}"
                      f"{f'{ratio:.2f}' if ratio else '':>21} {fault or ''}", flush=True)
        peak = small.memory("VmHWM") / MEGABYTE
    return all([within("wrong answers", wrong, 0), within("peak memory, MB", peak, 400),
                within("a spilling query's time over unlimited", worst, 3)])
