"""The gateway under test."""

import contextlib
import json
import os
import re
import resource
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg

from harness.processes import LOOPBACK, Daemon, free_port, is_listening

ROOT = Path(__file__).resolve().parents[2]
USER = PASSWORD = "test"
ADMINS = {USER: {"password": PASSWORD, "admin": True}}


def sluice_binary() -> Path:
    return Path(os.environ.get("SLUICE_BINARY", ROOT / "build/sluice")).resolve()


def check_config(folder: Path, config: dict[str, Any] | str, *options: str,
                 env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs `sluice check` from another folder than the file's. All that it prints is in `stdout`."""
    path = folder / "sluice.json"
    path.write_text(config if isinstance(config, str) else json.dumps({"users": ADMINS, "sources": {}, **config}))
    return subprocess.run([sluice_binary(), "check", "--config", path, *options], cwd="/", env={**os.environ, **(env or {})},
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


class Gateway(Daemon):
    """`sluice serve`, with its configuration and state in `folder`."""

    def __init__(self, folder: Path, config: dict[str, Any], env: dict[str, str] | None = None) -> None:
        self.folder = folder
        self.config = {
            "state": "state", "sources": {}, "users": {**ADMINS}, **config,
            "listen": {"host": LOOPBACK, "port": free_port(), **config.get("listen", {})},
        }
        self.port: int = self.config["listen"]["port"]
        self.url = f"postgresql://{USER}:{PASSWORD}@{LOOPBACK}:{self.port}/sluice"
        self.config_path = folder / "sluice.json"
        self.config_path.write_text(json.dumps(self.config, indent=2))
        super().__init__([sluice_binary(), "serve", "--config", self.config_path], folder / "sluice.log",
                         cwd=folder, env={**os.environ, **(env or {})})
        # The port opens before the last checks of a start.
        self.wait_until(lambda: f"listening on {self.config['listen']['host']}:{self.port}" in self.output()
                        and is_listening(self.port))

    def reload(self) -> bool:
        """Writes `config` to its file, and says whether the gateway took it."""
        def outcomes() -> list[str]:
            return re.findall(r"reloaded|kept the running configuration", self.output())

        before = len(outcomes())
        self.config_path.write_text(json.dumps(self.config, indent=2))
        self.process.send_signal(signal.SIGHUP)
        self.wait_until(lambda: len(outcomes()) > before)
        return outcomes()[-1] == "reloaded"

    def events(self, until: str) -> list[dict[str, Any]]:
        """The command log, once it has an event of that name."""
        path = self.folder / "state/commands.jsonl"
        self.wait_until(lambda: f'"event":"{until}"' in path.read_text(), seconds=20)
        return [json.loads(line) for line in path.read_text().splitlines()]

    @contextlib.contextmanager
    def full_disk(self, room: int = 0) -> Iterator[None]:
        """No file of the gateway's can be written past `room` bytes."""
        before = resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        yield
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, before)

    def memory(self, field: str = "VmRSS") -> int:
        """In bytes. VmHWM is the peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) << 10

    def threads(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/task").iterdir()))

    def open_files(self) -> dict[Path, str]:
        """The process's descriptors, as links, and what each leads to."""
        targets = {}
        for link in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                targets[link] = os.readlink(link)
        return targets

    def connect(self, **options: Any) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, **{"autocommit": True, "prepare_threshold": None, **options})
