"""A dashboard query from its sources, from a materialised view and from the result cache."""

import argparse
import statistics

from bounds import within
from harness.queries import Connection
from shared.fetching import through_libpq
from shared.gateways import serving
from shared.timing import milliseconds
from shared.warehouse import add_warehouse_arguments, loaded_warehouse

ROWS = """SELECT o_orderkey, o_orderdate, o_totalprice, c_mktsegment
          FROM orders JOIN customer ON c_custkey = o_custkey"""
DASHBOARD = """SELECT c_mktsegment, extract(year FROM o_orderdate), sum(o_totalprice), count(*)
               FROM public.sales GROUP BY 1, 2 ORDER BY 1, 2"""
ONE_DAY = "SELECT sum(o_totalprice) FROM public.sales WHERE o_orderdate = '1995-06-17'"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_warehouse_arguments(parser)


def median_time(connection: Connection, title: str, sql: str, runs: int) -> float:
    connection.execute(sql.encode())
    median = statistics.median(milliseconds(lambda: through_libpq(connection, sql)) for _ in range(runs))
    print(f"{title}: median {median:.3f} ms", flush=True)
    return median


def check(options: argparse.Namespace) -> bool:
    with loaded_warehouse(options) as warehouse, serving({"sources": warehouse.sources}) as gateway, gateway.connect() as connection:
        connection.execute(f"CREATE MATERIALIZED VIEW public.sales AS {ROWS} ORDER BY o_orderdate")
        median_time(connection, "refresh", "REFRESH MATERIALIZED VIEW public.sales", 1)
        median_time(connection, "from the sources", f"/*+ NOCACHE */ {DASHBOARD}", 3)
        median_time(connection, "from the view", DASHBOARD, 11)
        median_time(connection, "one day from the view", ONE_DAY, 101)
        cached = median_time(connection, "from the result cache", f"/*+ CACHE */ {DASHBOARD}", 1001)
    return within("a cached query, ms", cached, 1)
