"""Two gateways on one configuration, behind HAProxy with the configuration that is shipped."""

import json
import os
import signal
import socket
import struct
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from harness.console import Console
from harness.gateway import ADMINS, ROOT, sluice_binary
from harness.processes import LOOPBACK, Daemon, eventually, free_port, is_listening
from harness.wire import CANCEL_REQUEST


class Pair:
    def __init__(self, folder, source_url, drain_delay, cleanup):
        self.folder, self.cleanup = folder, cleanup
        self.front, *ports = (free_port() for _ in range(5))
        self.ports, self.console_ports = ports[:2], ports[2:]
        (folder / "sluice.json").write_text(json.dumps({
            "state": "state-${INSTANCE}", "users": ADMINS, "sources": {"lite": {"url": source_url}},
            "balancer": {"gateways": [f"{LOOPBACK}:{port}" for port in self.ports], "drain_delay": drain_delay},
        }))
        self.gateways = [self.start(0), self.start(1)]
        places = {"BIND": f"{LOOPBACK}:{self.front}"}
        for i in 0, 1:
            places |= {f"GATEWAY_{i + 1}": f"{LOOPBACK}:{self.ports[i]}", f"CONSOLE_PORT_{i + 1}": str(self.console_ports[i])}
        self.proxy = Daemon(["/usr/sbin/haproxy", "-db", "-f", ROOT / "packaging/haproxy.cfg"], folder / "haproxy.log", env=places)
        cleanup.callback(self.proxy.stop)
        self.proxy.wait_until(lambda: is_listening(self.front))

    def start(self, i):
        gateway = Daemon([sluice_binary(), "serve", "--config", self.folder / "sluice.json", "--port", self.ports[i], "--console-port", self.console_ports[i]],
                         self.folder / f"{free_port()}.log", signal.SIGKILL, env={**os.environ, "INSTANCE": str(i)})
        self.cleanup.callback(gateway.stop)
        gateway.wait_until(lambda: "listening on" in gateway.output() and Console(gateway).request("GET", "/readyz").status == 200)
        return gateway

    def connect(self, port=None):
        return psycopg.connect(host=LOOPBACK, port=port or self.front, user="test", password="test", autocommit=True)

    def await_sleepers(self, port):
        with self.connect(port) as watcher:
            assert eventually(lambda: watcher.execute("SELECT FROM sys.requests WHERE sql LIKE 'SELECT pg_sleep%'").rowcount)


@pytest.fixture
def start_pair(sources, tmp_path):
    sources["lite"].execute("CREATE TABLE t (n int); INSERT INTO t VALUES (20), (22)")
    with ExitStack() as cleanup:
        yield lambda drain_delay: Pair(tmp_path, sources["lite"].url, drain_delay, cleanup)


def port_of(connection):
    return connection.execute("SELECT inet_server_port()").fetchone()[0]


def test_no_client_fails_while_one_gateway_restarts(start_pair):
    pair = start_pair("3s")
    served, finished = Counter(), threading.Event()

    def load():
        while not finished.is_set():
            with pair.connect() as connection:
                total, port = connection.execute("SELECT sum(n), inet_server_port() FROM lite.t").fetchone()
                assert total == 42
                served[port] += 1

    def both_serve():
        served.clear()
        return eventually(lambda: all(served[port] >= 5 for port in pair.ports), 30)

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(load) for _ in range(3)]
        try:
            assert both_serve()
            pair.gateways[0].process.terminate()
            assert pair.gateways[0].process.wait(60) == 0
            pair.start(0)
            assert both_serve()
        finally:
            finished.set()
            for client in clients:
                client.result()


def test_a_cancel_stops_its_own_query_whichever_gateway_gets_it(start_pair):
    pair = start_pair(0)
    with ThreadPoolExecutor() as pool, pair.connect() as victim, ExitStack() as others:
        port = port_of(victim)
        other_port = sum(pair.ports) - port
        bystander = others.enter_context(pair.connect(other_port))
        assert bystander.info.backend_pid == victim.info.backend_pid
        outcomes = [pool.submit(connection.execute, "SELECT pg_sleep(60)") for connection in (victim, bystander)]
        others.callback(bystander.cancel)
        pair.await_sleepers(port)
        pair.await_sleepers(other_port)

        with socket.create_connection((LOOPBACK, other_port)) as guess:
            guess.sendall(struct.pack("!4i", 16, CANCEL_REQUEST, victim.info.backend_pid, 1))
            assert guess.recv(1) == b""
        assert not outcomes[0].done()

        # The balancer sends this cancel to the other gateway, since the victim's is draining and no longer ready.
        pair.gateways[pair.ports.index(port)].process.terminate()
        pair.proxy.wait_until(lambda: "is DOWN" in pair.proxy.output())
        victim.cancel()
        assert isinstance(outcomes[0].exception(20), psycopg.errors.QueryCanceled)
        assert not outcomes[1].done()
