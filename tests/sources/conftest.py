"""The fixture that the tests of sources share."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import pytest

from harness.gateway import Gateway
from harness.queries import Connection


@pytest.fixture
def connect_through(serve_source: Callable[..., Gateway]) -> Iterator[Callable[..., Connection]]:
    """As `serve_source`, but gives a connection, once the gateway has loaded the source's catalog."""
    with ExitStack() as opened:
        def connect(kind: str, script: str = "", **keys: object) -> Connection:
            connection = opened.enter_context(closing(serve_source(kind, script, **keys).connect()))
            connection.execute("SELECT 1")
            return connection

        yield connect
