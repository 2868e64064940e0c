"""The memory of many idle connections, each of which has run a query."""

import argparse

from bounds import MEGABYTE, within
from shared.gateways import serving


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--connections", type=int, default=5000)
    parser.add_argument("--tls", action="store_true")


def check(options: argparse.Namespace) -> bool:
    with serving({"tls": {"required": options.tls}}) as gateway:
        before, connections = gateway.memory(), []
        for _ in range(options.connections):
            connections.append(gateway.connect())
            connections[-1].pgconn.exec_(b"SELECT count(*) FROM pg_namespace")  # execute() cannot wait on so high a descriptor
        cost = (gateway.memory() - before) / MEGABYTE
        lost = sum(connection.pgconn.exec_(b"SELECT 1").ntuples != 1 for connection in connections)
        for connection in connections:
            connection.close()
    return all([within(f"{options.connections} idle connections, MB", cost, 200), within("connections lost", lost, 0)])
