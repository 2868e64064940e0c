"""The fixtures that README.md lists, and the collection of SQL files."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pytest

from harness import gateway as gateway_module
from harness.certificates import Authority
from harness.databases import PostgresDatabase
from harness.federation import Federation
from harness.gateway import Gateway
from harness.relay import Relay
from harness.servers import ServerUnavailable, Servers, Sources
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
            return running.enter_context(Gateway(tmp_path_factory.mktemp("gateway"), config or {}, env))

        yield start


@pytest.fixture(scope="module")
def gateway(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Gateway]:
    with Gateway(tmp_path_factory.mktemp("gateway"), {}) as started:
        yield started


@pytest.fixture
def serve_source(sources: Sources, start_gateway: Callable[..., Gateway]) -> Callable[..., Gateway]:
    def start(kind: str, script: str = "", config: dict[str, Any] | None = None, **keys: object) -> Gateway:
        if script:
            sources[kind].execute(script)
        return start_gateway({"sources": {"s": {"url": sources[kind].url, **keys}}, **(config or {})})

    return start


@pytest.fixture
def relay_to(sources: Sources) -> Iterator[Callable[[str], Relay]]:
    with ExitStack() as running:
        yield lambda kind: running.enter_context(closing(Relay(sources[kind].url)))


@pytest.fixture(scope="module")
def authority(tmp_path_factory: pytest.TempPathFactory) -> Authority:
    return Authority(tmp_path_factory.mktemp("authority"))
