"""TPC-H's tables, dealt out to sources and all in one PostgreSQL."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness import tpch
from harness.servers import Servers
from harness.trino import DEFAULT_HOME

POSTGRES_SETTINGS = {"shared_buffers": "4GB", "work_mem": "64MB", "maintenance_work_mem": "512MB", "max_wal_size": "4GB"}
MARIADB_OPTIONS = ["--innodb-buffer-pool-size=2G", "--innodb-log-file-size=512M"]


class Warehouse(NamedTuple):
    sources: dict[str, dict[str, str]]  # as the configuration has them
    reference: str  # the URL of one PostgreSQL with all the tables
    queries: dict[str, str]


def add_generator_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", default="1", help="TPC-H scale factor")
    parser.add_argument("--generator", type=Path, default=DEFAULT_HOME, help="where Trino is, or is to be put")


def add_warehouse_arguments(parser: argparse.ArgumentParser) -> None:
    add_generator_arguments(parser)
    parser.add_argument("--layout", choices=tpch.LAYOUTS, default="default", help="which source holds which table")
    parser.add_argument("--source", action="append", default=[], metavar="NAME=URL", help="read these loaded sources instead")
    parser.add_argument("--reference", metavar="URL", help="with --source: a PostgreSQL that holds all their tables")


@contextmanager
def loaded_warehouse(options: argparse.Namespace) -> Iterator[Warehouse]:
    generator = tpch.Generator(options.generator)
    with Servers(POSTGRES_SETTINGS, MARIADB_OPTIONS) as servers:
        urls, reference = dict(source.split("=", 1) for source in options.source), options.reference
        if not urls:
            sources = {name: servers.new_database(kind) for name, (kind, _) in tpch.LAYOUTS[options.layout].items()}
            whole = servers.new_database("pgc")
            tpch.deal_out(generator, options.scale, options.layout, list(sources.values()), whole)
            urls, reference = {name: source.url for name, source in sources.items()}, whole.url
        yield Warehouse({name: {"url": url} for name, url in urls.items()}, reference, generator.queries())
