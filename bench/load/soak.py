"""Many clients on mixed work, while sources are killed and restarted, queries cancelled and clients cut off at random."""

import argparse
import contextlib
import random
import socket
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psycopg
import pymysql

import soak_work
from bounds import MEGABYTE, within
from harness.databases import Database, PostgresDatabase
from harness.gateway import Gateway
from harness.processes import Daemon, eventually
from harness.queries import Connection
from harness.servers import Servers
from shared.gateways import serving

PATIENCE = 180  # seconds; a job that takes longer hangs
LASTING_THREADS = 10 + 16  # the event loop's, and those that parse
SOURCE_SESSIONS = {
    "pg": "SELECT 1 FROM pg_stat_activity WHERE application_name = 'sluice'",
    "my": "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--restart-every", type=float, default=20, help="seconds, on average")
    parser.add_argument("--seed", type=int, default=1)


class RestartableServers(Servers):
    def __init__(self) -> None:
        super().__init__(mariadb_options=["--innodb-flush-log-at-trx-commit=1"])
        self._running: dict[str, tuple[Daemon, list[Any], Path, int]] = {}

    def _start(self, command: list[Any], home: Path, stop_signal: int) -> Daemon:
        daemon = super()._start(command, home, stop_signal)
        self._running["pg" if home.name.startswith("postgres") else "my"] = daemon, command, home, stop_signal
        return daemon

    def restart(self, kind: str, database: Database) -> None:
        def answers() -> bool:
            with contextlib.suppress(psycopg.OperationalError, pymysql.OperationalError):
                return bool(database.rows("SELECT 1"))
            return False

        daemon, command, home, stop_signal = self._running[kind]
        daemon.stop()
        self._start([word for word in command if not str(word).startswith("--init-file")], home, stop_signal).wait_until(answers)


class Client(threading.Thread):
    def __init__(self, gateway: Gateway, expected: dict[tuple[str, int], object], seed: int, done: threading.Event) -> None:
        super().__init__(daemon=True)
        self._gateway, self._expected, self._random, self._done = gateway, expected, random.Random(seed), done
        self._lock = threading.Lock()  # keeps the connection from being closed under a cancel
        self._connection: Connection | None = None
        self._cancelled = self._cut_off = False
        self.outcomes: Counter[str] = Counter()
        self.faults: list[str] = []
        self.longest = 0.0

    def disturb(self, cut_off: bool) -> None:
        with self._lock, contextlib.suppress(OSError, psycopg.OperationalError):
            if self._connection is not None and cut_off:
                self._cut_off = True
                with socket.fromfd(self._connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as same:
                    same.shutdown(socket.SHUT_RDWR)
            elif self._connection is not None:
                self._cancelled = True
                self._connection.cancel()

    def run(self) -> None:
        try:
            while not self._done.is_set():
                self._run_session()
        except Exception as error:
            self.faults.append(repr(error))

    def _run_session(self) -> None:
        self._cancelled = self._cut_off = False
        connection = self._connection = self._gateway.connect()
        names, weights = list(soak_work.JOBS), [weight for weight, _ in soak_work.JOBS.values()]
        for name in self._random.choices(names, weights, k=self._random.randint(1, 200)):
            began = time.monotonic()
            self.outcomes[self._run_job(connection, name, self._random.choice(soak_work.KEYS))] += 1
            self.longest = max(self.longest, time.monotonic() - began)
            if self._done.is_set() or self._cut_off or connection.info.transaction_status.name != "IDLE":
                break
        with self._lock:
            self._connection = None
            connection.close()

    def _run_job(self, connection: Connection, name: str, key: int) -> str:
        try:
            if soak_work.JOBS[name][1](connection, key) == self._expected[name, key]:
                return "right"
            problem = "a wrong answer"
        except psycopg.Error as error:
            if self._cut_off:
                return "cut off"
            if self._cancelled and error.sqlstate == "57014":
                return "cancelled"
            if str(error.sqlstate).startswith(("08", "57P")) and 'source "' in str(error):
                time.sleep(0.2)
                return "source down"
            problem = f"{error.sqlstate} {error}"
        self.faults.append(f"{name}, key {key}: {problem}")
        return "fault"


class Crowd:
    def __init__(self, gateway: Gateway, expected: dict[tuple[str, int], object], options: argparse.Namespace) -> None:
        self._done = threading.Event()
        self._random = random.Random(options.seed)
        self.clients = [Client(gateway, expected, self._random.getrandbits(32), self._done) for _ in range(options.clients)]
        for thread in *self.clients, *(threading.Thread(target=self._disturb, daemon=True) for _ in range(8)):
            thread.start()

    def _disturb(self) -> None:
        while not self._done.wait(0.2):
            self._random.choice(self.clients).disturb(cut_off=self._random.random() < 0.1)

    def stop(self) -> int:
        """Gives the number of clients that hang."""
        self._done.set()
        deadline = time.monotonic() + PATIENCE
        for client in self.clients:
            client.join(max(0, deadline - time.monotonic()))
        return sum(client.is_alive() or client.longest > PATIENCE for client in self.clients)


def holdings(gateway: Gateway, sources: dict[str, Database]) -> dict[str, int]:
    with gateway.connect() as connection:
        counts = {view: len(connection.execute(f"TABLE {view}").fetchall()) for view in ("pg_stat_activity", "sys.grants")}
    # An eventfd belongs to a thread, and those are counted apart.
    descriptors = sum("eventfd" not in target for target in gateway.open_files().values())
    return {**counts, "descriptors": descriptors, **{kind: len(sources[kind].rows(sql)) for kind, sql in SOURCE_SESSIONS.items()}}


def wrong_at_rest(gateway: Gateway, expected: dict[tuple[str, int], object]) -> int:
    with gateway.connect() as connection:
        return sum(job(connection, 1) != expected[name, 1] for name, (_, job) in soak_work.JOBS.items())


def check(options: argparse.Namespace) -> bool:
    with RestartableServers() as servers:
        sources = {kind: servers.new_database(kind) for kind in ("pg", "my", "lite")}
        reference = PostgresDatabase(servers.postgres)
        soak_work.load(sources, reference)
        with reference.connect() as postgres:
            expected = {(name, key): job(postgres, key) for name, (_, job) in soak_work.JOBS.items() for key in soak_work.KEYS}
        entries = {kind: {"url": source.url, "idle_timeout": "1s"} for kind, source in sources.items()}
        with serving({"sources": entries, "memory_limit": "512MB"}) as gateway:
            wrong = wrong_at_rest(gateway, expected)
            time.sleep(5)  # the pools empty
            held, memory, threads = holdings(gateway, sources), gateway.memory(), gateway.threads()

            crowd, chance, restarts = Crowd(gateway, expected, options), random.Random(options.seed), 0
            end = time.monotonic() + options.seconds
            while (left := end - time.monotonic()) > 0 and gateway.process.poll() is None:
                time.sleep(min(left, chance.uniform(0, 2 * options.restart_every)))
                kind = chance.choice(["pg", "my"])
                servers.restart(kind, sources[kind])
                restarts += 1
            hung = crowd.stop()

            faults = [fault for client in crowd.clients for fault in client.faults]
            print(f"{restarts} restarts; jobs: {dict(sum((client.outcomes for client in crowd.clients), Counter[str]()))}; "
                  f"the longest took {max(client.longest for client in crowd.clients):.1f} s", *faults[:20], sep="\n")
            if gateway.process.poll() is not None:
                raise SystemExit(f"the gateway ended with {gateway.process.returncode}:\n{gateway.output()[-8000:]}")
            wrong += wrong_at_rest(gateway, expected)
            eventually(lambda: holdings(gateway, sources) == held and gateway.threads() <= threads + LASTING_THREADS, 60)
            time.sleep(5)  # the allocator gives back what is free
            after = holdings(gateway, sources)
            print(f"held before: {held}\nheld after:  {after}\nmemory, MB: {memory // MEGABYTE} before, "
                  f"{gateway.memory('VmHWM') // MEGABYTE} at the peak, {gateway.memory() // MEGABYTE} after")
            return all([within("wrong answers and unexplained errors", wrong + len(faults), 0), within("clients that hang", hung, 0),
                        within("sessions, grants, descriptors and source connections kept", sum(max(0, after[key] - held[key]) for key in held), 0),
                        within("threads kept", gateway.threads() - threads, LASTING_THREADS),
                        within("memory kept, MB", (gateway.memory() - memory) / MEGABYTE, 64)])
