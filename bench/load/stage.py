"""What the checks share: a gateway, TPC-H's sources, and the verdict."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import tpch
from harness.gateway import Gateway
from harness.servers import Servers

MEGABYTE = 1 << 20


class Tpch(NamedTuple):
    sources: dict[str, dict[str, str]]  # as the configuration has them
    reference: str  # the URL of one PostgreSQL with all the tables
    queries: dict[str, str]


def add_tpch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", default="1", help="TPC-H scale factor")
    parser.add_argument("--generator", type=Path, default=Path.home() / ".cache/sluice-trino", help="where Trino is, or is to be put")
    parser.add_argument("--source", action="append", default=[], metavar="NAME=URL", help="read these loaded sources instead")
    parser.add_argument("--reference", metavar="URL", help="with --source: a PostgreSQL that holds all their tables")


@contextmanager
def tpch_sources(options: argparse.Namespace) -> Iterator[Tpch]:
    generator = tpch.Generator(options.generator)
    with Servers({"shared_buffers": "2GB", "work_mem": "64MB"}, ["--innodb-buffer-pool-size=1G"]) as servers:
        urls, reference = dict(source.split("=", 1) for source in options.source), options.reference
        if not urls:
            sources = {name: servers.new_database(kind) for name, (kind, _) in tpch.LAYOUTS["default"].items()}
            whole = servers.new_database("pgc")
            tpch.deal_out(generator, options.scale, "default", sources, whole)
            urls, reference = {name: source.url for name, source in sources.items()}, whole.url
        yield Tpch({name: {"url": url} for name, url in urls.items()}, reference, generator.queries())


@contextmanager
def serving(config: dict[str, Any]) -> Iterator[Gateway]:
    with tempfile.TemporaryDirectory(prefix="sluice-load-") as folder:
        gateway = Gateway(Path(folder), config)
        try:
            yield gateway
        finally:
            gateway.stop()


def within(what: str, figure: float, bound: float) -> bool:
    print(f"{'ok    ' if figure <= bound else 'MISSED'} {what}: {figure:.4g} (at most {bound:g})", flush=True)
    return figure <= bound
