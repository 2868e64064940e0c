"""What may be written, by whom, and what becomes of a write among others and among faults."""

import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from harness.processes import eventually
from harness.queries import rows, sqlstate
from harness.relay import Relay, round_trips_in_series

SERVERS = ["pg", "my"]
KINDS = [*SERVERS, "lite"]
COUNTER = "CREATE TABLE t (id bigint PRIMARY KEY, n bigint); INSERT INTO t VALUES (1, 0), (2, 0); CREATE TABLE bag (n bigint); INSERT INTO bag VALUES (0);"
LOCAL = "md5(n::text)::xml IS NOT NULL"  # true, and beyond any source


@pytest.fixture
def serve(serve_source):
    return lambda kind, script=COUNTER, **keys: serve_source(kind, script, **{"writable": True, **keys})


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_writable_source_is_written(serve, sources, kind):
    session = serve(kind, writable=False).connect()
    for sql in ["INSERT INTO s.t VALUES (3, 0)", "UPDATE s.t SET n = 1", "DELETE FROM s.t", "TRUNCATE s.t", "DROP TABLE s.t",
                "CREATE TABLE s.u AS SELECT 1 AS one", "EXPLAIN ANALYZE DELETE FROM s.t", "COPY s.t FROM STDIN"]:
        assert sqlstate(session, sql) == "25006", sql
    assert sqlstate(session, "CREATE INDEX ON s.t (n)") == "0A000"  # making it writable would not help
    assert sources[kind].rows("SELECT count(*), sum(n) FROM t") == [(2, 0)]


@pytest.mark.parametrize("kind", KINDS)
def test_only_names_a_table_without_children(serve, sources, kind):
    session = serve(kind).connect()
    session.execute("UPDATE ONLY s.t SET n = 5; DELETE FROM ONLY s.t WHERE id = 1")
    assert sources[kind].rows("SELECT id, n FROM t") == [(2, 5)]


@pytest.mark.parametrize("is_child_known", [True, False])
@pytest.mark.parametrize("sql, own_rows", [
    ("DELETE FROM ONLY s.mother", []),
    ("DELETE FROM ONLY s.mother WHERE id IN (SELECT generate_series(1, 2) WHERE random() < 2)", []),
    ("UPDATE ONLY s.mother SET id = 5", [(5,)]),
    ("UPDATE ONLY s.mother SET id = 5 + (random() * 0)::int", [(5,)]),
    ("TRUNCATE ONLY s.mother", []),
])
def test_only_spares_the_children(serve, sources, sql, own_rows, is_child_known):
    child = "CREATE TABLE daughter () INHERITS (mother); INSERT INTO daughter VALUES (1), (2);"
    session = serve("pg", "CREATE TABLE mother AS SELECT 1 AS id;" + child * is_child_known).connect()
    session.execute("SELECT FROM s.mother")
    if not is_child_known:
        sources["pg"].execute(child)
    with session.cursor().copy("COPY s.mother TO STDOUT") as copied:
        assert list(copied.rows()) == [("1",)]
    session.execute(sql)
    assert session.execute("TABLE ONLY s.mother").fetchall() == own_rows
    assert sources["pg"].rows("SELECT id FROM daughter ORDER BY id") == [(1,), (2,)]


def test_a_mysql_table_without_a_key_is_searched_only_so_often(serve, sources):
    session = serve("my", """CREATE TABLE bag (n bigint) SELECT seq AS n FROM seq_1_to_20000;
                             CREATE TABLE indexed (n bigint, KEY (n)) SELECT * FROM bag; ANALYZE TABLE indexed""").connect()
    for sql in ("DELETE FROM s.bag WHERE n <= 10001", "UPDATE s.bag SET n = 0 WHERE n <= 10001"):
        assert sqlstate(session, f"{sql} AND {LOCAL}") == "54000", sql
    assert sources["my"].rows("SELECT count(*), min(n) FROM bag") == [(20000, 1)]
    assert session.execute(f"DELETE FROM s.bag WHERE n <= 200 AND {LOCAL}").rowcount == 200
    assert session.execute(f"DELETE FROM s.indexed WHERE n <= 10001 AND {LOCAL}").rowcount == 10001
    assert session.execute("DELETE FROM s.bag").rowcount == 19800


def test_settings_forbid_writes(serve):
    session = serve("lite").connect()
    for prelude in ["BEGIN READ ONLY", "BEGIN ISOLATION LEVEL READ UNCOMMITTED", "BEGIN; SET isolation_level_for_updates = 'read uncommitted'"]:
        session.execute(prelude)
        assert sqlstate(session, "DELETE FROM s.t") == "25006", prelude
        session.execute("ROLLBACK")
    session.execute("SET isolation_level = 'read uncommitted'; SET isolation_level_for_updates = 'read committed'")
    assert session.execute("DELETE FROM s.t").rowcount == 2


def test_level_for_updates_reaches_the_source(serve):
    session = serve("pg", "CREATE TABLE t (id int, level text DEFAULT current_setting('transaction_isolation'))").connect()
    assert rows(session, "INSERT INTO s.t VALUES (1) RETURNING level") == [("read committed",)]
    session.execute("SET isolation_level_for_updates = 'serializable'")
    assert rows(session, "INSERT INTO s.t VALUES (1) RETURNING level") == [("serializable",)]


def test_reads_stay_read_only(serve, sources):
    session = serve("pg", COUNTER + """CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM bag; SELECT 1';
                                       CREATE VIEW sly AS SELECT wipe()""").connect()
    for prelude in ["BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN; UPDATE s.t SET n = n + 1"]:
        session.execute(prelude + "; SAVEPOINT s")
        for _ in range(2):
            assert sqlstate(session, "SELECT * FROM s.sly") == "25006", prelude
            session.execute("ROLLBACK TO s")
        session.execute("UPDATE s.t SET n = n + 1; COMMIT")
    assert sources["pg"].rows("SELECT (SELECT count(*) FROM bag), max(n) FROM t") == [(1, 4)]


def test_second_source_is_refused_before_anything_is_sent(sources, start_gateway):
    for kind in SERVERS:
        sources[kind].execute(COUNTER)
    with closing(Relay(sources["my"].url)) as relay:
        session = start_gateway({"sources": {"a": {"url": sources["pg"].url, "writable": True}, "b": {"url": relay.url, "writable": True}}}).connect()
        session.execute("BEGIN; SAVEPOINT first; DELETE FROM a.t; SAVEPOINT second")
        before = relay.requests
        assert sqlstate(session, "DELETE FROM b.t") == "0A000"
        assert relay.requests == before
        session.execute("ROLLBACK TO first; DELETE FROM b.t WHERE id = 1; COMMIT")
    assert [sources[kind].rows("SELECT count(*) FROM t") for kind in SERVERS] == [[(2,)], [(1,)]]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sql, total", [
    ("UPDATE s.t SET n = n + 1 WHERE id = 1", "SELECT sum(n) FROM t"),
    (f"UPDATE s.t SET n = n + 1 WHERE id = 1 AND {LOCAL}", "SELECT sum(n) FROM t"),
    (f"UPDATE s.bag SET n = n + 1 WHERE {LOCAL}", "SELECT sum(n) FROM bag"),
    ("INSERT INTO s.t VALUES (3, 1) ON CONFLICT (id) DO UPDATE SET n = t.n + (SELECT 1)", "SELECT sum(n) FROM t"),
], ids=["whole", "by key", "without key", "upsert"])
def test_no_update_is_lost(serve, sources, kind, sql, total):
    gateway = serve(kind)
    sessions = [gateway.connect() for _ in range(4)]
    together = threading.Barrier(len(sessions))

    def count(session):
        together.wait()
        return sum(session.execute(sql).rowcount for _ in range(10))

    with ThreadPoolExecutor(len(sessions)) as pool:
        assert sum(pool.map(count, sessions)) == 40
    assert sources[kind].rows(total) == [(40,)]


@pytest.mark.parametrize("kind", SERVERS)
def test_other_rows_are_not_locked_and_a_stale_snapshot_cannot_write(serve, kind):
    gateway = serve(kind, lock_timeout="2s")
    first, second = gateway.connect(), gateway.connect()
    first.execute("BEGIN; UPDATE s.t SET n = 1 WHERE (id::text::xml)::text = '1'")
    assert second.execute("UPDATE s.t SET n = 2 WHERE id = 2").rowcount == 1
    assert rows(second, "SELECT n FROM s.t WHERE id = 1") == [(0,)]
    first.execute("COMMIT")
    first.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM s.t")
    second.execute("UPDATE s.t SET n = 5")
    assert sqlstate(first, f"UPDATE s.t SET n = n + 1 WHERE {LOCAL}") == "40001"


@pytest.mark.parametrize("kind", KINDS)
def test_killed_gateway_leaves_the_source_unchanged(serve, sources, kind):
    gateway = serve(kind)
    session, watcher = gateway.connect(), gateway.connect()
    session.execute("SET write_batch_rows = 100")

    def has_sent_rows():
        return rows(watcher, "SELECT count(*) FROM sys.source_commands WHERE sql LIKE 'COPY%' OR sql LIKE 'INSERT%'")[0][0] >= (1 if kind == "pg" else 3)

    with pytest.raises(psycopg.OperationalError), session.cursor().copy("COPY s.t FROM STDIN") as copy:
        for id in range(10, 50_000):
            copy.write_row((id, id))
        assert eventually(has_sent_rows)
        gateway.kill()
    sources[kind].execute("INSERT INTO t VALUES (10, 0)")  # waits for the source to roll back
    assert sources[kind].rows("SELECT count(*) FROM t") == [(3,)]


@pytest.mark.parametrize("kind", SERVERS)
def test_lost_write_is_not_sent_again_and_lost_commit_says_so(serve, sources, kind):
    with closing(Relay(sources[kind].url)) as relay:
        session = serve(kind, url=relay.url).connect()
        session.execute("BEGIN; UPDATE s.t SET n = 1")
        relay.cut_after_bytes = 0
        assert sqlstate(session, "INSERT INTO s.bag VALUES (1)") == "08006"
        assert session.execute("COMMIT").statusmessage == "ROLLBACK"

        session.execute("BEGIN; UPDATE s.t SET n = 2; SAVEPOINT s")
        relay.cut()
        assert sqlstate(session, "SELECT * FROM s.t") == "08006"
        session.execute("ROLLBACK TO s")
        assert sqlstate(session, "COMMIT") == "08006"
        assert sources[kind].rows("SELECT (SELECT count(*) FROM bag), max(n) FROM t") == [(1, 0)]

        session.execute("BEGIN; UPDATE s.t SET n = 3")
        relay.cut_after_bytes = 0
        assert sqlstate(session, "COMMIT") == "08007"
        assert rows(session, "SELECT max(n) FROM s.t") == [(3,)]


@pytest.mark.parametrize("kind", KINDS)
def test_table_that_is_gone_is_reported_so(serve, sources, kind):
    session = serve(kind).connect()
    session.execute("UPDATE s.bag SET n = 1")
    sources[kind].execute("DROP TABLE bag")
    assert sqlstate(session, "UPDATE s.bag SET n = 1") == "42P01"


def test_deferred_constraint_fails_the_commit(serve, sources):
    session = serve("pg", "CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)").connect()
    assert sqlstate(session, "INSERT INTO s.t VALUES (1), (1)") == "23505"
    assert rows(session, "SELECT count(*) FROM s.t") == [(0,)]


@pytest.mark.parametrize("kind", KINDS)
def test_cancelled_write_is_undone(serve, kind):
    session = serve(kind).connect()
    session.execute("SET statement_timeout = 300")
    assert sqlstate(session, "INSERT INTO s.bag SELECT generate_series(1, 1000000000)") == "57014"
    session.execute("RESET statement_timeout")
    assert rows(session, "SELECT count(*) FROM s.bag") == [(1,)]


@pytest.mark.parametrize("kind, most", [("pg", 2), ("my", 4)])
def test_one_row_takes_few_round_trips(serve, sources, kind, most):
    with closing(Relay(sources[kind].url)) as relay:
        session = serve(kind, url=relay.url).connect()
        session.execute("INSERT INTO s.t VALUES (3, 0)")
        relay.delay = 0.01
        for sql in "INSERT INTO s.t VALUES (4, 0)", "UPDATE s.t SET n = n + 1 WHERE id = 4", "DELETE FROM s.t WHERE id = 4":
            relay.round_trips.clear()
            assert session.execute(sql).rowcount == 1
            assert round_trips_in_series([relay]) <= most, sql


def test_writes_are_logged_and_batched(serve):
    gateway = serve("my")
    gateway.connect().execute("SET write_batch_rows = 400; INSERT INTO s.bag SELECT generate_series(1, 1000)")

    def rows_sent():
        events = map(json.loads, (gateway.folder / "state/commands.jsonl").read_text().splitlines())
        return [event["rows"] for event in events if event["event"] == "source_end"]

    assert eventually(lambda: rows_sent() == [400, 400, 200])


@pytest.mark.parametrize("kind", KINDS)
def test_grants_policies_and_masks_bind_writes(serve, sources, reference, kind):
    script = """CREATE TABLE staff (id bigint PRIMARY KEY, team bigint DEFAULT 0, pay bigint CHECK (pay >= 0), note varchar(9));
                INSERT INTO staff VALUES (1, 0, 0, 'hidden'), (2, 1, 200, 'b'), (3, 1, 300, 'c'), (4, 2, 400, 'd');"""
    user = f"u{secrets.token_hex(4)}"
    gateway = serve(kind, script)
    admin = gateway.connect()
    reference.execute(f"CREATE SCHEMA s; SET search_path = s; {script}")
    for sql in [f"CREATE USER {user} PASSWORD 'p'", f"GRANT USAGE ON SCHEMA s TO {user}",
                f"GRANT SELECT (id, team, pay), INSERT, UPDATE (team, pay), DELETE ON s.staff TO {user}",
                "ALTER TABLE s.staff ENABLE ROW LEVEL SECURITY", "CREATE POLICY seen ON s.staff FOR SELECT USING (team > 0)",
                "CREATE POLICY added ON s.staff FOR INSERT WITH CHECK (team = 1)",
                "CREATE POLICY changed ON s.staff FOR UPDATE USING (team < 2) WITH CHECK (pay < 1000)",
                "CREATE POLICY gone ON s.staff FOR DELETE USING (team <> 1)"]:
        admin.execute(sql)
        reference.execute(sql)
    ours, theirs = gateway.connect(user=user, password="p"), reference.connect(user=user, password="p")
    try:
        for sql in ["UPDATE s.staff SET pay = 60000 / pay", "UPDATE s.staff SET pay = pay * 10", "UPDATE s.staff SET note = 'x'",
                    "UPDATE s.staff SET pay = 1 WHERE note = 'b'", "UPDATE s.staff SET team = 0 WHERE id = 2", "DELETE FROM s.staff RETURNING *",
                    "DELETE FROM s.staff WHERE 1 / pay = 0 RETURNING id", "INSERT INTO s.staff VALUES (5, 1, 5)",
                    "INSERT INTO s.staff VALUES (1, 2, 5)", "INSERT INTO s.staff (id) VALUES (6)", "UPDATE s.staff SET pay = 7",
                    "INSERT INTO s.staff VALUES (2, 1, 9) ON CONFLICT (id) DO UPDATE SET pay = excluded.pay",
                    "INSERT INTO s.staff VALUES (2, 1, 9) ON CONFLICT (id) DO UPDATE SET pay = 5000", "TRUNCATE s.staff",
                    "DROP TABLE s.staff", "CREATE TABLE s.mine (a int)"]:
            assert sqlstate(ours, sql) == sqlstate(theirs, sql), sql
            assert rows(admin, "SELECT * FROM s.staff ORDER BY id") == reference.rows("SELECT * FROM s.staff ORDER BY id"), sql
    finally:
        theirs.close()
        reference.execute(f"DROP OWNED BY {user}; DROP ROLE {user}")

    with pytest.raises(psycopg.errors.CheckViolation) as refusal:
        ours.execute("UPDATE s.staff SET pay = -1 WHERE id = 3")
    assert refusal.value.diag.message_detail is None
    admin.execute("CREATE MASK ON s.staff (pay) USING (-5)")
    assert ours.execute("UPDATE s.staff SET team = 1 WHERE pay = 7").rowcount == 0
    assert rows(ours, "UPDATE s.staff SET team = 1 WHERE id = 3 RETURNING pay") == [(-5,)]
    assert rows(admin, "SELECT pay FROM s.staff WHERE id = 3") == [(7,)]
