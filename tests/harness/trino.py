"""A one-node Trino, from conda-forge's package, and a schema of its memory connector as a source."""

import json
import urllib.request
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness.databases import Database, PostgresDatabase, Row
from harness.processes import LOOPBACK, Daemon, free_port, run

DEFAULT_HOME = Path.home() / ".cache/sluice-trino"
PLUGINS = "opt/trino-server/plugin"


def install_trino(home: Path) -> None:
    if not (home / PLUGINS).exists():
        run(["micromamba", "create", "-qy", "-p", home, "--override-channels", "-c", "conda-forge", "trino-server=434"])


class Trino:
    """Starts with the catalogs `tpch` and `memory`."""

    def __init__(self, home: Path, folder: Path) -> None:
        install_trino(home)
        self._port = free_port()
        self.url = f"trino://tester@{LOOPBACK}:{self._port}"
        (folder / "plugin").mkdir()
        for plugin in "postgresql", "mariadb", "tpch", "memory":
            (folder / "plugin" / plugin).symlink_to(home / PLUGINS / plugin)
        settings = {"coordinator": "true", "http-server.http.port": self._port, "node.environment": "test",
                    "discovery.uri": f"http://{LOOPBACK}:{self._port}", "node.bind-ip": LOOPBACK,
                    "node.internal-address": LOOPBACK, "plugin.dir": folder / "plugin", "catalog.management": "dynamic",
                    "catalog.store": "memory", "query.max-history": 1000}
        (folder / "config.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        # Queries are small, so the quick compiler pays and the thorough one does not.
        java = [home / "bin/java", "-Xmx3G", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512M",
                "-Djdk.attach.allowAttachSelf=true", f"-Dconfig={folder}/config.properties"]
        self.daemon = Daemon([*java, "-cp", home / "opt/trino-server/lib/*", "io.trino.server.TrinoServer"],
                             folder / "trino.log", cwd=folder)
        self.daemon.wait_until(self._is_ready, 600)
        for connector in "tpch", "memory":
            self.rows(f"CREATE CATALOG {connector} USING {connector}")

    def _is_ready(self) -> bool:
        try:
            return bool(self.rows("SELECT 1 FROM system.runtime.nodes WHERE state = 'active'"))
        except (OSError, RuntimeError):
            return False

    def answer(self, sql: str, path: str = "/") -> tuple[str, list[Row]]:
        """The query's id, and its rows. `path` is /catalog/schema."""
        headers = {"X-Trino-User": "tester", "X-Trino-Time-Zone": "UTC",
                   **dict(zip(("X-Trino-Catalog", "X-Trino-Schema"), filter(None, path.split("/"))))}
        page: dict[str, Any] = {"nextUri": f"http://{LOOPBACK}:{self._port}/v1/statement"}
        body: bytes | None = sql.encode()
        rows: list[Row] = []
        while "nextUri" in page:
            with urllib.request.urlopen(urllib.request.Request(page["nextUri"], body, headers)) as reply:
                page, body = json.load(reply), None
            if "error" in page:
                raise RuntimeError(page["error"]["message"])
            rows += map(tuple, page.get("data", []))
        return page["id"], rows

    def rows(self, sql: str, path: str = "/") -> list[Row]:
        return self.answer(sql, path)[1]

    def session_properties(self, query_id: str) -> dict[str, str]:
        request = urllib.request.Request(f"http://{LOOPBACK}:{self._port}/v1/query/{query_id}", headers={"X-Trino-User": "tester"})
        with urllib.request.urlopen(request) as reply:
            return dict(json.load(reply)["session"]["systemProperties"])

    def add_catalog(self, database: Database) -> str:
        """For a database at PostgreSQL or MariaDB. Returns its name."""
        url, name = urlsplit(database.url), f"c{uuid.uuid4().hex[:12]}"
        connector, path = ("postgresql", url.path) if isinstance(database, PostgresDatabase) else ("mariadb", "")
        self.rows(f"""CREATE CATALOG {name} USING {connector} WITH ("connection-user" = '{url.username}',
                      "connection-password" = '{url.password}', "connection-url" = 'jdbc:{connector}://{url.hostname}:{url.port}{path}')""")
        return name


class TrinoDatabase(Database):
    def __init__(self, server: Trino) -> None:
        self._server = server
        self._path = f"/memory/s{uuid.uuid4().hex[:12]}"
        self.url = server.url + self._path
        self.execute(f"CREATE SCHEMA {Path(self._path).name}")

    def execute(self, script: str) -> None:
        """One statement."""
        self.rows(script)

    def rows(self, query: str) -> list[Row]:
        return self._server.rows(query, self._path)

    def drop(self) -> None:
        self.execute(f"DROP SCHEMA {Path(self._path).name} CASCADE")
