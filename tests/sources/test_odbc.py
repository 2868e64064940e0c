"""Sources behind ODBC drivers: three for products that Sluice knows, and Virtuoso's for one that it does not."""

import datetime
import math
import shutil
import signal
import subprocess
from decimal import Decimal

import psycopg
import pytest

from harness.drivers import odbc_driver, odbc_string
from harness.processes import Daemon, free_port
from harness.queries import cancelling, plan_of, rows

KINDS = ["my", "pg", "lite", "virtuoso"]
LONG = "é😀" * 20000


class Virtuoso:
    def __init__(self, folder):
        program = shutil.which("virtuoso-t") or pytest.skip("Virtuoso is not installed")
        self.port = free_port()
        (folder / "virtuoso.ini").write_text(f"[Database]\n[Parameters]\nCaseMode = 2\nServerPort = 127.0.0.1:{self.port}\nDisableUnixSocket = 1\n")
        self.daemon = Daemon([program, "+foreground"], folder / "virtuoso.out", signal.SIGKILL, cwd=folder)
        self.daemon.wait_until(lambda: "Server online" in self.daemon.output())  # a probe of its port can crash it

    def execute(self, script):
        done = subprocess.run(["isql-vt", f"127.0.0.1:{self.port}", "dba", "dba"], input=f"SET MACRO_SUBSTITUTION OFF;\n{script};\n",
                              capture_output=True, text=True)
        assert "*** Error" not in done.stdout + done.stderr, done.stdout + done.stderr


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    server = Virtuoso(tmp_path_factory.mktemp("virtuoso"))
    yield server
    server.daemon.stop()


@pytest.fixture
def serve(request, sources, start_gateway):
    """Runs statements at a source, and gives a connection to a gateway that reads it through ODBC."""
    connections = []

    def start(kind, *statements, **keys):
        if kind == "virtuoso":
            server = request.getfixturevalue("virtuoso")
            catalog = f"c{free_port()}"
            server.execute(";\n".join([f"USE {catalog}", *statements]))
            url = (f"odbc:Driver={odbc_driver('virtodbcu_r.so')};Host=127.0.0.1:{server.port};UID=dba;PWD=dba;Database={catalog}")
        else:
            sources[kind].execute(";\n".join(statements))
            url = f"odbc:{odbc_string(sources[kind].url)}"
        connections.append(start_gateway({"sources": {"s": {"url": url} | keys}}).connect())
        return connections[-1]

    yield start
    for connection in connections:
        connection.close()


def digits(count):
    return ["CREATE TABLE d (n integer)", *(f"INSERT INTO d VALUES ({n})" for n in range(count))]


@pytest.mark.parametrize("kind", KINDS)
def test_values(serve, kind):
    stamp = {"my": "datetime(6)", "pg": "timestamp"}.get(kind, "datetime")
    day, time = ("stringdate('2024-02-29')", "stringdate('2024-02-29 23:59:58.5')") if kind == "virtuoso" else ("'2024-02-29'", "'2024-02-29 23:59:58.5'")
    connection = serve(
        kind, f"CREATE TABLE t (id integer PRIMARY KEY, b bigint, n decimal(12,3), f double precision, v varchar(9), d date, ts {stamp})",
        f"INSERT INTO t VALUES (1, 9223372036854775807, -1.25, 0.125, 'it''s ', {day}, {time})", "INSERT INTO t (id) VALUES (2)")
    expected = [(1, 2**63 - 1, Decimal("-1.250"), 0.125, "it's ", datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 23, 59, 58, 500000)),
                (2, *[None] * 6)]
    assert rows(connection, "SELECT * FROM s.t ORDER BY id") == expected
    assert rows(connection, "SELECT * FROM s.t WHERE id = %s AND d = '2024-02-29' AND n < 0", 1) == expected[:1]
    assert rows(connection, "SELECT id FROM s.t WHERE b = %s", 2**63 - 1) == [(1,)]
    assert rows(connection, "SELECT id FROM s.t WHERE b = %s", 2**63 - 2) == []
    assert rows(connection, "SELECT id FROM s.t WHERE id > %s AND id < %s", -1, 2) == [(1,)]
    assert rows(connection, "SELECT id FROM s.t WHERE v = 'it''s' OR v = 'IT''S '") == []
    assert "WHERE" in plan_of(connection, "SELECT b FROM s.t WHERE id = 1")
    assert rows(connection, "SELECT count(*) FROM pg_index WHERE indrelid = 's.t'::regclass AND indisprimary") == [(1,)]


@pytest.mark.parametrize("kind", ["my", "pg", "lite"])
def test_wide_and_long_text(serve, kind):
    connection = serve(kind, f"CREATE TABLE t (id integer, \"é\" varchar(2), l {'longtext' if kind == 'my' else 'text'})".replace('"', "`" if kind == "my" else '"'),
                       f"INSERT INTO t VALUES (1, '😀😀', '{LONG}'), (2, '', '{'x' * 4096}'), (3, 'e', '')")
    assert rows(connection, "SELECT é, l FROM s.t ORDER BY id") == [("😀😀", LONG), ("", "x" * 4096), ("e", "")]
    assert rows(connection, "SELECT é FROM s.t WHERE é = '😀😀'") == [("😀😀",)]
    assert rows(connection, "SELECT id FROM s.t WHERE é = %s", "😀😀") == [(1,)]


@pytest.mark.parametrize("kind", ["my", "pg", "lite"])
def test_values_of_every_length_come_whole(serve, kind):
    texts = [None, *("".join('a"é,()'[n % 6] for n in range(length)) for length in [*range(300), 4095, 4096, 9000, 1])]
    values = ", ".join(f"({id}, {'NULL' if text is None else repr(text)})" for id, text in enumerate(texts))
    connection = serve(kind, "CREATE TABLE t (id integer, s text)", f"INSERT INTO t VALUES {values}")
    assert rows(connection, "SELECT s, id, s FROM s.t ORDER BY id") == [(text, id, text) for id, text in enumerate(texts)]


def test_postgres_types_are_seen_as_they_are(serve):
    connection = serve("pg", "CREATE DOMAIN price AS numeric(5,2)", "CREATE TYPE size AS ENUM ('s', 'm')",
                       "CREATE TABLE t (p price, n numeric, v varchar, e size, a int[], d date)",
                       "INSERT INTO t VALUES (1.5, 0.1234567891, repeat('x', 300), 'm', '{1,NULL}', '0044-03-15 BC')")
    assert rows(connection, "SELECT p, n, length(v), e > 's', a, d::text FROM s.t") == [
        (Decimal("1.50"), Decimal("0.1234567891"), 300, True, [1, None], "0044-03-15 BC")]


def test_invalid_mariadb_date_is_an_error(serve):
    connection = serve("my", "CREATE TABLE t (zero date, partly date)", "INSERT INTO t VALUES ('0000-00-00', '2021-00-09')")
    assert rows(connection, "SELECT zero FROM s.t") == [(None,)]
    with pytest.raises(psycopg.DataError, match="t.partly.*2021-00-09"):
        rows(connection, "SELECT partly FROM s.t")


def test_sqlite_floats_keep_all_their_digits(serve):
    connection = serve("lite", "CREATE TABLE t (f double, n numeric)", "INSERT INTO t VALUES (0.1 + 0.2, 1234567890123.456)")
    assert rows(connection, "SELECT * FROM s.t") == [(0.1 + 0.2, Decimal("1234567890123.456"))]


def test_sqlite_rows_may_be_wide_and_hold_anything(serve):
    names = [f"c{n}" for n in range(230)]
    connection = serve("lite", f"CREATE TABLE wide ({', '.join(f'{name} int' for name in names)})",
                       f"INSERT INTO wide VALUES ({', '.join(name[1:] for name in names)})", "CREATE TABLE t (id int, v, f real, d date)",
                       """INSERT INTO t VALUES (1, 2.0, 1e999, 20240101), (2, x'41', -1e999, NULL), (3, '["1"]', 3, NULL)""",
                       "CREATE VIEW j AS SELECT json_array('1') AS a", "CREATE TABLE b (v varchar(3))", "INSERT INTO b VALUES (x'41')")
    assert rows(connection, "TABLE s.b") == [("A",)]
    assert rows(connection, "TABLE s.wide") == [tuple(range(230))]
    assert rows(connection, "SELECT v, f FROM s.t ORDER BY id DESC") == [('["1"]', 3), ("A", -math.inf), ("2", math.inf)]
    assert rows(connection, "TABLE s.j") == [('["1"]',)]
    with pytest.raises(psycopg.errors.InvalidDatetimeFormat, match="t.d"):
        rows(connection, "SELECT d FROM s.t")


def test_large_postgres_table_is_read_in_ranges_of_one_snapshot(sources, serve):
    connection = serve("pg", "CREATE TABLE t AS SELECT generate_series(1, 250000) AS n", "ANALYZE t")
    connection.execute("SET pushdown = off; BEGIN ISOLATION LEVEL REPEATABLE READ")
    assert rows(connection, "SELECT n FROM s.t LIMIT 1") == [(1,)]
    sources["pg"].execute("DELETE FROM t WHERE n % 1000 = 0")
    for _ in range(5):  # any of a statement's connections may be the one that is kept for the next
        assert rows(connection, "SELECT count(n) FROM s.t") == [(250000,)]
    assert "page ranges" in str(rows(connection, "EXPLAIN ANALYZE SELECT count(n) FROM s.t"))
    connection.execute("COMMIT")
    assert rows(connection, "SELECT count(n) FROM s.t") == [(249750,)]
    sources["pg"].execute("ALTER TABLE t ALTER n TYPE numeric(9,1) USING n + 0.5")
    assert rows(connection, "SELECT min(n) FROM s.t") == [(Decimal("1.5"),)]


@pytest.mark.parametrize("kind", ["pg", "lite"])
def test_reading_ahead_stops_at_a_limit_and_reports_errors(serve, kind):
    """Each view gives its first rows at once. Then one falls silent, and the other fails."""
    endless = "WITH RECURSIVE r (n) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT n + 1 FROM r) SELECT n FROM r"
    connection = serve(kind, f"CREATE VIEW silent AS {endless} WHERE n <= 31000",
                       f"CREATE VIEW failing AS {endless} WHERE abs(n - 30002 + (CASE WHEN n > 30000 THEN -9223372036854775807 ELSE 0 END)) > 0",
                       max_connections=1)
    connection.execute("SET pushdown = off")
    assert len(rows(connection, "SELECT n FROM s.silent LIMIT 27000")) == 27000
    with pytest.raises(psycopg.Error, match="out of range|overflow"):
        rows(connection, "SELECT count(n) FROM s.failing")
    assert len(rows(connection, "SELECT n FROM s.failing LIMIT 5000")) == 5000


@pytest.mark.parametrize("kind, declared, value", [("my", "blob", "x'00ff'"), ("pg", "bytea", r"'\x00ff'"), ("lite", "blob", "x'00ff'")])
def test_bytes(serve, kind, declared, value):
    connection = serve(kind, f"CREATE TABLE t (b {declared})", f"INSERT INTO t VALUES ({value})")
    assert rows(connection, "SELECT b FROM s.t") == [(b"\0\xff",)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pushdown", ["on", "off"])
def test_many_rows_joins_and_groups(serve, kind, pushdown):
    connection = serve(kind, *digits(30), "CREATE VIEW many AS SELECT a.n AS x, b.n AS y, c.n AS z FROM d a, d b, d c")
    connection.execute(f"SET pushdown = {pushdown}")
    assert sum(map(sum, rows(connection, "SELECT * FROM s.many"))) == 3 * 435 * 900
    assert len(rows(connection, "SELECT * FROM s.many LIMIT 3")) == 3
    assert rows(connection, "SELECT x, count(*), max(n) FROM s.many LEFT JOIN s.d ON n = y AND n < 5 WHERE x < 2 GROUP BY x ORDER BY x") == [
        (0, 900, 4), (1, 900, 4)]


@pytest.mark.parametrize("kind", KINDS)
def test_cancel(serve, kind):
    connection = serve(kind, *digits(50), "CREATE VIEW slow AS SELECT count(*) AS n FROM d a, d b, d c, d e, d f, d g, d h "
                       "WHERE a.n + b.n + c.n + e.n + f.n + g.n + h.n > 0", max_connections=1,
                       statement_timeout="2s" if kind == "virtuoso" else "1h")  # an unknown driver is not interrupted
    rows(connection, "SELECT 1")
    with pytest.raises(psycopg.errors.QueryCanceled, match="user request"), cancelling(connection.cancel):
        rows(connection, "SELECT * FROM s.slow")
    assert rows(connection, "SELECT count(*) FROM s.d") == [(50,)]


@pytest.mark.parametrize("kind", ["my", "pg"])
def test_snapshot_and_changed_table(sources, serve, kind):
    connection = serve(kind, "CREATE TABLE t (a integer, n decimal(5,1))", "INSERT INTO t VALUES (1, 1)")
    connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    assert rows(connection, "SELECT a FROM s.t") == [(1,)]
    sources[kind].execute("UPDATE t SET a = 2")
    assert rows(connection, "SELECT a FROM s.t") == [(1,)]
    connection.execute("COMMIT")
    sources[kind].execute("DROP TABLE t; CREATE TABLE t (a integer, n decimal(5,3)); INSERT INTO t VALUES (3, 1.125)")
    assert rows(connection, "SELECT * FROM s.t") == [(3, Decimal("1.125"))]
    sources[kind].execute("ALTER TABLE t DROP COLUMN n")
    assert rows(connection, "SELECT * FROM s.t") == [(3,)]


def test_secrets_are_not_shown(start_gateway):
    gateway = start_gateway({"sources": {"s": {"url": "odbc:Driver=/no/such/driver.so;UID=ana;PWD={a;hunter2}}};Token=hunter2"}}})
    with gateway.connect() as connection:
        with pytest.raises(psycopg.OperationalError, match='source "s"') as raised:
            rows(connection, "SELECT * FROM s.t")
        shown = str(raised.value) + str(rows(connection, "SELECT * FROM sys.sources"))
    assert "uid=ana" in shown
    assert "hunter2" not in shown


def test_fetch_rows_sizes_the_round_trips(serve):
    connection = serve("my", "CREATE TABLE t (n integer); INSERT INTO t SELECT seq FROM seq_1_to_8999")
    connection.execute("SET batch_rows = 10000")
    for size, batches in (4500, 2), (3000, 3):
        connection.execute(f"SET fetch_rows = {size}")
        assert f"Batches: {batches} " in str(rows(connection, "EXPLAIN ANALYZE SELECT n FROM s.t"))
        assert sorted(rows(connection, "SELECT n FROM s.t")) == [(n,) for n in range(1, 9000)]


@pytest.mark.parametrize("kind", ["pg", "lite"])
def test_rows_stream(serve, kind):
    connection = serve(kind, "CREATE VIEW endless AS WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r")
    connection.execute("SET pushdown = off; SET statement_timeout = '20s'")
    assert len(connection.execute("SELECT n FROM s.endless LIMIT 3").fetchall()) == 3
