"""A gateway for as long as a measurement takes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.gateway import Gateway


@contextmanager
def serving(config: dict[str, Any]) -> Iterator[Gateway]:
    with tempfile.TemporaryDirectory(prefix="sluice-bench-") as folder, Gateway(Path(folder), config) as gateway:
        yield gateway
