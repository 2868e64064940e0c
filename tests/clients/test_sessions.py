"""What a session holds, and how it is stopped and made to let go."""

import signal

import psycopg
import pytest

from harness.processes import eventually
from harness.queries import cancelling, sqlstate, value
from harness.wire import SYNC, Wire, bind, execute, parse, query

ENDLESS = "SELECT count(*) FROM generate_series(1, 100000000000)"
ROWS = 200_000


def await_value(connection, sql, wanted):
    assert eventually(lambda: value(connection, sql) == wanted), f"{sql} stays {value(connection, sql)}"


def await_active(connection, count):
    await_value(connection, "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT count(*) FROM gen%'", count)


def await_idle_source(connection):
    await_value(connection, "SELECT connections_in_use FROM sys.sources", 0)


@pytest.fixture
def served(sources, start_gateway):
    sources["pg"].execute(f"CREATE TABLE wide AS SELECT n, repeat('x', 200) AS s FROM generate_series(1, {ROWS}) n;"
                          "CREATE TABLE small AS SELECT n FROM generate_series(1, 3) n; ANALYZE")
    return start_gateway({"sources": {"pg": {"url": sources["pg"].url, "max_connections": 2}}})


def test_timeout_and_cancel_leave_the_session_usable(gateway):
    with gateway.connect() as connection:
        with pytest.raises(psycopg.errors.QueryCanceled, match="statement timeout"):
            connection.execute(f"SET statement_timeout = 50; {ENDLESS}")
        connection.cancel()
        with pytest.raises(psycopg.errors.QueryCanceled, match="user request"), cancelling(connection.cancel):
            connection.execute(ENDLESS)
        assert value(connection, "SELECT 1") == 1


def test_a_lost_client_stops_its_statement(gateway):
    with gateway.connect() as watcher:
        with Wire.logged_in(gateway.connect()) as wire:
            wire.send(query(ENDLESS))
            await_active(watcher, 1)
        await_active(watcher, 0)


@pytest.mark.parametrize("sql, error", [
    ("SET idle_session_timeout = 50", "idle-session"),
    ("SET idle_in_transaction_session_timeout = 50; BEGIN", "idle-in-transaction"),
])
def test_idle_timeouts(gateway, sql, error):
    with Wire.logged_in(gateway.connect()) as wire:
        wire.send(query(sql))
        wire.read_until_ready()
        assert error.encode() in wire.read()[1]
        assert wire.read() is None


@pytest.mark.parametrize("sql", ["", ENDLESS])
def test_terminating_a_backend(gateway, sql):
    victim = gateway.connect()
    pid = victim.info.backend_pid
    with gateway.connect() as admin, Wire.logged_in(victim) as wire:
        wire.send(query(sql))
        await_active(admin, 1 if sql else 0)
        assert value(admin, f"SELECT pg_terminate_backend({pid})")
        assert b"57P01" in list(iter(wire.read, None))[-1][1]


def test_idle_connections_take_no_thread(start_gateway):
    gateway = start_gateway()
    connections = [gateway.connect() for _ in range(200)]
    assert gateway.threads() < 20
    for connection in connections:
        with connection:
            assert value(connection, "SELECT 1") == 1


@pytest.mark.parametrize("first_rows", [0, 10])
def test_a_stalled_client_lets_go_of_its_source(served, first_rows):
    with served.connect() as watcher, Wire.logged_in(served.connect(options="-c stalled_client_timeout=200")) as wire:
        wire.send(query("BEGIN"), parse("SELECT * FROM wide"), bind(), execute(rows=first_rows), SYNC)
        wire.read_until_ready()
        first = [wire.read() for _ in range(3)]
        await_idle_source(watcher)
        wire.send(execute(), SYNC)
        replies = first + wire.read_until_ready() + wire.read_until_ready()
        numbers = sorted(int(body[6:6 + body[5]]) for kind, body in replies if kind == "D")
        assert numbers == list(range(1, ROWS + 1))


def test_open_cursors_do_not_starve_their_own_session(served):
    with served.connect(options="-c statement_timeout=30s") as connection, connection.transaction():
        for name in "abcd":
            connection.execute(f"DECLARE {name} CURSOR FOR SELECT * FROM wide; FETCH {name}")
        assert [connection.execute(f"MOVE ALL {name}").rowcount for name in "abcd"] == [ROWS - 1] * 4


def test_large_cursors_and_tables_go_to_disk_within_a_limit(served):
    with served.connect() as connection:
        connection.execute("DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT * FROM wide ORDER BY n")
        assert [value(connection, f"FETCH ABSOLUTE {n} FROM c") for n in (150_000, 7, -1)] == [150_000, 7, ROWS]
        connection.execute("CREATE TEMP TABLE copy AS TABLE wide; DELETE FROM copy WHERE n % 2 = 0")
        assert value(connection, "SELECT sum(length(s)) FROM copy") == ROWS * 100
        with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
            connection.execute("SET temp_file_limit = '1MB'; CREATE TEMP TABLE more AS TABLE wide")


def test_a_cursor_prints_in_the_styles_of_its_fetch(served):
    with served.connect() as connection, connection.transaction():
        connection.execute("DECLARE c CURSOR FOR SELECT date '2020-01-01' + n FROM small ORDER BY n")
        connection.execute("SET DateStyle = German")
        assert connection.execute("FETCH c").pgresult.get_value(0, 0) == b"02.01.2020"
        assert connection.execute("FETCH c", binary=True).pgresult.get_value(0, 0) == (7307).to_bytes(4, "big")


def test_a_temporary_table_is_private_and_feeds_a_dependent_join(served, sources):
    with served.connect() as first, served.connect() as second:
        for connection, key in (first, 5), (second, 6):
            connection.execute(f"CREATE TEMP TABLE keys AS SELECT {key} AS n")
        join = "SELECT n FROM wide JOIN keys USING (n)"
        assert [value(connection, join) for connection in (first, second)] == [5, 6]
        assert "Keys Sent: 1" in str(first.execute(f"EXPLAIN ANALYZE {join}").fetchall())
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
            first.execute("DELETE FROM small")


@pytest.mark.parametrize("level, later", [("READ COMMITTED", 4), ("REPEATABLE READ", 3)])
def test_isolation(served, sources, level, later):
    with served.connect() as connection:
        connection.execute(f"BEGIN ISOLATION LEVEL {level}")
        assert value(connection, "SELECT count(*) FROM small") == 3
        sources["pg"].execute("INSERT INTO small VALUES (4)")
        assert value(connection, "SELECT count(*) FROM small") == later
        connection.execute("COMMIT")
        await_idle_source(connection)


def test_a_changed_source_is_followed(served, sources):
    with served.connect() as connection:
        connection.execute("SELECT min(n) FROM small")
        sources["pg"].execute("ALTER TABLE small ALTER n TYPE text")
        assert connection.execute("SELECT min(n) FROM small").fetchone() == ("1",)
        sources["pg"].execute("ALTER TABLE small ALTER n TYPE int USING n::int")
        assert connection.execute("SELECT min(n) FROM small", binary=True).fetchone() == (1,)
        sources["pg"].execute("CREATE TABLE fresh AS SELECT 7 AS n")
        assert eventually(lambda: sqlstate(connection, "TABLE fresh") is None)
        assert value(connection, "SELECT n FROM fresh") == 7


def test_statistics_can_be_set_and_sampled(served):
    with served.connect() as connection:
        connection.execute("CALL sys.set_table_stats('pg.small', 5000); ANALYZE wide")
        connection.execute("CALL sys.set_column_stats('small', 'n', 10, 0, NULL, NULL)")
        assert "rows=5000 " in value(connection, "EXPLAIN SELECT n FROM small")
        with pytest.raises(psycopg.errors.InvalidParameterValue):
            connection.execute("CALL sys.set_table_stats('small', -1)")


def test_sigterm_waits_for_open_transactions_only(start_gateway):
    gateway = start_gateway()
    with Wire.logged_in(gateway.connect()) as idle, Wire.logged_in(gateway.connect()) as busy:
        busy.send(query("BEGIN"))
        busy.read_until_ready()
        gateway.process.send_signal(signal.SIGTERM)
        assert b"57P01" in idle.read()[1]
        busy.send(query("SELECT 1; COMMIT"))
        assert busy.read_until_ready()[-2:] == [("C", b"COMMIT\0"), ("Z", b"I")]
        assert gateway.process.wait(10) == 0
