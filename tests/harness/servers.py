"""Database servers that start on first use, on free loopback ports, with their files in a temporary folder."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pymysql

from harness.databases import Database, MysqlDatabase, PostgresDatabase, SqliteDatabase, connect_mysql
from harness.processes import LOOPBACK, Daemon, free_port, run
from harness.trino import Trino, TrinoDatabase

SOURCE_NAMES = ("pg", "pgc", "my", "mysql", "lite", "trino")
ADMIN = "tester"
PASSWORD = "source-secret"
POSTGRES_BINARIES = Path("/usr/lib/postgresql/15/bin")
# Neither kind of server runs as root.
SERVER_ACCOUNT = "nobody" if os.geteuid() == 0 else None


class ServerUnavailable(Exception):
    """An optional server is not installed, so its tests are skipped."""


def mysql_home() -> Path:
    if home := os.environ.get("SLUICE_TEST_MYSQL_HOME"):
        return Path(home)
    home = Path(tempfile.gettempdir()) / f"sluice-mysql-server-{os.geteuid()}"
    if home.exists() and home.stat().st_uid != os.geteuid():
        raise ServerUnavailable(f"{home} belongs to another user")
    if not (home / "bin/mysqld").exists():
        if not shutil.which("micromamba"):
            raise ServerUnavailable("no MySQL server: set SLUICE_TEST_MYSQL_HOME, or put micromamba on the PATH")
        try:
            run(["micromamba", "create", "-qy", "-p", home, "--override-channels", "-c", "conda-forge", "mysql-server"])
        except RuntimeError as error:
            raise ServerUnavailable(f"no MySQL server: {error}") from error
    return home


def accepts_mysql_login(url: str) -> bool:
    try:
        connect_mysql(url).close()
    except pymysql.OperationalError:
        return False
    return True


class Servers:
    """Each property but `trino` is an administrator's URL."""

    def __init__(self, postgres_settings: dict[str, str] | None = None, mariadb_options: Sequence[str] = ()) -> None:
        self._postgres_settings = postgres_settings or {}
        self._mariadb_options = mariadb_options
        self._cleanup = ExitStack()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sluice-test-")))
        self.folder.chmod(0o755)

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> "Servers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def new_database(self, source: str) -> Database:
        match source:
            case "pg" | "pgc":
                return PostgresDatabase(self.postgres, icu=source == "pg")
            case "my":
                return MysqlDatabase(self.mariadb)
            case "mysql":
                return MysqlDatabase(self.mysql)
            case "lite":
                return SqliteDatabase(self.folder)
            case "trino":
                return TrinoDatabase(self.trino)
        raise KeyError(f"{source} is not one of {SOURCE_NAMES}")

    @cached_property
    def postgres(self) -> str:
        if url := os.environ.get("SLUICE_TEST_POSTGRES"):
            return url
        home, port = self._home("postgres"), free_port()
        (home / "password").write_text(PASSWORD)
        run([POSTGRES_BINARIES / "initdb", "-D", home / "data", "-U", ADMIN, "--pwfile", home / "password",
             "--auth=scram-sha-256", "--locale=C.UTF-8", "--no-sync"], user=SERVER_ACCOUNT)
        settings = {"port": port, "listen_addresses": LOOPBACK, "unix_socket_directories": "", "fsync": "off",
                    "max_connections": 200, "timezone": "UTC", "jit": "off", "random_page_cost": 1.1,
                    **self._postgres_settings}
        command = [POSTGRES_BINARIES / "postgres", "-D", home / "data", *(f"--{k}={v}" for k, v in settings.items())]
        probe = [str(POSTGRES_BINARIES / "pg_isready"), "-q", "-h", LOOPBACK, "-p", str(port)]
        self._start(command, home, stop_signal=signal.SIGQUIT).wait_until(lambda: subprocess.call(probe) == 0)
        return f"postgresql://{ADMIN}:{PASSWORD}@{LOOPBACK}:{port}/postgres"

    @cached_property
    def mariadb(self) -> str:
        if url := os.environ.get("SLUICE_TEST_MARIADB"):
            return url
        home = self._home("mariadb")
        run(["mariadb-install-db", "--no-defaults", f"--datadir={home}/data", "--skip-test-db",
             f"--tmpdir={home}", "--innodb-log-file-size=16M"], user=SERVER_ACCOUNT)
        return self._start_mysql("/usr/sbin/mariadbd", home, "--innodb-log-file-size=16M", *self._mariadb_options)

    @cached_property
    def mysql(self) -> str:
        if url := os.environ.get("SLUICE_TEST_MYSQL"):
            return url
        program = mysql_home() / "bin/mysqld"
        home = self._home("mysql")
        run([program, "--no-defaults", "--initialize-insecure", f"--datadir={home}/data"], user=SERVER_ACCOUNT)
        return self._start_mysql(program, home, "--mysqlx=off", "--skip-log-bin")

    @cached_property
    def trino(self) -> Trino:
        if not (home := os.environ.get("SLUICE_TEST_TRINO_HOME")):
            raise ServerUnavailable("no Trino: run scripts/test --trino")
        server = Trino(Path(home), self._home("trino"))
        self._cleanup.callback(server.daemon.stop)
        return server

    def _home(self, name: str) -> Path:
        home = Path(tempfile.mkdtemp(prefix=name, dir=self.folder))
        if SERVER_ACCOUNT:
            shutil.chown(home, SERVER_ACCOUNT)
        return home

    def _start(self, command: list[Any], home: Path, stop_signal: int) -> Daemon:
        daemon = Daemon(command, home.with_suffix(".log"), stop_signal, user=SERVER_ACCOUNT, cwd=home)
        self._cleanup.callback(daemon.stop)
        return daemon

    def _start_mysql(self, program: Path | str, home: Path, *options: str) -> str:
        port, account = free_port(), f"{ADMIN}@'{LOOPBACK}'"
        (home / "init.sql").write_text(
            f"CREATE USER {account} IDENTIFIED BY '{PASSWORD}';\nGRANT ALL ON *.* TO {account} WITH GRANT OPTION;\n"
        )
        # A server that starts deletes the temporary files that it finds, so each has a folder of its own.
        command = [program, "--no-defaults", f"--datadir={home}/data", f"--socket={home}/socket", f"--port={port}",
                   f"--tmpdir={home}", f"--bind-address={LOOPBACK}", "--skip-name-resolve", f"--init-file={home}/init.sql",
                   "--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0", *options]
        url = f"mysql://{ADMIN}:{PASSWORD}@{LOOPBACK}:{port}/"
        self._start(command, home, stop_signal=signal.SIGKILL).wait_until(lambda: accepts_mysql_login(url))
        return url


class Sources(dict[str, Database]):
    """Empty databases by source name, each made when it is first asked for."""

    def __init__(self, servers: Servers) -> None:
        super().__init__()
        self._servers = servers

    def __missing__(self, name: str) -> Database:
        self[name] = self._servers.new_database(name)
        return self[name]

    def drop(self) -> None:
        for database in self.values():
            database.drop()
        self.clear()
