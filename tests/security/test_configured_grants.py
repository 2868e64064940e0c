"""The grants of the configuration file, and what is left to admins."""

import psycopg
import pytest

from harness.gateway import ADMINS
from harness.queries import value


@pytest.fixture
def guarded(start_gateway, sources):
    sources["lite"].execute("CREATE TABLE open (n int); CREATE TABLE closed (n int); INSERT INTO open VALUES (1);")
    return start_gateway({
        "sources": {"lite": {"url": sources["lite"].url}}, "roles": {"reader": {"select": ["lite.open"]}},
        "users": {**ADMINS, "bi": {"password": "test", "roles": ["reader"]}},
    })


def test_a_cached_plan_does_not_pass_a_grant(guarded):
    with guarded.connect() as admin, guarded.connect(user="bi") as reader:
        admin.execute("SELECT n FROM closed")
        assert value(reader, "SELECT n FROM open") == 1
        for sql in "SELECT n FROM closed", "COPY lite.closed TO STDOUT", "EXPLAIN SELECT n FROM closed":
            with pytest.raises(psycopg.errors.UndefinedTable):
                reader.execute(sql)


def test_what_only_an_admin_may_do(guarded):
    with guarded.connect() as admin, guarded.connect(user="bi") as reader:
        for sql in ("ANALYZE open", "CALL sys.set_table_stats('open', 5)",
                    f"SELECT pg_terminate_backend({admin.info.backend_pid})", "SET ROLE test"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(sql)
        with pytest.raises((psycopg.errors.FeatureNotSupported, psycopg.errors.InsufficientPrivilege)):
            reader.execute("SET SESSION AUTHORIZATION test")
        for view, rows in ("pg_stat_activity", [2, 1]), ("sys.sources", [1, 0]):
            assert [value(connection, f"SELECT count(*) FROM {view}") for connection in (admin, reader)] == rows


def test_a_reload_takes_grants_and_users_from_open_sessions(guarded):
    with guarded.connect(user="bi") as reader:
        reader.execute("PREPARE p AS SELECT n FROM open")
        guarded.config["roles"]["reader"]["select"] = ["lite.closed"]
        assert guarded.reload()
        with pytest.raises(psycopg.errors.UndefinedTable):
            reader.execute("EXECUTE p")
        del guarded.config["users"]["bi"]
        assert guarded.reload()
        with pytest.raises(psycopg.OperationalError, match="may no longer log in"):
            reader.execute("SELECT 1")
