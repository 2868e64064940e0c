"""sys.native, which passes a query through to a source."""

import datetime
import uuid
from contextlib import closing
from decimal import Decimal

import psycopg
import pytest

from harness.drivers import odbc_string
from harness.gateway import ADMINS
from harness.processes import eventually
from harness.queries import cancelling, failure, plan_of, rows, sqlstate, value

KINDS = ["pg", "my", "mysql", "lite", "trino", "odbc-pg", "odbc-my", "odbc-lite"]
ITEMS = ["CREATE TABLE items (id integer, name varchar(10), price decimal(8, 2))",
         "INSERT INTO items VALUES (1, 'nut', 1.50), (2, 'bolt', 2.25), (3, 'é', NULL)"]


def native(sql):
    return f"sys.native('s', $native${sql}$native$)"


@pytest.fixture
def serve(sources, start_gateway):
    """Gives the source's database, a gateway that has a single connection to it, and an admin's session."""
    opened = []

    def start(kind, *statements, **keys):
        database = sources[kind.removeprefix("odbc-")]
        for statement in *ITEMS, *statements:
            database.execute(statement)
        url = f"odbc:{odbc_string(database.url)}" if kind.startswith("odbc-") else database.url
        gateway = start_gateway({
            "sources": {"s": {"url": url, "max_connections": 1, "max_scan_connections": 1, **keys}},
            "users": {**ADMINS, "bo": {"password": "bo", "roles": ["reader"]}}, "roles": {"reader": {"select": ["s.*"]}}})
        opened.append(gateway.connect())
        return database, gateway, opened[-1]

    yield start
    for connection in opened:
        connection.close()


@pytest.mark.parametrize("kind", KINDS)
def test_rows_are_a_table_like_any_other(serve, kind):
    _, _, db = serve(kind)
    items = native("SELECT id, name AS label, price FROM items ORDER BY id")
    cursor = db.execute(f"SELECT * FROM {items}")
    assert [column.name for column in cursor.description] == ["id", "label", "price"]
    assert cursor.fetchall() == [(1, "nut", Decimal("1.5")), (2, "bolt", Decimal("2.25")), (3, "é", None)]
    assert rows(db, f"SELECT c FROM {items} t(a, b, c) WHERE b LIKE 'b%'") == [(Decimal("2.25"),)]
    assert rows(db, f"SELECT count(*) FROM {items}") == [(3,)]
    assert rows(db, f"SELECT i.name, sum(n.price) FROM s.items i JOIN {items} n ON n.id < i.id GROUP BY 1 ORDER BY 1") == [
        ("bolt", Decimal("1.5")), ("é", Decimal("3.75"))]
    assert rows(db, f"SELECT n.label FROM {items} n JOIN s.items i USING (id) WHERE i.name = 'nut'") == [("nut",)]
    assert rows(db, f"SELECT (SELECT max(id) FROM {items}), (SELECT max(id) FROM {native('SELECT id FROM items WHERE id < 3')})") == [(3, 2)]
    assert rows(db, f"SELECT * FROM {native('SELECT id, id, price FROM items WHERE id = 2')} AS t(a text, b float8, c numeric(3, 1))") == [
        ("2", 2.0, Decimal("2.3"))]
    assert rows(db, f"SELECT id FROM {native('SELECT id FROM items WHERE id = 0')}") == []
    assert sqlstate(db, f"SELECT * FROM {items} AS t(a int)") == "42804"
    assert sqlstate(db, f"SELECT * FROM {items} AS t(a int, b int, c int)") == "22P02"
    assert 'source "s"' in failure(db, f"SELECT * FROM {native('SELECT * FROM missing')}")[1]
    assert "Source SQL: SELECT id, name AS label, price FROM items ORDER BY id\n" in plan_of(db, f"SELECT 1 FROM {items} WHERE id = 1") + "\n"


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_written(serve, kind):
    database, _, db = serve(kind)
    for sql in ("DELETE FROM items", "DELETE FROM items RETURNING id", "SELECT 1; DELETE FROM items", "COMMIT", "",
                "SELECT 1; COMMIT; DELETE FROM items", "WITH d AS (DELETE FROM items RETURNING id) SELECT * FROM d",
                "WITH d AS (SELECT 1) DELETE FROM items RETURNING id", "SELECT * INTO copy FROM items", "SELECT ?, $1",
                "EXPLAIN ANALYZE INSERT INTO items SELECT * FROM items", "EXPLAIN ANALYZE CREATE TABLE copy AS SELECT 1",
                "/*!DELETE FROM items WHERE id IN */ (SELECT 1) RETURNING id", "/* /* */ SELECT */ DELETE FROM items",
                "OPTIMIZE TABLE items", "PRAGMA query_only = OFF", "SELECT 1; PRAGMA query_only = OFF", "SET x = 1"):
        assert sqlstate(db, f"SELECT * FROM {native(sql)}") not in (None, "XX000"), sql
    assert database.rows("SELECT count(*) FROM items") == [(3,)]
    assert value(db, "SELECT count(*) FROM s.items") == 3


@pytest.mark.parametrize("kind, function", [
    ("pg", "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM items RETURNING 1'"),
    ("my", "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM items; RETURN 1; END")])
def test_a_function_cannot_write(serve, kind, function):
    database, _, db = serve(kind, function)
    assert sqlstate(db, f"SELECT * FROM {native('SELECT wipe()')}") == "25006"
    assert database.rows("SELECT count(*) FROM items") == [(3,)]


def test_postgres_keeps_no_session_state(serve):
    database, _, db = serve("pg", "CREATE VIEW zone AS SELECT current_setting('TimeZone') AS name", writable=True)
    change = f"""SELECT * FROM {native("SELECT set_config('TimeZone', 'Asia/Tokyo', false), pg_advisory_lock(7)")}"""
    for begin in "SELECT", "BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN; INSERT INTO s.items VALUES (4)":
        db.execute(begin)
        assert value(db, change) == "Asia/Tokyo"
        assert value(db, "SELECT name FROM s.zone") == "UTC"
        seen = value(db, f"SELECT * FROM {native('SELECT count(*) FROM items')}")
        db.execute("COMMIT")
        assert database.rows("SELECT count(*) FROM items") == [(seen,)]
        assert eventually(lambda: database.rows("SELECT pg_try_advisory_lock(7)") == [(True,)])
    assert seen == 4


def test_mariadb_keeps_no_session_state(serve):
    _, _, db = serve("my")
    assert value(db, f"SELECT * FROM {native('SELECT @kept := 5')}") == 5
    assert value(db, f"SELECT * FROM {native('SELECT @kept IS NULL')}") == 1


def test_types_are_those_of_the_tables(serve):
    declared = ("tinyint, smallint unsigned, int unsigned, bigint unsigned, decimal(7, 3), decimal(5) unsigned, float, double, "
                "char(3), varchar(5) charset latin1, text, enum('a'), varbinary(4), blob, bit(3), json, date, datetime(3), "
                "timestamp null, time, year, uuid").replace(", 3)", ",3)").split(", ")
    _, _, db = serve("my", f"CREATE TABLE kinds ({', '.join(f'c{n} {type}' for n, type in enumerate(declared))})")

    def types(item):
        return [(column.type_code, column.display_size, column.precision, column.scale)
                for column in db.execute(f"SELECT * FROM {item}").description]

    assert types(native("SELECT * FROM kinds")) == types("s.kinds")
    assert rows(db, f"""SELECT * FROM {native("SELECT 7 DIV 2, 'a' = 'A' COLLATE utf8mb4_general_ci, DATE '2024-02-29', NULL, x'00'")}""") == [
        (3, 1, datetime.date(2024, 2, 29), None, b"\0")]
    assert value(db, f"""SELECT * FROM {native("SELECT TIMESTAMP '2024-02-29 23:59:59.9'")} t(a timestamp(0))""") == datetime.datetime(2024, 3, 1)
    assert value(db, f"SELECT count(*) FROM {native('SHOW PROCESSLIST')}") > 0
    assert ("items",) in rows(db, f"SELECT * FROM {native('SHOW TABLES')}")
    assert value(db, f"""SELECT "Field" FROM {native('DESCRIBE items')}""") == "id"


def test_values_of_postgres(serve):
    _, _, db = serve("pg", "CREATE TYPE mood AS ENUM ('calm')")
    sql = "/* any */ (SELECT ARRAY[1, 2], 'calm'::mood, point(1, 2), 'items'::regclass, timestamp '2024-02-29 12:00', 0.1::float4, '{}'::jsonb)"
    for binary in False, True:
        assert db.execute(f"SELECT * FROM {native(sql)}", binary=binary).fetchall() == [
            ([1, 2], "calm", "(1,2)", "items", datetime.datetime(2024, 2, 29, 12), pytest.approx(0.1), {})]
    assert "Seq Scan on items" in value(db, f"SELECT * FROM {native('EXPLAIN (COSTS off) TABLE items')}")
    assert "Source Scan" in plan_of(db, f"SELECT * FROM {native('SELECT 1 / (id - id) FROM items')}")


def test_each_call_runs_once(serve):
    _, _, db = serve("pg")
    once = f"SELECT * FROM {native('SELECT random() AS r')}"
    assert value(db, f"WITH c AS ({once}) SELECT a.r = b.r FROM c a, LATERAL (SELECT * FROM c WHERE c.r > a.r - 5 OFFSET 0) b")
    assert value(db, f"SELECT count(DISTINCT r) FROM ({once} UNION ALL {once}) twice") == 2


def test_computed_columns_of_sqlite_are_typed_by_their_values(serve):
    _, _, db = serve("lite")
    cursor = db.execute(f"SELECT * FROM {native('SELECT id + 1, iif(id = 1, 1, 0.5), upper(name), zeroblob(1), NULL FROM items')}")
    assert [column.type_code for column in cursor.description] == [20, 701, 25, 17, 25]
    assert cursor.fetchone() == (2, 1.0, "NUT", b"\0", None)


def test_a_source_that_is_only_imported_from(serve):
    database, _, db = serve("lite")
    db.execute(f"CREATE SERVER other FOREIGN DATA WRAPPER sqlite_fdw OPTIONS (path '{database.path}')")
    db.execute("CREATE SCHEMA imported")
    db.execute("IMPORT FOREIGN SCHEMA main FROM SERVER other INTO imported")
    assert value(db, "SELECT * FROM sys.native('other', 'SELECT count(*) FROM items')") == 3


def test_bad_calls(serve, start_gateway, tmp_path):
    _, _, db = serve("lite")
    assert value(db, "SELECT * FROM sys.native('s'::text, 'SELECT ' || '1')") == 1
    assert sqlstate(db, "SELECT * FROM sys.native('t', 'SELECT 1')") == "42704"
    assert sqlstate(db, "SELECT * FROM sys.native('s')") == "42883"
    for sql in ("SELECT * FROM s.items, sys.native('s', name)", "SELECT * FROM sys.native('s', NULL)", "SELECT sys.native('s', 'SELECT 1')",
                "PREPARE p AS SELECT * FROM sys.native('s', $1)"):
        assert sqlstate(db, sql) == "0A000"
    with closing(start_gateway({"sources": {"s": {"url": f"file:{tmp_path}"}}}).connect()) as files:
        state, message = failure(files, f"SELECT * FROM {native('SELECT 1')}")
    assert state == "0A000" and "no SQL of its own" in message


def test_only_admins_and_their_views(serve):
    _, gateway, db = serve("lite")
    call = native("SELECT id, price AS \"Price\" FROM items WHERE id = 1")
    db.execute(f"""CREATE VIEW plain AS SELECT * FROM {call}; CREATE VIEW renamed AS SELECT t.* FROM {call} t (a), items WHERE id = 1;
                   CREATE VIEW aliased AS SELECT * FROM {call} AS t; CREATE MATERIALIZED VIEW kept AS SELECT * FROM {call};
                   CREATE VIEW invoked WITH (security_invoker) AS SELECT * FROM {call};
                   GRANT SELECT ON plain, renamed, aliased, kept, invoked TO bo; GRANT CREATE ON SCHEMA public TO bo;
                   PREPARE p AS SELECT * FROM {call}""")
    with closing(gateway.connect(user="bo", password="bo")) as bo:
        for view in "plain", "renamed", "aliased", "kept":
            assert rows(bo, f"SELECT * FROM {view}") == [(1, Decimal("1.5"))]
        assert "items" not in plan_of(bo, "SELECT * FROM plain")
        for sql in (f"SELECT * FROM {call}", f"PREPARE q AS SELECT * FROM {call}", "SELECT * FROM invoked",
                    f"CREATE VIEW own AS SELECT * FROM {call} t(a int, b int)", "SELECT * FROM sys.native('missing', '')"):
            assert sqlstate(bo, sql) == "42501"
        db.execute("ALTER VIEW plain OWNER TO bo")
        assert sqlstate(bo, "SELECT * FROM plain") == "42501"
    assert value(db, "EXECUTE p") == 1
    db.execute("SET ROLE bo")
    assert sqlstate(db, "EXECUTE p") == "42501"


def test_the_users_own_account_and_the_log(serve):
    account = f"u{uuid.uuid4().hex[:12]}"
    database, gateway, db = serve("pg", f"CREATE ROLE {account} LOGIN PASSWORD 'secret'")
    try:
        db.execute(f"CREATE USER MAPPING FOR test SERVER s OPTIONS (user '{account}', password 'secret')")
        assert value(db, f"SELECT * FROM {native('SELECT current_user')}") == account
    finally:
        database.execute(f"DROP ROLE {account}")
    assert eventually(lambda: '"sql":"SELECT current_user"' in (gateway.folder / "state/commands.jsonl").read_text())


@pytest.mark.parametrize("kind, endless, slow", [
    ("pg", "SELECT generate_series(1, 10000000000)", "SELECT pg_sleep(600)"),
    ("my", "SELECT seq FROM seq_1_to_10000000000", "SELECT sleep(600)"),
    ("lite", *(f"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT {n} FROM r" for n in ("n", "max(n)")))])
def test_it_streams_and_stops(serve, kind, endless, slow):
    _, _, db = serve(kind)
    assert rows(db, f"SELECT * FROM {native(endless)} LIMIT 2") == [(1,), (2,)]
    with cancelling(db.cancel), pytest.raises(psycopg.errors.QueryCanceled):
        db.execute(f"SELECT * FROM {native(slow)}")
    db.execute("SET statement_timeout = 300")
    assert sqlstate(db, f"SELECT * FROM {native(slow)}") == "57014"
    db.execute("RESET statement_timeout")
    assert value(db, "SELECT count(*) FROM s.items") == 3
