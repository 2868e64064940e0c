"""The fixtures that README.md lists, and the collection of SQL files."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from harness import gateway as gateway_module
from harness.databases import PostgresDatabase
from harness.federation import Federation
from harness.gateway import Gateway
from harness.servers import Servers, ServerUnavailable, Sources
from harness.sql_tests import SERVERS, SqlTestFile


def pytest_configure(config: pytest.Config) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped then too
    config.stash[SERVERS] = Servers()
    config.add_cleanup(config.stash[SERVERS].close)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SqlTestFile | None:
    return SqlTestFile.from_parent(parent, path=file_path) if file_path.suffix == ".sql" else None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(ServerUnavailable):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, f"Skipped: {call.excinfo.value}")


@pytest.fixture(scope="session")
def servers(pytestconfig: pytest.Config) -> Servers:
    return pytestconfig.stash[SERVERS]


@pytest.fixture(scope="session")
def sluice_binary() -> Path:
    return gateway_module.sluice_binary()


@pytest.fixture
def sources(servers: Servers) -> Iterator[Sources]:
    databases = Sources(servers)
    yield databases
    databases.drop()


@pytest.fixture
def reference(servers: Servers) -> Iterator[PostgresDatabase]:
    database = PostgresDatabase(servers.postgres)
    yield database
    database.drop()


@pytest.fixture
def federation(servers: Servers) -> Iterator[Federation]:
    with Federation(servers) as federation:
        yield federation


# It asks for `sources` so that its gateways stop before their databases are dropped.
@pytest.fixture
def start_gateway(tmp_path_factory: pytest.TempPathFactory, sources: Sources) -> Iterator[Callable[..., Gateway]]:
    with ExitStack() as running:
        def start(config: dict[str, Any] | None = None, env: dict[str, str] | None = None) -> Gateway:
            started = Gateway(tmp_path_factory.mktemp("gateway"), config or {}, env)
            running.callback(started.stop)
            return started

        yield start


@pytest.fixture(scope="module")
def gateway(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Gateway]:
    started = Gateway(tmp_path_factory.mktemp("gateway"), {})
    yield started
    started.stop()
