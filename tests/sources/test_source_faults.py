"""Sources that fail, stall or are busy, and what the gateway asks of them."""

import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from harness.processes import run
from harness.relay import Relay, eventually

SERVERS = ["pg", "my", "mysql"]
KINDS = [*SERVERS, "lite"]
ONE_ROW = "CREATE TABLE t (id bigint PRIMARY KEY, n int); INSERT INTO t VALUES (1, 10);"
DIGITS = "CREATE TABLE d (n int); INSERT INTO d VALUES " + ", ".join(f"({n})" for n in range(100)) + ";"
# `endless` streams rows for minutes, and `slow` takes as long to give its one.
# They join two tables only, since MySQL computes all but the last join before it gives a row.
LONG_VIEWS = f"""{DIGITS}
    CREATE TABLE many AS SELECT a.n FROM d a, d b, d c WHERE c.n < 3;
    CREATE VIEW endless AS SELECT a.n FROM many a, many b;
    CREATE VIEW slow AS SELECT count(*) AS n FROM many a, many b WHERE a.n + b.n > 0;"""


@pytest.fixture
def relay_to(sources):
    relays = []

    def start(kind):
        relays.append(Relay(sources[kind].url))
        return relays[-1]

    yield start
    for relay in relays:
        relay.close()


@pytest.fixture
def serve(sources, start_gateway):
    """Runs a script at a source, and gives a connection to a gateway that has loaded its catalog."""
    connections = []

    def start(kind, script, **keys):
        sources[kind].execute(script)
        connections.append(start_gateway({"sources": {"s": {"url": sources[kind].url} | keys}}).connect())
        connections[-1].execute("SELECT 1")
        return connections[-1]

    yield start
    for connection in connections:
        connection.close()


def running_queries(source, kind):
    if kind == "pg":
        return len(source.rows("""SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
                                  AND application_name = 'sluice' AND state <> 'idle'"""))
    return len(source.rows("""SELECT 1 FROM information_schema.processlist
                              WHERE db = DATABASE() AND command <> 'Sleep' AND id <> CONNECTION_ID()"""))


def value(connection, sql="SELECT n FROM s.t WHERE id = 1"):
    return connection.execute(sql).fetchone()[0]


def failure(connection, sql):
    with pytest.raises(psycopg.Error) as raised:
        connection.execute(sql)
    return raised.value.sqlstate, str(raised.value)


@pytest.mark.parametrize("kind", SERVERS)
def test_lookup_is_one_request_on_a_pooled_connection(serve, relay_to, kind):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW, url=relay.url)
    value(connection)
    before = relay.requests
    assert [value(connection) for _ in range(10)] == [10] * 10
    assert (relay.requests - before, relay.accepted) == (10, 1)


@pytest.mark.parametrize("kind", SERVERS)
def test_source_that_is_down_is_named_and_recovers(serve, relay_to, kind):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW, url=relay.url)
    relay.down = True
    relay.cut()
    state, message = failure(connection, "SELECT * FROM s.t")
    assert state == "08001"
    assert 'source "s"' in message
    relay.down = False
    assert value(connection) == 10


@pytest.mark.parametrize("kind", SERVERS)
@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"])
def test_read_is_retried_before_its_first_row(serve, relay_to, kind, begin):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW, url=relay.url)
    connection.execute(begin)
    relay.cut_after_bytes = 0
    assert value(connection) == 10
    assert relay.accepted == 2


@pytest.mark.parametrize("kind", SERVERS)
def test_result_is_never_cut_short(serve, relay_to, kind):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW + LONG_VIEWS, url=relay.url)
    relay.cut_after_bytes = 500_000
    state, message = failure(connection, "SELECT n FROM s.endless")
    assert state == "08006"
    assert 'source "s"' in message
    assert value(connection) == 10


@pytest.mark.parametrize("kind", SERVERS)
def test_lost_snapshot_is_an_error(serve, relay_to, kind):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW, url=relay.url)
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    value(connection)
    relay.cut()
    assert failure(connection, "SELECT * FROM s.t")[0] == "08006"


@pytest.mark.parametrize("kind", SERVERS)
def test_frozen_source_can_be_left(serve, relay_to, kind):
    relay = relay_to(kind)
    connection = serve(kind, ONE_ROW, url=relay.url)
    connection.execute("SET statement_timeout = 200")
    relay.freeze()
    started = time.monotonic()
    assert [failure(connection, "SELECT * FROM s.t")[0] for _ in range(2)] == ["57014"] * 2  # reading, then connecting
    assert time.monotonic() - started < 4
    relay.thaw()
    connection.execute("RESET statement_timeout")
    assert value(connection) == 10


@pytest.mark.parametrize("kind", SERVERS)
def test_second_host_is_tried(sources, serve, kind):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = sources[kind].url.replace("@", f"@127.0.0.1:{closed.getsockname()[1]},")
        assert value(serve(kind, ONE_ROW, url=url)) == 10


def test_cached_catalog_outlasts_a_source_that_is_down(sources, start_gateway, relay_to, tmp_path):
    for kind in "pg", "lite":
        sources[kind].execute(ONE_ROW)
    relay = relay_to("pg")
    config = {"state": str(tmp_path / "state"), "sources": {"s": {"url": relay.url}, "other": {"url": sources["lite"].url}}}
    first = start_gateway(config)
    oid = value(first.connect(), "SELECT 's.t'::regclass::oid")
    first.process.terminate()
    first.process.wait()
    relay.down = True
    connection = start_gateway(config).connect(autocommit=True)
    assert value(connection, "SELECT 's.t'::regclass::oid") == oid
    assert value(connection, "SELECT n FROM other.t") == 10
    assert failure(connection, "SELECT * FROM s.t")[0] == "08001"
    relay.down = False
    assert value(connection) == 10


def test_source_that_was_never_reached_is_not_an_empty_one(serve, relay_to):
    relay = relay_to("pg")
    relay.down = True
    state, message = failure(serve("pg", ONE_ROW, url=relay.url), "SELECT * FROM s.t")
    assert state.startswith("08")
    assert 'source "s"' in message


def test_rejected_password_is_not_presented_again_until_it_changes(sources, serve, relay_to, tmp_path):
    role = f"reader_{uuid.uuid4().hex}"
    relay = relay_to("pg")
    secret = tmp_path / "secret"
    secret.write_text("first\n")
    connection = serve("pg", f"{ONE_ROW} CREATE ROLE {role} LOGIN PASSWORD 'first'; GRANT SELECT ON t TO {role}",
                       url=f"postgresql://{role}@{relay.url.split('@')[1]}", password_file=str(secret))
    sources["pg"].execute(f"ALTER ROLE {role} PASSWORD 'second'")
    relay.cut()
    assert [failure(connection, "SELECT * FROM s.t")[0] for _ in range(5)] == ["08001"] * 5
    assert relay.accepted == 2
    secret.write_text("second\n")
    assert value(connection) == 10
    sources["pg"].execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("kind", KINDS)
def test_cancel_stops_the_query_at_the_source(sources, serve, kind):
    connection = serve(kind, ONE_ROW + LONG_VIEWS, max_connections=1)
    threading.Timer(0.3, connection.cancel).start()
    assert failure(connection, "SELECT * FROM s.slow")[0] == "57014"
    assert kind == "lite" or eventually(lambda: running_queries(sources[kind], kind) == 0, 2)
    assert value(connection) == 10


@pytest.mark.parametrize("kind", KINDS)
def test_met_limit_stops_the_query_and_keeps_the_snapshot(sources, serve, kind):
    connection = serve(kind, ("PRAGMA journal_mode = WAL;" if kind == "lite" else "") + ONE_ROW + LONG_VIEWS)
    connection.execute("SET pushdown = off; BEGIN ISOLATION LEVEL REPEATABLE READ")
    for _ in range(2):
        assert len(connection.execute("SELECT n FROM s.endless LIMIT 5000").fetchall()) == 5000
        sources[kind].execute("UPDATE t SET n = n + 1")
        assert value(connection) == 10
    connection.execute("COMMIT")
    assert kind == "lite" or eventually(lambda: running_queries(sources[kind], kind) == 0, 2)
    assert value(connection) == 12


@pytest.mark.parametrize("kind", KINDS)
def test_source_enforces_its_statement_timeout(serve, kind):
    state, message = failure(serve(kind, LONG_VIEWS, statement_timeout="1s"), "SELECT * FROM s.slow")
    assert state == "57014"
    assert 'source "s"' in message
    assert "no answer" not in message


def test_lock_timeout(sources, serve):
    connection = serve("pg", ONE_ROW, lock_timeout="100ms")
    with psycopg.connect(sources["pg"].url) as migration:
        migration.execute("LOCK TABLE t")
        assert failure(connection, "SELECT * FROM s.t")[0] == "55P03"


def test_sessions_are_read_only(serve):
    connection = serve("pg", "CREATE SEQUENCE q; CREATE VIEW v AS SELECT nextval('q')")
    assert failure(connection, "SELECT * FROM s.v")[0] == "25006"


@pytest.mark.parametrize("limits", [{"max_queued": 0}, {"queue_timeout": "100ms"}])
def test_queue_for_connections_is_bounded(sources, start_gateway, limits):
    sources["pg"].execute(ONE_ROW)
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url, "max_connections": 1} | limits}})
    holder, other = gateway.connect(autocommit=True), gateway.connect(autocommit=True)
    holder.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    value(holder)
    assert failure(other, "SELECT * FROM s.t")[0] == "53300"
    holder.execute("COMMIT")
    assert value(other) == 10


def test_pools_of_one_do_not_deadlock(sources, start_gateway):
    for kind in "pg", "my":
        sources[kind].execute(ONE_ROW)
    gateway = start_gateway({"sources": {kind: {"url": sources[kind].url, "max_connections": 1} for kind in ("pg", "my")}})
    answers = []

    def work(first, second):
        with gateway.connect(autocommit=True) as connection:
            sql = f"SELECT count(*) FROM {first}.t a JOIN {second}.t b USING (id) JOIN {first}.t c ON c.n = b.n"
            answers.extend(value(connection, sql) for _ in range(30))

    workers = [threading.Thread(target=work, args=order) for order in [("pg", "my"), ("my", "pg")] * 3]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(30)
    assert answers == [1] * 180


@pytest.mark.parametrize("kind, connections", [("pg", 4), ("pg", 1), ("my", 4), ("mysql", 4), ("lite", 4)])
def test_queries_of_a_statement_see_one_snapshot(sources, serve, kind, connections):
    connection = serve(kind, ("PRAGMA journal_mode = WAL;" if kind == "lite" else "") + f"""{DIGITS}
        CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT a.n * 100 + b.n, 0 FROM d a, d b;
        CREATE VIEW u AS SELECT * FROM t""", max_connections=connections)
    connection.execute("SET pushdown = off")
    done = threading.Event()

    def write():
        while not done.is_set():
            sources[kind].execute("UPDATE t SET n = n + 1 WHERE id % 1000 = 0")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for _ in range(15):
            assert value(connection, "SELECT count(*) FROM s.t JOIN s.u USING (id, n)") == 10000
    finally:
        done.set()
        writer.join()
    assert value(connection, "SELECT max(n) FROM s.t") > 0


@pytest.mark.parametrize("kind", KINDS)
def test_paused_result_is_spooled_when_its_connection_is_needed(serve, kind):
    connection = serve(kind, f"{ONE_ROW} {DIGITS} CREATE VIEW big AS SELECT a.n FROM d a, d b, d c WHERE c.n < 20", max_connections=1)
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; DECLARE c CURSOR FOR SELECT n FROM s.big")
    first = connection.execute("FETCH 10 FROM c").fetchall()
    assert value(connection) == 10
    assert sum(n for (n,) in first + connection.execute("FETCH ALL FROM c").fetchall()) == 4950 * 2000


def test_reload_adds_a_source_and_keeps_connections(sources, start_gateway, relay_to):
    for kind in "pg", "lite":
        sources[kind].execute(ONE_ROW)
    relay = relay_to("pg")
    gateway = start_gateway({"sources": {"s": {"url": relay.url}}})
    connection = gateway.connect(autocommit=True)
    value(connection)
    added = f'"sources": {{"added": {{"url": "{sources["lite"].url}"}}, '
    gateway.config_path.write_text(gateway.config_path.read_text().replace('"sources": {', added))
    gateway.process.send_signal(signal.SIGHUP)
    assert eventually(lambda: value(connection, "SELECT to_regclass('added.t')"))
    assert value(connection, "SELECT count(*) FROM s.t JOIN added.t USING (id)") == 1
    assert relay.accepted == 1


def test_killed_gateway_leaves_a_state_file_that_loads(sources, start_gateway, tmp_path):
    sources["lite"].execute(ONE_ROW)
    config = {"state": str(tmp_path / "state"), "sources": {"s": {"url": sources["lite"].url}}}
    saved = 0
    for delay in 0.05, 0.11, 0.17:
        gateway = start_gateway(config)
        connection = gateway.connect()
        planned = int(re.search(r"rows=(\d+)", value(connection, "EXPLAIN SELECT * FROM s.t"))[1])
        assert planned in (saved, saved + 1)
        threading.Timer(delay, gateway.process.kill).start()
        with pytest.raises(psycopg.OperationalError):
            for rows in itertools.count(planned + 1):
                connection.execute(f"CALL sys.set_table_stats('s.t', {rows})")
                saved = rows
        saved = max(saved, planned)


@pytest.fixture
def pooler_url(sources, tmp_path):
    """PgBouncer in transaction mode, with one server connection, which all its clients therefore share.

    It offers TLS with a certificate for 127.0.0.1, of which `tmp_path` has a copy, beside another that it does not use.
    """
    program = shutil.which("pgbouncer", path=os.environ["PATH"] + ":/usr/sbin") or pytest.skip("pgbouncer is not installed")
    url = urlsplit(sources["pg"].url)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for name in "other", "own":
            run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN={name}",
                 "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{folder}/key", "-out", tmp_path / f"{name}.pem"])
        Path(folder, "key").chmod(0o644)
        shutil.copy(tmp_path / "own.pem", folder)
        Path(folder, "users").write_text(f'"{url.username}" "{url.password}"\n')
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\n* = host={url.hostname} port={url.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
            f"unix_socket_dir =\npool_mode = transaction\ndefault_pool_size = 1\nauth_type = scram-sha-256\nauth_file = {folder}/users\n"
            f"client_tls_sslmode = allow\nclient_tls_key_file = {folder}/key\nclient_tls_cert_file = {folder}/own.pem\n")
        pooler = subprocess.Popen([program, "-q", f"{folder}/pgbouncer.ini"], user="nobody" if os.geteuid() == 0 else None)
        assert eventually(lambda: subprocess.call(["pg_isready", "-qh127.0.0.1", f"-p{port}"]) == 0)
        yield sources["pg"].url.replace(f":{url.port}/", f":{port}/")
        pooler.terminate()
        pooler.wait()


def test_pooler_is_left_with_no_state(serve, pooler_url):
    settings = "SELECT current_setting('statement_timeout') || current_setting('transaction_read_only') AS s"
    connection = serve("pg", f"{ONE_ROW} {LONG_VIEWS} CREATE VIEW settings AS {settings}", url=pooler_url, max_scan_connections=1)
    assert [value(connection) for _ in range(10)] == [10] * 10
    assert value(connection, "SELECT s FROM s.settings") == "1hon"
    connection.execute("SET pushdown = off")
    assert value(connection, "SELECT count(*) FROM s.t JOIN s.d USING (n)") == 1
    assert len(connection.execute("SELECT n FROM s.endless LIMIT 5000").fetchall()) == 5000
    with psycopg.connect(pooler_url, prepare_threshold=None) as neighbour:
        assert value(neighbour, settings) == "0off"
        assert value(neighbour, "SELECT count(*) FROM pg_prepared_statements") == 0


def test_write_through_a_pooler(sources, serve, pooler_url):
    connection = serve("pg", ONE_ROW, url=pooler_url, writable=True)
    connection.execute("BEGIN; UPDATE s.t SET n = 11; INSERT INTO s.t SELECT g, 0 FROM generate_series(2, 3000) g")
    assert value(connection) == 11
    connection.execute("COMMIT")
    assert sources["pg"].rows("SELECT count(*), sum(n) FROM t") == [(3000, 11)]


def test_postgres_over_verified_tls(serve, pooler_url, tmp_path):
    verified = f"{pooler_url}?sslmode=verify-full&sslrootcert={tmp_path}"
    connection = serve("pg", ONE_ROW + LONG_VIEWS, url=f"{verified}/own.pem", max_scan_connections=1)
    assert value(connection, f"SELECT n FROM s.t WHERE id::text <> '{'x' * 3_000_000}'") == 10
    connection.execute("SET pushdown = off")
    assert value(connection, "SELECT count(*) FROM (SELECT n FROM s.endless LIMIT 200000) rows") == 200000
    assert value(connection) == 10
    assert "certificate verify failed" in failure(serve("pg", "", url=f"{verified}/other.pem"), "SELECT * FROM s.t")[1]


def test_mysql_over_tls(sources, serve):
    url = sources["mysql"].url  # MySQL makes a certificate for itself, which nobody vouches for
    connection = serve("mysql", ONE_ROW + LONG_VIEWS, url=f"{url}?sslmode=require")
    threading.Timer(0.3, connection.cancel).start()
    assert failure(connection, "SELECT * FROM s.slow")[0] == "57014"
    assert value(connection) == 10
    assert failure(serve("mysql", "DO 1", url=f"{url}?sslmode=verify-full"), "SELECT * FROM s.t")[0] == "08001"


def test_paused_source_is_let_alone(sources, start_gateway):
    sources["pg"].execute(ONE_ROW)
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url, "paused": False}}})
    connection = gateway.connect()

    def set_paused(before, after):
        gateway.config_path.write_text(gateway.config_path.read_text().replace(f'"paused": {before}', f'"paused": {after}'))
        gateway.process.send_signal(signal.SIGHUP)

    assert value(connection) == 10
    set_paused("false", "true")
    assert eventually(lambda: not sources["pg"].rows("SELECT 1 FROM pg_stat_activity WHERE application_name = 'sluice' AND datname = current_database()"))
    assert failure(connection, "SELECT * FROM s.t")[0] == "57P03"
    set_paused("true", "false")
    assert eventually(lambda: value(connection, "SELECT state FROM sys.sources") == "up")
    assert value(connection) == 10
