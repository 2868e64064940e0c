"""What the gateway learns of a source, what the configuration changes of it, and what happens when the source changes."""

import datetime
import os
import sqlite3
from decimal import Decimal

import psycopg
import pytest

KINDS = ["pg", "my", "mysql", "lite"]


def rows(gateway, sql):
    with gateway.connect() as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize("kind, declared, value, state", [
    ("lite", "integer", "'n/a'", "22P02"),
    ("lite", "integer", "1.5", "22P02"),
    ("lite", "boolean", "2", "22P02"),
    ("lite", "date", "'tomorrow'", "22007"),
    ("lite", "datetime", "1700000000", "22007"),
    ("lite", "varchar(2)", "'abc'", "22001"),
    ("lite", "decimal(3,1)", "1000", "22003"),
    ("my", "date", "'2021-00-09'", "22008"),
    ("mysql", "date", "'2021-00-09'", "22008"),
])
def test_misfit_is_named_and_can_be_read_as_text(serve_source, kind, declared, value, state):
    lenient = "" if kind == "lite" else "SET sql_mode = '';"
    gateway = serve_source(kind, f"{lenient} CREATE TABLE t (c {declared}); INSERT INTO t VALUES ({value})")
    with pytest.raises(psycopg.Error, match=r'source "s": column t\.c') as raised:
        rows(gateway, "SELECT c FROM s.t")
    assert raised.value.sqlstate == state
    assert rows(serve_source(kind, columns={"t.c": {"type": "text"}}), "SELECT c FROM s.t") == [(value.strip("'"),)]


def test_text_that_is_not_utf8_is_an_error(serve_source):
    gateway = serve_source("lite", "CREATE TABLE t (c text); INSERT INTO t VALUES (CAST(x'ff' AS text))")
    with pytest.raises(psycopg.errors.CharacterNotInRepertoire, match=r"t\.c"):
        rows(gateway, "SELECT c FROM s.t")


@pytest.mark.parametrize("kind", KINDS)
def test_columns_key_retypes(serve_source, kind):
    gateway = serve_source(
        kind,
        """CREATE TABLE t (name varchar(9), amount varchar(9), day varchar(10), flag smallint);
           INSERT INTO t VALUES ('Ann', '10.5', '2024-01-02', 1), ('ann', '9', '2024-01-03', 0)""",
        columns={"t.name": {"collation": "case_insensitive"}, "t.amount": {"type": "numeric(5, 2)"},
                 "t.day": {"type": "date"}, "t.flag": {"type": "boolean"}})
    assert rows(gateway, "SELECT amount, day, flag FROM s.t WHERE amount > 9") == [(Decimal("10.50"), datetime.date(2024, 1, 2), True)]
    assert rows(gateway, "SELECT count(*), count(DISTINCT name) FROM s.t WHERE name = 'ANN'") == [(2, 1)]


def test_other_schemas_are_prefixed_picked_and_renamed(serve_source):
    gateway = serve_source("pg", """CREATE SCHEMA old; CREATE TABLE old.t AS SELECT 1 AS n;
                             CREATE SCHEMA hr; CREATE TABLE hr.t AS SELECT 2 AS n; CREATE TABLE t AS SELECT 3 AS n""")
    assert rows(gateway, "SELECT a.n, b.n, c.n FROM s_old.t a, s_hr.t b, s.t c") == [(1, 2, 3)]
    gateway = serve_source("pg", schemas={"old": "archive"})
    assert rows(gateway, "SELECT a.n, b.n FROM archive.t a, t b") == [(1, 1)]
    with pytest.raises(psycopg.errors.UndefinedTable):
        rows(gateway, "SELECT * FROM s_hr.t")


@pytest.mark.parametrize("kind", KINDS)
def test_keys_and_indexes_are_shown(serve_source, kind):
    gateway = serve_source(kind, """CREATE TABLE a (x int, y int, z int, PRIMARY KEY (y, x)); CREATE INDEX by_z ON a (z);
                             CREATE TABLE b (p int, q int, FOREIGN KEY (p, q) REFERENCES a (y, x) ON DELETE CASCADE)""")
    assert rows(gateway, "SELECT indkey::text, indisprimary FROM pg_index WHERE indrelid = 's.a'::regclass ORDER BY 1") == [
        ("2 1", True), ("3", False)]
    assert rows(gateway, """SELECT conkey, confkey, confdeltype::text FROM pg_constraint
                            WHERE conrelid = 's.b'::regclass AND confrelid = 's.a'::regclass""") == [([1, 2], [2, 1], "c")]


def test_locked_table_does_not_hold_up_the_catalog(sources, serve_source):
    sources["pg"].execute("CREATE TABLE locked (n int DEFAULT 1); CREATE VIEW v AS TABLE locked; CREATE TABLE t AS SELECT 1 AS n")
    with psycopg.connect(sources["pg"].url) as migration:
        migration.execute("LOCK TABLE locked")
        assert rows(serve_source("pg", lock_timeout=0), "SELECT n FROM s.t") == [(1,)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("declared, value, expected", [
    ("decimal(12,4)", "1.2345", Decimal("1.2345")), ("varchar(9)", "'one'", "one"), ("double precision", "0.125", 0.125)])
def test_retyped_column_is_never_misread(sources, serve_source, kind, declared, value, expected):
    gateway = serve_source(kind, "CREATE TABLE t (id bigint PRIMARY KEY, c decimal(6,2)); INSERT INTO t VALUES (1, 1.5)")
    for _ in range(3):
        assert rows(gateway, "SELECT c FROM s.t WHERE id = 1") == [(Decimal("1.50"),)]
    sources[kind].execute(f"DROP TABLE t; CREATE TABLE t (id bigint PRIMARY KEY, c {declared}); INSERT INTO t VALUES (1, {value})")
    assert rows(gateway, "SELECT c FROM s.t WHERE id = 1") == [(expected,)]


@pytest.mark.parametrize("kind", KINDS)
def test_dropped_column_and_table(sources, serve_source, kind):
    gateway = serve_source(kind, "CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 2)")
    assert rows(gateway, "SELECT * FROM s.t") == [(1, 2)]
    sources[kind].execute("ALTER TABLE t DROP COLUMN a")
    assert rows(gateway, "SELECT * FROM s.t") == [(2,)]
    sources[kind].execute("DROP TABLE t")
    with pytest.raises(psycopg.errors.UndefinedTable):
        rows(gateway, "SELECT * FROM s.t")


def test_added_enum_label(sources, serve_source):
    gateway = serve_source("pg", "CREATE TYPE e AS ENUM ('b'); CREATE TABLE t (c e); INSERT INTO t VALUES ('b')")
    assert rows(gateway, "SELECT max(c) OVER ()::text FROM s.t") == [("b",)]
    sources["pg"].execute("ALTER TYPE e ADD VALUE 'a'")
    sources["pg"].execute("INSERT INTO t VALUES ('a')")
    assert rows(gateway, "SELECT max(c) OVER ()::text FROM s.t") == [("a",), ("a",)]


def test_replaced_sqlite_file_is_opened_again(start_gateway, tmp_path):
    for name, value in ("old", 1), ("new", 2):
        sqlite3.connect(tmp_path / name).executescript(f"CREATE TABLE t (n int); INSERT INTO t VALUES ({value})")
    gateway = start_gateway({"sources": {"s": {"url": f"sqlite:{tmp_path}/old"}}})
    assert rows(gateway, "SELECT n FROM s.t") == [(1,)]
    os.replace(tmp_path / "new", tmp_path / "old")
    assert rows(gateway, "SELECT n FROM s.t") == [(2,)]
