"""The gateway under test."""

import contextlib
import json
import os
import re
import signal
from pathlib import Path
from typing import Any

import psycopg

from harness.processes import LOOPBACK, Daemon, free_port, is_listening

ROOT = Path(__file__).resolve().parents[2]
USER = PASSWORD = "test"


def sluice_binary() -> Path:
    return Path(os.environ.get("SLUICE_BINARY", ROOT / "build/sluice")).resolve()


class Gateway(Daemon):
    """`sluice serve`, with its configuration and state in `folder`."""

    def __init__(self, folder: Path, config: dict[str, Any], env: dict[str, str] | None = None) -> None:
        self.folder = folder
        self.config = {
            "state": "state", "sources": {}, "users": {USER: {"password": PASSWORD, "admin": True}}, **config,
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
