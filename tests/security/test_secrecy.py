"""A user with no grant on a table learns nothing of it, wherever they look."""

import re

import psycopg
import pytest

from harness.gateway import ADMINS

PROBES = [
    "TABLE {}", "EXPLAIN TABLE {}", "COPY {} TO STDOUT", "SELECT '{}'::regclass", "SELECT NULL::{}", "PREPARE p AS TABLE {}",
    "ANALYZE {}", "INSERT INTO {} VALUES (1)", "UPDATE {} SET n = 1", "DELETE FROM {}", "TRUNCATE {}", "DROP TABLE {}",
    "DROP VIEW {}", "GRANT SELECT ON {} TO bi", "COMMENT ON TABLE {} IS 'x'", "CREATE TEMP TABLE t (LIKE {})",
    "SELECT to_regclass('{}')", "SELECT has_table_privilege('{}', 'SELECT')", "CALL sys.set_table_stats('{}', 1)",
]


@pytest.fixture
def sessions(start_gateway, sources):
    """An admin who has used the table, and a user who may read only its neighbour."""
    sources["pg"].execute("""
        CREATE TABLE covert (covert_id int PRIMARY KEY, covert_note text); COMMENT ON TABLE covert IS 'covert remark';
        CREATE TABLE open (n int REFERENCES covert);
        INSERT INTO covert SELECT n, 'covert value' FROM generate_series(1, 100) n; ANALYZE""")
    gateway = start_gateway({
        "sources": {"s": {"url": sources["pg"].url}}, "roles": {"reader": {"select": ["s.open"]}},
        "users": {**ADMINS, "bi": {"password": "test", "roles": ["reader"]}},
    })
    with gateway.connect() as admin, gateway.connect(user="bi") as reader:
        admin.execute("ANALYZE s.covert")
        with pytest.raises(psycopg.errors.InvalidTextRepresentation):
            admin.execute("SELECT covert_note::int FROM s.covert")
        admin.execute("BEGIN; PREPARE p AS TABLE s.covert; DECLARE c CURSOR FOR SELECT * FROM s.covert WHERE covert_id > 1; FETCH c")
        yield admin, reader


def outcome(connection, sql):
    try:
        cursor = connection.execute(sql)
        return str(cursor.fetchall() if cursor.description else cursor.statusmessage)
    except psycopg.Error as error:
        return f"{error.sqlstate} {error.diag.message_primary} {error.diag.message_detail} {error.diag.message_hint}"


def test_no_system_table_shows_it(sessions):
    admin, reader = sessions
    names = [name for (name,) in admin.execute("""SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
                                                  WHERE nspname IN ('pg_catalog', 'information_schema', 'sys') AND relkind <> 'i'""")]
    assert {"pg_catalog.pg_class", "sys.commands"} <= {name for name in names if "covert" in outcome(admin, f"TABLE {name}")}
    assert [name for name in names if "covert" in outcome(reader, f"TABLE {name}")] == []


def test_it_fails_like_a_table_that_is_not_there(sessions):
    _, reader = sessions
    for probe in PROBES:
        assert outcome(reader, probe.format("s.covert")).replace("covert", "absent") == outcome(reader, probe.format("s.absent"))
    assert not reader.closed


def test_its_oid_and_the_plans_of_its_neighbour_tell_nothing(sessions):
    admin, reader = sessions
    oid = re.findall(r"\d+", outcome(admin, "SELECT 's.covert'::regclass::oid"))[0]
    for sql in (f"SELECT {oid}::regclass::text", f"SELECT obj_description({oid}, 'pg_class')", "TABLE s.cover",
                "SELECT pg_get_constraintdef(oid) FROM pg_constraint", "EXPLAIN (ANALYZE, VERBOSE) TABLE s.open"):
        assert "covert" not in outcome(reader, sql), sql


def test_an_enum_is_seen_by_all_who_may_use_its_schema(start_gateway, sources):
    """As in PostgreSQL, where a type belongs to no table."""
    for name in ("pg", "pgc"):
        sources[name].execute(f"CREATE TYPE of_{name} AS ENUM ('in {name}'); CREATE TABLE covert (e of_{name}); CREATE TABLE open (n int)")
    gateway = start_gateway({
        "sources": {name: {"url": sources[name].url} for name in ("pg", "pgc")}, "roles": {"reader": {"select": ["pg.open"]}},
        "users": {"bi": {"password": "test", "roles": ["reader"]}},
    })
    with gateway.connect(user="bi") as reader:
        assert outcome(reader, "SELECT typname, enumlabel FROM pg_enum JOIN pg_type t ON t.oid = enumtypid") == "[('of_pg', 'in pg')]"
        assert outcome(reader, "SELECT 'in pg'::pg.of_pg") == "[('in pg',)]"
        assert outcome(reader, "SELECT NULL::pgc.of_pgc").replace("pgc", "x") == outcome(reader, "SELECT NULL::x.of_x")
