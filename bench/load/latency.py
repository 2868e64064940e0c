"""The time of a key lookup while two heavy queries run without a pause."""

import argparse
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from bounds import within
from harness.gateway import Gateway
from shared.gateways import serving
from shared.timing import milliseconds
from shared.warehouse import add_warehouse_arguments, loaded_warehouse

LOOKUP = "SELECT p_name, p_retailprice FROM part WHERE p_partkey = %s"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_warehouse_arguments(parser)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--heavy", nargs=2, default=["q09", "q18"], metavar="qNN")
    parser.add_argument("--pushdown", choices=["on", "off"], default="on", help="for the heavy queries")


def time_lookups(gateway: Gateway, seconds: float, title: str) -> float:
    """Gives the 99th percentile."""
    times, end = [], time.monotonic() + seconds
    with gateway.connect() as connection:
        connection.execute(LOOKUP, [1])
        while time.monotonic() < end:
            times.append(milliseconds(lambda: connection.execute(LOOKUP, [random.randint(1, 1000)])))
            time.sleep(0.005)
    percentiles = statistics.quantiles(times, n=100)
    print(f"{title}: {len(times)} lookups, median {percentiles[49]:.2f} ms, 99th percentile {percentiles[98]:.2f} ms")
    return percentiles[98]


def check(options: argparse.Namespace) -> bool:
    with loaded_warehouse(options) as warehouse, serving({"sources": warehouse.sources}) as gateway, ThreadPoolExecutor() as threads:
        time_lookups(gateway, options.seconds / 10, "alone")
        done = threading.Event()

        def repeat(name: str) -> None:
            with gateway.connect(options=f"-c pushdown={options.pushdown}") as connection:
                while not done.is_set():
                    connection.execute(warehouse.queries[name].encode())

        heavy = [threads.submit(repeat, name) for name in options.heavy]
        try:
            slowest = time_lookups(gateway, options.seconds, f"beside {' and '.join(options.heavy)}")
        finally:
            done.set()
        for query in heavy:
            query.result()
    return within("99th percentile, ms", slowest, 25)
