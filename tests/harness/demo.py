"""The demo, and copies of its sources."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.databases import SqliteDatabase
from harness.gateway import ROOT
from harness.processes import Daemon


@contextmanager
def serving(command: Sequence[object], folder: Path, **env: str) -> Iterator[tuple[Daemon, str]]:
    """Runs a command that prints a psql line, and gives that line's URL too."""
    daemon = Daemon(command, folder / "output", env={"TMPDIR": str(folder), **env}, cwd=folder)
    try:
        daemon.wait_until(lambda: "psql " in daemon.output())
        yield daemon, re.findall(r"psql (\S+)", daemon.output())[0]
    finally:
        daemon.stop()


def demo_sources(folder: Path) -> dict[str, SqliteDatabase]:
    sources = {}
    for script in (ROOT / "gateway/commands/demo").glob("*.sql"):
        sources[script.stem] = SqliteDatabase(folder)
        sources[script.stem].execute(f"BEGIN; {script.read_text()} COMMIT;")
    return sources
