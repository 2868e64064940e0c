"""The pool of a source's connections: its bounds, and the snapshots that its connections share."""

import threading

import pytest

from harness.probe_tables import DIGITS, LOOKUP, ONE_ROW
from harness.processes import eventually
from harness.queries import failure, value

SERVERS = ["pg", "my", "mysql"]
KINDS = [*SERVERS, "lite"]


@pytest.mark.parametrize("kind", SERVERS)
def test_lookup_is_one_request_on_a_pooled_connection(connect_through, relay_to, kind):
    relay = relay_to(kind)
    connection = connect_through(kind, ONE_ROW, url=relay.url)
    value(connection, LOOKUP)
    before = relay.requests
    assert [value(connection, LOOKUP) for _ in range(10)] == [10] * 10
    assert (relay.requests - before, relay.accepted) == (10, 1)


@pytest.mark.parametrize("limits", [{"max_queued": 0}, {"queue_timeout": "100ms"}])
def test_queue_for_connections_is_bounded(sources, start_gateway, limits):
    sources["pg"].execute(ONE_ROW)
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url, "max_connections": 1} | limits}})
    holder, other = gateway.connect(), gateway.connect()
    holder.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    value(holder, LOOKUP)
    assert failure(other, "SELECT * FROM s.t")[0] == "53300"
    holder.execute("COMMIT")
    assert value(other, LOOKUP) == 10


def test_pools_of_one_do_not_deadlock(sources, start_gateway):
    for kind in "pg", "my":
        sources[kind].execute(ONE_ROW)
    gateway = start_gateway({"sources": {kind: {"url": sources[kind].url, "max_connections": 1} for kind in ("pg", "my")}})
    answers = []

    def work(first, second):
        with gateway.connect() as connection:
            sql = f"SELECT count(*) FROM {first}.t a JOIN {second}.t b USING (id) JOIN {first}.t c ON c.n = b.n"
            answers.extend(value(connection, sql) for _ in range(30))

    workers = [threading.Thread(target=work, args=order) for order in [("pg", "my"), ("my", "pg")] * 3]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(30)
    assert answers == [1] * 180


@pytest.mark.parametrize("kind, connections", [("pg", 4), ("pg", 1), ("my", 4), ("mysql", 4), ("lite", 4)])
def test_queries_of_a_statement_see_one_snapshot(sources, connect_through, kind, connections):
    connection = connect_through(kind, ("PRAGMA journal_mode = WAL;" if kind == "lite" else "") + f"""{DIGITS}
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
def test_paused_result_is_spooled_when_its_connection_is_needed(connect_through, kind):
    connection = connect_through(kind, f"{ONE_ROW} {DIGITS} CREATE VIEW big AS SELECT a.n FROM d a, d b, d c WHERE c.n < 20", max_connections=1)
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; DECLARE c CURSOR FOR SELECT n FROM s.big")
    first = connection.execute("FETCH 10 FROM c").fetchall()
    assert value(connection, LOOKUP) == 10
    assert sum(n for (n,) in first + connection.execute("FETCH ALL FROM c").fetchall()) == 4950 * 2000


def test_reload_adds_a_source_and_keeps_connections(sources, start_gateway, relay_to):
    for kind in "pg", "lite":
        sources[kind].execute(ONE_ROW)
    relay = relay_to("pg")
    gateway = start_gateway({"sources": {"s": {"url": relay.url}}})
    connection = gateway.connect()
    value(connection, LOOKUP)
    gateway.config["sources"]["added"] = {"url": sources["lite"].url}
    assert gateway.reload()
    assert eventually(lambda: value(connection, "SELECT to_regclass('added.t')"))
    assert value(connection, "SELECT count(*) FROM s.t JOIN added.t USING (id)") == 1
    assert relay.accepted == 1


def test_paused_source_is_let_alone(sources, start_gateway):
    sources["pg"].execute(ONE_ROW)
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url, "paused": False}}})
    connection = gateway.connect()

    def set_paused(paused):
        gateway.config["sources"]["s"]["paused"] = paused
        assert gateway.reload()

    assert value(connection, LOOKUP) == 10
    set_paused(True)
    assert eventually(lambda: not sources["pg"].rows("SELECT 1 FROM pg_stat_activity WHERE application_name = 'sluice' AND datname = current_database()"))
    assert failure(connection, "SELECT * FROM s.t")[0] == "57P03"
    set_paused(False)
    assert eventually(lambda: value(connection, "SELECT state FROM sys.sources") == "up")
    assert value(connection, LOOKUP) == 10


def test_an_idle_connection_to_a_source_is_closed(start_gateway, sources):
    sources["pg"].execute("CREATE TABLE t AS SELECT 7 AS n")
    with start_gateway({"sources": {"s": {"url": sources["pg"].url, "idle_timeout": "100ms"}}}).connect() as connection:
        assert value(connection, "TABLE s.t") == 7
        assert eventually(lambda: not sources["pg"].rows("SELECT 1 FROM pg_stat_activity WHERE application_name = 'sluice' AND datname = current_database()"))
        assert value(connection, "TABLE s.t") == 7


def test_a_parallel_scan_under_updates_sees_each_row_once(start_gateway, sources):
    sources["pg"].execute("""CREATE TABLE t AS SELECT id, 0 AS balance, repeat('x', 100) AS filler FROM generate_series(1, 300000) id;
                             CREATE INDEX ON t (id); ANALYZE""")
    gateway = start_gateway({"sources": {"s": {"url": sources["pg"].url}}})
    connection = gateway.connect(options="-c pushdown=off")
    sql = "SELECT count(*), count(DISTINCT id), sum(balance), max(filler) > '', max(balance) > 0 FROM s.t"
    done, moved = threading.Event(), threading.Event()

    def transfer():
        """Each update moves rows from both ends of the table to other pages."""
        with sources["pg"].connect() as writer:
            for first in range(0, 150_000, 20):
                writer.execute(f"""UPDATE t SET balance = balance + CASE WHEN id <= 150000 THEN 1 ELSE -1 END
                                   WHERE id BETWEEN {first + 1} AND {first + 20} OR id BETWEEN {299981 - first} AND {300000 - first}""")
                moved.set()
                if done.wait(0.001):
                    return

    writer = threading.Thread(target=transfer)
    writer.start()
    try:
        moved.wait()
        assert {connection.execute(sql).fetchone() for _ in range(5)} == {(300_000, 300_000, 0, True, True)}
        assert eventually(lambda: "ctid" in (gateway.folder / "state/commands.jsonl").read_text())
    finally:
        done.set()
        writer.join()
